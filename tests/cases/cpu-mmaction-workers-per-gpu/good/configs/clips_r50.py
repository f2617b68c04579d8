model = dict(
    type="Recognizer3D",
    backbone=dict(type="ResNet3d", depth=50),
    cls_head=dict(type="I3DHead", num_classes=60, in_channels=2048),
)
pipeline = [
    dict(type="SampleFrames", clip_len=32),
    dict(type="RawFrameDecode"),
    dict(type="Resize", scale=(224, 224)),
]
data = dict(
    videos_per_gpu=16,
    workers_per_gpu=4,
    train=dict(type="RawframeDataset", ann_file="data/clips/train.txt", pipeline=pipeline),
)
optimizer = dict(type="SGD", lr=0.01, momentum=0.9)
total_epochs = 100
work_dir = "work_dirs/clips_r50"
