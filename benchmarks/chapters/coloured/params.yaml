paper:
  reduced: false
  limit: 86400
  # Each protocol scores this many digits.
  scored: 1000
  parts:
    main:
      seeds: [10, 11, 12, 13]
      settings: &samplings [nearest, bilinear]
      methods: &painters
        PC graph: &at_size
          adapter: pc_painter
          options: &at_size_options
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
      seeds: [10, 11, 12, 13]
      settings: [bilinear]
      methods:
        PC graph: {<<: *at_size, grid: {hidden: [1, 2, 4, 8, 16, 64]}}
        pc-engine: &warp_sweep {<<: *warp, grid: {hidden: [1, 2, 4, 8, 16, 64]}}
    tuning:
      seeds: [100]
      settings: [nearest]
      methods:
        # What the paper leaves open, one choice at a time.
        PC graph:
          adapter: pc_painter
          settings: [bilinear]
          options: {<<: *at_size_options, epochs: 16}
          variants:
            d_h = 8, added codes, the angle over 35: {}
            d_h = 2: {hidden: 2}
            the codes side by side: {edge.side_by_side: true}
            the angle over 10: {degrees: 10}
            the angle in degrees: {degrees: 1}
            γ on a batch's mean energy: {rate: 1.953125e-5}
        pc-engine: &warp_tuning {<<: *warp, grid: {learning_rate: [0.003, 0.01, 0.03]}}

full:
  reduced: true
  limit: 3600
  scored: 1000
  parts:
    main:
      seeds: [0, 1, 2]
      settings: *samplings
      methods:
        <<: *painters
        PC graph: &narrow
          adapter: pc_painter
          options: &narrow_options
            {<<: *app_f, edge: {kind: encoder-decoder, width: 128}, learning_rate: 5.0e-4,
             batch: 128, epochs: 1}
    sweep:
      seeds: [0, 1, 2]
      settings: [nearest]
      methods:
        PC graph: {<<: *narrow, grid: {hidden: [2, 8, 64]}}
        pc-engine: *warp_sweep
    tuning:
      seeds: [100]
      settings: [nearest]
      methods:
        PC graph: {<<: *narrow, grid: {learning_rate: [5.0e-5, 2.0e-4, 5.0e-4, 2.0e-3]}}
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
          options: {<<: *narrow_options, steps: 4, batch: 64, epochs: 0.1, rate: 0.02}
        pc-engine: &brief_warp {<<: *warp, options: {<<: *warp_options, epochs: 0.12}}
    sweep:
      seeds: [0, 1]
      settings: [nearest]
      methods:
        PC graph: {<<: *tiny, grid: {hidden: [2, 8]}}
        pc-engine: {<<: *brief_warp, grid: {hidden: [2, 8]}}
