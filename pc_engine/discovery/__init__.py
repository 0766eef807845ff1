"""From a table to a causal graph.

`discover` runs `gradient`, the paper's method, or `order_search`, the default, whose steps are:

- `cleaning` and `design` prepare the columns. A variable is a block of them, so one search serves
  numbers, categories and splines.
- `parents` and `orders` are the compiled search. It reads only covariances, so more rows do not
  slow it. Tests compare it with brute force.
- `model_selection` searches under each model of additive noise, and `noise_models` and
  `independence` judge the fit. If none fits, `copula` and `held_out` search on ranks.
- `orientation`, `reversals` and `directions` decide which arrows are known.
"""
