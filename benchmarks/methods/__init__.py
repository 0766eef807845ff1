"""Adapters, one module for each method. `docs/extending.md` says what each kind must provide."""
