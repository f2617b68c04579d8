# Well-known public data sets. Edges are counted as the loader stores them: OGB lists an undirected
# edge once, and adds its reverse where the set's master.csv says `add_inverse_edge`.
datasets:
  - {names: [Reddit], nodes: 232965, edges: 114615892, source: &dgl "the docstrings in dgl/data, 1.1.3"}
  - {names: [Flickr], nodes: 89250, edges: 899756, source: *dgl}
  - {names: [Yelp], nodes: 716847, edges: 13954819, source: *dgl}
  - {names: [Reddit2], nodes: 232965, edges: 23213838, source: &pyg "the docstrings in torch_geometric/datasets, 2.8.1"}
  - {names: [AmazonProducts], nodes: 1569960, edges: 264339468, source: *pyg}
  - {names: [Cora], nodes: 2708, edges: 10556, source: *pyg}
  - {names: [CiteSeer], nodes: 3327, edges: 9104, source: *pyg}
  - {names: [PubMed], nodes: 19717, edges: 88648, source: *pyg}

  - {names: [ogbn-arxiv], nodes: 169343, edges: 1166243, source: &node ogb.stanford.edu/docs/nodeprop}
  - {names: [ogbn-products], nodes: 2449029, edges: 123718280, source: *node}
  - {names: [ogbn-proteins], nodes: 132534, edges: 79122504, source: *node}
  - {names: [ogbn-mag], nodes: 1939743, edges: 21111007, source: *node}
  - {names: [ogbn-papers100M], nodes: 111059956, edges: 1615685872, source: *node}

  # These count the held-out edges too, so the loaded graph is somewhat smaller.
  - {names: [ogbl-ppa], nodes: 576289, edges: 60652546, source: &link ogb.stanford.edu/docs/linkprop}
  - {names: [ogbl-collab], nodes: 235868, edges: 2570930, source: *link}
  - {names: [ogbl-ddi], nodes: 4267, edges: 2669778, source: *link}
  - {names: [ogbl-citation2], nodes: 2927963, edges: 30561187, source: *link}
  - {names: [ogbl-wikikg2], nodes: 2500604, edges: 17137181, source: *link}
  - {names: [ogbl-biokg], nodes: 93773, edges: 5088434, source: *link}
  - {names: [ogbl-vessel], nodes: 3538495, edges: 5345897, source: *link}

  # Training images, as compressed files: decoded, they weigh more. `folders` are the usual ends of
  # their paths. ImageNet's 144 GB and Objects365's 367 GB are shared out by the number of images.
  - names: [ImageNet, imagenet-1k, ILSVRC/imagenet-1k]
    folders: [imagenet/train, imagenet1k/train, imagenet-1k/train, ILSVRC2012/train, ILSVRC2012_img_train, CLS-LOC/train]
    records: 1281167
    bytes: 138000000000
    source: &yolo "ultralytics/cfg/datasets"
  - {names: [COCO], folders: [train2017], records: 118287, bytes: 19000000000, source: *yolo}
  - {names: [Objects365], folders: [Objects365/images/train], records: 1742289, bytes: 350000000000, source: *yolo}
  - {names: [VOC2012], folders: [VOC2012/JPEGImages], records: 17126, bytes: 1900000000, source: *yolo}
