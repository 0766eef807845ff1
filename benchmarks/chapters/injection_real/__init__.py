"""Injection on real tables (Russo and Toni 2022, Table 1, Fig. 7)."""
