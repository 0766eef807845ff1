"""Compare what a figure draws with the table that is offered as its data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

# A CSV keeps six digits.
TOLERANCE = 1e-5
SEPARATOR = "\x1f"
# The `gid` of an axis whose places are named, even if the names are 0, 1 and 2.
NAMES = "names"


class Mark(NamedTuple):
    """Something drawn. One row must hold its `numbers`, and those `names` that the table uses."""

    numbers: tuple[float, ...]
    names: tuple[str, ...]


def tag(artist: Artist, *names: object) -> None:
    """Say that an artist with no coordinates, such as an arrow, is the row that has `names`."""
    artist.set_gid(SEPARATOR + SEPARATOR.join(map(str, names)))


def audit(figure: Figure, table: pd.DataFrame | None) -> None:
    """Raise if the figure has a point that is in no row of the table, or shows none of its rows.

    Lines that span a panel, as `axhline` draws them, are guides and need no row.
    """
    rows = _Rows(pd.DataFrame() if table is None else table)
    tags = [a.get_gid() or "" for axes in figure.axes for a in axes.get_children()]
    tagged = [tuple(text.split(SEPARATOR)[1:]) for text in tags if text.startswith(SEPARATOR)]
    points = {mark for axes in figure.axes if _has_scales(axes) for mark in _marks(axes)}
    strays = [str(names) for names in tagged if not rows.have(Mark((), names), every_name=True)]
    strays += [f"{mark.numbers} of {mark.names}" for mark in points if not rows.have(mark)]
    if strays:
        raise ValueError(
            f"{len(strays)} marks of this figure are in no row of its table, such as {strays[0]}. "
            "Work out every mean, band and scaled value in the table, and draw it as it is."
        )
    if not (points or tagged) and rows.count and not rows.has_gaps:
        raise ValueError("This figure draws no row of its table. A mere picture takes no table.")


class _Rows:
    def __init__(self, table: pd.DataFrame) -> None:
        self.count, self.has_gaps = len(table), table.isna().any(axis=None)
        self.numbers = table.select_dtypes(["number", "bool"]).to_numpy(float, na_value=np.nan)
        self.text = table.select_dtypes(exclude="number").astype(str).to_numpy()
        self.words = table.astype(str).to_numpy()
        self.known = set(self.text.flat)
        self.named: dict[tuple[str, ...], np.ndarray] = {}

    def have(self, mark: Mark, every_name: bool = False) -> bool:
        names = tuple(name for name in mark.names if every_name or name in self.known)
        if names not in self.named:
            chosen = np.ones(self.count, dtype=bool)
            for name in names:
                chosen &= (self.words == name).any(axis=1)
            self.named[names] = self.numbers[chosen]
        rows = self.named[names]
        for number in mark.numbers:
            rows = rows[(np.abs(rows - number) <= TOLERANCE * abs(number) + 1e-12).any(axis=1)]
        return len(rows) > 0


def _has_scales(axes: Axes) -> bool:
    return axes.axison and axes.get_label() != "<colorbar>"


def _places(axis: Axis) -> dict[float, str] | None:
    """Return the name of each place on an axis of names, or None for an axis of numbers."""
    if not isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
        return None
    places = list(axis.get_majorticklocs())
    names = axis.get_major_formatter().format_ticks(places)
    values = pd.to_numeric(pd.Series(names, dtype=str).str.replace(",", ""), errors="coerce")
    if places and np.allclose(values, places) and axis.get_gid() != NAMES:
        return None
    return dict(zip(places, names, strict=True))


def _marks(axes: Axes) -> Iterator[Mark]:
    scales = _places(axes.xaxis), _places(axes.yaxis)
    for artist, points in _points(axes):
        for point in points[np.isfinite(points).all(axis=1)].tolist():
            numbers, names = [], [axes.get_title(), str(artist.get_label())]
            for value, places in zip(point, scales, strict=True):
                if places is None:
                    numbers.append(value)
                elif places:
                    names.append(places[min(places, key=lambda place: abs(place - value))])
            if numbers:
                yield Mark(tuple(numbers), tuple(names))
    # Bars, bands and heat maps have corners that are no data, so only their sizes are compared.
    for size in _sizes(axes):
        if np.isfinite(size) and size != 0:
            yield Mark((float(size),), (axes.get_title(),))


def _points(axes: Axes) -> Iterator[tuple[Artist, np.ndarray]]:
    for line in axes.lines:
        if line.get_transform() is axes.transData:
            yield line, np.asarray(line.get_xydata())
    for each in axes.collections:
        if isinstance(each, PathCollection):
            yield each, np.ma.filled(each.get_offsets(), np.nan)
        elif isinstance(each, LineCollection) and each.get_transform() is axes.transData:
            yield from ((each, np.reshape(part, (-1, 2))) for part in each.get_segments())


def _sizes(axes: Axes) -> Iterator[float]:
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            yield from np.asarray(bars.datavalues, dtype=float)
    for each in axes.collections:
        if isinstance(each, QuadMesh):
            yield from np.ma.compressed(np.ma.asarray(each.get_array()))
        elif isinstance(each, PolyCollection):
            yield from (y for path in each.get_paths() for y in np.asarray(path.vertices)[:, 1])
