"""A graph with an energy: nodes, edges, relaxation, learning and priors on the structure."""
