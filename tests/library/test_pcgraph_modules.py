"""Edges whose modules work in place, draw random numbers or keep statistics."""

import copy

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

import pc_engine as pce

WAYS = [{}, {"method": "errors"}, {"start": "forward"}, {"incremental": True}]


def network(*first, **options):
    """x → h → y, where the edge into y begins with the modules `first`."""
    torch.manual_seed(0)
    edges = [("x", "h"), ("h", "y", nn.Sequential(*first, nn.Linear(8, 2)))]
    graph = pce.PCGraph({"x": 4, "h": 8, "y": 2}, edges, **options)
    batch = {"given": {"y": torch.randn(16, 2)}, "do": {"x": torch.randn(16, 4)}}
    return graph, batch | {"start": "prediction", "steps": 5}


def learned(graph, batch):
    graph.learn(torch.optim.SGD(graph.parameters(), 0.1), **batch)
    return list(graph.parameters())


class Times(nn.Module):
    def __init__(self, mask):
        super().__init__()
        self.mask = mask

    def forward(self, x):
        return x * self.mask


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", [nn.ReLU, nn.ELU, nn.SiLU, nn.Dropout])
def test_working_in_place_changes_nothing(kind, way):
    found = []
    for inplace in (False, True):
        graph, batch = network(kind(inplace=inplace))
        found.append((learned(graph, batch | way), graph.relax(**batch)))
    assert_close(*found)


@pytest.mark.parametrize("way", WAYS)
def test_a_batch_learns_under_one_mask_of_dropout_and_the_next_under_another(way):
    graph, batch = network(nn.Dropout(0.5))
    twin, _ = network(fixed := Times(None))
    torch.manual_seed(1)
    masks = [functional.dropout(torch.ones(16, 8), 0.5) for _ in range(3)]
    torch.manual_seed(1)
    for mask in masks:
        fixed.mask = mask
        assert_close(learned(graph, batch | way), learned(twin, batch | way))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("learn_precision", [False, True])
def test_statistics_count_a_batch_once_at_the_values_that_it_learns_from(learn_precision, way):
    graph, batch = network(norm := nn.BatchNorm1d(8), learn_precision=learn_precision)
    if learn_precision:  # The search for a stable rate runs the module too.
        graph._log_precision.detach().fill_(0.5)
    seen, alone = [], nn.BatchNorm1d(8)
    norm.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].detach()))
    learned(graph, batch | way | {"rate": 0.01})
    alone(seen[-1])
    assert_close(dict(norm.named_buffers()), dict(alone.named_buffers()))


def test_a_refused_batch_leaves_the_statistics_alone():
    graph, batch = network(nn.BatchNorm1d(8))
    before = copy.deepcopy(graph.state_dict())
    batch["do"]["x"][3, 1] = torch.nan
    with pytest.raises(pce.InputError, match="'x' is not finite"):
        learned(graph, batch)
    assert_close(graph.state_dict(), before, atol=0, rtol=0)


def test_a_query_evaluates_the_modules_and_leaves_them_as_they_were():
    graph, batch = network(nn.BatchNorm1d(8), nn.Dropout(0.5), nn.Dropout(0.5).eval())
    twin, modes = copy.deepcopy(graph).eval(), [module.training for module in graph.modules()]
    assert_close(graph.relax(**batch), twin.relax(**batch), atol=0, rtol=0)
    assert_close(graph.state_dict(), twin.state_dict(), atol=0, rtol=0)
    assert [module.training for module in graph.modules()] == modes


def test_errors_pass_back_through_a_module_in_inference_mode():
    graph, batch = network(nn.Tanh())
    with torch.inference_mode():
        relaxed = graph.relax(**batch)
    assert_close(relaxed, graph.relax(**batch))
