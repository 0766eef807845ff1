"""One module for each experiment.

`generate(data_settings)` makes its synthetic data, if it has any. `run(settings, workspace)`
returns its `Results`. The modules that end in `_trial` hold what the workers run.
"""
