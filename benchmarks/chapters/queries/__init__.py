"""Causal queries on known graphs (Salvatori et al. 2024, §3.2, Apps. C and D)."""
