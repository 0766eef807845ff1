"""The screening of a regression's terms."""

import numpy as np
import pytest

from pc_engine.regression.dictionary import _promise, _promise_of_products


def test_products_are_screened_at_once_as_they_would_be_one_by_one():
    rng = np.random.default_rng(0)
    inputs = [rng.normal(size=(200, width)) for width in (1, 3, 1, 1)]
    errors = rng.normal(size=(200, 2)) + inputs[0] * inputs[2]
    quick = _promise_of_products(inputs, errors)
    assert [term.factors for term in quick] == [(0, 2), (0, 3), (2, 3)]
    assert quick == pytest.approx({term: _promise(term, inputs, errors) for term in quick})
