"""A rule must be able to conclude: these tests give it results whose truth is known."""

from collections import Counter

import numpy as np
import pytest

DRAWS, POWER = 30, 0.8


@pytest.fixture
def concludes():
    """Check that a rule gives `verdict` on at least 80% of the results of `simulate(rng)`."""

    def check(rule, simulate, verdict):
        rng = np.random.default_rng(0)
        verdicts = Counter(rule(simulate(rng)).verdict(reduced=False) for _ in range(DRAWS))
        assert verdicts[verdict] >= POWER * DRAWS, verdicts

    return check
