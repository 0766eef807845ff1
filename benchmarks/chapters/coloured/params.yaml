paper:
  reduced: false
  limit: 86400
  # Each protocol scores this many digits.
  scored: 1000
  parts:
    main:
      seeds: &fresh [10, 11, 12, 13]
      settings: &samplings [nearest, bilinear]
      methods: &painters
        PC graph: &at_size
          adapter: pc_painter
          options:
            <<: &app_f
              {hidden: 8, edge: {kind: encoder-decoder, width: 1024}, incremental: true, steps: 16,
               rate: 0.005, learning_rate: 5.0e-5, batch: 256, epochs: 128}
            products: bfloat16
            prefer_gpu: true
        pc-engine: &warp
          adapter: pc_painter
          options: &warp_options
            {hidden: 8, edge: {kind: warp, degree: 3}, steps: 8, rate: 0.006, learning_rate: 0.03,
             anneal: true, batch: 32, epochs: 0.25, abduction_steps: 40}
        Blind to colour: {options: {blind: true}}
        Exact bilinear: {options: {sampling: bilinear}}
    sweep:
      seeds: *fresh
      settings: [bilinear]
      methods:
        PC graph: {<<: *at_size, grid: {hidden: [1, 2, 4, 8, 16, 64]}}
        pc-engine: &warp_sweep {<<: *warp, grid: {hidden: [1, 2, 4, 8, 16, 64]}}
    tuning:
      seeds: [100]
      settings: [nearest]
      methods:
        pc-engine: &warp_tuning {<<: *warp, grid: {learning_rate: [0.003, 0.01, 0.03]}}

# The paper's size, with fewer runs.
full:
  reduced: false
  limit: 86400
  scored: 1000
  parts:
    main:
      seeds: &three [10, 11, 12]
      settings: *samplings
      methods:
        <<: *painters
        PC graph: {<<: *at_size, seeds: {nearest: [10, 11]}}
    sweep:
      seeds: *three
      settings: [bilinear]
      methods:
        PC graph: {<<: *at_size, grid: {hidden: [2, 8, 64]}}
        pc-engine: *warp_sweep
    tuning:
      seeds: [100]
      settings: [nearest]
      methods:
        PC graph:
          adapter: pc_painter
          settings: [bilinear]
          options: {<<: *app_f, products: bfloat16, prefer_gpu: true, epochs: 16}
          variants:
            d_h = 8, added codes, the angle over 35: {}
            d_h = 2: {hidden: 2}
            d_h = 4: {hidden: 4}
            the codes side by side: {edge.side_by_side: true}
            the angle over 10: {degrees: 10}
            the angle in degrees: {degrees: 1}
            γ on a batch's mean energy: {rate: 1.953125e-5}
        pc-engine: *warp_tuning

quick:
  reduced: true
  limit: 300
  scored: 300
  parts:
    main:
      seeds: [0, 1, 2]
      settings: *samplings
      methods:
        <<: *painters
        PC graph: &tiny
          adapter: pc_painter
          options:
            {<<: *app_f, edge: {kind: encoder-decoder, width: 128}, learning_rate: 5.0e-4, steps: 4,
             batch: 64, epochs: 0.1, rate: 0.02}
        pc-engine: &brief_warp {<<: *warp, options: {<<: *warp_options, epochs: 0.12}}
    sweep:
      seeds: [0, 1]
      settings: [nearest]
      methods:
        PC graph: {<<: *tiny, grid: {hidden: [2, 8]}}
        pc-engine: {<<: *brief_warp, grid: {hidden: [2, 8]}}
