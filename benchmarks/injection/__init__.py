"""The second paper's networks, under its protocol and under a fair one: what workers run."""
