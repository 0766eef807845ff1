"""One folder for each chapter of the book. docs/extending.md says what it holds."""

# The names of the first paper's method, and of our own recipes, in every chapter.
PAPER, OURS = "PC graph", "pc-engine"
# The two protocols of the second paper's experiments.
PUBLISHED, FAIR = "as published", "fair"
