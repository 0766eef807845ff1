"""The shortcuts in training a graph of layers, against the plain way."""

import pytest
import torch

from benchmarks.methods.image_graph import Dynamics, ImageGraph, Structure
from benchmarks.methods.layer_graph import LayerGraph


def trained_layers(kind, images, value_decay=0.0, **moves):
    torch.manual_seed(0)
    nodes = dict.fromkeys(images, 12) | {"h1": 6, "h2": 5, "label": 10}
    dynamics = Dynamics(learning_rate=0.01, start="forward", **moves)
    structure = Structure(learning_rate=0.01, l1=0.01, acyclicity=0.1, start=0.4, into_images=False)
    assert LayerGraph.covers(dynamics, structure)
    model = kind(nodes, dynamics, structure, layers=True, value_decay=value_decay)
    batches = torch.rand(5, 20, 12 * len(images)), torch.randint(10, (5, 20))
    energies = [model.learn(*batch) for batch in zip(*batches, strict=True)]
    return energies, [weight for weight in model.graph.parameters() if weight.requires_grad]


@pytest.mark.parametrize("images", [["image"], ["image", "other image"]])
def test_layers_side_by_side_learn_as_a_pc_graph_does(images):
    plain, fast = (trained_layers(k, images, steps=4, rate=0.2) for k in (ImageGraph, LayerGraph))
    torch.testing.assert_close(fast, plain, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("incremental", [False, True])
@pytest.mark.parametrize("halved", [False, True])
def test_layers_side_by_side_learn_from_negative_samples_as_a_pc_graph_does(halved, incremental):
    moves = {"steps": 4, "rate": 0.1, "negatives": 0.3, "value_decay": 0.2}
    moves |= {"halved": halved, "incremental": incremental}
    plain, fast = (trained_layers(kind, ["image"], **moves) for kind in (ImageGraph, LayerGraph))
    torch.testing.assert_close(fast, plain, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("change", [{"sweeps": 2}, {"dropout": 0.1}, {"start": "zeros"}])
def test_other_dynamics_stay_with_the_pc_graph(change):
    dynamics = Dynamics(
        **{"steps": 2, "rate": 0.1, "learning_rate": 1, "start": "forward"} | change
    )
    assert not LayerGraph.covers(dynamics, Structure(learning_rate=1, l1=0, into_images=False))


def test_two_small_steps_teach_what_32_smaller_ones_do():
    def change(steps, rate):
        _, weights = trained_layers(ImageGraph, ["image"], steps=steps, rate=rate)
        return torch.cat([weight.grad.flatten() for weight in weights if weight.grad is not None])

    many, two, none = change(32, 1 / 1024), change(2, 1 / 64), change(0, 0)
    assert (two - many).norm() < 0.02 * (none - many).norm()
