"""Our effects on real and simulated studies."""
