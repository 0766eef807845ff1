"""Prose and tables that are made from a run's numbers."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape as escaped
from inspect import cleandoc

import pandas as pd
from IPython.display import HTML, Markdown, display

DASH = "–"
# With more columns than this, a deviation may go under its mean.
WIDE = 6
# The three sources of a figure. "As published" could be read as either of the first two.
REPORTED, RERUN, FAIR = "the paper reports", "our rerun of their protocol", "fair protocol"


def no_stray_list(text: str) -> str:
    """A sentence that ends in "1." at the start of a line would begin a list in Markdown."""
    return re.sub(r"(?<=[^\n:])\n *(?=1\.\s)", " ", text)


def listing(items: Iterable[object]) -> str:
    """Return "a, b and c"."""
    *others, last = [*map(str, items)] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def say(text: str) -> None:
    display(Markdown(no_stray_list(cleandoc(text))))


def html(markup: str) -> None:
    display(HTML(markup))


def fold(title: str, markup: str) -> str:
    """Put `markup` behind `title`, if there is one."""
    return f"<details><summary>{escaped(title)}</summary>{markup}</details>" if title else markup


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """A named index is shown, with each run of rows named once. A plain index is not."""
    if any(levels := table.index.names):
        table = table.reset_index().astype(object)
        outer = table.iloc[:, : len(levels) - 1]
        goes_on = outer.eq(outer.shift()).cummin(axis=1)
        table.iloc[:, : len(levels) - 1] = outer.mask(goes_on, "")
    return table.astype(object).where(table.notna(), DASH)


def markdown(table: pd.DataFrame, digits: int = 2) -> str:
    """Return a table for the docs. Floats that are not text yet get `digits` decimals."""
    table = _flat(table).map(lambda x: f"{x:,.{digits}f}" if isinstance(x, float) else x)
    head, *body = (
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |"
        for row in [table.columns, *table.to_numpy()]
    )
    return "\n".join([head, "|" + "---|" * table.shape[1], *body])


def table_markup(table: pd.DataFrame, *, escape: bool = True) -> str:
    labels = table.index.nlevels  # A phone pins that many columns, or more to tell rows apart.
    table = _flat(table)
    markup = table.rename_axis(columns=None).to_html(
        index=False, border=0, escape=escape, justify="left"
    )
    if table.shape[1] > WIDE:
        markup = markup.replace("\u00a0±", " ±")
    return (
        f'<div class="results tex2jax_ignore mathjax_ignore" data-labels="{labels}">{markup}</div>'
    )


def captioned(table: pd.DataFrame, caption: str, *, escape: bool = True) -> str:
    markup = table_markup(table, escape=escape)
    return f'<figure class="tabular"><figcaption>{caption}</figcaption>{markup}</figure>'


def csv_link(table: pd.DataFrame) -> str:
    """The link holds the table, and binding makes it a file."""
    text = table.dropna(axis=1, how="all").to_csv(index=False, float_format="%.6g")
    return f'<a href="data:text/csv;base64,{base64.b64encode(text.encode()).decode()}">CSV</a>'


def signed(value: tuple[float, float, float], digits: int = 3) -> str:
    """Return a difference with its interval."""
    mean, low, high = (f"{x:+.{digits}f}" for x in value)
    return DASH if pd.isna(value[0]) else mean if pd.isna(value[1]) else f"{mean} ({low} to {high})"


def spread(values: pd.Series, digits: int = 2) -> str:
    """Return "mean ± deviation", and how many scores there are if some are absent."""
    present = values.dropna()
    if present.empty:
        return DASH
    text = f"{present.mean():.{digits}f}"
    if len(present) > 1:
        text += f"\u00a0±\u00a0{present.std():.{digits}f}"
    return text if len(present) == len(values) else f"{text} ({len(present)} of {len(values)})"


def summary(
    trials: pd.DataFrame, by: Sequence[str], measures: Mapping[str, tuple[str, int]]
) -> pd.DataFrame:
    """Return the spread of each measure, given with its title and digits, in each group."""
    groups = trials.groupby(list(by), sort=False)
    return pd.DataFrame(
        {title: groups[name].agg(spread, digits) for name, (title, digits) in measures.items()}
    )


def beside_published(
    trials: pd.DataFrame, paper: pd.DataFrame, by: str, measures: Mapping[str, tuple[str, int]]
) -> pd.DataFrame:
    """Return `summary`, with the paper's row (columns `_mean` and `_sd`) under each of ours."""
    rows, paper = {}, paper.set_index(by)
    for key, ours in summary(trials, [by], measures).iterrows():
        rows[key, "our rerun"] = ours.to_dict()
        if key in paper.index:
            theirs = paper.loc[key]
            rows[key, REPORTED] = {
                title: f"{theirs[f'{name}_mean']:.{digits}f} ± {theirs[f'{name}_sd']:.{digits}f}"
                for name, (title, digits) in measures.items()
            }
    return pd.DataFrame(rows).T.rename_axis([by, "source"])
