"""A chain of layers, trained from the same weights by predictive coding or back-propagation."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pc_engine import PCGraph

from .pixels import scaler
from .training import Schedule, device, train


def chain(sizes: Sequence[int], **options: Any) -> tuple[PCGraph, list[str]]:
    """Orthogonal weights and tanh carry a signal through many layers (Saxe et al. 2014)."""
    names = [f"layer {i}" for i in range(len(sizes))]
    nodes = dict(zip(names, sizes, strict=True))
    graph = PCGraph(nodes, pairwise(names), activation="tanh", unactivated=names[:1], **options)
    for edge in pairwise(names):
        graph.weight(*edge).copy_(nn.init.orthogonal_(torch.empty(graph.weight(*edge).shape)))
    return graph, names


def classify(
    images: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    watched: int,
    seed: int,
    checkpoints: Path,
    *,
    hidden: Sequence[int],
    learning_rate: float,
    relaxation: dict[str, Any] | None = None,
    energy: str = "softmax",
    learn_precision: bool = False,
    **schedule: Any,
) -> dict[str, np.ndarray]:
    """`relaxation` has arguments of `PCGraph.learn`. Without it, autograd gives the gradients."""
    torch.manual_seed(seed)
    scaled, y = scaler(images, contrast=2), torch.from_numpy(labels).long()
    classes = int(y.max()) + 1
    sizes, energies = [images.shape[1], *hidden, classes], {f"layer {len(hidden) + 1}": energy}
    graph, names = chain(sizes, energies=energies, learn_precision=learn_precision)
    model = _feed_forward(graph, names) if relaxation is None else graph
    model.to(where := device())
    optimizer = torch.optim.Adam(model.parameters(), learning_rate, fused=True)

    def update(rows: Tensor) -> float:
        x = scaled(images[rows.numpy()]).to(where)
        if relaxation is not None:
            given = {names[-1]: functional.one_hot(y[rows], classes)}
            return graph.learn(optimizer, given, {names[0]: x}, start="prediction", **relaxation)
        loss = functional.cross_entropy(model(x), y[rows].to(where))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    train(model, optimizer, update, dict, len(y), Schedule(**schedule), checkpoints / "trained.pt")
    x = scaled(unlabelled).to(where)
    if model is graph:
        scores = graph.relax(do={names[0]: x}, steps=0, start="prediction")[names[-1]]
    else:
        scores = model(x)
    return {"labels": scores.argmax(dim=1).byte().cpu().numpy()}


def _feed_forward(graph: PCGraph, names: list[str]) -> nn.Module:
    parts: list[nn.Module] = []
    for source, target in pairwise(names):
        layer = nn.Linear(*graph.weight(source, target).shape)
        layer.load_state_dict(
            {"weight": graph.weight(source, target).T, "bias": graph.bias(target)}
        )
        parts += [layer, nn.Tanh()]
    return nn.Sequential(*parts[:-1])
