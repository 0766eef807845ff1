"""Prose and tables that are made from a run's numbers."""

from collections.abc import Mapping, Sequence
from html import escape as escaped
from inspect import cleandoc

import pandas as pd
from IPython.display import HTML, Markdown, display

DASH = "–"
# With more columns than this, a deviation may go under its mean.
WIDE = 7


def say(text: str) -> None:
    display(Markdown(cleandoc(text)))


def html(markup: str) -> None:
    display(HTML(markup))


def table_markup(table: pd.DataFrame, *, escape: bool = True) -> str:
    """A named index is shown, with each group of rows named once. A plain index is not."""
    if any(levels := table.index.names):
        table = table.reset_index()
        for depth in range(len(levels) - 1, 0, -1):
            name = levels[depth - 1]
            table[name] = table[name].astype(object).mask(table.duplicated(levels[:depth]), "")
    table = table.astype(object).where(table.notna(), DASH)
    markup = table.rename_axis(columns=None).to_html(
        index=False, border=0, escape=escape, justify="left"
    )
    if table.shape[1] > WIDE:
        markup = markup.replace("\u00a0±", " ±")
    return f'<div class="results tex2jax_ignore mathjax_ignore">{markup}</div>'


def show_table(table: pd.DataFrame, folded: str = "") -> None:
    """Show a table; with `folded`, behind that title."""
    markup = table_markup(table)
    html(f"<details><summary>{escaped(folded)}</summary>{markup}</details>" if folded else markup)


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
        rows[key, "here"] = ours.to_dict()
        if key in paper.index:
            theirs = paper.loc[key]
            rows[key, "published"] = {
                title: f"{theirs[f'{name}_mean']:.{digits}f} ± {theirs[f'{name}_sd']:.{digits}f}"
                for name, (title, digits) in measures.items()
            }
    return pd.DataFrame(rows).T.rename_axis([by, "source"])
