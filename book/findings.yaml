# The front page's sentences, and the README's. Each rests on verdicts, on what was measured, or on
# parts as "<part>: <outcome>" or "<part>: suggests it <outcome>". It is shown while all those stand.
What held:
  - text: Predictive coding can intervene without cutting edges.
    rests on: {pc-intervention: [reproduced]}
  - text: It finds random graphs about as well as reported, but only once we tune it.
    rests on:
      pc-discovery: [reproduced, "5.7 wrong edges in a graph; F1 0.90"]
      pc-discovery-weights: [reproduced]
  - text: An injected network obeys its graph.
    rests on: {inj-adheres: [reproduced]}
  - text: On our splits, common-sense rules cost it no accuracy.
    rests on: {inj-partial: [reproduced with changes]}

What needed changes:
  - text: What-if answers are accurate, but only once we change the paper's queries.
    rests on:
      pc-scm-linear: [reproduced with changes]
      pc-scm-nonlinear: [reproduced with changes]
      pc-scm-abduction: [reproduced with changes]
      pc-scm-robust: [reproduced with changes]
      pc-scm-convergence: [reproduced with changes]
  - text: The classifier is accurate with another start.
    rests on: {pc-full-graph: [reproduced with changes]}

What failed:
  - text: The graph search falls behind its best rival.
    rests on:
      pc-discovery-baselines: [not reproduced, "ahead of 3 of 4; 4.3 more wrong edges than NOTEARS"]
  - text: As we read it, intervening does not improve the classifier.
    rests on: {pc-query-accuracy: [not reproduced]}
  - text: Injection's graphs can keep cycles, and its deeper network finds no more edges.
    rests on: {inj-acyclic: [not reproduced], inj-size: ["the large one finds more: fails"]}
  - text: Of its gains on three real tables, one clearly comes back, and none in a fair test.
    rests on:
      inj-real: ["better on Adult: fails", "better on Boston: holds", "better on California: open"]
      inj-real-fair: [not reproduced]

What is open:
  - text: Most claims about images, where our runs are short, few or diverge.
    rests on:
      pc-converges: [inconclusive]
      pc-ipc: [inconclusive]
      pc-degenerate: [inconclusive]
      pc-acyclic-prior: [inconclusive]
      pc-negative-samples: [inconclusive]
      pc-hierarchy: [inconclusive]
      pc-sparsity-sweep: [inconclusive]
      pc-fine-tune: [inconclusive]
      pc-coloured: [inconclusive]
      pc-coloured-robust: [inconclusive]
  - text: >-
      Also injection's gain on synthetic data: up to 20 nodes, the runs suggest that it comes from a
      head start and training again, not from the knowledge.
    rests on:
      inj-low-data: [inconclusive, "the knowledge is the cause: suggests it fails"]
