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
      effects: data/studies

stages:
  # The library may be installed from anywhere, so the other stages depend on this note of it.
  library:
    wdir: ${root}
    cmd: python -m benchmarks library --profile ${profile}
    always_changed: true
    outs:
      - results/${profile}/library.json: {cache: false}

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
    foreach: [sachs, images, tables, networks, studies]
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
        - results/${profile}/library.json
        - benchmarks/book.py
        - benchmarks/claims
        - benchmarks/contracts.py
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
        - added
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
      - results/${profile}/library.json
      - benchmarks/experiments/castle_speed.py
      - benchmarks/experiments/model_speed.py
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

  guides:
    wdir: ${root}
    cmd: python -m benchmarks page primer tutorial --profile ${profile}
    deps:
      - notebooks/primer.py
      - notebooks/tutorial.py
      - examples/knowledge.yaml
      - examples/trial.csv
      - results/${profile}/library.json
    outs:
      - results/${profile}/pages/primer.ipynb: {cache: false}
      - results/${profile}/pages/tutorial.ipynb: {cache: false}

  claims:
    wdir: ${root}
    cmd: python -m benchmarks page index claims run --profile ${profile}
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
      - results/${profile}/effects
      - results/${profile}/speed
      - notebooks/claims.py
      - notebooks/index.py
      - notebooks/run.py
      - benchmarks/claims
      - benchmarks/headlines.py
      - benchmarks/pages
      - benchmarks/records.py
      - benchmarks/reference
    outs:
      - results/${profile}/claims.csv: {cache: false}
      - results/${profile}/pages/claims.ipynb: {cache: false}
      - results/${profile}/pages/index.ipynb: {cache: false}
      - results/${profile}/pages/run.ipynb: {cache: false}

  book:
    wdir: ${root}
    cmd: python -m benchmarks book --profile ${profile}
    deps:
      - results/${profile}/pages
      - results/${profile}/library.json
      - book
    outs:
      - results/${profile}/book: {cache: false, persist: true}
