"""A chapter's page: its numbered figures and tables, its answer and its verdicts."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from inspect import cleandoc

import pandas as pd
from IPython import get_ipython

from ..experiment import experiment_of
from ..rows import directions
from ..running import run
from ..workspace import SMALL, Workspace, read_yaml
from .audit import audit
from .figures import Plot, figure_markup, scores
from .notices import notice
from .text import fold, html, say, table_markup
from .verdicts import show_verdicts

MOST_PANELS = 2


class Page:
    """What a notebook shows.

    A caption is plain text in whole sentences. `answers` names the paper's figures or tables that
    a figure or table stands beside, as `book/figures.yaml` spells them, or a place in its text
    such as "Section 4". With `folded`, it is behind that title.

    Attributes:
        results: Those of the chapter's experiment, which runs with the notebook's `sizes`. A page
            that is no chapter has none.
        needed: The results of the chapters in its settings' `NEEDS`.
    """

    def __init__(self, name: str, workspace: Workspace, **sizes: object) -> None:
        self.name, self.workspace, self._counts = name, workspace, Counter[str]()
        contents = workspace.contents
        papers = read_yaml(workspace.root / "book" / "figures.yaml")
        self._paper = next((p for p in papers if p["part"] == contents["chapters"].get(name)), None)
        self._paper = self._paper or next((p for p in papers if name in p.get("pages", ())), None)
        if name in contents["chapters"]:
            if shell := get_ipython():
                _refuse_unknown(shell.user_ns["In"], ["profile", "saved", "folder", *sizes])
                # Or the kernel reports its own shutdown, by papermill, as an error.
                logging.getLogger("IPKernelApp").setLevel(logging.CRITICAL)
            self.needed = run(name, workspace, **sizes)
            self.results = self.needed.pop(name)

    def answer(self, text: str) -> None:
        """Show the chapter's answer, in Markdown, and say which run it comes from."""
        small = "In this small run:\n\n" if self.workspace.profile == SMALL else ""
        small = "In this run:\n\n" if self.results.changed else small
        say(f":::{{div}} answer\n{small}{cleandoc(text)}\n:::")
        notice(self.name, self.results, self.workspace)
        if self.results.changed:
            self._show_scores()

    def _show_scores(self) -> None:
        """The chapter's own figures may need methods or settings that such a run leaves out."""
        trials, experiment = self.results.select(status="ok"), experiment_of(self.name)
        names = [*directions(experiment.row), *experiment.plotted]
        names.sort(key=lambda name: not any(key.endswith(name) for key in self.results.metrics))
        if len(trials):
            measures = [name for name in names if trials[name].notna().any()] or ["seconds"]
            self.figure(
                scores(trials, measures[:MOST_PANELS]),
                """This run's main scores, under their names in trials.csv. Dots are means over the
                settings and seeds, and bars span them.""",
            )

    def verdicts(self) -> None:
        """Show each claim of the chapter, with its verdict, its parts and its evidence."""
        show_verdicts(self.name, self.results, self.workspace)

    def figure(
        self, plot: Plot, caption: str, *, answers: str | Sequence[str] = (), folded: str = ""
    ) -> None:
        """Show a figure. It is refused if it draws a point that its table does not hold."""
        audit(*plot)
        attributes, caption = self._captioned("Figure", caption, answers)
        html(fold(folded, figure_markup(plot, caption, attributes)))

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        *,
        answers: str | Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        folded: str = "",
    ) -> None:
        """Show a table. `columns` has a sentence for each column that the glossary lacks."""
        attributes, caption = self._captioned("Table", caption, answers)
        present = [*table.columns, *table.index.names]
        key = "".join(
            f"<li><dfn>{escape(name)}</dfn>: {escape(meaning)}</li>"
            for name, meaning in (columns or {}).items()
            if name in present
        )
        key = f'<ul class="columns">{key}</ul>' if key else ""
        markup = f"<figcaption>{caption}{key}</figcaption>{table_markup(table)}"
        html(fold(folded, f'<figure class="tabular" {attributes}>{markup}</figure>'))

    def _captioned(self, kind: str, caption: str, answers: str | Sequence[str]) -> tuple[str, str]:
        """Return the attributes of the next `<figure>` of this kind, and its caption's markup."""
        if not (caption := " ".join(caption.split())):
            raise ValueError(f"A {kind.lower()} of {self.name} has no caption.")
        places = [answers] if isinstance(answers, str) else list(answers)
        listed = self._paper["figures"] if self._paper else {}
        for place in places:
            if place.startswith(("Fig", "Table")) and place not in listed:
                raise ValueError(f"book/figures.yaml has no {place}. It has {', '.join(listed)}.")
        source = ""
        if places:
            source = f"It answers the paper's {' and '.join(places)}."
        elif self._paper:
            source = f"The paper has no such {kind.lower()}."
        self._counts[kind] += 1
        number = self._counts[kind]
        return (
            f'id="our-{kind.lower()}-{number}" data-answers="{escape("|".join(places))}"',
            f"<b>Our {kind.lower()} {number}.</b> {escape(caption)} <i>{escape(source)}</i>",
        )


def _refuse_unknown(cells: list[str], known: list[str]) -> None:
    """papermill only warns of a misspelt parameter, and the default experiment would run."""
    injected = "".join(cell for cell in cells if cell.startswith("# Parameters\n"))
    for name in re.findall(r"^(\S+) = ", injected, re.MULTILINE):
        if name not in known:
            raise ValueError(f"`{name}` is an unknown parameter. Choose from {', '.join(known)}.")
