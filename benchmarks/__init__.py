"""The harness: the papers' experiments, their rivals and their verdicts."""
