"""The two ways to an energy's minimum: regression, and predictive coding.

Each one's `queries` has a class with `sample`, `counterfactual`, `noise` and `energy`.
`CausalModel` checks the user's input, passes it to one of the two, and makes a table of the answer.
"""
