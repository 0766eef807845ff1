"""Clusters that learn how they are joined (Salvatori et al. 2024, §4.1, App. G.2, Fig. 5)."""

ACYCLIC, NEGATIVES, L1_ALONE = "Acyclic prior", "Negative samples", "L1 alone"
SMALL_STEPS, LONGER = "Acyclic prior, small steps", "Negative samples, for longer"
MNIST, FASHION, TWO_IMAGES = "mnist", "fashion-mnist", "2-mnist"
