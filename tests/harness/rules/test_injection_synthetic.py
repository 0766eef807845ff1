"""Means over the second paper's grid, against SciPy, arithmetic and simulation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.chapters import PUBLISHED
from benchmarks.chapters.injection_synthetic import claims
from benchmarks.chapters.injection_synthetic.grid import CELL, as_run, by_run, over, relative_gain
from benchmarks.chapters.injection_synthetic.recipes import DEGREES, FEW_ROWS, NODES, SAMPLES
from benchmarks.harness.results import Results

DRAWS = 200


def series(values):
    """`values` are by nodes, degree, s and seed."""
    return pd.Series(values, dtype=float).rename_axis([*CELL, "seed"])


def grid(nodes=NODES, degrees=DEGREES, samples=SAMPLES):
    """Two graphs in each cell, whose values are its s."""
    cells = product(nodes, degrees, samples, (0, 10))
    return series({(n, e, s, e + seed): s for n, e, s, seed in cells})


def test_a_difference_between_two_sizes_of_graph_has_welchs_interval():
    samples = {10: [1.0, 4, 2, 6, 3, 3], 50: [0.0, 9, 1]}
    values = series({(n, 1, 50, i): x for n, own in samples.items() for i, x in enumerate(own)})
    welch = stats.ttest_ind(*samples.values(), equal_var=False).confidence_interval()
    assert over(values, [50], {10: 1, 50: -1}, [1]).value[1:] == pytest.approx(welch)


def test_two_sizes_of_the_same_graphs_have_the_paired_interval():
    samples = {50: [1.0, 4, 2, 6, 3], 100: [0.0, 5, 1, 2, 3]}
    values = series({(10, 1, s, i): x for s, own in samples.items() for i, x in enumerate(own)})
    paired = stats.ttest_rel(*samples.values()).confidence_interval()
    assert over(values, {50: 1, 100: -1}, [10], [1]).value[1:] == pytest.approx(paired)


def test_each_cell_counts_alike_and_a_lost_run_leaves_no_interval():
    values = series({(10, 1, 50, 0): 1, (10, 1, 50, 1): 2, (10, 1, 50, 2): 3, (10, 1, 100, 0): 8})
    assert over(values, FEW_ROWS, [10], [1]).value.mean == pytest.approx((2 + 8) / 2)
    assert np.isnan(over(values.mask(values == 3), FEW_ROWS, [10], [1]).value).all()


@pytest.mark.parametrize(
    ("method", "labels", "levels"),
    [
        ("Injected", {}, {}),
        ("Injected", {}, {"samples": {300: -1, 500: 1}}),
        ("Injected", {}, {"nodes": {10: 1, 50: -1}}),
        ("Injected", {"noise": 0.2}, {}),  # Some of its cells have one run.
    ],
)
def test_the_interval_covers_the_grids_mean_in_the_records_uneven_design(
    recorded, method, labels, levels
):
    """A graph has the same effect at every s, and the spread grows with the nodes."""
    trials = recorded("injection_synthetic").select(part=PUBLISHED)
    index = by_run(trials, method, "recall", **labels).index
    runs, rng = index.to_frame(index=False), np.random.default_rng(0)
    means = (runs.nodes / 50 + runs.degree / 5 + runs.samples / 500).to_numpy()
    truth = {
        "": np.mean(runs.nodes.unique()) / 50 + np.mean(DEGREES) / 5 + np.mean(SAMPLES) / 500,
        "samples": (500 - 300) / 500,
        "nodes": (10 - 50) / 50,
    }["".join(levels)]
    graphs, covered = runs.groupby(["nodes", "seed"]).ngroup(), []
    for of_graph, of_run in rng.normal(size=(DRAWS, 2, len(runs))):
        errors = np.sqrt(runs.nodes.to_numpy() / 10) * (2 * of_graph[graphs] + of_run)
        _, low, high = over(pd.Series(means + errors / 20, index), **levels).value
        covered.append(low < truth < high)
    # A cell's only run is set against other cells, which can only widen the interval.
    assert 0.92 <= np.mean(covered) <= (1 if labels else 0.985)


def test_a_relative_gain_is_a_ratio_of_means_with_the_delta_methods_interval():
    cells = list(product([10], DEGREES, [50], range(3)))
    pairs = [1, 2, 3], [2, 2, 5]
    old, new = (series({(n, e, s, 10 * e + i): own[i] for n, e, s, i in cells}) for own in pairs)
    # The ratio is 3 / 2, so new − 1.5 old is 0.5, −1 and 0.5 in each of three cells.
    error = np.sqrt(0.75 / 3 / 3) / 2
    half = stats.t.ppf(0.975, 9 - 3) * error
    assert relative_gain(new, old, [50]).value == pytest.approx((0.5, 0.5 - half, 0.5 + half))


@pytest.mark.parametrize(
    ("values", "nodes", "lacking"),
    [
        (grid(), (10, 20, 50), ""),
        (grid(nodes=[10, 20]), (10, 20), "no graphs of 50 nodes"),
        (grid().drop((50, 5)), (10, 20), "no graphs of 50 nodes"),
        (grid().drop((20, 1, 300)), (10, 50), "no graphs of 20 nodes"),
        (grid(samples=[50, 100, 200]), (10, 20, 50), "no runs at s = 300 or 500"),
    ],
)
def test_a_number_of_nodes_that_lacks_a_cell_is_left_out_and_named(values, nodes, lacking):
    assert over(values)[1:] == (nodes, lacking)


def test_a_page_averages_over_a_grid_that_is_not_the_papers_and_a_rule_does_not():
    values = grid(nodes=[6], degrees=[2], samples=[30, 70])
    assert as_run(values).value.mean == 50 and as_run(values, samples=[30]).value.mean == 30
    assert np.isnan(over(values).value).all()


def test_one_graph_at_two_sizes_has_a_mean_and_no_interval():
    mean, *ends = as_run(series({(10, 1, 50, 0): 1, (10, 1, 100, 0): 3})).value
    assert mean == 2 and np.isnan(ends).all()


def test_a_difference_that_lacks_one_side_is_unknown():
    assert np.isnan(over(grid(nodes=[10, 20]), nodes={10: 1, 50: -1}).value).all()


@pytest.mark.parametrize(
    ("kept", "lacking"),
    [
        ("nodes > 0", ""),
        ("nodes < 50", "no graphs of 50 nodes"),
        ("samples != 50", "no runs at s = 50"),
    ],
)
def test_runs_that_lack_a_size_neither_confirm_nor_refute(recorded, kept, lacking):
    runs = recorded("injection_synthetic").select(part=PUBLISHED).query(kept)
    for gap, suggested in {0: "holds", 1: "fails"}.items():
        mse = gap * runs.method.eq("Injected") + runs.seed / 1e4
        _, part = claims.mse(Results(runs.assign(mse=mse))).parts()
        assert part.cells[0].smaller == lacking and part.suggested == suggested
        assert part.outcome == ("open" if lacking else suggested)
