"""What an effect compares where the user does not say."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pc_engine as pce

ROWS = 600


def effect(t, y=None, **question):
    y = np.random.default_rng(0).normal(size=len(t)) if y is None else y
    model = pce.CausalModel(nx.DiGraph([("t", "y")]), mechanism="linear")
    return model.fit(pd.DataFrame({"t": t, "y": y})).effect("t", "y", **question)


def labelled(counts):
    return np.random.default_rng(1).permutation(np.repeat(list(counts), list(counts.values())))


@pytest.mark.parametrize(
    "pair",
    [
        ("placebo", "drug"),
        ("not cured", "cured"),
        ("Control", "Active"),
        ("usual care", "coaching"),
        ("unemployed", "employed"),
        ("non-smoker", "daily smoker"),
        ("low", "high"),
        ("before", "after"),
        ("old", "new"),
        ("5 mg", "10 mg"),
        ("no", "yes"),
        ("a", "b"),
        (False, True),
        (1e-5, 0.5),
    ],
)
@pytest.mark.parametrize("share", [0.3, 0.7])
def test_two_labels_are_in_their_natural_order_whichever_is_commoner(pair, share):
    t, y = np.where(np.random.default_rng(0).random((2, ROWS)) < share, *pair)
    found = effect(t, y)
    assert (found.control, found.treated, found.label) == (*pair, pair[1])
    assert effect(t, y, control=pair[1]).treated == pair[0]


@pytest.mark.parametrize(
    ("counts", "pair"),
    [
        ({"aspirin": 300, "statin": 200, "placebo": 100}, ("placebo", "aspirin")),
        ({"private": 400, "state": 190, "never worked": 10}, ("private", "state")),
        ({"unknown": 300, "bus": 200, "car": 100}, ("bus", "car")),
    ],
)
def test_of_several_labels_a_baseline_is_chosen_unless_it_is_rare(counts, pair):
    found = effect(labelled(counts))
    assert (found.control, found.treated) == pair


def test_the_users_own_order_stands():
    t = pd.Categorical(labelled({"drug": 300, "placebo": 300}), ["drug", "placebo"], ordered=True)
    assert effect(t).control == "drug"


@pytest.mark.parametrize("share", [0.6, 0.9])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_mostly_zero_dose_is_compared_with_the_usual_dose_of_those_who_had_one(share, sign):
    rng = np.random.default_rng(1)
    dose = np.where(rng.random(ROWS) < share, 0, rng.lognormal(1.5, 0.8, ROWS))
    found = effect(sign * dose)
    usual = sign * np.median(dose[dose > 0])
    assert [found.control, found.treated] == pytest.approx(sorted([0, usual]), rel=0.05)


def test_the_quartiles_are_nobodys_cells_and_follow_the_units():
    dose = np.random.default_rng(1).lognormal(size=ROWS)
    found, other = effect(dose), effect(2.54 * dose + 32)
    values = [found.control, found.treated]
    assert values == pytest.approx(np.quantile(dose, [0.25, 0.75]), rel=0.02)
    assert not np.isin(values, dose).any() and other.value == pytest.approx(found.value)
