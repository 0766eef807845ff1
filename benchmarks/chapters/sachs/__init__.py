"""The discovery methods on real measurements (Sachs et al. 2005)."""
