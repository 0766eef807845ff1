"""A saved model and the file of its table, which `query` reads again if it needs the rows."""

import warnings
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.reading.files import read_table
from ..errors import InputError
from ..files import naming
from ..loading import give_labels, give_table, load
from ..model import CausalModel
from ..scm.source import Source


def save(model: CausalModel, options: Namespace, reading: Mapping[str, Any]) -> None:
    """`reading` is how the table was read, less the choice of its columns."""
    fit, file = model._fit, str(Path(options.data).absolute())
    source = replace(fit.source or Source(), file=file, reading=reading)
    model._set_fit(replace(fit, source=source))
    model.save(options.out, rows=options.rows)


def opened(options: Namespace, reading: Mapping[str, Any], for_effect: bool) -> CausalModel:
    """Return the model, with its table if that was named, is needed, or may be."""
    model = load(options.model)
    fit, source = model._fit, model._fit.source or Source()
    file = source.file if source.file and Path(source.file).is_file() else None
    if file and options.out and Path(file).resolve() == Path(options.out).resolve():
        raise InputError(f"{options.out} is the model's table. Choose another --out.")
    if options.data or (for_effect and not len(fit.rows)):
        if not (file := options.data or file):
            lost = f", and its table is no longer at {source.file}" if source.file else ""
            raise InputError(
                f"This model was saved without its rows, which an effect needs{lost}. Give the "
                "table's file with --data."
            )
        table = _table(model, file, {**source.reading, **(reading if options.data else {})})
        with naming(file):
            if for_effect:
                give_table(model, table, {})
            else:
                give_labels(model, table)
    elif file and any(column.is_aliased for column in fit.schema.columns):
        with suppress(InputError):  # Without it, only a label that has an alias is refused.
            give_labels(model, _table(model, file, source.reading))
    return model


def _table(model: CausalModel, file: str, reading: Mapping[str, Any]) -> pd.DataFrame:
    source = model._fit.source or Source()
    columns = [*model._fit.schema.names, *filter(None, source.design.values()), *source.identifiers]
    with warnings.catch_warnings(action="ignore"):  # `fit` has said how the file was read.
        return read_table(file, **reading, columns=columns)
