"""`given=` against closed forms."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pc_engine as pce


@settings(max_examples=8)
@given(seed=st.integers(0, 999))
def test_a_linear_model_gives_the_gaussian_conditional(seed):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.uniform(0.5, 1.5, (5, 5)) * rng.choice([-1, 0, 1], (5, 5)), 1)
    deviations = 10 ** rng.uniform(-1, 0, 5)
    table = rng.normal(0, deviations, (100_000, 5)) @ np.linalg.inv(np.eye(5) - weights)
    model = pce.CausalModel(nx.DiGraph(weights), mechanism="linear").fit(table)
    done, *seen = rng.permutation(5)[:3].tolist()
    free, value = [j for j in range(5) if j not in (done, *seen)], table[:, done].std()

    weights[:, done], deviations[done] = 0, 0
    mixing = np.linalg.inv(np.eye(5) - weights)
    mean, covariance = value * mixing[done], mixing.T @ np.diag(deviations**2) @ mixing
    values = rng.multivariate_normal(mean, covariance)[seen]
    gain = np.linalg.solve(covariance[np.ix_(seen, seen)], covariance[np.ix_(seen, free)])
    spread = np.sqrt(
        np.diag(covariance[np.ix_(free, free)] - gain.T @ covariance[np.ix_(seen, free)])
    )
    sample = model.sample(3000, given=dict(zip(seen, values, strict=True)), do={done: value})
    expected = mean[free] + (values - mean[seen]) @ gain
    np.testing.assert_allclose((sample[free].mean() - expected) / spread, 0, atol=0.12)
    np.testing.assert_allclose(sample[free].std(), spread, rtol=0.07)
    assert (sample[seen] == values).all(axis=None)


def test_two_modes_get_their_own_shares():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    table = pd.DataFrame({"x": x + 0.4, "y": (x + 0.4) ** 2 + 0.05 * noise})
    sample = pce.CausalModel(nx.DiGraph(["xy"])).fit(table).sample(4000, given={"y": 2.25}).x
    heights = stats.norm.pdf([1.5, -1.5], 0.4)
    assert (sample > 0).mean() == pytest.approx(heights[0] / heights.sum(), abs=0.04)
    assert sample.abs().std() == pytest.approx(0.05 / 3, rel=0.1)
    assert sample.nunique() > 3500


def test_labels_follow_bayes_rule_and_explain_away():
    rng = np.random.default_rng(0)
    rain, hose = rng.random((2, 30_000)) < [[0.2], [0.3]]
    wet = rng.random(30_000) < np.where(rain | hose, 0.9, 0.05)
    table = pd.DataFrame({"rain": rain, "hose": hose, "lawn": np.where(wet, "wet", "dry")})
    model = pce.CausalModel(nx.DiGraph([("rain", "lawn"), ("hose", "lawn")])).fit(table)
    seen = model.sample(8000, given={"lawn": "wet"}).rain.mean()
    assert seen == pytest.approx(0.18 / (0.44 * 0.9 + 0.56 * 0.05), abs=0.025)
    for question in ({"given": {"lawn": "wet", "hose": True}}, {"do": {"lawn": "wet"}}):
        assert model.sample(8000, **question).rain.mean() == pytest.approx(0.2, abs=0.025)
    with pytest.raises(pce.InputError, match="one of 'dry', 'wet', not 'damp'"):
        model.sample(5, given={"lawn": "damp"})
    with pytest.raises(pce.InputError, match="both given and set"):
        model.sample(5, given={"rain": True}, do={"rain": True})
