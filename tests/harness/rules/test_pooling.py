"""The interval of a mean over settings, against SciPy and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.metrics.pooling import pooled


def test_two_settings_pool_to_welchs_interval():
    first, second = [1.0, 4, 2, 6, 3, 3], [0.0, 9, 1]
    values = 2 * pd.Series([*first, *(-x for x in second)], pd.Index([0] * 6 + [1] * 3, name="a"))
    welch = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert pooled(values, ["a"])[1:] == pytest.approx(welch)


def test_a_pooled_interval_covers_the_mean_of_unlike_settings():
    rng, settings = np.random.default_rng(0), pd.Series(np.repeat([0, 1, 2], [4, 9, 5]))
    draws = (pd.Series(rng.normal(10 * settings, 1 + 2 * settings)) for _ in range(300))
    found = [pooled(scores, settings) for scores in draws]
    assert np.mean([low < 10 < high for _, low, high in found]) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("scores", [[1, 2, 3, np.nan], [1, 2, 3]])
def test_a_lost_trial_or_a_single_seed_leaves_no_pooled_interval(scores):
    assert np.isnan(pooled(pd.Series(scores), pd.Series([0, 0, 1, 1])).high)
