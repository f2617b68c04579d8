library: lhotse
source: lhotse/cut/set.py and audio/recording_set.py
tested: "1.33.0"
loads: [torch, openblas]
aliases:
  lhotse.cut.CutSet: lhotse.CutSet
  lhotse.cut.set.CutSet: lhotse.CutSet
  lhotse.audio.RecordingSet: lhotse.RecordingSet
calls:
  # The workers are spawned, so each starts torch's pool afresh.
  - names: [lhotse.CutSet.compute_and_store_features]
    params: [extractor, storage_path, num_jobs]
    returns: lhotse.CutSet
    pool:
      kind: process
      count: &jobs [{arg: num_jobs, own: true}, 1]
      serial_below: 2
      start_method: spawn
      compute: torch
  - names: [lhotse.CutSet.save_audios]
    params: [storage_path, format, encoding, num_jobs]
    returns: lhotse.CutSet
    pool: {kind: process, count: *jobs, serial_below: 2, start_method: spawn, compute: serial}
  - names: [lhotse.CutSet.compute_and_store_features_batch]
    returns: lhotse.CutSet
    pool: {kind: loader, count: [{arg: num_workers, own: true}, 4], child_threads: {torch: 1}}
  - names: [lhotse.RecordingSet.from_dir]
    params: [path, pattern, num_jobs]
    pool: {kind: process, count: [{arg: num_jobs}, 1], serial_below: 2, compute: serial}
  - names:
      [lhotse.load_manifest, lhotse.load_manifest_lazy, lhotse.combine, lhotse.CutSet.from_*,
       lhotse.CutSet.filter, lhotse.CutSet.subset, lhotse.CutSet.resample, lhotse.CutSet.shuffle,
       lhotse.CutSet.perturb_*, lhotse.CutSet.trim_to_*, lhotse.CutSet.cut_into_windows,
       lhotse.CutSet.sort_by_*, lhotse.CutSet.to_eager, lhotse.CutSet.__add__]
    returns: lhotse.CutSet
