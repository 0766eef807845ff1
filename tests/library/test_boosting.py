import numpy as np
import pytest
from scipy.special import expit

from pc_engine.regression.boosting import boost
from pc_engine.regression.rules import distilled

X, NEW, NOISE = np.random.default_rng(0).normal(size=(3, 3000, 20))


def steps(x):
    return 2.0 * (x[:, 0] > 0.3) * (x[:, 1] < 0) - 1.5 * (x[:, 2] > -0.5)


def error(found, truth):
    return np.sqrt(np.mean((found - truth) ** 2))


def test_steps_are_found_and_noise_is_not():
    assert error(boost(X, steps(X) + NOISE[:, 0])(NEW), steps(NEW)) < 0.25
    assert boost(X, NOISE[:, 0])(NEW).std() < 0.1


def test_a_line_is_fitted_as_a_line_in_any_units():
    trees = boost(1e9 + 1e3 * X, 2 * X[:, 3] + NOISE[:, 0])
    assert trees.slopes[3] == pytest.approx(2e-3, rel=0.03)
    assert error(trees(1e9 + 1e4 * NEW), 20 * NEW[:, 3]) < 1


def test_log_odds_start_from_the_offset():
    y = np.random.default_rng(1).random(3000) < expit(steps(X) + X[:, 5])
    trees = boost(X[:, :5], y * 1.0, offset=X[:, 5], logistic=True)
    assert error(expit(trees(NEW[:, :5])), expit(steps(NEW))) < 0.08


def test_rows_of_weight_0_do_not_count():
    kept = np.arange(3000) % 2
    y = np.where(kept, steps(X) + NOISE[:, 0] / 2, 50 * X[:, 7])
    assert error(boost(X, y, kept * 1.0)(NEW), steps(NEW)) < 0.25


def test_the_distilled_rules_are_few_and_fit_in_full():
    y = steps(X) + NOISE[:, 0] / 4
    rules = distilled(boost(X, y), X, y, np.ones(3000), 1 / 16, X[:, :0])(NEW)
    design = np.column_stack([np.ones(3000), rules])
    assert rules.shape[1] < 10
    assert error(design @ np.linalg.lstsq(design, steps(NEW))[0], steps(NEW)) < 0.08


def test_lines_do_not_diverge_on_a_rare_label_that_is_nearly_separable():
    rng = np.random.default_rng(0)
    y = 1.0 * (np.arange(8000) < 80)
    x = np.column_stack([rng.random(8000) < 0.05 + 0.8 * y for _ in range(4)]) * 1.0
    eta = boost(x, y, logistic=True)(x)
    assert np.abs(eta).max() < 30 and (np.logaddexp(0, eta) - y * eta).mean() < 0.015
