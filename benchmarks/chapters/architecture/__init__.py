"""Clusters that learn how they are joined (Salvatori et al. 2024, §4.1, App. G.2, Fig. 5)."""
