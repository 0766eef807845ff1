"""Which of all the notes could make this answer wrong. The others go to the foot of the page."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from ...effects.estimates import MODEL, Effect
from ...effects.selection import FEW_EMPTY
from ...graphs.identification import INSTRUMENT
from . import charts
from .findings import Findings
from .plain import Plain
from .words import percent, say, series

SHOWN_PAIRS, SHOWN_COLUMNS = 3, 5
# Two normal shapes have this share of their area in common at 2.3 deviations apart.
LITTLE_OVERLAP = 0.25

# Notes are sentences, and so are those in a graph's file. One that fits no pattern stays a doubt.
IN_THE_ANSWER = re.compile(r"^Not settled:|^(The graph has|Your knowledge allows) no directed")
HARMLESS = re.compile(r"It matters little|choose only among")
# These bear on an answer only if they are about its treatment or its outcome.
OF_THE_ENDS = re.compile(
    r"taken for the codes|a copy or a weighted sum|^Constant|^Left out|[Ll]eft without edges"
)
# However many notes there are on one of these, they make one doubt.
EMPTY = re.compile(r"empty cell\(s\) in")
ODD = re.compile(r"wild cell")
POOR_OVERLAP, COPY = "Poor overlap", "is left without edges, as"


class Notes(NamedTuple):
    doubts: list[Markup]
    others: list[Markup]


def sorted_notes(findings: Findings) -> Notes:
    """Each note is on the page once, in plain words."""
    plain, effect = Plain(findings.graph.nodes + tuple(findings.table)), findings.effect
    ends, used = set(findings.request.ends), _used(findings)
    own = _of_the_answer(findings)
    about = {note: plain.columns_in(note) for note in [*own, *findings.reading_notes]}
    about |= {note.text: list(note.about) for note in findings.fit.notes}

    def on(pattern: re.Pattern[str], columns: set[Hashable]) -> list[Hashable]:
        named = (column for note in own if pattern.search(note) for column in about[note])
        return list(dict.fromkeys(column for column in named if column in columns))

    def bears(note: str) -> bool:
        if any(pattern.search(note) for pattern in (HARMLESS, EMPTY)):
            return False
        if ODD.search(note) and len(on(ODD, used - ends)) < 2:
            return not used.isdisjoint(about[note])
        return not (ODD.search(note) or OF_THE_ENDS.search(note)) or bool(ends & {*about[note]})

    kept = [note for note in own if bears(note)]
    read = [n for n in findings.reading_notes if not (ends and about[n]) or used & {*about[n]}]
    doubts = list(map(plain, kept))
    if effect:
        doubts += _on_overlap(findings, effect, said=any(POOR_OVERLAP in note for note in kept))
        doubts += _denials(findings, effect, plain)
        doubts += [*_on_empty(findings, effect), *_on_odd(on(ODD, used - ends))]
    if findings.refusal and effect:
        doubts.append("The effect could not be split into parts. " + plain(findings.refusal))
    if read:
        doubts.append("In reading the file: " + plain(" ".join(read)))
    every = _once([*own, *findings.notes, *findings.reading_notes])
    others = [plain(n) for n in every if n not in [*kept, *read]]
    return Notes(doubts, others)


def _used(findings: Findings) -> set[Hashable]:
    """Return the columns that the answer reads."""
    request, effect = findings.request, findings.effect
    used = {*request.ends, *request.subgroup, *request.through, *request.design.values()}
    if effect and effect.means and effect.method == MODEL:
        return used.union(findings.fit.schema.names)
    return used.union(effect.adjusted_for, effect.through) if effect else used


def _of_the_answer(findings: Findings) -> list[str]:
    """The estimate's own notes come before the search's remarks on the table."""
    effect, parts = findings.effect, findings.parts
    if effect is None:
        return findings.fit.notes_on(findings.request.ends) if findings.refusal else []
    notes = sorted(effect.notes, key=lambda note: note in findings.graph.cautions)
    notes += [note for part in (vars(parts) if parts else {}).values() for note in part.notes]
    return _once([note for note in notes if not IN_THE_ANSWER.search(note)])


def _once(notes: list[str]) -> list[str]:
    """The search and the fit each remark on the same odd cells, and on the same empty ones."""
    notes = list(dict.fromkeys(notes))
    empty = [note for note in notes if EMPTY.search(note)]
    again = {note for note in notes if any(note.startswith(f"{other} ") for other in notes)}
    return [note for note in notes if note not in again and note not in empty[:-1]]


def _on_overlap(findings: Findings, effect: Effect, said: bool) -> Iterator[Markup]:
    """Say at the top what the picture of the groups shows, if it is bad and not yet `said`."""
    if findings.groups and effect.method != INSTRUMENT:
        histogram, link = charts.of_groups(findings.groups), _link("overlap", "how they overlap")
        if not histogram.shares.any(axis=1).all():
            yield "No row is near one of the two values, so other values stand in for it. " + link
        elif effect.adjusted_for and histogram.common < LITTLE_OVERLAP and not said:
            yield "The two groups have little in common, so few rows meet their like. " + link


def _denials(findings: Findings, effect: Effect, plain: Plain) -> Iterator[Markup]:
    """A link that the graph lacks matters if it touches the effect, and is not adjusted away."""
    own = {effect.treatment, effect.outcome, *effect.through}
    # A copy has no edges, so the data deny that it is unrelated. Its own note says so.
    cautions = findings.graph.cautions
    copies = {column for note in cautions if COPY in note for column in plain.columns_in(note)[:1]}
    denied, harmless = findings.checks.denied, copies.union(effect.adjusted_for)
    pairs = [
        say("{} with {}", *pair)
        for pair in zip(denied.variable, denied.other, strict=True)
        if own.intersection(pair) and harmless.isdisjoint(pair)
    ]
    if pairs:
        yield say(
            "The data contradict the graph near this effect: they link {}, which the graph does "
            "not explain. It may lack an arrow or a hidden cause. {}",
            series(pairs, most=SHOWN_PAIRS),
            _link("checks", "the checks"),
        )


def _on_empty(findings: Findings, effect: Effect) -> Iterator[Markup]:
    """An estimate from rows says for itself what it did with an empty treatment or outcome."""
    fit, used = findings.fit, _used(findings)
    if effect.method != MODEL:
        used -= set(findings.request.ends)
    read = fit.schema.names.isin(used)
    empty = np.isnan(fit.rows[:, read])
    if effect.means and (share := empty.any(axis=1).mean()) > FEW_EMPTY:
        yield say(
            f"{percent(share)} of the rows have an empty cell in {{}}, which was filled in from "
            "the rest of its row. That misleads if a cell is empty because of its own value.",
            series(fit.schema.names[read][empty.any(axis=0)], "or", SHOWN_COLUMNS),
        )


def _on_odd(columns: list[Hashable]) -> Iterator[Markup]:
    """One column's own note is a doubt as it stands."""
    if columns[1:]:
        yield say(
            "Some cells of {} are extreme. They were taken as they stand. {}",
            series(columns, most=SHOWN_COLUMNS),
            _link("notes", "the notes on the table"),
        )


def _link(section: str, title: str) -> Markup:
    return Markup('See <a href="#{}">{}</a>.').format(section, title)
