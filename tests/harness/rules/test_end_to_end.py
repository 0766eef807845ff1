"""What the claim about a found graph's answers measures."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.chapters.end_to_end import claims
from benchmarks.chapters.end_to_end.trial import find_and_answer
from benchmarks.datasets import scms
from benchmarks.datasets.random_graphs import as_table
from benchmarks.methods.pc_graph import discover
from benchmarks.tasks.query_trial import answer

SEEDS, SIZES = [0, 1, 2, 3], {"rows": 300, "test_rows": 50}
DATASETS = [scms.draw("fork", True, seed, SIZES, new_weights=True) for seed in SEEDS]
FIT = {"adapter": "benchmarks.methods.least_squares", "options": {}}
FIT |= {"graph": "fork", "linear": True, "shifts": [1]}


def test_the_rule_states_the_papers_share_of_wrong_graphs():
    assert pytest.approx(9 / 35) == claims.REPORTED_WRONG
    assert f"{claims.REPORTED_WRONG:.0%}" in claims.end_to_end.__doc__


def test_each_seed_answers_on_the_graph_that_it_found():
    search = {"steps": 300, "threshold": 0.3, "keeps_cycles": True}
    found = find_and_answer(search, SEEDS, DATASETS, **FIT)
    assert len({graph.tobytes() for graph in found["graphs"]}) > 1
    errors = pd.Series(found["scores/cf_mse"], found["scores/seed"])
    for seed, data, graph in zip(SEEDS, DATASETS, found["graphs"], strict=True):
        assert (graph == discover(as_table(data["train"]), seed, **search)["graph"]).all()
        alone = answer(seeds=[seed], datasets=[data], edges=graph, **FIT)
        assert errors[seed] == alone["scores/cf_mse"].item()


def test_a_found_cycle_is_scored_as_it_is_and_still_gets_answers():
    search = {"steps": 1, "start": 1, "threshold": 0.01, "keeps_cycles": True}
    found = find_and_answer(search, SEEDS[:1], DATASETS[:1], **FIT)
    assert (found["graphs"][0] & found["graphs"][0].T).any()
    assert np.isfinite(found["scores/cf_mse"]).all()
