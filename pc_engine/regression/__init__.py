"""Regression on arrays. Mechanisms and effects each have their own fits, from this code.

`terms` are curves and products, and a `dictionary` chooses among them. `boosting` grows trees,
`label_effects` gives each of many labels an intercept, and `ridge` shrinks slopes. A mechanism
picks one form by its likelihood. An effect needs only a mean, and mixes forms by `stacking`.
"""
