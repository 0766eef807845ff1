"""The encoder, the spline basis and the imputer that all of the library's models share."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from pc_engine.data.encoding import Encoder
from pc_engine.data.imputation import impute
from pc_engine.data.splines import natural_spline
from pc_engine.data.tables import as_numbers, label_codes, without_blanks
from pc_engine.data.variables import Variables
from pc_engine.discovery.design import KNOTS, Design

seeds = st.integers(0, 10_000)


@given(seed=seeds, labels=st.integers(2, 6), drop_first=st.booleans(), scaled=st.booleans())
def test_a_category_is_encoded_as_scikit_learn_does(seed, labels, drop_first, scaled):
    codes = np.append(np.arange(labels), np.random.default_rng(seed).integers(labels, size=30))
    drop = "first" if drop_first else "if_binary"
    indicators = OneHotEncoder(drop=drop, sparse_output=False).fit_transform(codes[:, None])
    expected = StandardScaler(with_std=scaled or labels == 2).fit_transform(indicators)
    values, encoder = np.append(codes, np.nan), Encoder(labels, drop_first)
    np.testing.assert_array_equal(encoder(codes), indicators)
    *found, empty = encoder.standardised(values, scale_indicators=scaled)(values)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    assert np.isnan(empty).all() and len(empty) == encoder.width


def test_a_number_becomes_a_z_score_in_the_training_rows_units():
    values = np.array([1, 3, np.nan, 5])
    assert Encoder().standardised(values, ddof=1)(np.array([7, 2])).tolist() == [[2], [-0.5]]
    assert Encoder().standardised(np.full(3, 4.0))(np.array([4])).tolist() == [[0]]


def test_cells_become_numbers_or_codes():
    cells = without_blanks(pd.Series(["2.5", " ", None, "b"]))
    assert cells.isna().tolist() == [False, True, True, False]
    np.testing.assert_array_equal(as_numbers(cells), [2.5, np.nan, np.nan, np.nan])
    np.testing.assert_array_equal(label_codes(pd.Index(["a", "b"]), cells), [np.nan] * 3 + [1])


def test_whole_numbers_as_labels_may_have_an_empty_cell():
    table = pd.DataFrame({"grade": pd.Categorical([3, 1, None, 2, 1])})
    variables = Variables.of(table, {})
    np.testing.assert_array_equal(variables.numbers(table).grade, [2, 0, np.nan, 1, 0])
    unseen = variables.numbers(pd.DataFrame({"grade": pd.Categorical([1, 4, None])}))
    np.testing.assert_array_equal(unseen.grade, [0, np.nan, np.nan])


def truncated_powers(x, knots):
    """Hastie et al. (2009), Eqs. 5.4 and 5.5."""
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    d = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones_like(x), x, d[:, :-1] - d[:, -1:]])


@given(seed=seeds, count=st.integers(3, 9))
def test_the_spline_is_the_textbooks_on_both_sides_of_its_knots(seed, count):
    knots = np.random.default_rng(seed).uniform(0.2, 1, count).cumsum()
    x = np.linspace(knots[0] - 2, knots[-1] + 2, 50)
    cardinal = truncated_powers(x, knots) @ np.linalg.inv(truncated_powers(knots, knots))
    np.testing.assert_allclose(natural_spline(x, knots), cardinal[:, 1:-1], atol=1e-8)


@given(seed=seeds, zeros=st.sampled_from([0, 0.3, 0.6, 0.8]))
def test_discovery_orthogonalises_that_spline_in_the_textbooks_order(seed, zeros):
    x = np.random.default_rng(seed).lognormal(size=(300, 1))
    x[: int(300 * zeros)] = 0
    found = Design.of(x, [0], np.zeros(x.shape, bool)).curved().columns
    expected = np.linalg.qr(
        truncated_powers(x[:, 0], np.unique(np.quantile(x, KNOTS, method="inverted_cdf")))
    )[0][:, 1:]
    cosines = expected.T @ found / np.linalg.norm(found, axis=0)
    np.testing.assert_allclose(np.abs(cosines), np.eye(len(cosines)), atol=1e-7)


@pytest.mark.parametrize(
    ("seed", "given_row", "variance", "covariance"),
    [(None, False, 0.6, 0.48), (0, False, 1, 0.48), (0, True, 1, 0.8)],
)
def test_what_each_way_of_imputing_keeps(seed, given_row, variance, covariance):
    columns = np.random.default_rng(1).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 20_000)
    columns[:8000, 1] = np.nan
    rng = None if seed is None else np.random.default_rng(seed)
    filled = impute(columns, rng, given_row=given_row)
    np.testing.assert_allclose(np.cov(filled.T)[1], [covariance, variance], atol=0.04)
    np.testing.assert_allclose(filled[8000:], columns[8000:], atol=0.05 * given_row)
    assert np.isnan(columns[:8000, 1]).all()
