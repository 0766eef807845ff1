"""Starts, shaped nodes, and training that does not collapse in silence."""

import itertools
import warnings

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import pc_engine as pce


@pytest.mark.parametrize("role", ["do", "given"])
@pytest.mark.parametrize("sweeps", [1, 2])
def test_the_forward_start_takes_the_nodes_in_order_and_clamps_the_label_after(role, sweeps):
    sizes = {"image": 3, "a": 2, "b": 2, "label": 2}
    graph = pce.PCGraph(sizes, itertools.product(sizes, sizes), activation="tanh")
    image, label = torch.randn(4, 3), torch.randn(4, 2)
    values = dict.fromkeys(sizes, 0.0) | {"image": image}
    for name in ["a", "b", "label"] * sweeps:
        values[name] = graph(values)[name]
    query = {"given": {"label": label}, "do": {}}
    query[role]["image"] = image
    started = graph.relax(**query, steps=0, start="forward", sweeps=sweeps)
    assert_close(started, values | {"label": label})


def test_a_bare_convolution_is_an_edge_and_sources_join_as_channels():
    first, second = nn.Conv2d(1, 2, 3, padding=1), nn.Conv2d(3, 4, 2)
    nodes = {"image": (1, 5, 5), "map": (2, 5, 5), "top": (4, 4, 4), "y": 1}
    edges = [("image", "map", first), (("image", "map"), "top", second), ("top", "y")]
    graph, x = pce.PCGraph(nodes, edges), torch.randn(6, 1, 5, 5)
    values = graph.relax(do={"image": x}, start="prediction", steps=0)
    assert_close(values["top"], second(torch.cat([x, first(x)], dim=1)))
    assert_close(values["y"], values["top"].flatten(1) @ graph.weight("top", "y"))
    assert graph.relax(do={"image": x[0]})["map"].shape == (1, 2, 5, 5)
    with pytest.raises(pce.InputError, match=r"\(rows, 1, 5, 5\), not \(6, 5, 5\)"):
        graph.relax(do={"image": x[:, 0]})


def classifier(**options):
    sizes = {"x": 5, "a": 16, "b": 16, "label": 4}
    graph = pce.PCGraph(sizes, itertools.pairwise(sizes), activation="tanh", **options)
    x = torch.randn(256, 5)
    return graph, x, x[:, :4].argmax(dim=1)


def test_precisions_that_outgrow_the_rate_do_not_undo_the_training():
    graph, x, labels = classifier(learn_precision=True)
    groups = [
        {"params": weight, "lr": 0.03 if "precision" in name else 0.005}
        for name, weight in graph.named_parameters()
    ]
    optimizer = torch.optim.Adam(groups)
    given = {"label": torch.eye(4)[labels]}
    for _ in range(200):
        graph.learn(optimizer, given, {"x": x}, start="prediction")
    assert 0.1 * graph.precision("a").max() > 10
    found = graph.relax(do={"x": x}, start="prediction", steps=0)["label"].argmax(dim=1)
    assert (found == labels).float().mean() > 0.9


@pytest.mark.parametrize("steps", [None, 100])
def test_a_query_with_large_precisions_still_finds_the_minimum(steps):
    graph = pce.PCGraph(["u", "x"], [("u", "x", 1.0)], learn_precision=True)
    graph._log_precision.detach().copy_(torch.tensor([100.0, 300.0]).log())
    assert graph.relax({"x": 1}, steps=steps)["u"].item() == pytest.approx(0.75, abs=1e-4)


def test_a_precision_that_drowns_its_errors_in_rounding_stops_the_training():
    graph, x, _ = classifier(learn_precision=True)
    graph._log_precision.detach()[25] = 15
    with pytest.raises(pce.InputError, match=r"precision of free node 'b'.*learning rate"):
        graph.learn(torch.optim.SGD(graph.parameters()), {"label": 1}, {"x": x}, start="prediction")


def test_an_unstable_rate_is_named_before_it_overflows():
    graph, x, _ = classifier()
    optimizer = torch.optim.SGD(graph.parameters())
    with pytest.warns(UserWarning, match=r"raised the energy.*rate=2.2"):
        graph.learn(optimizer, {"label": 1}, {"x": x}, start="prediction", rate=2.2)


@pytest.mark.parametrize("loop", [[], [("k", "h")]])
def test_hidden_layers_learn_and_predict_by_default(loop):
    sizes = {"x": 2, "h": 16, "k": 16, "y": 1}
    edges = [*itertools.pairwise(sizes), *loop]
    graph = pce.PCGraph(sizes, edges, activation="gelu", unactivated=["x"])
    optimizer, x = torch.optim.Adam(graph.parameters(), 0.01), torch.randn(128, 2)
    y = x.prod(dim=1, keepdim=True)
    with warnings.catch_warnings(action="error"):
        for _ in range(300):
            graph.learn(optimizer, {"y": y}, {"x": x})
        assert (graph.relax(do={"x": x})["y"] - y).square().mean() < 0.02 * y.var()


def test_as_many_labels_as_classes_are_not_taken_for_one_row():
    labels = torch.tensor([3, 0, 2, 1])
    graph, x, _ = classifier(energies={"label": "softmax"})
    assert graph.relax({"label": labels}, steps=0)["label"].argmax(dim=1).equal(labels)
    graph, x, _ = classifier()
    with pytest.raises(pce.InputError, match=r"4 rows' labels.*softmax"):
        graph.relax({"label": labels}, {"x": x[:4]})
    with pytest.raises(pce.InputError, match=r"not \(3,\).*one-hot"):
        graph.relax({"label": labels[:3]})
    with pytest.warns(UserWarning, match="are read as one row") as caught:
        assert len(graph.relax({"label": labels})["label"]) == 1
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        graph.relax({"label": [0, 0, 1, 0]}, {"x": x[:4]})
        graph.relax({"label": labels.float()}, {"x": x[:4]})


@pytest.mark.parametrize("kind", [torch.int64, torch.float32, torch.float64])
@pytest.mark.parametrize("labels", [2, [0, 0, 1, 3, 1], [3, 0, 2, 1], [0, 1], [[0], [1], [0], [0]]])
def test_classes_are_classes_in_any_type(labels, kind):
    graph, labels = classifier(energies={"label": "softmax"})[0], torch.tensor(labels)
    for value in (labels.to(kind), labels.to(kind).numpy(), labels.to(kind).tolist()):
        assert graph.relax({"label": value}, steps=0)["label"].equal(torch.eye(4)[labels.flatten()])


def test_a_one_hot_row_of_floats_holds_for_all_rows():
    graph, x, _ = classifier(energies={"label": "softmax"})
    row = [0.0, 1.0, 0.0, 0.0]
    assert graph.relax({"label": row}, {"x": x[:3]}, steps=0)["label"].tolist() == [row] * 3


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"given": {"label": [1, 4]}}, "classes of 'label' are 0 to 3, not 4"),
        ({"given": {"label": [1.0, 4.0]}}, "classes of 'label' are 0 to 3, not 4"),
        ({"given": {"label": [0.3, 0.0, 0.2, 0.1]}}, "add up to 1"),
        ({"given": {"label": [1.0, 1.5]}}, r"whole number.*4 probabilities.*shape \(2,\)"),
        ({"given": {"label": [0.0, 1.0, 0.0, 0.0], "x": torch.ones(4, 5)}}, "4 rows' classes, or"),
        ({"flat": ["label"]}, "cannot be `flat`"),
        ({"momentum": 1}, "under 1"),
        ({"method": "error"}, "Did you mean 'errors'"),
        ({"tolerance": -1}, "tolerance must be"),
    ],
)
def test_a_bad_query_of_a_classifier_is_named(query, message):
    with pytest.raises(pce.InputError, match=message):
        classifier(energies={"label": "softmax"})[0].relax(**query)
