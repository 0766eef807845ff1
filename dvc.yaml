# `profile` and `root` come from the params.yaml beside this file. Only the metrics go to DVC's
# cache, where `dvc metrics diff` finds their past values.
vars:
  # Each chapter, with what it reads.
  - chapters:
      queries: data/queries.npz
      discovery: data/discovery.npz
      end_to_end: data/end_to_end.npz
      sachs: data/sachs
      classification: data/images
      architecture: data/images
      coloured: data/images/mnist
      injection_synthetic: data/injection_synthetic.npz
      injection_real: data/tables
      injection_survival: injection_real
      leaderboard: data/networks

stages:
  generate:
    foreach: [queries, discovery, end_to_end, injection_synthetic]
    do:
      wdir: ${root}
      cmd: python -m benchmarks generate ${item} --profile ${profile}
      deps:
        - benchmarks/datasets
        - benchmarks/experiments/${item}.py
      params:
        - ${profile}.${item}.data
      outs:
        - results/${profile}/data/${item}.npz: {cache: false}

  fetch:
    foreach: [sachs, images, tables, networks]
    do:
      wdir: ${root}
      cmd: python -m benchmarks fetch ${item} --profile ${profile}
      # The files may have arrived since the last run. If nothing changed, nothing else reruns.
      always_changed: true
      outs:
        - results/${profile}/data/${item}: {cache: false, persist: true}

  # An edit to the code reruns these notebooks, but only the trials that it could have changed.
  experiment:
    foreach: ${chapters}
    do:
      wdir: ${root}
      cmd: python -m benchmarks page ${key} --profile ${profile}
      deps:
        - results/${profile}/${item}
        - notebooks/${key}.py
        - constraints.txt
        - pc_engine
        - benchmarks/book.py
        - benchmarks/claims
        - benchmarks/datasets
        - benchmarks/experiments
        - benchmarks/injection
        - benchmarks/methods
        - benchmarks/metrics
        - benchmarks/pages
        - benchmarks/published
        - benchmarks/results.py
        - benchmarks/training.py
        - benchmarks/trials
      params:
        - ${profile}.${key}
      outs:
        - results/${profile}/${key}/trials.csv: {cache: false}
        - results/${profile}/${key}/run.json: {cache: false}
        - results/${profile}/${key}/figures: {cache: false}
        - results/${profile}/pages/${key}.ipynb: {cache: false}
      metrics:
        - results/${profile}/${key}/metrics.json

  speed:
    wdir: ${root}
    cmd: python -m benchmarks page speed --profile ${profile}
    deps:
      - notebooks/speed.py
      - constraints.txt
      - pc_engine
      - benchmarks/experiments/castle_speed.py
      - benchmarks/experiments/search_speed.py
      - benchmarks/experiments/speed.py
      - benchmarks/pages
      - benchmarks/speed
    params:
      - ${profile}.speed
    outs:
      - results/${profile}/speed/trials.csv: {cache: false}
      - results/${profile}/speed/run.json: {cache: false}
      - results/${profile}/pages/speed.ipynb: {cache: false}
    metrics:
      - results/${profile}/speed/metrics.json

  claims:
    wdir: ${root}
    cmd: python -m benchmarks page index run --profile ${profile}
    deps:
      - results/${profile}/queries
      - results/${profile}/discovery
      - results/${profile}/end_to_end
      - results/${profile}/sachs
      - results/${profile}/classification
      - results/${profile}/architecture
      - results/${profile}/coloured
      - results/${profile}/injection_synthetic
      - results/${profile}/injection_real
      - results/${profile}/injection_survival
      - results/${profile}/leaderboard
      - results/${profile}/speed
      - notebooks/index.py
      - notebooks/run.py
      - benchmarks/claims
      - benchmarks/pages
      - benchmarks/records.py
      - benchmarks/reference
    outs:
      - results/${profile}/claims.csv: {cache: false}
      - results/${profile}/pages/index.ipynb: {cache: false}
      - results/${profile}/pages/run.ipynb: {cache: false}

  book:
    wdir: ${root}
    cmd: python -m benchmarks book --profile ${profile}
    deps:
      - results/${profile}/pages
      - book
    outs:
      - results/${profile}/book: {cache: false, persist: true}
