"""Rows that count unequally: `sample_weight`, and rare classes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import pc_engine as pce
from pc_engine.castle.splitting import Split
from pc_engine.castle.training import epoch_order


def two_slopes(rows=2000):
    """Odd rows have the slope 2, and even ones -2."""
    rng = np.random.default_rng(0)
    x, odd = rng.normal(size=rows), np.arange(rows) % 2 == 1
    return x[:, None], np.where(odd, 2, -2) * x + 0.3 * rng.normal(size=rows), odd


def fitted(X, y, weights=None):
    return pce.CastleRegressor(random_state=0).fit(X, y, sample_weight=weights)


@pytest.mark.parametrize(("heavy", "light"), [(1, 0), (3, 1), (0.1, 0.9)])
def test_weights_give_the_slope_of_weighted_least_squares(heavy, light):
    X, y, odd = two_slopes()
    net = fitted(X, y, np.where(odd, heavy, light))
    slope = np.diff(net.predict([[-1.0], [1.0]])).item() / 2
    assert slope == pytest.approx(2 * (heavy - light) / (heavy + light), abs=0.25)


def test_a_row_with_no_weight_is_left_out_and_the_unit_of_weight_changes_nothing():
    X, y, odd = two_slopes(400)
    spoilt = fitted(np.where(odd[:, None], X, 1e9), np.where(odd, y, np.nan), 7.5 * odd)
    assert (spoilt.predict(X) == fitted(X[odd], y[odd]).predict(X)).all()
    assert (fitted(X, y, 1 + odd).predict(X) == fitted(X, y, (1 + odd) / 8).predict(X)).all()


def test_a_table_of_counts_gives_its_cells_own_shares():
    cells = pd.DataFrame({"sex": list("ffffmmmm"), "deck": list("aabbaabb")})
    counts = [20, 380, 200, 200, 280, 120, 360, 40]
    net = pce.CastleClassifier(random_state=0).fit(cells, [0, 1] * 4, sample_weight=counts)
    assert net.predict_proba(cells[::2])[:, 1] == pytest.approx([0.95, 0.5, 0.3, 0.1], abs=0.07)


@pytest.mark.parametrize("seed", range(5))
def test_an_epoch_gives_each_row_its_share_of_turns(seed):
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(size=200) * rng.integers(2, size=200)
    turns = np.bincount(epoch_order(200, weights, rng), minlength=200)
    assert (np.abs(turns - weights / weights.mean()) < 1).all()


@pytest.mark.parametrize("seed", range(5))
def test_each_class_has_its_share_of_the_validation_rows_and_always_trains(seed):
    classes = np.repeat([0, 1, 2], [979, 20, 1])
    split = Split.of(1000, 0.15, np.random.default_rng(seed), classes=classes)
    assert sorted([*split.train, *split.validation]) == list(range(1000))
    assert np.bincount(classes[split.validation], minlength=3).tolist() == [147, 3, 0]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (np.ones(5), "one for each row"),
        (np.r_[-1, np.ones(399)], "Entry 0 is -1"),
        (np.r_[1, np.nan, np.ones(398)], "Entry 1 is nan"),
        (np.zeros(400), "zero in every row"),
        (np.arange(400) < 3, "5 rows with a weight"),
        (["heavy"] * 400, "must hold numbers"),
    ],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(pce.InputError, match=message):
        fitted(*two_slopes(400)[:2], weights)


# In the last two, the only validation event is an untypical one, which stops training at once.
@pytest.mark.parametrize(
    ("rows", "log_odds", "seed"),
    [*((1000, -6, seed) for seed in range(8)), (300, -5.1, 116), (5000, -7.8, 108)],
)
def test_a_rare_class_keeps_its_cause(rows, log_odds, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows + 20_000, 4))
    y = rng.random(len(X)) < expit(log_odds + 2 * X[:, 0])
    net = pce.CastleClassifier(random_state=seed).fit(X[:rows], y[:rows])
    chances = net.predict_proba(X[rows:])[:, 1]
    assert net.graph_.has_edge("x0", "y") and roc_auc_score(y[rows:], chances) > 0.75
    assert 0.5 < chances.mean() / y[:rows].mean() < 2  # The classes are not rebalanced.


@pytest.mark.parametrize(
    ("rows", "log_odds", "slope", "seed"), [(100, -4.4, 2, 104), (5000, -4.8, 0.6, 113)]
)
def test_two_events_or_a_faint_cause_still_beat_a_guess(rows, log_odds, slope, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows + 20_000, 4))
    y = rng.random(len(X)) < expit(log_odds + slope * X[:, 0])
    net = pce.CastleClassifier(random_state=seed).fit(X[:rows], y[:rows])
    assert roc_auc_score(y[rows:], net.predict_proba(X[rows:])[:, 1]) > 0.58


def test_a_class_of_one_row_is_kept():
    X = two_slopes(200)[0]
    net = pce.CastleClassifier(random_state=0).fit(
        X, ["odd", *np.where(X[1:, 0] > 0, "up", "down")]
    )
    assert net.classes_.tolist() == ["down", "odd", "up"]
    assert net.predict([[-1.0], [1.0]]).tolist() == ["down", "up"]
