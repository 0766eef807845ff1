"""Find a small graph, then answer queries on it (Salvatori et al. 2024, App. H, Table 4)."""
