"""Open a saved model, and give it back its table."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from .data.missing import emptied
from .data.tables import Table, as_frame
from .data.units import codes_of
from .effects import design
from .errors import InputError, check_names, listed
from .model import CausalModel
from .scm import fitting, storage
from .scm.declaring import relabelled
from .scm.fitting import Fit
from .scm.source import Source
from .threads import working

OTHER_TABLE = "This is not the table that the model was fitted to"
WAY_OUT = "Give that table, or fit the model again."


def load(
    path: str | PathLike[str],
    table: Table | None = None,
    *,
    weights: Any = None,
    cluster: Any = None,
    interventions: Any = None,
) -> CausalModel:
    """Open a model that `CausalModel.save` wrote. Opening a file runs no code from it.

    Arguments:
        path: The file, from this version or an earlier one.
        table: The table that the model was fitted to, with its rows in the same order. Any other
            is refused. Effects, `check` and `noise_` need it, unless the file holds its rows. If
            it has empty cells, they are drawn again, which takes as long as `fit` did.
        weights: What `fit` was given, if that was not a column's name.
        cluster: What `fit` was given, if that was not a column's name.
        interventions: What `fit` was given, if that was not a column's name.

    Returns:
        The fitted `CausalModel`.

    Example:
        This continues the example of `CausalModel`.

        >>> model.save("clinic.pce")
        >>> pce.load("clinic.pce").sample(5, seed=1).equals(model.sample(5, seed=1))
        True
        >>> again = pce.load("clinic.pce", table)
        >>> again.effect("dose", "recovery") == model.effect("dose", "recovery")
        True
    """
    fit, graph, options = storage.read(path)
    model = CausalModel(graph, **options)
    model._graph = graph  # With its undirected edges as they were fitted.
    model._set_fit(fit)
    given = {"weights": weights, "cluster": cluster, "interventions": interventions}
    given = {role: x for role, x in given.items() if x is not None}
    if table is not None:
        give_table(model, as_frame(table), given)
    elif given:
        raise InputError(f"Pass the table too, or leave out {listed(given)}.")
    return model


def give_table(model: CausalModel, table: pd.DataFrame, given: Mapping[str, Any]) -> None:
    """Put the rows back, if they are those of the fit. `given` is the rest of what `fit` took."""
    fit, expected = _with_cells(model, table)
    if len(model._fit.rows):
        return
    given = {**expected.design, **given}
    if lacking := [role for role, x in given.items() if x is None]:
        raise InputError(
            f"The model was fitted with {listed(lacking)}, which its file does not hold. Pass the "
            "same to `load` again, or save the model with rows=True."
        )
    check_names(expected.identifiers, table.columns, "column")
    fit = replace(
        fit,
        identifiers={name: codes_of(table[name]) for name in expected.identifiers},
        weights=design.weights_of(table, given.get("weights")),
        clusters=design.clusters_of(table, given.get("cluster"))[0],
        intervened=design.interventions_of(table, given.get("interventions"), fit.schema),
    )
    if fit.stamp().gathered != expected.gathered:
        raise InputError(
            f"The model was not fitted with these {listed([*given, *fit.identifiers])}. {WAY_OUT}"
        )
    if np.isnan(fit.rows).any():  # Each draw tells of one person, so the file holds none.
        with working("Drawing the empty cells", fit.rows.shape):
            again = fitting.fit(model._measured_dag(fit.schema), fit, model._mechanism, model._seed)
        fit = replace(fit, draws=again.draws)
    model._set_fit(fit)


def give_labels(model: CausalModel, table: pd.DataFrame) -> None:
    """Put back only the labels that have aliases, which is quick."""
    model._set_fit(replace(model._fit, schema=_with_cells(model, table)[0].schema))


def _with_cells(model: CausalModel, table: pd.DataFrame) -> tuple[Fit, Source]:
    """Return its fit with the table's labels and rows, and what it knew of them."""
    saved = model._fit
    if (expected := saved.stamp() if len(saved.rows) else saved.source) is None:
        raise InputError(
            "An earlier version saved this model without its rows, and with nothing by which to "
            "know its table. Fit the model again."
        )
    try:
        check_names(saved.schema.names, table.columns, "column")
        cells = emptied(table, saved.schema.codes)
        columns = [relabelled(column, cells[column.name]) for column in saved.schema.columns]
        rows = (schema := replace(saved.schema, columns=columns)).encode(table)
    except InputError as error:
        raise InputError(f"{OTHER_TABLE}. {error}") from None
    if model._training is not None:  # It learnt from complete rows.
        rows = rows[~np.isnan(rows).any(axis=1)]
    if len(rows) != expected.rows:
        raise InputError(
            f"{OTHER_TABLE}: it has {len(rows):,} rows, not {expected.rows:,}. {WAY_OUT}"
        )
    if expected.stamped(schema, rows, []).cells != expected.cells:
        raise InputError(f"{OTHER_TABLE}: a cell differs, or the order of the rows. {WAY_OUT}")
    return replace(saved, schema=schema, rows=rows), expected
