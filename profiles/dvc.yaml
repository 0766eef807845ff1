# The larger profiles:   dvc --cd profiles repro book@full
# They are a DVC project of their own, so that `dvc status` and `dvc pull` above ask nothing of them.
stages:
  # All the chapters' trials share one queue, here or on a Dask cluster. The stage always runs, since
  # it is the record, which other machines add to as well, that says which trials are lacking.
  trials:
    foreach: [full, paper]
    do:
      wdir: ..
      cmd: python -m benchmarks record --profile ${item}
      always_changed: true
      metrics:
        - results/${item}/metrics: {cache: false}

  book:
    foreach: [full, paper]
    do:
      wdir: ..
      cmd: python -m benchmarks book --profile ${item}
      deps:
        - results/${item}/metrics
        - benchmarks
        - book
        - examples
        - notebooks
        - pc_engine
      outs:
        - results/${item}/book: {cache: false}
