paper: &paper
  reduced: false
  limit: 604800
  # The code was developed on seeds below this.
  first_seed: 120
  test_rows: 20000
  recipe: {}
  # A group draws `seeds` graphs, whose degrees are 1, 2 and 5 in turn. It runs each at every s of
  # `samples`, or at one of them `in_turn`. `known` and `fair_known` are the shares of the edges to
  # inject under each protocol; 0 trains on with no mask.
  defaults: &defaults
    {samples: [50, 100, 200, 300, 500], in_turn: false, noise: 0, size: large, link: released,
     head_start: true, known: [0.2], fair_known: [0.2]}
  groups:
    - &every {nodes: 10, seeds: 30, known: [0, 0.1, 0.2, 0.5], fair_known: [0.1, 0.2, 0.5]}
    - {<<: *every, nodes: 20}
    - {<<: *every, nodes: 50}
    - {nodes: 10, seeds: 30, noise: 0.2}
    - {nodes: 20, seeds: 30, noise: 0.2}
    - {nodes: 50, seeds: 30, noise: 0.2}
    - {nodes: 10, seeds: 30, size: small}
    - {nodes: 20, seeds: 30, size: small}
    - {nodes: 50, seeds: 30, size: small}
  # Both networks on the one graph that the released script repeats. Its runs at e = 2 have ten.
  repeated:
    - &repeat {nodes: 10, seeds: 30, degrees: [1, 5], fair_known: []}
    - {<<: *repeat, nodes: 20}
    - {<<: *repeat, size: small}
    - {<<: *repeat, nodes: 20, size: small}
  # Each step adopts one more choice of the authors' code. It lists what we had before that.
  choices: &choices
    group: &choice {nodes: 10, samples: [100], seeds: 30, fair_known: []}
    steps:
      The paper's text:
      Four hidden layers, not three: {size: text}
      The released link, not a sigmoid: {link: sigmoid}
      Large first weights, alike in all sub-networks: {start: usual}
      Adam's moments kept at injection: {moments: false}
      A head start for Injected: {head_start: false}

# Runs of the paper's size, and fewer of them. To add runs, raise a count of seeds by a multiple of
# three. A run belongs to the first group that has it.
full:
  <<: *paper
  limit: 36000
  groups:
    # Few rows, where the paper finds its gain.
    - {<<: *every, seeds: 15, samples: &few [50, 100]}
    - {<<: *every, nodes: 20, seeds: 6, samples: *few, fair_known: [0.2]}
    - {nodes: 10, seeds: 30, samples: *few, known: &shares [0.1, 0.2, 0.5]}
    - {nodes: 20, seeds: 12, samples: *few, known: *shares}
    - {nodes: 50, seeds: 0, samples: *few, fair_known: []}
    # More rows: s = 200, and one of the larger two.
    - &more {nodes: 10, seeds: 15, samples: [200], known: *shares}
    - {<<: *more, samples: &many [300, 500], in_turn: true}
    # Further graphs, under the authors' protocol alone.
    - &ten {nodes: 10, seeds: 60, samples: [50, 100, 200], known: *shares, fair_known: []}
    - {<<: *ten, samples: *many, in_turn: true}
    - &twenty {<<: *ten, nodes: 20, seeds: 24}
    - {<<: *twenty, samples: *many, in_turn: true}
    # Noise columns and the small network, each beside the same run without.
    - &both {nodes: 10, seeds: 15, in_turn: true}
    - {<<: *both, noise: 0.2}
    - {<<: *both, size: small}
    - &theirs {<<: *both, seeds: 60, fair_known: []}
    - {<<: *theirs, noise: 0.2}
    - {<<: *theirs, size: small}
    - &larger {<<: *theirs, nodes: 20, seeds: 24}
    - {<<: *larger, noise: 0.2}
    - {<<: *larger, size: small}
    - &largest {<<: *theirs, nodes: 50, seeds: 30}
    - {<<: *largest, size: small}
    # On 10 nodes one edge is a large share, so the two networks' gap needs many graphs.
    - &smallest {<<: *theirs, seeds: 240}
    - {<<: *smallest, size: small}
  repeated:
    - &ten_repeated {<<: *repeat, nodes: 10, seeds: 15}
    - {<<: *ten_repeated, size: small}
    - &twenty_repeated {<<: *repeat, nodes: 20, seeds: 6}
    - {<<: *twenty_repeated, size: small}
  choices: {<<: *choices, group: {<<: *choice, seeds: 12}}

quick:
  <<: *paper
  reduced: true
  limit: 300
  test_rows: 500
  recipe: {epochs: 50, patience: 15, warm_up: 15, learning_rate: 3.0e-3}
  defaults: {<<: *defaults, nodes: 10, seeds: 3, samples: [50]}
  groups:
    - {samples: [50, 100, 200, 300], known: [0, 0.1, 0.2, 0.5], fair_known: [0.1, 0.2, 0.5]}
    - {nodes: 20, samples: [50, 100], epochs: 20}
    - {noise: 0.2}
    - {size: small}
  repeated: []
  choices: {<<: *choices, group: {fair_known: []}}
