"""The fully connected graph as a classifier (Salvatori et al. 2024, §3.1, App. E, Figs. 5d, 20)."""
