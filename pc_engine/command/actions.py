"""What each command does."""

import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.reading.files import read_table
from ..data.spreadsheets import to_csv
from ..discovery.discover import discover as find_graph
from ..discovery.result import Discovery
from ..errors import InputError, check_names, listed
from ..files import naming, write_text
from ..graphs.knowledge import Knowledge
from .design import to_search

INPUTS = ("data", "knowledge", "graph", "model", "counterfactual", "explain", "by_row")
DESIGN = ("weights", "cluster", "interventions")
LAYOUT = (
    "header",
    "footer",
    "totals",
    "ragged",
    "separator",
    "quote",
    "decimal",
    "percent",
    "sheet",
)
RANGE = re.compile(r"([-+.\deE%]*?)\.\.([-+.\deE%]*)")


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def check_out(options: Namespace) -> None:
    """Refuse now what would fail, or destroy an input, after all the work."""
    if (out := getattr(options, "out", None)) is None:
        return
    if Path(out).is_dir() or not Path(out).parent.is_dir():
        raise InputError(f"Cannot write {out}: name a file in a folder that exists.")
    for given in filter(None, map(vars(options).get, INPUTS)):
        if Path(given).resolve() == Path(out).resolve():
            raise InputError(f"{out} is an input. Choose another --out.")


def discover(options: Namespace) -> None:
    treated = options.interventions
    table = _table(options.data, options, needed=[] if treated is None else [treated])
    if treated is not None:
        check_names([treated], table.columns, "column")
        treated = table.pop(treated)
    found = _graph(table, options, interventions=treated, bootstrap=options.bootstrap)
    if options.out:
        found.save(options.out)
    else:
        sys.stdout.write(found.to_csv())


def ask(options: Namespace) -> None:
    from ..effects.estimates import Effect
    from ..model import CausalModel
    from .ask import interview

    if not (question := _question(options)):
        raise InputError("Say which effect to settle, with --treatment and --outcome.")
    given = _ranges(_pairs(options.given, []))
    design = _design(options)
    table = _table(options.data, options, needed=[*_ends(question), *given, *design.values()])
    kinds, missing = _kinds(options, table), _missing(options, table)
    check_names([*_ends(question), *given, *kinds], table.columns, "column")

    def effect_given(knowledge: Knowledge) -> Effect:
        tell("Searching for the graph, and estimating the effect")
        found = find_graph(
            **to_search(table, design), knowledge=knowledge, missing=missing, seed=options.seed
        )
        model = CausalModel(found, kinds=kinds, missing=missing, seed=options.seed).fit(
            table, **design
        )
        with warnings.catch_warnings(action="ignore"):  # They are printed with the last effect.
            return model.effect(**question, given=given)

    print(interview(effect_given, options.knowledge, options.answers))


def fit(options: Namespace) -> None:
    from ..model import CausalModel
    from .saved import save

    _check_graph(options)
    design = _design(options)
    table = _table(options.data, options, needed=list(design.values()))
    graph = options.graph or _graph(options=options, **to_search(table, design))
    model = CausalModel(graph, **_model(options, table), seed=options.seed)
    tell("Fitting the model")
    with naming(options.data):
        model.fit(table, **design)
    save(model, options, _layout(options))
    print(model.check())


def query(options: Namespace) -> None:
    from .saved import opened

    if options.explain and (
        options.treatment or options.do or options.given or not options.outcome
    ):
        raise InputError("--explain needs --outcome, and takes no --treatment, --do or --given.")
    question = {} if options.explain else _question(options)
    if question and (options.do or options.counterfactual or options.rows is not None):
        raise InputError("Ask for an effect or for rows, not for both.")
    if options.counterfactual and (options.given or not options.do):
        raise InputError("--counterfactual needs --do, and takes no --given.")
    if (options.through or options.by_row) and not question:
        raise InputError("--through and --by-row need --treatment and --outcome.")
    if options.by_row and (options.through or options.given or options.scale):
        raise InputError("--by-row takes no --through, --given or --scale.")
    data = options.counterfactual or options.explain or options.by_row
    if (options.columns or options.drop or options.keep) and not data:
        raise InputError(
            "--columns, --drop and --keep pick among the columns of --counterfactual, --explain "
            "or --by-row."
        )
    model = opened(options, _layout(options), for_effect=bool(question))
    names = list(model._fit.schema.names)
    do, given = _pairs(options.do, names), _pairs(options.given, names)
    unknown = {name: None for name in (*_ends(question), *do, *given) if name not in names}
    if len(unknown) > 1:  # Of one name the model can say more, such as that it was left out.
        check_names(unknown, names, "variable")
    if question and not data:
        answer = _effects(model, question | {"given": _ranges(given)}, options.through)
    elif data:
        facts = _table(data, options, needed=options.keep)
        check_names(options.keep, facts.columns, "column")
        if options.explain:
            answer = model.explain(facts, options.outcome, seed=options.seed)
        elif options.by_row:
            answer = model.effect_by_row(facts, **question).to_frame()
        else:
            answer = model.counterfactual(facts, do, seed=options.seed)
        answer = _beside(facts[list(dict.fromkeys(options.keep))], answer)
    else:
        rows = 1000 if options.rows is None else options.rows
        answer = model.sample(rows, given=given, do=do, seed=options.seed)
    if options.out:
        write_text(options.out, to_csv(answer))
    else:
        sys.stdout.write(to_csv(answer))


def report(options: Namespace) -> None:
    from .report.findings import Request, investigate
    from .report.page import page, summary

    question = _question(options)
    _check_graph(options)
    if options.given and not question:
        raise InputError("--given names a subgroup for an effect. Add --treatment and --outcome.")
    if options.through and not question:
        raise InputError("--through needs --treatment and --outcome.")
    given, design = _ranges(_pairs(options.given, [])), _design(options)
    needed = [*_ends(question), *given, *options.through, *design.values()]
    names = "data", "knowledge", "graph", "through", "bootstrap", "seed", "show_rows", "out"
    request = Request(
        question=question,
        subgroup=given,
        settings=_model(options, []),
        design=design,
        reading=_reading(options, needed),
        **{name: getattr(options, name) for name in names},
    )
    findings = investigate(request, tell)
    write_text(options.out, page(findings))
    tell("\n".join([*summary(findings), f"Wrote {options.out}"]))
    if findings.refusal:  # The page says so too, but a script must not take it for an answer.
        raise InputError(findings.refusal)


def init(options: Namespace) -> None:
    from .workspace import write

    write(Path(options.folder))
    tell(f"Wrote {options.folder}. In that folder, `dvc repro` builds the book.")


def _reading(options: Namespace, needed: Sequence[str]) -> dict[str, Any]:
    """Return the arguments of `read_table`. Columns that other flags name are `needed`."""
    dropped = {name for text in options.drop or () for name in (text, *text.split(","))}
    if clash := [name for name in needed if name in dropped]:
        raise InputError(f"Another flag needs {listed(clash)}, which --drop leaves out.")
    columns = options.columns and [*options.columns, *needed]
    return {"columns": columns, "drop": options.drop} | _layout(options)


def _layout(options: Namespace) -> dict[str, Any]:
    """Return the arguments of `read_table` that say how the file is written."""
    return {name: value for name in LAYOUT if (value := getattr(options, name)) is not None}


def _table(path: str, options: Namespace, needed: Sequence[str] = ()) -> pd.DataFrame:
    table = read_table(path, **_reading(options, needed))
    tell(f"Read {len(table):,} rows and {table.shape[1]:,} columns")
    return table


def _graph(table: pd.DataFrame, options: Namespace, **more: Any) -> Discovery:
    tell("Searching for the graph")
    found = find_graph(
        table,
        knowledge=options.knowledge,
        missing=_missing(options, table),
        seed=options.seed,
        **more,
    )
    edges = found.edges
    tell(f"Found {len(edges)} edges, {(~edges.directed).sum()} of them undirected")
    return found


def _check_graph(options: Namespace) -> None:
    if options.graph and options.knowledge:
        raise InputError("--knowledge guides a search, and --graph replaces it. Give one.")
    if options.hidden and not options.graph:
        raise InputError("--hidden names nodes of your own graph. Add --graph.")


def _model(options: Namespace, names: Iterable[Any]) -> dict[str, Any]:
    """Return the arguments of `CausalModel`."""
    kinds = _kinds(options, names)
    return {
        "hidden": options.hidden,
        "kinds": kinds,
        "missing": _missing(options, names),
        "mechanism": options.mechanism,
    }


def _kinds(options: Namespace, names: Iterable[Any]) -> dict[Any, Any]:
    return {n: x.split(",") if "," in x else x for n, x in _pairs(options.kinds, names).items()}


def _missing(options: Namespace, names: Iterable[Any]) -> dict[Any, list[str]]:
    return {name: x.split(",") if x else [] for name, x in _pairs(options.missing, names).items()}


def _design(options: Namespace) -> dict[str, str]:
    """Return the arguments of `fit`."""
    return {name: value for name in DESIGN if (value := getattr(options, name)) is not None}


def _question(options: Namespace) -> dict[str, Any]:
    names = "treatment", "outcome", "control", "treated", "label", "scale"
    question = {name: value for name in names if (value := getattr(options, name)) is not None}
    if question and not {"treatment", "outcome"} <= question.keys():
        raise InputError("An effect needs both --treatment and --outcome.")
    return question


def _beside(kept: pd.DataFrame, answer: pd.DataFrame) -> pd.DataFrame:
    """Put the `kept` columns first. One that the answer has changed gets the suffix _observed."""
    same = [name for name in kept if name in answer and kept[name].equals(answer[name])]
    return kept.join(answer.drop(columns=same), lsuffix="_observed")


def _ends(question: dict[str, Any]) -> list[str]:
    return [question["treatment"], question["outcome"]] if question else []


def _pairs(texts: list[str], names: Iterable[Any]) -> dict[Any, str]:
    """Split each NAME=VALUE. Either side may hold an = of its own, so known `names` go first."""
    pairs, longest_first = {}, sorted(names, key=lambda name: -len(str(name)))
    for text in texts:
        name = next((n for n in longest_first if text.startswith(f"{n}=")), text.split("=")[0])
        if name in pairs:
            raise InputError(f"{name!r} has two values. Give one.")
        pairs[name] = text[len(str(name)) + 1 :]
    return pairs


def _ranges(given: dict[Any, str]) -> dict[Any, Any]:
    return {n: m.groups() if (m := RANGE.fullmatch(x)) else x for n, x in given.items()}


def _effects(model: Any, question: dict[str, Any], through: list[str]) -> pd.DataFrame:
    """Say what was compared and how, and return the answer's table. The model warns of doubts."""
    from ..effects.estimates import comparison, derivation
    from .effect_rows import table_of

    if through:
        parts = model.mediation(**question, through=through)
        effects = [parts.total, parts.direct, parts.indirect]
    else:
        effects = [model.effect(**question)]
    whole = effects[0]
    lines = [f"Note: {' '.join(whole.notes)}"] if whole.means is None else []
    lines += [f"Ask an expert: {open_question}" for open_question in whole.questions]
    tell("\n".join([*lines, comparison(whole), *derivation(whole)]))
    return table_of(effects)
