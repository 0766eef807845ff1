"""How answers are scored against the truth."""
