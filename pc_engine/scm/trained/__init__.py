"""The recipes that train by relaxation on a `PCGraph`. Only they need torch."""
