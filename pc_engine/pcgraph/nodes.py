"""Named nodes, laid side by side in the columns of one tensor."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ..errors import InputError, check_count, check_names, listed

Names = str | tuple[str, ...]
Sizes = Mapping[str, int | Sequence[int]] | Iterable[str]
# Keyed by `Names`. A mapping's key type is invariant, so that would refuse a `dict[str, Tensor]`.
Values = Mapping[Any, Any]

ENERGIES = ("gaussian", "softmax")
# Probabilities that were rounded to two places still pass as adding up to 1.
SUM_TOLERANCE = 0.05


def as_tuple(names: Names | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def named_in(values: Values) -> frozenset[str]:
    return frozenset(name for key in values for name in as_tuple(key))


def width(span: slice) -> int:
    return span.stop - span.start


def within(span: slice, outer: slice) -> slice:
    """Count the columns of `span` from the start of `outer`."""
    return slice(span.start - outer.start, span.stop - outer.start)


class Nodes:
    """The layout of a state of shape (rows, `size`): which columns belong to which node.

    A state is stored column by column, so any run of nodes is one block of memory.

    Attributes:
        shapes: Each node's shape in one row.
        softmax: The nodes whose values are the probabilities of classes.
    """

    def __init__(self, sizes: Sizes, energies: Mapping[str, str]) -> None:
        pairs = list(sizes.items()) if isinstance(sizes, Mapping) else [(n, 1) for n in sizes]
        if not pairs:
            raise InputError("A graph needs at least one node.")
        self.columns: dict[str, slice] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.size = 0
        for name, size in pairs:
            if not isinstance(name, str) or name in self.columns:
                raise InputError(f"Each node needs its own name, as text: rename {name!r}.")
            shape: Any = size if isinstance(size, tuple | list) and size else [size]
            for side in shape:
                check_count(f"The size of node {name!r}", side)
            self.shapes[name] = tuple(map(int, shape))
            self.columns[name] = slice(self.size, self.size + math.prod(self.shapes[name]))
            self.size = self.columns[name].stop
        self.index = {name: i for i, name in enumerate(self.columns)}
        self.check(energies)
        check_names(energies.values(), ENERGIES, "energy")
        self.softmax = [name for name in self.columns if energies.get(name) == "softmax"]
        for name in self.softmax:
            if len(self.shapes[name]) > 1 or self.shapes[name] == (1,):
                raise InputError(f"The size of softmax node {name!r} must count 2 or more classes.")

    def check(self, names: Iterable[str]) -> None:
        check_names(names, self.columns, "node")

    def span(self, names: Iterable[str]) -> slice:
        """Return the shortest run of columns that covers `names`."""
        spans = [self.columns[name] for name in names]
        return slice(
            min((s.start for s in spans), default=0), max((s.stop for s in spans), default=0)
        )

    def owners(self) -> Tensor:
        """Return the index of each column's node, (size,)."""
        return torch.repeat_interleave(torch.tensor([width(s) for s in self.columns.values()]))

    def mask(self, names: Iterable[str], like: Tensor) -> Tensor:
        """Return 1 in the columns of `names` and 0 in the others, (size,)."""
        mask = like.new_zeros(self.size)
        for name in names:
            mask[self.columns[name]] = 1
        return mask

    def units(self, masks: Values) -> frozenset[int]:
        """Return the columns in which the nodes' `masks` are true."""
        self.check(masks)
        columns: set[int] = set()
        for name, value in masks.items():
            mask, span = torch.as_tensor(value, device="cpu"), self.columns[name]
            if mask.dtype != torch.bool or mask.shape not in (self.shapes[name], (width(span),)):
                raise InputError(
                    f"The mask of {name!r} must be booleans in the node's shape, "
                    f"{self.shapes[name]}. It holds for all rows."
                )
            columns.update((span.start + mask.flatten().nonzero().flatten()).tolist())
        return frozenset(columns)

    def split(self, state: Tensor) -> dict[str, Tensor]:
        return {
            name: state[:, span].unflatten(1, self.shapes[name])
            for name, span in self.columns.items()
        }

    def join(self, values: Iterable[tuple[Names, Any]], like: Tensor) -> Tensor:
        """Return a state that holds `values`, and zeros elsewhere. A single row is repeated."""
        values = list(values)
        parts = [part for names, value in values for part in self._parts(names, value, like)]
        counts = {len(part) for _, part in parts} - {1}
        if len(counts) > 1 or 0 in counts:
            raise InputError(
                f"The nodes' values have {listed(sorted(counts))} rows. "
                "Give each the same number of rows, or a single row."
            )
        state = like.new_zeros(self.size, max(counts, default=1)).T
        for span, part in parts:
            state[:, span] = part
        for key, value in values:
            self._check_meaning(key, value, state)
        return state

    def _parts(self, key: Names, value: Any, like: Tensor) -> list[tuple[slice, Tensor]]:
        names = as_tuple(key)
        self.check(names)
        spans = [self.columns[name] for name in names]
        ends = list(accumulate(map(width, spans)))
        try:
            matrix = torch.as_tensor(value, dtype=like.dtype, device=like.device)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"The value of {key!r} must be a number, array or tensor.") from error
        shape, found = self.shapes[names[0]] if len(names) == 1 else (ends[-1],), matrix.shape
        if len(names) == 1 and names[0] in self.softmax and _are_classes(matrix, value, ends[-1]):
            matrix = _one_hot(names[0], matrix, ends[-1])
        elif matrix.ndim == 0:
            matrix = matrix.expand(1, ends[-1])
        elif matrix.ndim == 1:
            matrix = matrix[:, None] if ends[-1] == 1 else matrix[None]
        elif len(shape) > 1 and shape in (found, found[1:]):
            matrix = matrix.reshape(-1, ends[-1])
        if matrix.ndim != 2 or matrix.shape[1] != ends[-1]:
            if key in self.softmax:
                raise InputError(
                    f"{self._softmax_takes(names[0])} This is of shape {tuple(found)}."
                )
            raise InputError(
                f"{key!r} takes shape (rows, {', '.join(map(str, shape))}), not {tuple(found)}."
                + (f" {_advice_on_labels(key)}" if len(found) == 1 else "")
            )
        if [span.stop - spans[0].start for span in spans] == ends:  # Neighbours: one copy.
            return [(slice(spans[0].start, spans[-1].stop), matrix)]
        return list(zip(spans, matrix.tensor_split(ends[:-1], dim=1), strict=True))

    def _check_meaning(self, key: Names, value: Any, state: Tensor) -> None:
        """Catch values that have a node's shape by chance."""
        for name in filter(as_tuple(key).__contains__, self.softmax):
            shares = state[:, self.columns[name]]
            if shares.min() < 0 or (shares.sum(dim=1) - 1).abs().max() > SUM_TOLERANCE:
                raise InputError(self._softmax_takes(name))
        if not isinstance(key, str) or (size := width(self.columns[key])) == 1:
            return
        if key in self.softmax:
            if len(state) == size and _is_one_hot_row(torch.as_tensor(value), size):
                raise InputError(
                    f"The zeros and one for {key!r} may be {size} rows' classes, or one row's "
                    f"probabilities. Pass classes as integers, or that row in shape (1, {size})."
                )
        elif getattr(value, "ndim", 1) == 1 and _could_be_labels(torch.as_tensor(value)):
            doubt = f"The {size} integers for {key!r} look like {size} rows' labels"
            if len(state) == size:
                raise InputError(f"{doubt}. {_advice_on_labels(key)}")
            message = f"{doubt}, but are read as one row. {_advice_on_labels(key)}"
            warnings.warn(message, stacklevel=5)

    def _softmax_takes(self, name: str) -> str:
        return (
            f"Softmax node {name!r} takes each row's class as a whole number, or each row's "
            f"{width(self.columns[name])} probabilities, which add up to 1."
        )


def _are_classes(matrix: Tensor, value: Any, classes: int) -> bool:
    """Whole numbers, one for each row, unless they are floats that make a row of probabilities."""
    if matrix.shape[1:] not in ((), (1,)) or not matrix.equal(matrix.round()):
        return False
    return not _is_one_hot_row(torch.as_tensor(value), classes)


def _is_one_hot_row(row: Tensor, classes: int) -> bool:
    is_row = row.shape == (classes,) and row.is_floating_point()
    return is_row and sorted(row.tolist()) == [0] * (classes - 1) + [1]


def _one_hot(name: str, labels: Tensor, classes: int) -> Tensor:
    if len(wrong := labels[(labels < 0) | (labels >= classes)]):
        raise InputError(f"The classes of {name!r} are 0 to {classes - 1}, not {wrong[0]:.0f}.")
    return functional.one_hot(labels.long().reshape(-1), classes).to(labels)


def _could_be_labels(row: Tensor) -> bool:
    """Zeros and ones are more likely a pattern, such as a one-hot row."""
    whole = row.ndim == 1 and not row.is_floating_point()
    return whole and min(row.tolist()) >= 0 and 1 < max(row.tolist()) < len(row)


def _advice_on_labels(key: Names) -> str:
    return (
        f"For labels, pass one-hot rows, or build the graph with energies={{{key!r}: 'softmax'}}. "
        "For one row of values, pass floats."
    )
