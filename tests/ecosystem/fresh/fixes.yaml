# Commits in which maintainers fixed a fault, and the first result. Model-labelled.
# docs/measurements.md gives the method.
- repo: galilai-group/stable-pretraining
  parent: e59a6e615b39ada17863a1fb9a2e10bcd5d12ba0
  fix: 2eced8deb7d7514f62c94efb4c35bd05dc69d0b3
  family: cpu
  fault: num_workers=-1 gives each Slurm task as many loader workers as the job has CPUs on the node (SLURM_JOB_CPUS_PER_NODE),
    not its own share
  at:
  - stable_ssl/data/base.py:134
  - stable_ssl/data/base.py:152
  - examples/configs/supervised_cifar10_multigpu.yaml:21
  - examples/configs/supervised_cifar10_multigpu.yaml:69
  paths:
  - .
  launch: python3 examples/train.py --config-name supervised_cifar10_multigpu --config-path configs/ -m
  hardware:
    physical_cores: 8
    logical_cpus: 8
    memory_gib: 64
    gpus: 2
  note: Hardware is the allocation in the config (2 tasks x 4 CPUs). Launch follows the documented form. The non-Slurm cpu_count
    branch stays.
  result: missed, and called incomplete
- repo: microsoft/hi-ml
  parent: e0afb483fec3c59d1b20c5ae37e40fab3416ca2c
  fix: 7381ba3e245cda0b376bbd55d4109b8372af0c7f
  family: cpu
  fault: Each DDP rank starts os.cpu_count() loader workers when fine-tuning
  at:
  - hi-ml-histopathology/src/histopathology/configs/classification/DeepSMILECrck.py:113
  - hi-ml-histopathology/src/histopathology/configs/classification/DeepSMILEPanda.py:110
  - hi-ml-histopathology/src/histopathology/datamodules/base_module.py:178
  paths:
  - .
  launch: cd hi-ml-histopathology && python ../hi-ml/src/health_ml/runner.py --model=histopathology.DeepSMILECrck --is_finetune=True
  hardware:
    physical_cores: 48
    logical_cpus: 96
    memory_gib: 1024
    gpus: 8
  note: Commit inside merged PR 268, after review. Launch is from .vscode/launch.json, with the is_finetune option added.
  result: missed
- repo: openvax/mhcflurry
  parent: 1a88a6ec0cd26080bc05ef2547cbe01fe898a700
  fix: 30eab8e2c3ed496a7733210f3d7871aa043236a4
  family: cpu
  fault: One pool worker per GPU, each with a machine-wide BLAS/OpenMP pool, as OMP_NUM_THREADS is not set (load average 713
    on 120 vCPUs)
  at:
  - scripts/training/pan_allele_release_exact.sh:47
  - scripts/training/pan_allele_release_exact.sh:84
  - mhcflurry/local_parallelism.py:303
  paths:
  - .
  launch: MHCFLURRY_OUT=out bash scripts/training/pan_allele_release_exact.sh
  hardware:
    physical_cores: 60
    logical_cpus: 120
    memory_gib: 940
    gpus: 8
  note: vCPUs and GPUs are from the report.
  result: missed, and called incomplete
- repo: horovod/horovod
  parent: 2be9d1492a1483a9d1f38343261d9350bdf1dcd5
  fix: 4432023e1cd7c6a7f66ff4998204fda229f0c8a7
  family: cpu
  fault: Each Horovod rank keeps a machine-wide torch thread pool
  at:
  - examples/pytorch_imagenet_resnet50.py:60
  - examples/pytorch_imagenet_resnet50.py:89
  - examples/pytorch_imagenet_resnet50.py:103
  - examples/pytorch_mnist.py:34
  - examples/pytorch_mnist.py:43
  - examples/pytorch_mnist.py:53
  paths:
  - .
  launch: horovodrun -np 4 -H localhost:4 python examples/pytorch_imagenet_resnet50.py
  hardware:
    physical_cores: 16
    logical_cpus: 32
    memory_gib: 244
    gpus: 4
  note: The README's launch form, with the example as the script.
  result: missed
- repo: open-mmlab/mmpose
  parent: 18af415634d259f3386ee7569d031ce96233b117
  fix: 585cc48ab79189d2af7b4bd6c952cd742e6601e2
  family: cpu
  fault: OpenCV keeps a machine-wide thread pool in each loader worker of each rank
  at:
  - mmpose/datasets/builder.py:141
  - mmpose/datasets/builder.py:145
  - mmpose/datasets/pipelines/top_down_transform.py:215
  - tools/train.py:80
  - tools/dist_train.sh:9
  paths:
  - .
  launch: ./tools/dist_train.sh configs/body/2d_kpt_sview_rgb_img/topdown_heatmap/coco/res50_coco_256x192.py 8
  hardware:
    physical_cores: 48
    logical_cpus: 96
    memory_gib: 1024
    gpus: 8
  result: missed, and called incomplete
- repo: openclimatefix/ocf-data-sampler
  parent: 3198c9189b0d856436c3e28abaf8c38d6f18b57f
  fix: 6521bcb1bd139f9b9003ee583c3a46ced5ebe6d6
  family: mem
  fault: The dataset stores a 300 MB array of all (time, location) index pairs, copied to each loader worker (10 GB with 32)
  at:
  - ocf_data_sampler/torch_datasets/datasets/pvnet_uk.py:261
  - ocf_data_sampler/torch_datasets/datasets/pvnet_uk.py:267
  - ocf_data_sampler/torch_datasets/datasets/pvnet_uk.py:271
  - ocf_data_sampler/torch_datasets/datasets/pvnet_uk.py:293
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 16
    logical_cpus: 32
    memory_gib: 128
    gpus: 1
  note: 'A library: the loader with its workers is built by the user.'
  result: missed
- repo: meta-llama/llama-cookbook
  parent: 3f1fef7a0018ed79f31326e5f80533f12f47bdbc
  fix: 205e5a4b817e24475e841f3e4b1d2fa13a4c03e4
  family: mem
  fault: Each FSDP rank loads the whole fp32 model into host memory (over 2 TB for 70B on 8 ranks)
  at:
  - llama_finetuning.py:92
  paths:
  - .
  launch: torchrun --nnodes 1 --nproc_per_node 8 llama_finetuning.py --enable_fsdp --pure_bf16 --model_name /patht_of_model_folder/70B
    --batch_size_training 1 --micro_batch_size 1 --dist_checkpoint_root_folder model_checkpoints --dist_checkpoint_folder
    fine-tuned
  hardware:
    physical_cores: 48
    logical_cpus: 96
    memory_gib: 1024
    gpus: 8
  note: 'The fix is opt-in: add --low_cpu_fsdp to the launch at the fix. The parent''s README has the 8-rank line with 7B;
    the fix''s has 70B.'
  result: missed
- repo: HealthML/active-segmentation
  parent: e300d712b2f0a3b4e186c913de15a8f4ccd0b1f4
  fix: 7dde12b467e3dde8619160bde50d0cd5da32ce2d
  family: mem
  fault: The dataset keeps a dict of dicts of slice indices and path lists that each loader worker copies
  at:
  - src/datasets/doubly_shuffled_nifti_dataset.py:274
  - src/datasets/doubly_shuffled_nifti_dataset.py:301
  - src/datasets/doubly_shuffled_nifti_dataset.py:302
  - src/datasets/doubly_shuffled_nifti_dataset.py:334
  paths:
  - .
  launch: srun -p gpupro --gpus=1 -c 18 --mem 150000 python3 src/main.py brats_example_config.json
  hardware:
    physical_cores: 18
    logical_cpus: 18
    memory_gib: 146
    gpus: 1
  note: The merge also detaches logged tensors. The copies are probably small.
  result: missed
- repo: facebookresearch/d2go
  parent: c6666d331c3cc28a6958e4f97ced8a917563d610
  fix: 01c351bca52ff6b2ac3c0940fc73845b8d502b2d
  family: mem
  fault: Each rank holds its own copy of the dataset dicts; the fix shares one by default (11.5 to 8.0 GB per other rank,
    4.4 to 2.1 GB per worker)
  at:
  - d2go/data/build.py:96
  - d2go/data/build.py:154
  - d2go/runner/default_runner.py:514
  - d2go/runner/default_runner.py:520
  paths:
  - .
  launch: d2go.train_net --config-file ./configs/faster_rcnn_fbnetv3a_C4.yaml --num-processes 2
  hardware:
    physical_cores: 16
    logical_cpus: 32
    memory_gib: 128
    gpus: 2
  note: Documented line, with the 2 GPUs of the report. The list itself is built in detectron2.
  result: missed
- repo: gmrukwa/divik
  parent: d271321a740230d2bb5475ecbf29bd0386b040c1
  fix: 2ddc6000de3005a6665231b7b48a742996a4b855
  family: mem
  fault: The whole data matrix is bound by partial() and pickled to the pool for each task
  at:
  - divik/_kmeans/_auto.py:160
  - divik/_kmeans/_auto.py:175
  - divik/_kmeans/_auto.py:179
  - divik/_score/_dunn.py:39
  - divik/_score/_dunn.py:41
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 16
    logical_cpus: 32
    memory_gib: 64
    gpus: 0
  note: The shipped divik/_cli/divik.json has n_jobs -1.
  result: missed
- repo: ulissigroup/amptorch
  parent: 46cba27f014cda0f9ea52f1e9122c295bbac9a14
  fix: 5576a60d55f2a6db4a4d7be5085fa9f0d9207dc0
  family: gc
  fault: torch.cat grows the sparse force-derivative indices and values for each image in the collate loop
  at:
  - amptorch/data_preprocess.py:368
  - amptorch/data_preprocess.py:369
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 8
    logical_cpus: 16
    memory_gib: 32
    gpus: 0
  note: The same pattern at data_preprocess.py:563 and skorch/skorch_data.py:266 is not fixed here.
  result: missed
- repo: kamata1729/QATM_pytorch
  parent: 63153264e96e01685d70bbde391ab311849d1b12
  fix: a90a99447bb4a0cd9650b708c3121890d09f155f
  family: gc
  fault: np.concatenate grows the array of score maps for each template
  at:
  - qatm_pytorch.py:337
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 8
    logical_cpus: 16
    memory_gib: 64
    gpus: 1
  note: The same pattern at lines 251-252 is not fixed here.
  result: caught
- repo: horovod/horovod
  parent: d0281be5d2d4aac2506288136d9f96de97403d90
  fix: 6bac3dde71a7c5335932eba725c547a3b447e8d7
  family: gc
  fault: Metric.update adds the undetached loss to a running sum, which keeps each step's graph
  at:
  - examples/pytorch_imagenet_resnet50.py:164
  - examples/pytorch_imagenet_resnet50.py:244
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 16
    logical_cpus: 32
    memory_gib: 244
    gpus: 4
  result: missed
- repo: BatsResearch/labelmodels
  parent: 3b5683bef7ee902dc205a8cd93572b05b88dbad5
  fix: 3801b62992a1a4c0cfde42d0b44e5f4605fd62f6
  family: gc
  fault: running_loss += loss keeps each batch's graph for the epoch
  at:
  - labelmodels/label_model.py:90
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 8
    logical_cpus: 16
    memory_gib: 64
    gpus: 1
  result: caught
- repo: jingyaogong/minimind
  parent: 11b962da062f13c0b643ce2aa90e3fe3722c1bcb
  fix: 7eae14f3cee8118ac488286d5e034f9e9c9eb29d
  family: gc
  fault: torch.cuda.empty_cache() (and gc.collect() in GRPO and SPO) on each optimizer step
  at:
  - trainer/train_pretrain.py:55
  - trainer/train_full_sft.py:55
  - trainer/train_lora.py:56
  - trainer/train_dpo.py:93
  - trainer/train_distillation.py:99
  - trainer/train_distill_reason.py:68
  - trainer/train_grpo.py:152
  - trainer/train_grpo.py:186
  - trainer/train_grpo.py:187
  - trainer/train_ppo.py:182
  - trainer/train_ppo.py:240
  - trainer/train_spo.py:195
  - trainer/train_spo.py:234
  - trainer/train_spo.py:235
  paths:
  - .
  launch: ''
  hardware:
    physical_cores: 8
    logical_cpus: 16
    memory_gib: 64
    gpus: 1
  result: caught
