library: pl_bolts
distribution: lightning-bolts
source: pl_bolts/datamodules
tested: "0.7.0"
loads: [torch, openblas]
calls:
  - names: ["pl_bolts.datamodules.*EMNISTDataModule"]
    params: [data_dir, split, val_split, num_workers]
    pool: &loader
      kind: loader
      count: [{arg: num_workers}, 0]
      daemons: true
      child_threads: {torch: 1}
  - names: ["pl_bolts.datamodules.*MNISTDataModule", "pl_bolts.datamodules.*CIFAR10DataModule"]
    params: [data_dir, val_split, num_workers]
    pool: *loader
  - {names: [pl_bolts.datamodules.CityscapesDataModule], params: [data_dir, quality_mode, target_type, num_workers], pool: *loader}
  - {names: [pl_bolts.datamodules.ImagenetDataModule], params: [data_dir, meta_dir, num_imgs_per_val_class, image_size, num_workers], pool: *loader}
  - {names: [pl_bolts.datamodules.KittiDataModule], params: [data_dir, val_split, test_split, num_workers], pool: *loader}
  - {names: [pl_bolts.datamodules.SSLImagenetDataModule], params: [data_dir, meta_dir, num_workers], pool: *loader}
  - {names: [pl_bolts.datamodules.STL10DataModule], params: [data_dir, unlabeled_val_split, train_val_split, num_workers], pool: *loader}
  - {names: [pl_bolts.datamodules.VOCDetectionDataModule], params: [data_dir, year, num_workers], pool: *loader}
  - names: [pl_bolts.datamodules.TVTDataModule]
    params: [dataset_train, dataset_val, dataset_test, batch_size, shuffle, num_workers]
    pool: {<<: *loader, count: [{arg: num_workers}, 8]}
  - {names: ["pl_bolts.datamodules.*DataModule"], pool: *loader}
