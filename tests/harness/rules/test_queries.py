"""What the claims about queries measure."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.queries import claims, relaxation
from benchmarks.chapters.queries.equations import equations
from benchmarks.chapters.queries.experiment import LINKS
from benchmarks.chapters.queries.recipes import APPENDIX_C, QUICK, SEVEN
from benchmarks.datasets import scms
from benchmarks.datasets.random_graphs import as_table
from benchmarks.harness.claims import judge
from benchmarks.methods import appendix_c
from benchmarks.metrics.convergence import ERRORS, with_late_errors


def test_the_late_errors_start_where_the_energy_is_flat_and_a_lost_run_has_none():
    trials = pd.DataFrame({"part": "linear", "setting": "chain", "seed": [0, 1]})
    curves = trials.loc[[0] * 4].assign(energy=[100, 10, 1.5, 1], error=[9, 3, 2, 1])
    found = with_late_errors(trials, curves.reset_index(drop=True), "error")
    np.testing.assert_array_equal(found[ERRORS], [[2, 1], [np.nan, np.nan]])


def test_the_proposition_is_open_while_its_one_trial_is_pending(recorded):
    results = recorded("queries")
    status = results.trials.status.mask(results.trials.setting == "intervention", "pending")
    tables = {name: table for name, table in results.tables.items() if name != "intervention"}
    waiting = replace(results, trials=results.trials.assign(status=status), tables=tables)
    assert judge(claims.CLAIMS[0], "queries", waiting).verdict == "inconclusive"


def test_the_work_is_the_same_in_every_run_and_plain_conditioning_differs():
    first, second = (relaxation.intervention([8], [0, 2], rows=4, steps=20) for _ in range(2))
    for way in ("intervene", "cut_and_condition"):
        name = f"intervention/{way}_calls"
        np.testing.assert_allclose(first[name], second[name], rtol=0.01)
    assert first["intervention/difference"].max() <= claims.ROUNDING
    assert first["intervention/uncut_difference"].min() > 1000 * claims.ROUNDING


@pytest.mark.parametrize(
    ("relaxes", "error", "share"),
    [
        ("8 steps", "dropped", 1 - 0.997**8),
        ("8 steps", "kept", (1 - 0.994**8) / 2),
        ("to the end", "kept", 0.5),
        ("to the end", "dropped", 1),
    ],
)
def test_each_reading_recovers_the_share_of_the_noise_that_algebra_says(relaxes, error, share):
    rows = pd.DataFrame(relaxation._readings("chain")).set_index(["relaxes", "exogenous_error"])
    all_of_it = 2 * rows.noise_mae["to the end", "kept"]
    assert rows.noise_mae[relaxes, error] == pytest.approx((1 - share) * all_of_it, abs=1e-3)
    assert all_of_it > 30


@pytest.mark.parametrize("link", LINKS)
def test_the_printed_equations_are_the_simulators(link):
    for (graph, child), text in equations()[link].items():
        data = scms.draw(graph, LINKS[link], 0, {"rows": 9, "test_rows": 1})
        truth = scms.SCM(graph, LINKS[link], data["weights"], data["mean"], data["sd"])
        table = as_table(data["train"])
        formula = re.sub(r"(\d) X", r"\1 * X", text).replace("−", "-").replace("²", "**2")
        np.testing.assert_allclose(table.eval(formula), (table - truth.abduce(table))[child])


def test_the_settings_name_the_simulators_graphs():
    assert list(scms.EDGES) == SEVEN


@pytest.mark.parametrize(
    ("sizes", "added", "message"),
    [
        ({"graphs": "m_bias"}, {}, "`graphs`.*m_bias"),
        ({"variants": "chain of 7"}, {}, "`variants` has no 'chain of 7'"),
        ({"methods": "least squares"}, {}, "`methods` has no 'least squares'"),
        ({}, {"PC graph": {"adapter": "least_squares"}}, "already has PC graph"),
        ({}, {"Mine": {"adapter": "least_squares", "only": ["chian"]}}, "The `only` of Mine"),
        ({}, {"Mine": {"adapter": "causal_model", "options": {"epoch": 3}}}, "`epoch` is an"),
        (
            {},
            {
                "Mine": {
                    "adapter": "causal_model",
                    "options": {"recipe": "paper", "mechanism": "mlp"},
                }
            },
            "takes its `mechanism` from",
        ),
    ],
)
def test_a_wrong_setting_is_refused_by_name(sizes, added, message):
    with pytest.raises(ValueError, match=message):
        QUICK.with_changes(sizes, {"queries": added})


def to_the_letter(seeds=(0, 1), mean=0, **changes):
    """Return linear chains with noise of N(mean, 1), each with its data and its fitted model."""
    sizes, noise = {"rows": 512, "test_rows": 20_000}, {"mean": (mean, mean), "sd": (1, 1)}
    drawn = [scms.draw("chain", True, seed, sizes, new_weights=True, **noise) for seed in seeds]
    truths = [scms.SCM("chain", True, own["weights"], own["mean"], own["sd"]) for own in drawn]
    tables = [as_table(own["train"]) for own in drawn]
    options = replace(APPENDIX_C, **{"epochs": 150} | changes).options()
    models = appendix_c.fit(truths[0].dag, tables, [*seeds], True, lambda *_: None, **options)
    return zip(truths, (as_table(own["test"]) for own in drawn), models, strict=True)


def test_as_stated_eight_steps_leave_the_noise_near_its_random_start():
    for truth, test, model in to_the_letter():
        found, noise = model.abduce(test), truth.abduce(test)
        assert found.std().to_numpy() == pytest.approx(0.994**8, abs=0.02)
        assert (found * noise).mean().mean() == pytest.approx((1 - 0.994**8) / 2, abs=0.012)


def test_with_steps_to_the_end_each_model_of_a_stack_learns_its_own_equations():
    """So the recipe as stated fails by its settings, and not by a fault of this code."""
    for truth, test, model in to_the_letter(mean=2, steps=1, rate=0.5, epochs=600):
        model.stack.steps = {"steps": 3000, "rate": 0.1}
        few = test[:50]
        halfway = (truth.abduce(few) + truth.mean) / 2
        assert (model.abduce(few) - halfway).abs().mean().max() < 0.2
        low, high = (model.counterfactual(few, {"X1": value}) for value in (0, 1))
        true = truth.counterfactual(few, {"X1": 1}) - truth.counterfactual(few, {"X1": 0})
        np.testing.assert_allclose(high - low, true, rtol=0.15)
        np.testing.assert_allclose(model.sample(50, seed=0).mean(), few.mean(), atol=1)


@pytest.mark.parametrize("claim", claims.CLAIMS[1:], ids=lambda claim: claim.id)
def test_only_our_best_reading_changes_the_paper_and_it_meets_the_same_data(recorded, claim):
    results, labels = recorded("queries"), ["method", "link", "setting", "seed"]
    changed = [
        sum(row.source == "changed" for row in own.recipe(results))
        for own in claim.readings.values()
    ]
    stated, best = (own.runs(results).set_index(labels) for own in claim.readings.values())
    assert changed == [0, 4] and set(stated.index) < set(best.index)
    assert not set(stated.trial["PC graph"]) & set(best.trial)
