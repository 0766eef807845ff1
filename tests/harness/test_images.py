"""The image data against torchvision, and the image models on problems with known answers."""

import gzip
import struct
from copy import copy
from dataclasses import replace
from inspect import signature

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from torchvision.transforms import InterpolationMode
from torchvision.transforms.functional import rotate, to_tensor

from benchmarks.chapters.architecture.shapes import cycles, layout, routes, shape, surviving
from benchmarks.chapters.classification.recipes import COMPLETE
from benchmarks.chapters.coloured import trial as coloured_trial
from benchmarks.datasets import coloured, images
from benchmarks.harness.fetching import MISSING
from benchmarks.harness.grids import sample
from benchmarks.harness.trials import Outcome, Trial
from benchmarks.methods import backpropagation, layers, pc_classifier, pc_painter, training
from benchmarks.methods.image_graph import Dynamics, ImageGraph, Structure
from benchmarks.recipes import images as recipes
from benchmarks.recipes.arms import ClassifierSettings, arm
from benchmarks.tasks.images import Split, _fit
from pc_engine import InputError

SMALL = {"hidden": [16, 16], "activation": "gelu", "batch": 50, "steps": 3, "rate": 0.3}
SMALL |= {"learning_rate": 3e-3, "epochs": 1.5, "looks": 3}


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("mnist", "fashion-mnist"):
        (folder / name).mkdir()
        (folder / name / MISSING).write_text(f"Put {name} there.")
    sets = images.load(["mnist", "fashion-mnist"], folder)
    assert list(sets) == ["mnist"]
    return sets["mnist"]


def test_idx_files_are_read(tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(3, 784), dtype=np.uint8)
    (tmp_path / "mnist").mkdir()
    for split in ("train", "t10k"):
        for kind, content in {
            "images-idx3": struct.pack(">4i", 2051, 3, 28, 28) + pixels.tobytes(),
            "labels-idx1": struct.pack(">2i", 2049, 3) + bytes([7, 0, 9]),
        }.items():
            (tmp_path / "mnist" / f"{split}-{kind}-ubyte.gz").write_bytes(gzip.compress(content))
    sets = images.load(["mnist"], tmp_path)
    assert sets["mnist"].test.labels.tolist() == [7, 0, 9]
    np.testing.assert_array_equal(sets["mnist"].train.images, pixels)


def test_the_second_image_comes_from_the_same_split(digits):
    paired = digits.paired().test
    np.testing.assert_array_equal(paired.images[:, :784], digits.test.images)
    assert {x.tobytes() for x in paired.images[:, 784:]} <= {
        x.tobytes() for x in digits.test.images
    }
    assert (paired.images[:, 784:] == digits.test.images).all(axis=1).mean() < 0.01


@pytest.mark.parametrize(("sampling", "tolerance"), [("nearest", 2e-5), ("bilinear", 2e-6)])
def test_outcomes_are_torchvisions_rotations(digits, sampling, tolerance):
    cases = coloured.draw(digits.test.images[:40], np.random.default_rng(0))
    expected = []
    for image, colour, angle in zip(digits.test.images, cases.colours, cases.angles, strict=False):
        painted = Image.fromarray((image.reshape(28, 28, 1) * colour.numpy()).astype(np.uint8))
        expected.append(to_tensor(rotate(painted, angle.item(), InterpolationMode(sampling))))
    found = coloured.outcomes(*cases[:3], sampling)
    assert (found - torch.stack(expected).flatten(1)).square().mean() < tolerance


def test_ink_confounds_the_factual_angle_alone(digits):
    cases = coloured.draw(digits.train.images, np.random.default_rng(0))
    ink = cases.digits.mean(dim=1)
    assert np.corrcoef(ink, cases.angles)[0, 1] > 0.07
    assert abs(np.corrcoef(ink, cases.other_angles)[0, 1]) < 0.04


def painted(digits, folder, adapter, **options):
    data = digits.train.images, digits.test.images[:200]
    return coloured_trial.answer(adapter, options, *data, "nearest", 0, folder)


def test_the_references_score_what_the_generator_implies(digits, tmp_path):
    assert painted(digits, tmp_path, None)["mse_both"] == 0
    ink = np.square(digits.test.images[:200] / 255).mean()
    expected = ink * coloured.COLOURS.var(dim=0, correction=0).mean().item()
    blind = painted(digits, tmp_path, None, blind=True)["mse_unseen"]
    assert blind == pytest.approx(expected, rel=0.15)


def test_the_warp_learns_to_turn_and_abduces_the_colour(digits, tmp_path):
    options = {"hidden": 3, "edge": {"kind": "warp", "degree": 2}, "steps": 6, "rate": 0.006}
    options |= {"learning_rate": 0.02, "anneal": True, "batch": 16, "epochs": 0.6}
    found = painted(
        digits, tmp_path, "benchmarks.methods.pc_painter", abduction_steps=30, **options
    )
    assert max(found[name] for name in ("mse_unseen", "mse_40", "mse_both")) < 0.002
    assert found["grid/angle"].shape == (168, 168, 3)


def classified(adapter, digits, folder, **options):
    return adapter.classify(*digits.train, digits.test.images, 50, 0, folder, **options)


@pytest.mark.parametrize("start", ["zeros", "noise", "prediction", "unlabelled", "forward"])
@pytest.mark.parametrize("extra", [{}, {"incremental": True, "negatives": 0.1, "halved": True}])
def test_a_pc_graph_classifies(digits, tmp_path, start, extra):
    found = classified(pc_classifier, digits, tmp_path, **SMALL | extra, start=start)
    assert (found["labels/trained/interventional"] == digits.test.labels).mean() > 0.6


@pytest.mark.parametrize(
    "reading",
    [
        {"standardise": True, "edges_alone": True},
        {"layers": True},
        {"dropout": 0.2},
        {"energy": "softmax"},
    ],
)
def test_each_reading_classifies_and_makes_a_difference(digits, tmp_path, reading):
    options = SMALL | {"start": "forward", "epochs": 1}
    options["structure"] = {"learning_rate": 0, "l1": 0, "into_images": False}
    plain, other = (
        classified(pc_classifier, digits, tmp_path / name, **options | changes)
        for name, changes in {"plain": {}, "other": reading}.items()
    )
    assert (other["labels/trained/interventional"] == digits.test.labels).mean() > 0.5
    assert other["energy"] != plain["energy"]


@pytest.mark.parametrize("halved", [True, False])
def test_a_wrong_label_unteaches_a_right_prediction_unless_the_error_is_halved(halved):
    dynamics = Dynamics(steps=0, rate=0, learning_rate=0, negatives=1, halved=halved)
    edge, labels = ("image", "label"), torch.arange(10)
    model = ImageGraph(dict.fromkeys(edge, 10), dynamics, None, [edge], activation="relu")
    model.graph.weight(*edge).copy_(torch.eye(10))
    assert model.learn(torch.eye(10), labels) == 1
    gradients = [weight.grad for weight in model.graph.parameters()]
    assert any(gradient.any() for gradient in gradients) != halved


def test_the_best_look_is_chosen_on_validation_images_alone(digits, tmp_path):
    options = SMALL | {"looks": 3, "best_look": True}
    found = classified(pc_classifier, digits, tmp_path, **options)
    looks, truth = found["history/trained/interventional"], digits.test.labels
    np.testing.assert_array_equal(looks[-1], found["labels/trained/interventional"])
    looks[:] = (truth + 1) % 10
    looks[0, 80:], looks[1, :90] = truth[80:], truth[:90]  # The first is the better on the test.
    data = Split(digits.train, digits.test.rows(slice(80)), digits.test.rows(slice(80, None)))
    fit = _fit(Trial("", options, {}, 1), Outcome("ok", 0, found), data)
    wrong = 100 - 1000 / len(data.test.labels)
    assert fit.last == pytest.approx({"validation_error": 0, "error": wrong})
    assert fit.curves.validation_error.tolist() == [100, 0, 100]


def test_a_query_that_diverges_spoils_only_its_own_look(digits, tmp_path, monkeypatch):
    options = SMALL | {"looks": 3, "best_look": True, "queries": ["interventional", "conditional"]}
    sound = classified(pc_classifier, digits, tmp_path / "sound", **options)
    plain = ImageGraph.classify

    def steeply_if_conditional(model, images, kind):
        model = copy(model)
        if kind == "conditional":
            model.dynamics = replace(model.dynamics, rate=40, steps=50)
        return plain(model, images, kind)

    monkeypatch.setattr(ImageGraph, "classify", steeply_if_conditional)
    found = classified(pc_classifier, digits, tmp_path / "steep", **options)
    own, other = (f"history/trained/{query}" for query in options["queries"])
    np.testing.assert_array_equal(found[own], sound[own])
    assert sound[other].any() and not found[other].any()


@pytest.mark.parametrize(("best_look", "sound_looks"), [(True, 2), (True, 0), (False, 2)])
def test_training_that_diverges_keeps_its_looks_only_if_the_best_is_scored(
    digits, tmp_path, monkeypatch, best_look, sound_looks
):
    options = SMALL | {"looks": 3, "best_look": best_look}
    options["structure"] = {"learning_rate": 0.01, "l1": 0.01}
    key, learn, classify = "history/trained/interventional", ImageGraph.learn, ImageGraph.classify
    sound, looks = classified(pc_classifier, digits, tmp_path / "sound", **options), []

    def counted(model, images, kind):
        looks.append(kind)
        return classify(model, images, kind)

    def steeply_in_the_end(model, images, labels):
        if len(looks) == sound_looks:
            model.dynamics = replace(model.dynamics, rate=40, steps=50)
        return learn(model, images, labels)

    monkeypatch.setattr(ImageGraph, "classify", counted)
    monkeypatch.setattr(ImageGraph, "learn", steeply_in_the_end)
    if best_look and sound_looks:
        found = classified(pc_classifier, digits, tmp_path / "steep", **options)
        np.testing.assert_array_equal(found[key], sound[key][:sound_looks])
    else:
        with pytest.raises(InputError, match="diverged"):
            classified(pc_classifier, digits, tmp_path / "steep", **options)


def test_backpropagation_classifies(digits, tmp_path):
    options = {"hidden": [32], "learning_rate": 0.01, "batch": 50, "epochs": 2}
    (labels,) = classified(backpropagation, digits, tmp_path, **options).values()
    assert (labels == digits.test.labels).mean() > 0.85


@pytest.mark.parametrize("killed_at", [7, 80, 130])
def test_a_killed_training_resumes_to_the_same_result(
    digits, tmp_path, monkeypatch, capsys, killed_at
):
    options = SMALL | {"negatives": 0.1, "anneal": True}
    options["structure"] = {"learning_rate": 0.01, "l1": 0.01}
    options["fine_tuning"] = {n: SMALL[n] for n in ("batch", "steps", "rate", "learning_rate")}
    options["fine_tuning"] |= {"threshold": 0.1, "epochs": 0.25}
    whole = classified(pc_classifier, digits, tmp_path / "whole", **options)

    learn, calls = ImageGraph.learn, []

    def learn_or_die(*arguments):
        calls.append(None)
        # A checkpoint is due just before the kill.
        monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 1e9 * (len(calls) != killed_at - 1))
        if len(calls) == killed_at:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(ImageGraph, "learn", learn_or_die)
    with pytest.raises(KeyboardInterrupt):
        classified(pc_classifier, digits, tmp_path / "killed", **options)
    np.testing.assert_equal(
        classified(pc_classifier, digits, tmp_path / "killed", **options), whole
    )
    assert len(calls) == 120 + 20 + 1
    assert "epoch" in capsys.readouterr().out


def test_divergence_names_the_rate(digits, tmp_path):
    with pytest.raises(ValueError, match="Lower rate=40"):
        classified(pc_classifier, digits, tmp_path, **SMALL | {"rate": 40, "steps": 50})


def test_pruning_dead_edges_changes_no_prediction():
    dynamics, nodes = (
        Dynamics(steps=4, rate=0.2, learning_rate=0),
        {"image": 5, "h": 4, "label": 10},
    )
    model = ImageGraph(nodes, dynamics, Structure(learning_rate=0, l1=0), activation="gelu")
    model.graph.adjacency.data = torch.tensor([[0, 0.5, 0], [0, 0, -0.3], [0, 0.2, 0]])
    model.graph.bias("h").fill_(0.4)
    do = {"image": torch.rand(3, 5)}
    torch.testing.assert_close(
        model.pruned(0.1, dynamics).graph.relax(do=do), model.graph.relax(do=do)
    )


def complete_graph(adjacency, steps=4):
    torch.manual_seed(0)
    dynamics = Dynamics(steps=steps, rate=0.2, learning_rate=0)
    nodes = {"image": 400, "h1": 25, "h2": 25, "label": 10}
    model = ImageGraph(nodes, dynamics, Structure(learning_rate=0, l1=0))
    model.graph.adjacency.data = torch.tensor(adjacency, dtype=torch.float32)
    return model


def test_fine_tuning_drops_a_cluster_that_the_image_cannot_reach():
    model = complete_graph([[0, 1, 0, 0], [0, 0, 0, 1], [0, 1, 1, 1], [0, 0, 0, 0]])
    assert model.pruned(0.1, model.dynamics).graph.edges == [("image", "h1"), ("h1", "label")]


def test_fine_tuning_takes_the_energy_of_its_own_stage():
    model = complete_graph([[0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    do = {"image": torch.rand(3, 400)}
    scores = model.pruned(0.1, model.dynamics).graph.relax(do=do)["label"]
    tuned = model.pruned(0.1, replace(model.dynamics, energy="softmax"))
    torch.testing.assert_close(tuned.graph.relax(do=do)["label"], scores.softmax(dim=1))


@pytest.mark.parametrize("diagonals", [False, True])
def test_only_with_diagonals_does_a_unit_predict_itself(diagonals):
    dynamics, nodes = Dynamics(steps=1, rate=0.2, learning_rate=0), {"image": 3, "label": 10}
    model = ImageGraph(nodes, dynamics, None, diagonals=diagonals, activation="gelu")
    model.start_edges_alone()
    graph = model.graph
    slopes = torch.autograd.functional.jacobian(
        lambda label: graph({"image": torch.ones(1, 3), "label": label})["label"], torch.ones(1, 10)
    ).squeeze()
    assert slopes.count_nonzero() == 90 + 10 * diagonals
    assert slopes.diagonal().count_nonzero() == 10 * diagonals


def test_two_small_steps_teach_what_32_smaller_ones_do():
    def gradient(steps, rate):
        torch.manual_seed(0)
        nodes = {"image": 12, "h1": 6, "h2": 5, "label": 10}
        dynamics = Dynamics(learning_rate=0.01, start="forward", steps=steps, rate=rate)
        structure = Structure(
            learning_rate=0.01, l1=0.01, acyclicity=0.1, start=0.4, into_images=False
        )
        model = ImageGraph(nodes, dynamics, structure, layers=True)
        for batch in zip(torch.rand(5, 20, 12), torch.randint(10, (5, 20)), strict=True):
            model.learn(*batch)
        return torch.cat([w.grad.flatten() for w in model.graph.parameters() if w.grad is not None])

    many, two, none = gradient(32, 1 / 1024), gradient(2, 1 / 64), gradient(0, 0)
    assert (two - many).norm() < 0.02 * (none - many).norm()


def test_an_edge_alone_starts_as_a_layer_does():
    model = complete_graph(np.ones((4, 4)))
    model.start_edges_alone()
    for source, size in {"image": 400, "h2": 25}.items():
        expected = torch.nn.Linear(size, 25).weight.std().item()
        assert model.graph.weight(source, "h1").std().item() == pytest.approx(expected, rel=0.1)
    assert not model.graph.weight("h1", "h1").diagonal().any()


def test_silencing_a_label_that_predicts_itself_brings_its_energy_back():
    model = complete_graph(np.diag([0, 0, 0, 1]))
    # Each of the label's neurons is 1 less the other nine.
    model.graph.weight("label", "label").copy_(torch.eye(10) - 1)
    model.graph.bias("label").fill_(1)
    rows = torch.rand(10, 400), torch.arange(10)
    assert model.energy(*rows, silenced="label") == pytest.approx(4.5)
    assert model.energy(*rows) == 0


def test_priors_may_be_weighed_against_a_summed_energy():
    prior = Structure(learning_rate=0, l1=2, acyclicity=8, summed_rows=4).prior
    assert (prior.l1, prior.acyclicity) == (0.5, 2)


NODES = ["image", "h1", "h2", "label"]


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ("h1-label label-label label-image", "empty"),
        ("image-label image-h1 h1-h1", "linear"),
        ("image-h1 h1-label image-label", "two layers"),
        ("image-h1 h1-h2 h2-label", "deeper"),
        ("image-label label-h1 h1-label", "cyclic"),
        ("image-label h1-h2 h2-h1 h2-label", "cyclic"),
        (" ".join(f"{s}-{t}" for s in NODES for t in NODES), "complete"),
    ],
)
def test_shapes(edges, expected):
    graph = nx.DiGraph(edge.split("-") for edge in edges.split())
    graph.add_nodes_from(NODES)
    assert shape(surviving(0.01 - nx.to_pandas_adjacency(graph, NODES), 0.05)) == expected


def test_cycles_and_layouts_are_named():
    graph = nx.DiGraph([("image", "h1"), ("h1", "label"), ("image", "label"), ("h2", "h2")])
    assert (layout(graph), cycles(graph)) == ("two layers, 1 hidden, direct edge", "h2 ↺")
    graph.add_edge("label", "h1")
    assert cycles(graph) == "h1 ⇄ label; h2 ↺"


def test_a_way_is_as_strong_as_its_weaker_edge():
    matrix = pd.DataFrame(0.0, ["other image", *NODES], ["other image", *NODES])
    matrix.loc["image"] = 9, 9, 0.8, 0.3, 0.1
    matrix.loc[["other image", "h1", "h2"], "label"] = -0.02, 0.2, -0.6
    assert routes(matrix) == {
        "direct": 0.1,
        "hierarchy": 0.3,
        "from_image": 0.8,
        "from_other": 0.02,
    }


def planned(*arms, **sizes):
    settings = ClassifierSettings(limit=1, datasets=["mnist", "2-mnist"], arms=list(arms))
    return settings.with_changes(sizes, {}).planned()


def test_an_arm_stands_for_its_data_sets_grid_and_seeds():
    one = arm("main", "M", COMPLETE, [0], grid={"steps": [3, 4]})
    other = arm("main", "M", replace(COMPLETE, rate=1), [7, 8], only=["mnist"], label="bold")
    found = [(*t[2:5], t.options["steps"], t.options["rate"]) for t in planned(one, other)]
    assert found == [
        ("mnist", 0, "steps = 3", 3, 0.5),
        ("mnist", 0, "steps = 4", 4, 0.5),
        ("mnist", 7, "bold", 3, 1),
        ("mnist", 8, "bold", 3, 1),
        ("2-mnist", 0, "steps = 3", 3, 0.5),
        ("2-mnist", 0, "steps = 4", 4, 0.5),
    ]
    assert one.options == COMPLETE.options()


def test_a_label_comes_before_the_grids_point():
    trials = planned(arm("main", "M", COMPLETE, [0], label="bold", grid={"steps": [3]}))
    assert trials[0].labels["options"] == "bold, steps = 3"


def test_seeds_and_epochs_change_the_reported_runs_alone():
    arms = arm("main", "M", COMPLETE, [7]), arm("tuning", "M", COMPLETE, [100])
    trials = planned(*arms, datasets="mnist", seeds=2, epochs=1)
    assert [(t.seed, t.options["epochs"]) for t in trials] == [(7, 1), (8, 1), (100, 20)]


@pytest.mark.parametrize(
    ("changes", "sizes", "reason"),
    [
        ({}, {"datasets": ["fashion_mnist"]}, "datasets"),
        ({}, {"seeds": 101}, "tuning seeds"),
        ({}, {"rows": 60000}, "rows"),
        ({}, {"methods": ["N"]}, "no 'N'"),
        ({"only": ["mnist"]}, {"datasets": "2-mnist"}, "a run to report"),
        ({"only": ["digits"]}, {}, "only"),
        ({"part": "tuning", "seeds": [100]}, {}, "label"),
        ({"grid": {"step": [1]}}, {}, "`step` is an unknown key"),
        ({"grid": {"structure": [{"learning_rate": 1, "l1": -1}]}}, {}, "structure.l1"),
    ],
)
def test_a_wrong_plan_is_refused_by_name(changes, sizes, reason):
    main = replace(arm("main", "M", COMPLETE, [0]), **changes)
    with pytest.raises(ValueError, match=reason):
        planned(main, arm("tuning", "M", COMPLETE, [100]), **sizes)


def names(*sources):
    parameters = (p for source in sources for p in signature(source).parameters.values())
    return {p.name for p in parameters if p.kind == p.KEYWORD_ONLY}


@pytest.mark.parametrize(
    ("recipe", "takers"),
    [
        (recipes.PCClassifier, [pc_classifier.classify, Dynamics, training.Schedule]),
        (recipes.Stage, [Dynamics, training.Schedule]),
        (recipes.Structure, [Structure]),
        (recipes.Backpropagation, [backpropagation.classify, training.Schedule]),
        (recipes.Layers, [layers.classify, training.Schedule]),
        (recipes.PCPainter, [pc_painter.fit, training.Schedule]),
    ],
)
def test_a_recipe_has_every_option_of_its_adapter(recipe, takers):
    assert names(recipe) - {"watched"} == names(*takers)  # Every adapter gets that one anyway.


def test_a_larger_sample_of_a_grid_begins_with_the_smaller_one():
    grid = {"a": range(9), "b": range(9)}
    assert sample(grid, 20, "x")[:3] == sample(grid, 3, "x") != sample(grid, 3, "y")
    assert len({tuple(point.values()) for point in sample(grid, 100, "x")}) == 81


@pytest.mark.parametrize("seed", "uvwxyz")
def test_a_stratified_sample_has_each_value_equally_often(seed):
    points = sample({"a": range(3), "b": range(9)}, 6, seed, strata="a")
    assert sorted(a for a, _ in {tuple(point.values()) for point in points}) == [0, 0, 1, 1, 2, 2]
