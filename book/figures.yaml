# Each paper's figures and tables, and what they show. The book's list of them links each to the
# figures and tables of ours whose `answers` name it. `part` is the paper's part of contents.yaml.
- part: Predictive coding beyond correlations
  cited: Salvatori et al. (2024)
  pages: [primer]
  figures:
    Figs. 1–3: Conditioning, intervening and counterfactuals, as diagrams
    Fig. 4a: A query on a fully connected graph
    Fig. 4b: Errors on the butterfly graph
    Fig. 4c: Coloured digits, and the size of the hidden node
    Fig. 5a: True and learned weights
    Fig. 5b: The learned edges on two MNIST images
    Fig. 5c: Ways to train a classifier
    Fig. 5d: Their test errors
    Fig. 6: The small graphs
    Figs. 7–13: Each model's distributions
    Figs. 14–19: Energy and error while learning
    Fig. 20: Plain against incremental predictive coding
    Fig. 21: Colour and angle set together
    Fig. 22: Learned weights and convergence on Erdős–Rényi graphs
    Fig. 23: The same on scale-free graphs
    Fig. 24: Degenerate networks
    Table 1: The small graphs' equations
    Table 2: Discovery beside its rivals
    Table 3: The settings of Fig. 5
    Table 4: Discovery on the small graphs

- part: Causal discovery and injection
  cited: Russo and Toni (2022)
  figures:
    Fig. 1: Recovered edges and error against the number of rows
    Fig. 2: The partial graph of the Adult data
    Fig. 3: The graph of the Adult data, found and refined
    Fig. 4: The joint network, as a diagram
    Fig. 5: More nodes, and deeper networks
    Fig. 6: More edges, and more knowledge
    Fig. 7: The threshold on edges
    Table 1: Predictions on four real tables
    Table 2: Those tables' sizes
