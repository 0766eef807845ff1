# The book's pages, in order. A page is a notebook in notebooks/, or a Markdown file here.
# `glossary` and `figures` are written from the YAML files of those names.
front: [claims, primer, tutorial, images]

# Each chapter is also a folder in benchmarks/chapters/. After its name stands its part of the book.
chapters:
  queries: Predictive coding beyond correlations
  discovery: Predictive coding beyond correlations
  end_to_end: Predictive coding beyond correlations
  sachs: Predictive coding beyond correlations
  classification: Predictive coding beyond correlations
  architecture: Predictive coding beyond correlations
  coloured: Predictive coding beyond correlations
  injection_synthetic: Causal discovery and injection
  injection_real: Causal discovery and injection
  injection_survival: Causal discovery and injection
  leaderboard: The engine
  real_tables: The engine
  expert: The engine
  effects: The engine
  textbook: The engine
  depth: The engine
  speed: The engine

back: [verdicts, glossary, figures, interface, command, bibliography, run]
