"""Discovery on random linear-Gaussian graphs (Salvatori et al. 2024, §4.1, App. G.1, Table 2)."""
