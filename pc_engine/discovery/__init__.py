"""From a table to a causal graph."""
