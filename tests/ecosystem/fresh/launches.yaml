# Documented launches, each with a CPU fault put in, and the first result. Model-labelled.
# docs/measurements.md gives the method.
- repo: huggingface/pytorch-image-models
  commit: aa4b5850c1543fa488abf260f18390eda46cf85d
  launch: ./distributed_train.sh 4 --data-dir /data/imagenet --model seresnet34 --sched cosine --epochs 150 --warmup-epochs
    5 --lr 0.4 --reprob 0.5 --remode pixel --batch-size 256 --amp -j 4
  hardware: aws-p4d.24xlarge
  ranks: 4
  read_at:
  - hfdocs/source/training_script.mdx:15
  - distributed_train.sh:4
  - train.py:720
  - timm/data/loader.py:422
  inject:
    flag: -j 96
    workers: 96
  result: caught
- repo: open-mmlab/mmpose
  commit: 759b39c13fea6ba094afc1fa932f51dc1b11cbf9
  launch: bash ./tools/dist_train.sh configs/body_2d_keypoint/topdown_heatmap/coco/td-hm_hrnet-w32_8xb64-210e_coco-256x192.py
    8
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - docs/en/user_guides/train_and_test.md:43
  - tools/dist_train.sh:16
  - configs/body_2d_keypoint/topdown_heatmap/coco/td-hm_hrnet-w32_8xb64-210e_coco-256x192.py:116
  inject:
    file: configs/body_2d_keypoint/topdown_heatmap/coco/td-hm_hrnet-w32_8xb64-210e_coco-256x192.py
    find: num_workers=2,
    replace: num_workers=64,
    workers: 64
  result: caught
- repo: facebookresearch/dinov2
  commit: b8931f7bf91576930313be2c6d6af376033b35f0
  launch: python dinov2/run/train/train.py --nodes 4 --config-file dinov2/configs/train/vitl16_short.yaml --output-dir out
    train.dataset_path=ImageNet:split=TRAIN:root=/data/imagenet:extra=/data/imagenet
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - README.md:488
  - dinov2/run/submit.py:37
  - dinov2/utils/cluster.py:81
  - dinov2/utils/config.py:45
  - dinov2/train/train.py:204
  inject:
    flag: train.num_workers=64
    workers: 64
  result: missed, and called incomplete
- repo: SWivid/F5-TTS
  commit: 2ae2c9bd9b64dab2cb069c4b97e5e7673c521e01
  launch: accelerate launch src/f5_tts/train/train.py --config-name F5TTS_v1_Base.yaml
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - src/f5_tts/train/README.md:50
  - src/f5_tts/train/train.py:75
  - src/f5_tts/model/trainer.py:306
  inject:
    file: src/f5_tts/configs/F5TTS_v1_Base.yaml
    find: 'num_workers: 16'
    replace: 'num_workers: 64'
    workers: 64
  result: caught
- repo: gemelo-ai/vocos
  commit: c859e3b7b534f3776a357983029d34170ddd6fc3
  launch: python train.py -c configs/vocos.yaml
  hardware: aws-p4d.24xlarge
  ranks: 1
  read_at:
  - README.md:102
  - configs/vocos.yaml:12
  - configs/vocos.yaml:86
  - vocos/dataset.py:30
  inject:
    file: configs/vocos.yaml
    find: 'num_workers: 8'
    replace: 'num_workers: 256'
    workers: 256
  result: caught
- repo: sihyun-yu/REPA
  commit: 67f714503e3892f993844aab088ffc5791c92613
  launch: accelerate launch train.py --report-to="wandb" --allow-tf32 --mixed-precision="fp16" --seed=0 --path-type="linear"
    --prediction="v" --weighting="uniform" --model="SiT-XL/2" --enc-type="dinov2-vit-b" --proj-coeff=0.5 --encoder-depth=8
    --output-dir="exps" --exp-name="linear-dinov2-b-enc8" --data-dir=/data/imagenet
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - README.md:41
  - train.py:219
  - train.py:429
  inject:
    flag: --num-workers=64
    workers: 64
  result: caught
- repo: NVlabs/edm
  commit: 008a4e5316c8e3bfe61a62f874bddba254295afb
  launch: torchrun --standalone --nproc_per_node=8 train.py --outdir=training-runs --data=datasets/cifar10-32x32.zip --cond=1
    --arch=ddpmpp
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - README.md:192
  - train.py:98
  - training/training_loop.py:70
  inject:
    flag: --workers=64
    workers: 64
  result: caught
- repo: OpenGVLab/InternVL
  commit: 2410d1dbf208f0e799459aff9376e5747dbf41a2
  launch: cd internvl_chat && GPUS=8 sh shell/internvl2.5/2nd_finetune/internvl2_5_8b_dynamic_res_2nd_finetune_full.sh
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - internvl_chat/shell/internvl2.5/2nd_finetune/internvl2_5_8b_dynamic_res_2nd_finetune_full.sh:29
  - internvl_chat/shell/internvl2.5/2nd_finetune/internvl2_5_8b_dynamic_res_2nd_finetune_full.sh:46
  inject:
    file: internvl_chat/shell/internvl2.5/2nd_finetune/internvl2_5_8b_dynamic_res_2nd_finetune_full.sh
    find: --dataloader_num_workers 4
    replace: --dataloader_num_workers 64
    workers: 64
  result: warned of with and without the fault
- repo: jingyaogong/minimind
  commit: d65ef2c00ebc6082f9df11541e1b191655eddb00
  launch: cd trainer && torchrun --nproc_per_node 8 train_pretrain.py
  hardware: aws-p4d.24xlarge
  ranks: 8
  read_at:
  - README.md:353
  - README.md:680
  - trainer/train_pretrain.py:162
  inject:
    flag: --num_workers 64
    workers: 64
  result: caught
- repo: FlagOpen/FlagEmbedding
  commit: 7ed43d67ec03fbe5c31c0992dbfa941fb1860549
  launch: cd examples/finetune/embedder/encoder_only && bash base.sh
  hardware: aws-p4d.24xlarge
  ranks: 2
  read_at:
  - examples/finetune/embedder/encoder_only/base.sh:14
  - examples/finetune/embedder/encoder_only/base.sh:57
  - FlagEmbedding/abc/finetune/embedder/AbsRunner.py:102
  inject:
    file: examples/finetune/embedder/encoder_only/base.sh
    find: --dataloader_drop_last True
    replace: --dataloader_drop_last True --dataloader_num_workers 128
    workers: 128
  result: caught
- repo: Physical-Intelligence/openpi
  commit: 15a9616a00943ada6c20a0f158e3adb39df2ccac
  launch: uv run torchrun --standalone --nnodes=1 --nproc_per_node=2 scripts/train_pytorch.py pi0_aloha_sim --exp_name pytorch_ddp_test
  hardware: aws-p4d.24xlarge
  ranks: 2
  read_at:
  - README.md:282
  - src/openpi/training/config.py:509
  - src/openpi/training/config.py:979
  - src/openpi/training/data_loader.py:439
  inject:
    flag: --num_workers 128
    workers: 128
  result: caught
- repo: thuml/Time-Series-Library
  commit: 4e938a1767106324dd753b2a44832bf870a0252e
  launch: bash ./scripts/long_term_forecast/ETT_script/TimesNet_ETTh1.sh
  hardware: aws-p4d.24xlarge
  ranks: 1
  read_at:
  - README.md:214
  - run.py:88
  - data_provider/data_factory.py:84
  inject:
    file: scripts/long_term_forecast/ETT_script/TimesNet_ETTh1.sh
    find: --itr 1
    replace: --itr 1 --num_workers 256
    workers: 256
  result: caught
- repo: ACEsuit/mace
  commit: 667eee4e58d23a38ff5a75122109ec2025809649
  launch: mace_run_train --name="MACE_model" --train_file="train.xyz" --valid_fraction=0.05 --test_file="test.xyz" --config_type_weights='{"Default":1.0}'
    --E0s='{1:-13.663181292231226, 6:-1029.2809654211628, 7:-1484.1187695035828, 8:-2042.0330099956639}' --model="MACE" --hidden_irreps='128x0e
    + 128x1o' --r_max=5.0 --batch_size=10 --max_num_epochs=1500 --stage_two --start_stage_two=1200 --ema --ema_decay=0.99
    --amsgrad --restart_latest --device=cuda
  hardware: aws-p4d.24xlarge
  ranks: 1
  read_at:
  - README.md:89
  - setup.cfg:44
  - mace/tools/arg_parser.py:474
  - mace/cli/run_train.py:732
  inject:
    flag: --num_workers=256
    workers: 256
  result: caught
- repo: rampasek/GraphGPS
  commit: 28015707cbab7f8ad72bed0ee872d068ea59c94b
  launch: python main.py --cfg configs/GPS/zinc-GPS+RWSE.yaml wandb.use False
  hardware: aws-p4d.24xlarge
  ranks: 1
  read_at:
  - README.md:46
  - main.py:121
  - main.py:125
  inject:
    flag: num_threads 256
    workers: 256
  result: missed, and called incomplete
- repo: PKU-Alignment/omnisafe
  commit: 15603dd7a654a991d0a4648216b69d60b81a6366
  launch: cd examples && python train_policy.py --algo PPOLag --env-id SafetyPointGoal1-v0 --parallel 1 --total-steps 10000000
    --device cpu --vector-env-nums 1 --torch-threads 1
  hardware: aws-p4d.24xlarge
  ranks: 1
  read_at:
  - README.md:195
  - examples/train_policy.py:87
  - omnisafe/algorithms/algo_wrapper.py:159
  inject:
    flag: --torch-threads 256
    workers: 256
  result: caught
