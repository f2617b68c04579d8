library: torchvision
source: torchvision/datasets, torchvision/transforms and torchvision/models
tested: "0.29.1"
loads: [torch, openblas]
aliases:
  torchvision.transforms.v2: torchvision.transforms
  torchvision.transforms.transforms: torchvision.transforms
calls:
  - names: [torchvision.datasets.ImageFolder]
    params: [root, transform, target_transform, loader]
    returns: &dataset {type: torchvision.datasets.VisionDataset, batches: true}
  - names: [torchvision.datasets.DatasetFolder]
    params: [root, loader, extensions, transform]
    returns: *dataset
  - names: ["torchvision.datasets.CIFAR*", torchvision.datasets.MNIST, torchvision.datasets.FashionMNIST]
    params: [root, train, transform]
    returns: *dataset
  - names: ["torchvision.datasets.Coco*"]
    params: [root, annFile, transform]
    returns: *dataset
  - names: ["torchvision.datasets.[A-Z]*"]
    returns: *dataset
  - names: [torchvision.datasets.VisionDataset.__getitem__]
    compute: serial
    calls: [{arg: loader}, {arg: transform}, {arg: transforms}]
  - names: [torchvision.transforms.Compose, torchvision.transforms.RandomApply, torchvision.transforms.RandomChoice]
    params: [transforms]
    returns: torchvision.transforms.Compose
  - names: [torchvision.transforms.Compose.__call__]
    compute: serial
    calls: {arg: transforms, forwards: true}
  - names: [torchvision.transforms.Lambda]
    params: [lambd]
  - names: [torchvision.transforms.Lambda.__call__]
    calls: {arg: lambd, forwards: true}
  - names: [torchvision.io.read_*, torchvision.io.decode_*]
    reads_sample: true
    compute: serial
    returns: {type: torch.Tensor, detached: true}
  - names: ["torchvision.models.[a-z]*", "torchvision.models.*.[a-z]*"]
    returns: {type: torch.nn.Module, costly: in_hot_loop, remedy: "build the model once, above the loop"}
