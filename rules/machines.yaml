# Named hardware for `--hardware NAME`, and for the instance types in job specs.
# Each row is [physical cores, logical CPUs, GiB of memory, GPUs, the GPU's model].

- source: EC2 instance-type data shipped in moto 5.2.7
  machines:
    aws-p3dn.24xlarge: [48, 96, 768, 8, V100 32 GB]
    aws-p4d.24xlarge: [48, 96, 1152, 8, A100 40 GB]
    aws-p4de.24xlarge: [48, 96, 1152, 8, A100 80 GB]
    aws-p5.4xlarge: [8, 16, 256, 1, H100 80 GB]
    aws-p5.48xlarge: [96, 192, 2048, 8, H100 80 GB]
    aws-p5e.48xlarge: [96, 192, 2048, 8, H200]
    aws-p5en.48xlarge: [96, 192, 2048, 8, H200]
    aws-p6-b200.48xlarge: [96, 192, 2048, 8, B200]
    aws-p6-b300.48xlarge: [96, 192, 4096, 8, B300]
    aws-g4dn.xlarge: [2, 4, 16, 1, T4]
    aws-g4dn.2xlarge: [4, 8, 32, 1, T4]
    aws-g4dn.4xlarge: [8, 16, 64, 1, T4]
    aws-g4dn.8xlarge: [16, 32, 128, 1, T4]
    aws-g4dn.12xlarge: [24, 48, 192, 4, T4]
    aws-g4dn.16xlarge: [32, 64, 256, 1, T4]
    aws-g4dn.metal: [48, 96, 384, 8, T4]
    aws-g5.xlarge: [2, 4, 16, 1, A10G]
    aws-g5.2xlarge: [4, 8, 32, 1, A10G]
    aws-g5.4xlarge: [8, 16, 64, 1, A10G]
    aws-g5.8xlarge: [16, 32, 128, 1, A10G]
    aws-g5.12xlarge: [24, 48, 192, 4, A10G]
    aws-g5.16xlarge: [32, 64, 256, 1, A10G]
    aws-g5.24xlarge: [48, 96, 384, 4, A10G]
    aws-g5.48xlarge: [96, 192, 768, 8, A10G]
    aws-g6.xlarge: [2, 4, 16, 1, L4]
    aws-g6.2xlarge: [4, 8, 32, 1, L4]
    aws-g6.4xlarge: [8, 16, 64, 1, L4]
    aws-g6.8xlarge: [16, 32, 128, 1, L4]
    aws-g6.12xlarge: [24, 48, 192, 4, L4]
    aws-g6.16xlarge: [32, 64, 256, 1, L4]
    aws-g6.24xlarge: [48, 96, 384, 4, L4]
    aws-g6.48xlarge: [96, 192, 768, 8, L4]
    aws-g6e.xlarge: [2, 4, 32, 1, L40S]
    aws-g6e.2xlarge: [4, 8, 64, 1, L40S]
    aws-g6e.4xlarge: [8, 16, 128, 1, L40S]
    aws-g6e.8xlarge: [16, 32, 256, 1, L40S]
    aws-g6e.12xlarge: [24, 48, 384, 4, L40S]
    aws-g6e.16xlarge: [32, 64, 512, 1, L40S]
    aws-g6e.24xlarge: [48, 96, 768, 4, L40S]
    aws-g6e.48xlarge: [96, 192, 1536, 8, L40S]
    aws-g7.2xlarge: [8, 8, 32, 1, RTX PRO 4500]
    aws-g7.4xlarge: [16, 16, 64, 1, RTX PRO 4500]
    aws-g7.8xlarge: [32, 32, 128, 1, RTX PRO 4500]
    aws-g7.12xlarge: [48, 48, 192, 2, RTX PRO 4500]
    aws-g7.24xlarge: [96, 96, 384, 4, RTX PRO 4500]
    aws-g7.48xlarge: [192, 192, 768, 8, RTX PRO 4500]
    aws-g7.metal: [192, 192, 768, 8, RTX PRO 4500]
    aws-g7e.2xlarge: [4, 8, 64, 1, RTX PRO 6000]
    aws-g7e.4xlarge: [8, 16, 128, 1, RTX PRO 6000]
    aws-g7e.8xlarge: [16, 32, 256, 1, RTX PRO 6000]
    aws-g7e.12xlarge: [24, 48, 512, 2, RTX PRO 6000]
    aws-g7e.24xlarge: [48, 96, 1024, 4, RTX PRO 6000]
    aws-g7e.48xlarge: [96, 192, 2048, 8, RTX PRO 6000]
    aws-c6i.8xlarge: [16, 32, 64, 0]
    aws-c6i.32xlarge: [64, 128, 256, 0]
    aws-c7a.8xlarge: [32, 32, 64, 0]
    aws-c7g.16xlarge: [64, 64, 128, 0]
    aws-m5.large: [1, 2, 8, 0]
    aws-m5.xlarge: [2, 4, 16, 0]
    aws-m5.2xlarge: [4, 8, 32, 0]
    aws-m5.4xlarge: [8, 16, 64, 0]
    aws-m5.8xlarge: [16, 32, 128, 0]
    aws-m5.12xlarge: [24, 48, 192, 0]
    aws-m5.16xlarge: [32, 64, 256, 0]
    aws-m5.24xlarge: [48, 96, 384, 0]
    aws-c5.large: [1, 2, 4, 0]
    aws-c5.xlarge: [2, 4, 8, 0]
    aws-c5.2xlarge: [4, 8, 16, 0]
    aws-c5.4xlarge: [8, 16, 32, 0]
    aws-c5.9xlarge: [18, 36, 72, 0]
    aws-c5.12xlarge: [24, 48, 96, 0]
    aws-c5.18xlarge: [36, 72, 144, 0]
    aws-c5.24xlarge: [48, 96, 192, 0]

- source: EC2 instance-type data shipped in moto 5.0.0
  machines:
    aws-p3.2xlarge: [4, 8, 61, 1, V100 16 GB]
    aws-p3.8xlarge: [16, 32, 244, 4, V100 16 GB]
    aws-p3.16xlarge: [32, 64, 488, 8, V100 16 GB]

- source: >-
    A copy of Google Cloud's table of GPU machine types for inference (Gemini Enterprise Agent Platform); cores
    assume two threads each, and its GB are read as GiB
  machines:
    gcp-a2-highgpu-1g: [6, 12, 85, 1, A100 40 GB]
    gcp-a2-highgpu-2g: [12, 24, 170, 2, A100 40 GB]
    gcp-a2-highgpu-4g: [24, 48, 340, 4, A100 40 GB]
    gcp-a2-highgpu-8g: [48, 96, 680, 8, A100 40 GB]
    gcp-a2-megagpu-16g: [48, 96, 1360, 16, A100 40 GB]
    gcp-a2-ultragpu-1g: [6, 12, 170, 1, A100 80 GB]
    gcp-a2-ultragpu-2g: [12, 24, 340, 2, A100 80 GB]
    gcp-a2-ultragpu-4g: [24, 48, 680, 4, A100 80 GB]
    gcp-a2-ultragpu-8g: [48, 96, 1360, 8, A100 80 GB]
    gcp-a3-edgegpu-8g: [104, 208, 1872, 8, H100 80 GB]
    gcp-g2-standard-4: [2, 4, 16, 1, L4]
    gcp-g2-standard-8: [4, 8, 32, 1, L4]
    gcp-g2-standard-12: [6, 12, 48, 1, L4]
    gcp-g2-standard-16: [8, 16, 64, 1, L4]
    gcp-g2-standard-24: [12, 24, 96, 2, L4]
    gcp-g2-standard-32: [16, 32, 128, 1, L4]
    gcp-g2-standard-48: [24, 48, 192, 4, L4]
    gcp-g2-standard-96: [48, 96, 384, 8, L4]
    gcp-g4-standard-48: [24, 48, 180, 1, RTX PRO 6000]
    gcp-g4-standard-96: [48, 96, 360, 2, RTX PRO 6000]
    gcp-g4-standard-192: [96, 192, 720, 4, RTX PRO 6000]
    gcp-g4-standard-384: [192, 384, 1440, 8, RTX PRO 6000]

- source: >-
    A copy of docs.cloud.google.com/ai-hypercomputer/docs/evaluate-clustered-gpus (2026-10-13); cores assume two
    threads each, or one on Arm, and its GB are read as GiB
  machines:
    gcp-a3-highgpu-1g: [13, 26, 234, 1, H100 80 GB]
    gcp-a3-highgpu-2g: [26, 52, 468, 2, H100 80 GB]
    gcp-a3-highgpu-4g: [52, 104, 936, 4, H100 80 GB]
    gcp-a3-highgpu-8g: [104, 208, 1872, 8, H100 80 GB]
    gcp-a3-megagpu-8g: [104, 208, 1872, 8, H100 80 GB]
    gcp-a3-ultragpu-8g: [112, 224, 2952, 8, H200]
    gcp-a4-highgpu-8g: [112, 224, 3968, 8, B200]
    gcp-a4x-highgpu-4g: [140, 140, 884, 4, GB200]
    gcp-a4x-maxgpu-4g-metal: [144, 144, 960, 4, GB300]

- source: >-
    Each series' page in github.com/MicrosoftDocs/azure-compute-docs, under
    articles/virtual-machines/sizes/gpu-accelerated; Azure describes these vCPUs as whole cores, and its GB are
    read as GiB
  machines:
    azure-nc4as_t4_v3: [4, 4, 28, 1, T4]
    azure-nc8as_t4_v3: [8, 8, 56, 1, T4]
    azure-nc16as_t4_v3: [16, 16, 110, 1, T4]
    azure-nc64as_t4_v3: [64, 64, 440, 4, T4]
    azure-nc24ads_a100_v4: [24, 24, 220, 1, A100 80 GB]
    azure-nc48ads_a100_v4: [48, 48, 440, 2, A100 80 GB]
    azure-nc96ads_a100_v4: [96, 96, 880, 4, A100 80 GB]
    azure-nc40ads_h100_v5: [40, 40, 320, 1, H100 NVL]
    azure-nc80adis_h100_v5: [80, 80, 640, 2, H100 NVL]
    azure-nd96asr_v4: [96, 96, 900, 8, A100 40 GB]
    azure-nd96amsr_a100_v4: [96, 96, 1900, 8, A100 80 GB]
    azure-nd96isr_h100_v5: [96, 96, 1900, 8, H100 80 GB]
    azure-nd96isr_mi300x_v5: [96, 96, 1850, 8, MI300X]

- source: >-
    Each series' page in github.com/MicrosoftDocs/azure-compute-docs, under
    articles/virtual-machines/sizes/gpu-accelerated; each vCPU is assumed to be a core, and its GB are read as GiB
  machines:
    azure-nd96isr_h200_v5: [96, 96, 1850, 8, H200]
    azure-nd128isr_ndr_gb200_v6: [128, 128, 900, 4, GB200]

- source: >-
    NVIDIA's DGX A100 datasheet; logical CPUs assume two threads a core
  machines:
    dgx-a100-40gb: [128, 256, 1024, 8, A100 40 GB]
    dgx-a100-80gb: [128, 256, 2048, 8, A100 80 GB]

- source: >-
    NVIDIA's DGX H100 user guide; logical CPUs assume two threads a core
  machines:
    dgx-h100: [112, 224, 2048, 8, H100 80 GB]
