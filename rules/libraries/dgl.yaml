library: dgl
source: python/dgl/dataloading and python/dgl/heterograph.py at 0.5.2, 1.1.3 and 2.4.0
tested: "1.1.3"
loads: [torch, openblas]
aliases:
  dgl.multiprocessing: torch.multiprocessing
  dgl.data.utils.load_graphs: dgl.load_graphs
  dgl.DGLHeteroGraph: dgl.DGLGraph
  dgl.dataloading.pytorch: dgl.dataloading
  dgl.nn.pytorch: dgl.nn
calls:
  - names: [dgl.load_graphs]
    params: [filename]
    returns: dgl.DGLGraph
    load:
      <<: &graph
        kind: graph
        remedy: load it in one process, share it with `graph.shared_memory(name)`, and attach to it in the others
      path: {arg: filename}
  - names: [dgl.data.RedditDataset]
    returns: dgl.DGLGraph
    load: {<<: *graph, known_as: Reddit}
  - {names: [dgl.data.FlickrDataset], returns: dgl.DGLGraph, load: {<<: *graph, known_as: Flickr}}
  - {names: [dgl.data.YelpDataset], returns: dgl.DGLGraph, load: {<<: *graph, known_as: Yelp}}
  - {names: [dgl.data.CoraGraphDataset], returns: dgl.DGLGraph, load: {<<: *graph, known_as: Cora}}
  - {names: [dgl.data.CiteseerGraphDataset], returns: dgl.DGLGraph, load: {<<: *graph, known_as: CiteSeer}}
  - {names: [dgl.data.PubmedGraphDataset], returns: dgl.DGLGraph, load: {<<: *graph, known_as: PubMed}}
  - {names: [dgl.DGLGraph.num_edges, dgl.DGLGraph.number_of_edges], returns: {graph_count: edges}}
  - {names: [dgl.DGLGraph.num_nodes, dgl.DGLGraph.number_of_nodes], returns: {graph_count: nodes}}
  # A data set of one graph stands for that graph.
  - names: [dgl.DGLGraph.__getitem__]
    returns: {value: {arg: self}}
  - names: [dgl.data.AsNodePredDataset, dgl.data.AsLinkPredDataset]
    params: [dataset]
    returns: {value: {arg: dataset}}

  - names: [dgl.DGLGraph.in_degrees, dgl.DGLGraph.in_edges, dgl.DGLGraph.predecessors, dgl.DGLGraph.sample_neighbors]
    materialize: &csc
      graph: {arg: self}
      formats: csc
      remedy: call `create_formats_()` on the graph once in the parent, before the processes start
  - names: [dgl.DGLGraph.out_degrees, dgl.DGLGraph.out_edges, dgl.DGLGraph.successors]
    materialize: {<<: *csc, formats: csr}
  - {names: [dgl.in_subgraph], params: [graph], materialize: {<<: *csc, graph: {arg: graph}}}
  - {names: [dgl.out_subgraph], params: [graph], materialize: {<<: *csc, graph: {arg: graph}, formats: csr}}
  - names: [dgl.sampling.sample_neighbors]
    params: [g]
    materialize: {<<: *csc, graph: {arg: g}}
  - names: [dgl.sampling.random_walk]
    params: [g]
    materialize: {<<: *csc, graph: {arg: g}, formats: csr}

  # From 0.6 a loader with workers builds every format first, in the process that makes it.
  - names: [dgl.dataloading.DataLoader, dgl.dataloading.NodeDataLoader, dgl.dataloading.EdgeDataLoader]
    versions: ">=0.8"
    params: [graph, indices, graph_sampler]
    returns: {batches: true}
    materialize: {<<: *csc, graph: {arg: graph}, all_formats_if: [num_workers, use_uva]}
    pool: &loader
      kind: loader
      count: [{arg: num_workers}, 0]
      persistent: persistent_workers
      child_threads: {torch: 1}
      runs: {arg: worker_init_fn, rank_first: true}
  - names: [dgl.dataloading.NodeDataLoader, dgl.dataloading.EdgeDataLoader]
    versions: ">=0.6"
    params: [g]
    returns: {batches: true}
    materialize: {<<: *csc, graph: {arg: g}, all_formats_if: num_workers}
    pool: *loader
  - names: [dgl.dataloading.NodeDataLoader, dgl.dataloading.EdgeDataLoader]
    params: [g]
    returns: {batches: true}
    materialize: {<<: *csc, graph: {arg: g}}
    pool: *loader
  - names: [dgl.dataloading.GraphDataLoader]
    params: [dataset]
    returns: {batches: true}
    pool:
      <<: *loader
      captures: {arg: dataset}
      runs: [{arg: worker_init_fn, rank_first: true}, {arg: dataset, method: __getitem__, per: task}]
  - names: ["dgl.nn.[A-Z]*"]
    returns: torch.nn.Module
