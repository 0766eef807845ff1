"""What each regime is and how each rival is tuned, in words that follow from the settings."""

import pandas as pd

from ...datasets import regimes
from ...harness.grids import points
from ...harness.workspace import Options
from .. import OURS
from .recipes import Settings

TUNED, PARTLY, UNTUNED, NOTHING = "Tuned", "Tuned in some regimes", "Not tuned", "Nothing to tune"


def regime_table(settings: Settings) -> pd.DataFrame:
    """It has one column, so that it fits a phone."""
    rows = {
        name: f"{regimes.description(regime)} {size(settings, name)}."
        for name, regime in settings.running().items()
    }
    return pd.Series(rows).rename_axis("regime").to_frame("what it is")


def size(settings: Settings, name: str) -> str:
    regime = settings.datasets[name]
    count = (len(regime.graphs) or 1) * len(settings.seeds_in(name))
    tables = "1 table" if count == 1 else f"{count} tables"
    if not (shapes := regimes.shapes(regime, settings.rows)):
        return tables
    rows, variables = map(_span, zip(*shapes, strict=True))
    return f"{tables} of {rows} rows and {variables} variables"


def _span(sizes: tuple[int, ...]) -> str:
    return "–".join(f"{n:,}" for n in sorted({min(sizes), max(sizes)}))


def grid_in(settings: Settings, method: str, regime: str) -> Options:
    """Return the grid that chose a method's options in a regime. It is empty if none did."""
    if (source := settings.tuned_on(regime)) not in settings.datasets:
        return {}
    entry = settings.methods_in(source).get(method)
    grid = entry.grid if entry else {}
    return grid if len(points(grid)) > 1 and settings.tuning_seeds_of(method) else {}


def _grids(settings: Settings, method: str) -> list[Options]:
    """Return one for each regime that the method runs in."""
    names = (name for name in settings.running() if method in settings.methods_in(name))
    return [grid_in(settings, method, name) for name in names]


def status(settings: Settings, method: str) -> str:
    """No grid does not mean no options, so a method with none must say so itself."""
    if any(grids := _grids(settings, method)):
        return TUNED if all(grids) else PARTLY
    return NOTHING if settings.recipes[method].nothing_to_tune else UNTUNED


def _rivals(settings: Settings) -> list[str]:
    return [name for name in settings.recipes if name != OURS and _grids(settings, name)]


def who_is_tuned(settings: Settings) -> str:
    """Return Markdown that names each rival under its status."""
    statuses = {name: status(settings, name) for name in _rivals(settings)}
    return "\n".join(
        f"- **{heading}:** {', '.join(names)}."
        for heading in (TUNED, PARTLY, UNTUNED, NOTHING)
        if (names := [name for name in statuses if statuses[name] == heading])
    )


def who_borrows(settings: Settings) -> str:
    """Return Markdown that names each regime whose options are tuned in another."""
    lenders = {name: settings.tuned_on(name) for name in settings.running()}
    return "\n".join(
        f"- *{name}* borrows from *{lender}*."
        for name, lender in lenders.items()
        if lender != name and any(grid_in(settings, m, name) for m in settings.methods_in(name))
    )


def tuning_table(settings: Settings) -> pd.DataFrame:
    rows = {}
    for name in _rivals(settings):
        grids = [grid for grid in _grids(settings, name) if grid]
        options = {option: values for grid in grids for option, values in grid.items()}
        words = [
            f"{option}: {', '.join(map(str, values))}"
            + ("" if all(option in grid for grid in grids) else " (in some regimes)")
            for option, values in options.items()
        ]
        rows[name] = {
            "tuning": status(settings, name),
            "over": "; ".join(words) or pd.NA,
            "seeds": str(len(settings.tuning_seeds_of(name))) if grids else pd.NA,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
