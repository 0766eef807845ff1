format: jb-book
root: index
parts:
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
      - file: speed
  - caption: Method
    chapters:
      - file: verdicts
      - file: run
