"""CASTLE+ against Injected on random DAGs (Russo and Toni 2022, §5.2, Figs. 1, 5, 6)."""
