"""From a request for a report to everything that its page says."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from ...data.reading.files import read_table
from ...discovery.discover import discover
from ...discovery.result import Discovery
from ...effects.contrast import Contrast
from ...effects.estimates import MODEL, Effect, Mediation
from ...effects.intervals import SCALES
from ...errors import InputError, check_count, check_names
from ...graphs.graph import CausalGraph
from ...graphs.identification import ADJUSTMENT
from ...graphs.sources import as_graph
from ...model import ESTIMATING, CausalModel
from ...scm.checks import Checks
from ...scm.declaring import checked_kinds
from ...scm.fitting import Fit
from ...scm.schema import Schema, check_size
from ...threads import working
from ..design import to_search
from .overlap import Groups, groups
from .rounding import rounded
from .words import written

# Each resample is a whole search, which takes about 3 s at 90 columns. So columns × resamples stay
# within this budget. The answer does not depend on them: they only mark edges that may be chance.
MOST_RESAMPLES, FEWEST_RESAMPLES, RESAMPLE_BUDGET = 20, 5, 600
# A page with more rows than this is a copy of the file, and no report.
MOST_SHOWN_ROWS = 100
SUFFIXES = (".html", ".htm", "")


@dataclass(frozen=True)
class Request:
    """What the user asked for.

    Attributes:
        data: The table's file.
        knowledge: The file that guides the search.
        graph: The file that replaces the search.
        question: The arguments of `CausalModel.effect`, or none.
        subgroup: Its argument `given`.
        through: The mediators, if the effect is to be split.
        settings: The arguments of `CausalModel`.
        design: Those of its `fit`.
        reading: Those of `read_table`.
        bootstrap: The number of resamples, or None to suit it to the table's width.
        seed: Fixes the search and the fit.
        show_rows: How many of the table's rows the page may hold.
        out: The page's file.
    """

    data: str
    knowledge: str | None = None
    graph: str | None = None
    question: Mapping[str, Any] = field(default_factory=dict)
    subgroup: Mapping[Any, Any] = field(default_factory=dict)
    through: Sequence[Hashable] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    design: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    bootstrap: int | None = None
    seed: int = 0
    show_rows: int = 0
    out: str = "report.html"

    @property
    def ends(self) -> list[Hashable]:
        """The treatment and the outcome, if there is a question."""
        return [self.question[end] for end in ("treatment", "outcome") if self.question]


@dataclass(frozen=True, eq=False)
class Findings:
    """What came of a `request`.

    Attributes:
        graph: With its hidden nodes, which are `latent`.
        reading_notes: What was done to the file. Any of it could change an answer.
        notes: What the search and the fit noticed, in any column.
        refusal: Why there is no `effect`, or why it has no `parts`.
        groups: The rows that the effect compares.
        unadjusted: What a plain comparison gives, if the effect is more than that.
        reasons: Why each of the two values was chosen, or nothing if the user gave it.
    """

    request: Request
    table: pd.DataFrame
    graph: CausalGraph
    fit: Fit
    checks: Checks
    notes: list[str]
    reading_notes: Sequence[str] = ()
    effect: Effect | None = None
    parts: Mediation | None = None
    refusal: str = ""
    groups: Groups | None = None
    unadjusted: Effect | None = None
    reasons: Sequence[str] = ()


def investigate(request: Request, tell: Callable[[str], None]) -> Findings:
    """Read, search, fit, check and estimate. `tell` takes each line of progress."""
    if Path(request.out).suffix.lower() not in SUFFIXES:
        raise InputError(
            f"The report is a web page, so --out must end in .html, and {request.out} does not. "
            "For a PDF, open the page in a browser and print it."
        )
    with _collected() as reading_notes:
        own = as_graph(request.graph) if request.graph else None
        table = read_table(request.data, **request.reading)
    tell(f"Read {len(table):,} rows and {table.shape[1]:,} columns")
    _check(request, table)
    return replace(_studied(request, table, own, tell), reading_notes=reading_notes)


def _studied(
    request: Request, table: pd.DataFrame, own: CausalGraph | None, tell: Callable[[str], None]
) -> Findings:
    with _collected() as notes:
        if own is None:
            request = replace(request, bootstrap=_resamples(request, table))
            found = _search(request, table, tell)
            own, notes[:] = as_graph(found), found.notes
        tell("Fitting the model")
        model = CausalModel(own, seed=request.seed, **request.settings).fit(table, **request.design)
        checks = model.check()
    hidden = own.latent.union(request.settings.get("hidden", ()))
    graph = replace(own, latent=hidden).named_as(table.columns)
    findings = Findings(request, table, graph, model._fit, checks, notes)
    if not request.question:
        return findings
    tell(ESTIMATING)
    # Each effect holds its own notes.
    with warnings.catch_warnings(action="ignore"), working(ESTIMATING, table.shape):
        return _answered(findings, model)


def _check(request: Request, table: pd.DataFrame) -> None:
    """Refuse a slip in the request before the slow steps."""
    check_count("--show-rows", request.show_rows, least=0)
    if request.show_rows > MOST_SHOWN_ROWS:
        raise InputError(f"--show-rows may be at most {MOST_SHOWN_ROWS}, not {request.show_rows}.")
    kinds = checked_kinds(request.settings.get("kinds"))
    missing = request.settings.get("missing", {})
    named = [*request.ends, *request.subgroup, *request.through, *kinds, *missing]
    check_names(named, table.columns, "column")
    CausalModel(nx.empty_graph(1, nx.DiGraph), **{**request.settings, "hidden": ()})
    if asked := request.question:
        check_names([asked.get("scale", "difference")], SCALES, "scale")
        ends = table.loc[:, table.columns.isin(request.ends)]
        own = {name: kind for name, kind in kinds.items() if name in ends}
        schema = Schema.of(ends, nx.DiGraph(), own, {n: x for n, x in missing.items() if n in ends})
        # Whether numbers are codes can depend on the graph, so the outcome's label has to wait.
        values, bare = (asked.get("control"), asked.get("treated")), schema.encode(ends)
        names = asked["treatment"], asked["outcome"]
        Contrast.of(Fit(schema, [], bare), names, values, None, "difference", request.seed)


def _resamples(request: Request, table: pd.DataFrame) -> int:
    if request.bootstrap is not None:
        return request.bootstrap
    return min(MOST_RESAMPLES, max(FEWEST_RESAMPLES, RESAMPLE_BUDGET // table.shape[1]))


def _search(request: Request, table: pd.DataFrame, tell: Callable[[str], None]) -> Discovery:
    search, resamples = to_search(table, request.design), request.bootstrap or 0
    check_size(*search["table"].shape)  # A search takes more columns than a model does.
    tell("Searching for the graph" + f", and again in {resamples} resamples" * (resamples > 0))
    search["missing"] = request.settings.get("missing")
    return discover(**search, knowledge=request.knowledge, bootstrap=resamples, seed=request.seed)


def _answered(findings: Findings, model: CausalModel) -> Findings:
    """A question that makes no sense raises. One that the data cannot answer is a finding."""
    request = findings.request
    asked, given = request.question, request.subgroup
    values, scale = (asked.get("control"), asked.get("treated")), asked.get("scale", "difference")
    names, label = (asked["treatment"], asked["outcome"]), asked.get("label")
    contrast = Contrast.of(findings.fit, names, values, label, scale, request.seed)
    findings = replace(findings, reasons=contrast.reasons)
    question = names, _round_values(contrast, findings.fit), label, scale
    analysis = model._analysis("report", question, given)
    try:
        findings = replace(findings, effect=(effect := analysis.effect()))
        # These two only illustrate the effect, which stands without them.
        if effect.method != MODEL:
            with suppress(InputError):
                findings = replace(findings, groups=groups(analysis, effect))
        if effect.settled and not given and (effect.adjusted_for or effect.method != ADJUSTMENT):
            with suppress(InputError):
                findings = replace(findings, unadjusted=analysis.study.adjusted(()))
        if request.through:
            findings = replace(findings, parts=analysis.mediation(request.through))
    except InputError as error:
        return replace(findings, refusal=str(error))
    return findings


def _round_values(contrast: Contrast, fit: Fit) -> list[Any]:
    """Round the numbers that the user did not give, before the estimate is made for them."""
    column, (low, high) = contrast.treatment, contrast.arms
    values = list(contrast.shown)
    for place, arm in enumerate(contrast.arms):
        if contrast.reasons[place]:
            cells = fit.rows[:, column.position]
            value = arm if column.labels else rounded(column, cells, arm, abs(high - low))
            values[place] = written(column, value)
    return values


@contextmanager
def _collected() -> Iterator[list[str]]:
    """Yield a list that gets each of the library's warnings, once, when the block ends."""
    notes = list[str]()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield notes
    said = (str(warning.message) for warning in caught if warning.category is UserWarning)
    notes[:] = dict.fromkeys([*notes, *said])
