"""The two ways to an energy's minimum: regression, and predictive coding."""
