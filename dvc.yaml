# The `quick` profile, at the sizes in params.yaml. The larger ones are in profiles/dvc.yaml.
stages:
  synthetic:
    foreach: [queries, discovery, end_to_end]
    do:
      cmd: python -m benchmarks synthetic ${item}
      params:
        - ${item}
      deps:
        - benchmarks/chapters/${item}/experiment.py
        - benchmarks/chapters/${item}/recipes.py
        - benchmarks/datasets
        - benchmarks/harness
        - constraints.txt
      outs:
        - results/quick/synthetic/${item}.npz

  real:
    cmd: python -m benchmarks real
    deps:
      - benchmarks/chapters
      - benchmarks/datasets
      - benchmarks/harness
      - book/contents.yaml
    outs:
      # Out of the cache, so never pushed: some of these data may not be passed on.
      - results/quick/data: {cache: false}

  experiment:
    # Each chapter names the score that `dvc plots` draws, and what it depends on besides the usual.
    # DVC cannot splice a list into `deps`, so `library` has 2 to 4 entries and the others 1 or 2,
    # which are counted from both ends. A test holds them against the chapter's imports.
    foreach:
      queries:
        plot: cf_mse
        library: [scm, effects, pcgraph]
        chapters: [queries]
        reads: [results/quick/synthetic/queries.npz]
      discovery:
        plot: shd
        library: [discovery, pcgraph]
        chapters: [discovery]
        reads: [results/quick/synthetic/discovery.npz]
      end_to_end:
        plot: shd
        library: [discovery, scm, effects, pcgraph]
        chapters: [discovery, queries]
        reads: [results/quick/synthetic/end_to_end.npz]
      sachs:
        plot: shd
        library: [discovery, pcgraph]
        chapters: [discovery]
        reads: [results/quick/data]
      classification:
        plot: error
        library: [pcgraph, pcgraph]
        chapters: [classification]
        reads: [results/quick/data]
      architecture:
        plot: error
        library: [pcgraph, pcgraph]
        chapters: [architecture]
        reads: [results/quick/data]
      coloured:
        plot: mse_unseen
        library: [pcgraph, pcgraph]
        chapters: [coloured]
        reads: [results/quick/data]
      injection_synthetic:
        plot: recall
        library: [castle, castle]
        chapters: [injection_synthetic]
        reads: [notebooks/injection_synthetic.ipynb]
      injection_real:
        plot: auc
        library: [castle, castle]
        chapters: [injection_real]
        reads: [results/quick/data]
      injection_survival:
        plot: mse
        library: [castle, castle]
        chapters: [injection_synthetic, injection_real]
        reads: [results/quick/injection_synthetic, results/quick/injection_real]
      leaderboard:
        plot: shd
        library: [discovery, pcgraph]
        chapters: [leaderboard]
        reads: [results/quick/data]
      real_tables:
        plot: backwards
        library: [discovery, pcgraph]
        chapters: [real_tables]
        reads: [results/quick/data]
      expert:
        plot: covered
        library: [discovery, scm, effects, pcgraph]
        chapters: [expert]
        reads: [notebooks/expert.ipynb]
      effects:
        plot: effect_error
        library: [scm, effects, pcgraph]
        chapters: [effects]
        reads: [results/quick/data]
      textbook:
        plot: width
        library: [scm, effects, pcgraph]
        chapters: [textbook]
        reads: [results/quick/data]
      depth:
        plot: error
        library: [pcgraph, pcgraph]
        chapters: [depth]
        reads: [results/quick/data]
      speed:
        plot: times_ours
        library: [., .]
        chapters: [textbook]
        reads: [notebooks/speed.ipynb]
    do:
      cmd:
        - mkdir -p results/quick/pages
        - >-
          papermill notebooks/${key}.ipynb results/quick/pages/${key}.ipynb
          -p folder results/quick --no-progress-bar --stdout-file -
      params:
        - ${key}
        - added
      deps:
        - notebooks/${key}.ipynb
        - ${item.reads[0]}
        - ${item.reads[-1]}
        - benchmarks/chapters/${key}
        - benchmarks/chapters/${item.chapters[0]}
        - benchmarks/chapters/${item.chapters[-1]}
        - benchmarks/chapters/__init__.py
        - benchmarks/chapters/protocols.py
        - benchmarks/datasets
        - benchmarks/harness
        - benchmarks/methods
        - benchmarks/metrics
        - benchmarks/recipes
        - benchmarks/tasks
        - pc_engine/${item.library[0]}
        - pc_engine/${item.library[1]}
        - pc_engine/${item.library[-2]}
        - pc_engine/${item.library[-1]}
        - pc_engine/data
        - pc_engine/graphs
        - pc_engine/regression
        - pc_engine/__init__.py
        - pc_engine/adam.py
        - pc_engine/archives.py
        - pc_engine/compiling.py
        - pc_engine/devices.py
        - pc_engine/errors.py
        - pc_engine/files.py
        - pc_engine/model.py
        - pc_engine/progress.py
        - pc_engine/threads.py
        - pc_engine/vectors.py
        - constraints.txt
        # Its page shows the recorded verdicts, and names the papers' figures.
        - benchmarks/reference/full
        - book/figures.yaml
      outs:
        - results/quick/${key}
        - results/quick/pages/${key}.ipynb
      metrics:
        - results/quick/metrics/${key}.json: {cache: false}
      plots:
        - results/quick/plots/${key}.csv:
            cache: false
            template: bar_horizontal
            title: ${key}
            x: ${item.plot}
            y: method

  book:
    cmd: python -m benchmarks book
    deps:
      - results/quick/pages
      - benchmarks
      - book
      - examples
      - notebooks
      - pc_engine
      - constraints.txt
    outs:
      - results/quick/claims.csv
      - results/quick/book
