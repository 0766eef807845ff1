format: jb-book
root: index
parts:
  - caption: Start here
    chapters:
      - file: claims
      - file: primer
      - file: tutorial
  - caption: Predictive coding beyond correlations
    numbered: 1
    chapters:
      - file: queries
      - file: discovery
      - file: end_to_end
      - file: sachs
      - file: classification
      - file: architecture
      - file: coloured
  - caption: Causal discovery and injection
    numbered: 1
    chapters:
      - file: injection_synthetic
      - file: injection_real
      - file: injection_survival
  - caption: The engine
    numbered: 1
    chapters:
      - file: leaderboard
      - file: effects
      - file: speed
  - caption: Reference
    chapters:
      - file: verdicts
      - file: figures
      - file: interface
      - file: bibliography
      - file: run
