"""The recipes that train by relaxation on the core. Only they need torch."""
