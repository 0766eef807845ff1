# `profile` comes from params.yaml, and `chapters` from the book's contents.
vars:
  - book/contents.yaml

stages:
  # It always runs: the real data may have arrived, and the library may be installed from anywhere.
  # `inputs` gets a hash of each chapter's code, settings and data, for the other stages to watch.
  data:
    cmd: python -m benchmarks data --profile ${profile}
    always_changed: true
    outs:
      - results/${profile}/data: {cache: false, persist: true}
      - results/${profile}/inputs: {cache: false, persist: true}
      - results/${profile}/library.json: {cache: false}

  # DVC runs one stage at a time, which would leave cores idle. So this stage does the work of all
  # the chapters side by side, and each stage below runs its own only if it is named alone.
  experiments:
    cmd: python -m benchmarks update --profile ${profile}
    deps:
      - results/${profile}/inputs
    always_changed: true

  experiment:
    foreach: ${chapters}
    do:
      cmd: python -m benchmarks update ${key} --profile ${profile}
      deps:
        - results/${profile}/inputs/${key}.json
      outs:
        - results/${profile}/${key}/trials.csv: {cache: false, persist: true}
        - results/${profile}/pages/${key}.ipynb: {cache: false, persist: true}
      metrics:
        - results/${profile}/${key}/metrics.json: {cache: false, persist: true}

  book:
    cmd:
      - python -m benchmarks front --profile ${profile}
      - python -m benchmarks book --profile ${profile}
    deps:
      - results/${profile}/inputs
      - results/${profile}/pages
      - benchmarks/reference
      - book
      - examples
      - notebooks
    outs:
      - results/${profile}/claims.csv: {cache: false}
      - results/${profile}/book: {cache: false, persist: true}
