"""Counterfactuals on coloured MNIST (Salvatori et al. 2024, §3.2, App. F, Figs. 4c, 21)."""

# The angles of the pictures of counterfactuals.
GRID_ANGLES = (0.0, 10.0, 20.0, 30.0, 40.0)
