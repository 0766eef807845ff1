"""A graph's weights as a NumPy archive, with a JSON description of the graph. It has no pickle.

Weights are stored edge by edge, so a file does not depend on how edges are joined into blocks.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError, listed
from ..files import naming, replacing

FORMAT = 1


def write(
    path: str | PathLike[str], structure: dict[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Save all `tensors` as one vector. float64 is kept, and any other type fits float32 or it."""
    description = {"format": FORMAT, "structure": structure, "shapes": _shapes(tensors)}
    text = np.frombuffer(json.dumps(description).encode(), np.uint8)
    narrow = all(t.is_floating_point() and t.dtype != torch.float64 for t in tensors.values())
    kind = torch.float32 if narrow else torch.float64
    values = torch.cat([tensor.detach().to("cpu", kind).flatten() for tensor in tensors.values()])
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, description=text, values=values.numpy())


def read(
    path: str | PathLike[str], structure: dict[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Write a file's values into `tensors`: all of them, or none if it is of another graph."""
    with naming(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                    raise ValueError("Ours are never packed, so none unpacks to a great size.")
            with np.load(path, allow_pickle=False) as stored:
                description = json.loads(stored["description"].tobytes())
                if (version := description["format"]) > FORMAT:
                    raise InputError(f"It has format {version}. Upgrade pc-engine to open it.")
                shapes = description["shapes"]
                _compare(description["structure"], json.loads(json.dumps(structure)), "")
                _compare(shapes, _shapes(tensors), "the shape of ")
                parts = torch.tensor(stored["values"]).split([tensors[n].numel() for n in shapes])
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError, RuntimeError):
            raise InputError("It is not a saved PCGraph, or it is damaged.") from None
    for name, part in zip(shapes, parts, strict=True):
        tensors[name].detach().copy_(part.view(tensors[name].shape))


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
