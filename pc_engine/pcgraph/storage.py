"""A graph's weights as a NumPy archive, with a JSON description of the graph. It has no pickle.

Weights are stored edge by edge, so a file does not depend on how edges are joined into blocks.
"""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import torch
from torch import Tensor

from .. import archives
from ..errors import InputError, listed
from .edges import Edge, LinearBlock
from .layers import Layer

FORMAT = 1
# A file may unpack to this much more than the graph's own weights.
SPARE_BYTES = 2**30


def write(
    path: str | PathLike[str], structure: dict[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Save all `tensors` as one vector. float64 is kept, and any other type fits float32 or it."""
    description = {"format": FORMAT, "structure": structure, "shapes": _shapes(tensors)}
    narrow = all(t.is_floating_point() and t.dtype != torch.float64 for t in tensors.values())
    kind = torch.float32 if narrow else torch.float64
    values = torch.cat([tensor.detach().to("cpu", kind).flatten() for tensor in tensors.values()])
    archives.write(path, description, values=values.numpy())


def read(
    path: str | PathLike[str], structure: dict[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Write a file's values into `tensors`: all of them, or none if it is of another graph."""
    most_bytes = SPARE_BYTES + torch.float64.itemsize * sum(t.numel() for t in tensors.values())
    with archives.opened(path, "PCGraph", FORMAT, most_bytes) as (description, stored):
        shapes = description["shapes"]
        _compare(description["structure"], json.loads(json.dumps(structure)), "")
        _compare(shapes, _shapes(tensors), "the shape of ")
        parts = torch.tensor(stored["values"]).split([tensors[name].numel() for name in shapes])
    for name, part in zip(shapes, parts, strict=True):
        tensors[name].detach().copy_(part.view(tensors[name].shape))


def tensors_of(edges: Iterable[Edge]) -> dict[str, Tensor]:
    """Return what the edges have learned, under the names that a file has for it."""
    tensors: dict[str, Tensor] = {}
    for edge in edges:
        if isinstance(edge, LinearBlock):
            kind = "weight" if edge.learned else "fixed"
            tensors |= {f"{kind} {pair}": edge.matrix(*pair) for pair in edge.pairs}
        else:
            tensors |= edge.module.state_dict(prefix=f"module {edge.pairs} ")
            if edge.strength is not None:
                tensors[f"strength {edge.pairs}"] = edge.strength
    return tensors


def activations_of(edges: Iterable[Edge]) -> dict[str, list[str]]:
    """Return those of each edge that is `Layers`, which its tensors do not show."""
    return {
        f"the activation of the layers {edge.pairs}": activations
        for edge in edges
        if (activations := [m.activation for m in edge.modules() if isinstance(m, Layer)])
    }


def _shapes(tensors: Mapping[str, Tensor]) -> dict[str, list[int]]:
    return {name: list(tensor.shape) for name, tensor in tensors.items()}


def _compare(saved: dict[str, Any], own: dict[str, Any], what: str) -> None:
    advice = "It was saved from another graph:"
    if absent := [name for name in own if name not in saved]:
        raise InputError(f"{advice} it lacks {listed(absent)}.")
    if extra := [name for name in saved if name not in own]:
        raise InputError(f"{advice} this one lacks {listed(extra)}.")
    for name, value in own.items():
        if saved[name] != value:
            raise InputError(f"{advice} {what}{name} is {saved[name]} there, and {value} here.")
