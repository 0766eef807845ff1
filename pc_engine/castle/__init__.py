"""CASTLE networks, and the injection of a causal graph into them (Russo and Toni 2022)."""
