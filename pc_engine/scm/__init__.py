"""Structural causal models on the core."""
