"""The papers' claims, and the rules that turn results into verdicts."""
