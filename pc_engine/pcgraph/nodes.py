"""Named nodes, laid side by side in the columns of one tensor."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from ..errors import InputError, check_count, check_names, listed

Names = str | tuple[str, ...]
# Keyed by `Names`. A mapping's key type is invariant, so that would refuse a `dict[str, Tensor]`.
Values = Mapping[Any, Any]


def as_tuple(names: Names | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def width(span: slice) -> int:
    return span.stop - span.start


def within(span: slice, outer: slice) -> slice:
    """Count the columns of `span` from the start of `outer`."""
    return slice(span.start - outer.start, span.stop - outer.start)


class Nodes:
    """The layout of a state of shape (rows, `size`): which columns belong to which node.

    A state is stored column by column, so any run of nodes is one block of memory.
    """

    def __init__(self, sizes: Mapping[str, int] | Iterable[str]) -> None:
        pairs = list(sizes.items()) if isinstance(sizes, Mapping) else [(n, 1) for n in sizes]
        if not pairs:
            raise InputError("A graph needs at least one node.")
        self.columns: dict[str, slice] = {}
        self.size = 0
        for name, size in pairs:
            if not isinstance(name, str) or name in self.columns:
                raise InputError(f"Each node needs its own name, as text: rename {name!r}.")
            check_count(f"The size of node {name!r}", size)
            self.columns[name] = slice(self.size, self.size + size)
            self.size += size
        self.index = {name: i for i, name in enumerate(self.columns)}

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

    def split(self, state: Tensor) -> dict[str, Tensor]:
        return {name: state[:, span] for name, span in self.columns.items()}

    def join(self, values: Iterable[tuple[Names, Any]], like: Tensor) -> Tensor:
        """Return a state that holds `values`, and zeros elsewhere. A single row is repeated."""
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
        if matrix.ndim == 0:
            matrix = matrix.expand(1, ends[-1])
        elif matrix.ndim == 1:
            matrix = matrix[:, None] if ends[-1] == 1 else matrix[None]
        if matrix.ndim != 2 or matrix.shape[1] != ends[-1]:
            raise InputError(f"{key!r} takes shape (rows, {ends[-1]}), not {tuple(matrix.shape)}.")
        if [span.stop - spans[0].start for span in spans] == ends:  # Neighbours: one copy.
            return [(slice(spans[0].start, spans[-1].stop), matrix)]
        return list(zip(spans, matrix.tensor_split(ends[:-1], dim=1), strict=True))
