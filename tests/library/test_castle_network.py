"""The compiled network against autograd, and the two guarantees of injection."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import pc_engine as pce
from benchmarks.chapters.speed.plain_castle import PlainCastle
from pc_engine.castle.refinement import thresholded
from pc_engine.castle.selection import first_as_good

seeds = st.integers(0, 10_000)


def random_case(seed, members=2):
    """Any widths, depth, kind of target and mask."""
    rng = np.random.default_rng(seed)
    widths, classify = rng.integers(1, 4, rng.integers(2, 6)), bool(rng.integers(2))
    widths[-1] = widths[-1] if classify else 1
    hidden = rng.integers(2, 7, rng.integers(1, 4))
    network = pce.CastleNetwork(widths, seed + np.arange(members), hidden=hidden, classify=classify)
    network.layers()[0][:] *= 40  # So that the acyclicity loss counts.
    rows = rng.normal(size=(members, 50, widths.sum())).astype("f4")
    if classify:
        classes = np.eye(max(2, widths[-1]))[:, : widths[-1]]
        rows[..., -widths[-1] :] = rng.choice(classes, (members, 50))
    return network.inject(rng.random(network.allowed.shape) < 0.7), rows


@given(seed=seeds, reconstruct_target=st.booleans())
def test_training_equals_autograd_and_torchs_adam(seed, reconstruct_target):
    network, rows = random_case(seed)
    options = {"sparsity": 0.05, "acyclicity": 0.3, "supervision": 2, "epsilon": 0.01}
    options |= {"learning_rate": 0.01, "batch_size": 16, "epochs": 2}
    options["reconstruct_target"] = reconstruct_target
    plain = PlainCastle(network, 1)
    outputs = plain.outputs(torch.tensor(rows[1]))
    np.testing.assert_allclose(network.predict(rows)[1], outputs.detach(), atol=1e-5)
    supervised = plain.supervised(outputs, torch.tensor(rows[1])).item()
    assert network.errors(rows)[1, :, -1].mean() == pytest.approx(supervised, rel=1e-4)
    assert network.errors(rows, target_only=True)[1].mean() == pytest.approx(supervised, rel=1e-4)
    expected = plain.fit(rows[1], rows[1], **options)
    np.testing.assert_allclose(network.fit(rows, rows, **options).weights[1], expected, atol=2e-5)


@pytest.mark.parametrize(("hidden", "batch"), [([17, 33, 5], 32), ([50, 16], 70), ([9], 1)])
def test_wide_layers_idle_units_and_batches_of_any_size_equal_autograd(hidden, batch):
    rows = np.random.default_rng(0).normal(size=(2 * batch, 19)).astype("f4")
    network = pce.CastleNetwork([17, 1, 1], [0], hidden=hidden)
    for bias in network.layers()[1:-1:2]:
        bias[:, ::3] = -9  # These units are 0 in every row, so the kernel skips them.
    options = {"sparsity": 0.05, "acyclicity": 0.3, "supervision": 2, "epsilon": 0.01}
    options |= {"learning_rate": 0.01, "batch_size": batch, "epochs": 1, "reconstruct_target": True}
    expected = PlainCastle(network, 0).fit(rows, rows, **options)
    np.testing.assert_allclose(network.fit(rows, rows, **options).weights[0], expected, atol=2e-5)


def test_resuming_equals_one_longer_training_and_leaves_masked_weights_at_zero():
    network, rows = random_case(5)
    same = np.repeat(rows[:, :1], 8, axis=1)  # The order of these rows cannot matter.

    def trained(*stages):
        copy = network.members([0, 1])
        for epochs, resume in stages:
            copy.fit(same, same, epochs=epochs, warm_up=epochs, resume=resume)
        return copy

    whole = trained((6, False))
    np.testing.assert_array_equal(trained((3, False), (3, True)).weights, whole.weights)
    assert (trained((3, False), (3, False)).weights != whole.weights).any()
    masked = whole.inject(np.zeros_like(whole.allowed)).fit(rows, rows, epochs=2, resume=True)
    assert not masked.layers()[0].any()


def test_the_adjacency_is_equation_1():
    network = pce.CastleNetwork([1, 2], [0], hidden=[2])
    network.layers()[0][0] = [[[9, 1, 2], [3, 9, 9]], [[9, 2, 4], [4, 9, 9]]]
    assert network.adjacency()[0].tolist() == [[0, 5], [5, 0]]


def test_each_member_stops_early_and_ends_as_it_would_alone():
    network, rows = random_case(3, members=4)
    options = {"patience": 3, "learning_rate": 0.02, "batch_size": 8}
    alone = [network.members([k]).fit(rows[k, :40], rows[k, 40:], **options) for k in range(4)]
    network.fit(rows[:, :40], rows[:, 40:], **options)
    assert len(set(network.epochs_)) > 1 and network.epochs_.max() < 200
    np.testing.assert_array_equal(network.weights, [own.weights[0] for own in alone])


@given(seed=seeds, rate=st.sampled_from([1e-3, 0.03]), change=st.floats(-1e6, 1e6))
def test_a_non_parent_changes_an_output_by_exactly_zero(seed, rate, change):
    network, rows = random_case(seed)
    network.fit(rows, rows, epochs=3, learning_rate=rate)
    network.weights += np.random.default_rng(seed).normal(size=network.weights.shape)  # Any step.
    owners = np.repeat(np.arange(len(network.widths)), network.widths)
    for variable in range(len(network.widths)):
        moved = network.predict(rows + np.float32(change) * (owners == variable))
        banned = ~network.allowed[:, variable, owners]
        assert not ((moved - network.predict(rows)) * banned[:, None]).any()


@given(seed=seeds, threshold=st.floats(0, 1))
def test_a_thresholded_graph_is_acyclic_and_keeps_required_edges(seed, threshold):
    rng = np.random.default_rng(seed)
    weights, required = rng.random((7, 7)), np.triu(rng.random((7, 7)) < 0.1, 1)
    edges, cut = thresholded(weights, threshold, required)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(edges)) and edges[required].all()
    for edge in cut:
        edges[edge] = True
    assert (edges == ((weights > weights.T) & (weights > threshold) | required)).all()


@given(seed=seeds, share=st.floats(0, 1))
def test_a_threshold_keeps_its_share_of_the_stronger_edges(seed, share):
    network, _ = random_case(seed)
    weights, thresholds = network.adjacency(), network.thresholds([share, 1])
    some, every = network.edges(weights, thresholds)
    for (k, i, j), kept in np.ndenumerate(some):
        assert kept == (weights[k, i, j] > max(weights[k, j, i], thresholds[0, k]))
    assert (every == (weights > weights.mT)).all()
    assert (some.sum(axis=(1, 2)) == np.ceil(share * every.sum(axis=(1, 2)))).all()


def test_the_choice_is_the_first_within_a_standard_error_and_the_slack():
    # Gaps of ±1 about their mean, in 100 rows, have a standard error of 0.1.
    losses = 10 + np.c_[[0.3, 0.11, 0.09, 0]] + np.c_[[1, 1, 1, 0]] * np.resize([1, -1], 100)
    assert [first_as_good([losses], slack) for slack in (0, 0.002, 0.03)] == [2, 1, 0]
    assert first_as_good([losses, np.c_[[0.0, 0, 2, 1]]], 0) == 3


def test_each_member_refines_to_the_sparsest_graph_that_has_its_own_cause():
    rows = np.random.default_rng(0).normal(size=(2, 600, 4))
    rows[0, :, 3] += 3 * rows[0, :, 0]
    rows[1, :, 3] += 3 * rows[1, :, 1]
    graphs = np.zeros((3, 4, 4), dtype=bool)
    graphs[:, :3, 3] = np.tri(3)
    network = pce.CastleNetwork([1] * 4, [0, 1], hidden=[8])
    options = {"slack": 0.2, "learning_rate": 0.02, "epochs": 40}
    before = network.weights.copy()
    candidates, chosen = network.refine(graphs, rows[:, :400], rows[:, 400:], **options)
    assert chosen.tolist() == [0, 1] and (network.weights == before).all()
    assert all((own.allowed == graph).all() for own, graph in zip(candidates, graphs, strict=True))


def test_equation_3_alone_leaves_a_cycle_of_three():
    weights = np.array([[0, 0.9, 0], [0, 0, 0.8], [0.7, 0, 0]])
    assert thresholded(weights, 0.1, weights < 0).cut == [(2, 0)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda n, x: n.fit(x, x, learning_rate=1e6), "Lower learning_rate=1e"),
        (lambda n, x: n.fit(x, x, patients=3), "Did you mean 'patience'"),
        (lambda n, x: n.fit(x * np.nan, x), "finite"),
        (lambda n, x: n.predict(x[..., 1:]), "must have shape"),
        (lambda n, x: n.inject([[True]]), "must have shape"),
        (lambda n, x: n.edges([[1, 2]], 0), "must have shape"),
        (lambda n, x: n.edges(n.adjacency(), np.nan), "0 or more"),
        (lambda n, x: n.edges(n.adjacency(), [1, 2, 3]), "one for each matrix"),
        (lambda n, x: n.thresholds([10, 50]), "from 0 to 1"),
        (lambda n, x: n.refine([], x, x), "at least one graph"),
        (lambda n, x: n.refine([n.allowed], x, x, choose_on="all"), "must be a list"),
        (lambda n, x: n.refine([n.allowed], x, x, choose_on=["targets"]), "mean 'target'"),
        (lambda n, x: pce.CastleNetwork([1, 1], [0], hidden=8), "hidden must be a list"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(pce.InputError, match=message):
        call(*random_case(0))


def test_the_process_that_compiles_gets_the_weights_of_those_that_read_the_cache(tmp_path):
    script = (
        "import numpy, pc_engine; rows = numpy.random.default_rng(0).normal(size=(300, 10)); "
        "network = pc_engine.CastleNetwork([1] * 10, [0], hidden=[20, 20, 6, 20], start='paper'); "
        "print(network.fit(rows, rows, epochs=5).weights.tobytes().hex())"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    compiled, cached = (
        subprocess.check_output([sys.executable, "-c", script], env=env) for _ in "12"
    )
    assert compiled == cached
