"""A model's file: a NumPy archive with a JSON description, and no pickle."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import numpy as np

from .. import archives
from ..errors import InputError
from ..graphs.graph import CausalGraph, Edge, Kind
from ..graphs.knowledge import Knowledge
from ..regression.boosting import NODES, Trees
from ..regression.terms import Term
from .checks import refuse_lookups
from .columns import Column
from .equations import Equation
from .fitting import Fit, Note
from .kinds import KINDS, Binned
from .mechanisms import Mechanism
from .schema import Schema
from .source import Source

# Format 2 adds the kinds, trees and ties, the rows' weights, clusters and interventions, the notes,
# hidden causes, whether the graph was found, why each edge is directed, and the search's knowledge.
# Format 3 adds the source and the aliases. Its description holds no number that is one row's cell.
FORMAT = 3
OPTIONS = ("mechanism", "recipe", "epochs", "seed")
# The most cells that a model takes are 400 MB, and the draws of empty ones up to ten times that.
MAX_BYTES = 2**32


def write(
    path: str | PathLike[str], fit: Fit, graph: CausalGraph, options: dict[str, Any], rows: bool
) -> None:
    source = fit.stamp() if fit.source and len(fit.rows) else fit.source
    if rows:
        fit.require_rows("save(rows=True)")
    else:
        fit = _without_rows(fit)
    description = {
        "format": FORMAT,
        "options": {option: options[option] for option in OPTIONS},
        "kinds": list(options["kinds"].items()),
        **_described_graph(graph),
        "schema": {
            "columns": [asdict(column) for column in fit.schema.columns],
            "reasons": list(fit.schema.reasons.items()),
        },
        "equations": [_described(equation) for equation in fit.equations],
        "ties": [_described(equation) for equation in fit.ties],
        "notes": fit.notes,
        "intervened": list(fit.intervened),
        "source": source and asdict(source),
    }
    arrays: dict[str, Any] = {
        "rows": fit.rows,
        "draws": fit.draws,
        "weights": fit.weights,
        "clusters": fit.clusters,
        "intervened": np.array(list(fit.intervened.values()), bool),
        "identifiers": np.array(list(fit.identifiers.values()), int),
    }
    archives.write(path, description, **arrays)


def _without_rows(fit: Fit) -> Fit:
    if fit.source is None:
        raise InputError(
            "An earlier version fitted this model, so its ranges, curves and notes hold cells of "
            "the table. Fit it again, or keep the file that you have."
        )
    refuse_lookups(fit, "a file, even without rows,")
    schema = replace(fit.schema, columns=[column.anonymous for column in fit.schema.columns])
    return Fit(schema, fit.equations, fit.rows[:0], known_ties=fit.ties, notes=fit.notes)


def read(path: str | PathLike[str]) -> tuple[Fit, CausalGraph, dict[str, Any]]:
    with archives.opened(path, "model", FORMAT, MAX_BYTES) as (description, stored):
        if description["format"] == 1:
            description = _from_format_1(description)
        elif "intervened" not in stored:  # Format 2 does not list its arrays, but this is the last.
            raise ValueError("It is cut short.")
        options = {option: description["options"][option] for option in OPTIONS}
        kinds = _mapping(description["kinds"])
        fit = _fit(description, stored)
        return fit, _graph(description), options | {"kinds": kinds, "missing": fit.schema.codes}


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had three kinds, and fitted two labels by a softmax."""
    columns, equations = old["schema"]["columns"], []
    trained = old["options"]["recipe"] != "default" or old["options"]["epochs"] is not None
    for own in old["equations"]:
        kind, mechanism = own["kind"], own["mechanism"]
        learnt = {key: x for key, x in own["energy"].items() if key not in ("finest", "labels")}
        if len(columns[own["position"]]["labels"]) == 2:
            kind, mechanism = "binary", mechanism | {"weights": np.diff(mechanism["weights"])}
        mechanism = mechanism | {"trees": [], "intercepts": [], "reaches": []}
        mechanism |= {"trees_freedom": 0, "line": None, "line_in_mean": False}
        within_data = not (trained or mechanism["parents"])
        equations.append(
            own
            | {"kind": kind, "learnt": learnt, "mechanism": mechanism, "within_data": within_data}
        )
    reason = "It is an identifier, a date or free text. Fit the model again to learn more."
    return old | {
        "schema": {"columns": columns, "reasons": [(n, reason) for n in old["schema"]["left_out"]]},
        "equations": equations,
        "edges": [
            (*ends, Kind.DIRECTED if arrow else Kind.UNDIRECTED) for *ends, arrow in old["edges"]
        ],
        "why": [""] * len(old["edges"]),
        **dict.fromkeys(["found", "knowledge"]),
        **{key: [] for key in ("kinds", "latent", "ties", "notes", "intervened")},
    }


def _mapping(pairs: list[list[Any]]) -> dict[Any, Any]:
    """JSON's own keys are only text."""
    return {_tuples(name): value for name, value in pairs}


def _tuples(stored: Any) -> Any:
    """JSON turns tuples into lists."""
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored


def _described_graph(graph: CausalGraph) -> dict[str, Any]:
    return {
        "nodes": graph.nodes,
        "edges": [(*edge.ends, edge.kind) for edge in graph.edges],
        "latent": [node for node in graph.nodes if node in graph.latent],
        "why": [edge.why for edge in graph.edges],
        "found": graph.found,
        "knowledge": graph.knowledge and asdict(graph.knowledge),
        "cautions": graph.cautions,
    }


def _graph(description: dict[str, Any]) -> CausalGraph:
    stored = _tuples(description["edges"])
    edges = [
        Edge(source, target, Kind(kind), {"why": why})
        for (source, target, kind), why in zip(stored, description["why"], strict=True)
    ]
    nodes, latent = _tuples(description["nodes"]), _tuples(description["latent"])
    graph = CausalGraph.of(nodes, edges, latent, description["found"])
    knowledge, cautions = description["knowledge"], _tuples(description.get("cautions", []))
    return replace(graph, knowledge=knowledge and Knowledge(**knowledge), cautions=cautions)


def _described(equation: Equation) -> dict[str, Any]:
    mechanism = asdict(replace(equation.mechanism, parents=[]))
    return {
        "position": equation.position,
        "kind": equation.kind.name,
        "learnt": equation.kind.saved(),
        "mechanism": mechanism | {"parents": equation.parents},
        "explained": equation.explained,
        "within_data": equation.within_data,
    }


def _fit(description: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Fit:
    stored = description["schema"]
    columns = [Column(**own | {"name": _tuples(own["name"])}) for own in stored["columns"]]
    fit = Fit(
        Schema(columns, _mapping(stored["reasons"])),
        [_equation(own, columns) for own in description["equations"]],
        arrays["rows"],
        arrays["draws"],
        arrays.get("weights"),
        arrays.get("clusters"),
        dict(zip(description["intervened"], arrays.get("intervened", []), strict=True)),
        [_equation(own, columns) for own in description["ties"]],
        [Note(*_tuples(note)) for note in description["notes"]],
        Source(**source) if (source := description.get("source")) else None,
    )
    names = map(_tuples, fit.source.identifiers if fit.source else ())
    fit = replace(fit, identifiers=dict(zip(names, arrays.get("identifiers", []), strict=False)))
    # Parts that do not fit together fail here, and not in a query.
    state = np.vstack([fit.completed()[:1], [column.low for column in columns]])
    for equation in [*fit.equations, *fit.ties]:
        equation(state)
    fit.counts(*fit.intervened).reshape(len(fit.rows))
    return fit


def _equation(stored: dict[str, Any], columns: list[Column]) -> Equation:
    own = stored["mechanism"]
    mechanism = Mechanism(
        [columns[j] for j in own["parents"]],
        np.array(own["weights"], float),
        [Term(*_tuples(term)) for term in own["terms"]],
        [np.array(layer, float) for layer in own["layers"]],
        own["activation"],
        [_trees(**trees) for trees in own["trees"]],
        own["trees_freedom"],
        [np.array(table, float) for table in own["intercepts"]],
        None if own["line"] is None else np.array(own["line"], float),
        own["reaches"],
        own["line_in_mean"],
    )
    kinds = KINDS | {Binned.name: Binned}
    kind = kinds[stored["kind"]].loaded(columns[stored["position"]], stored["learnt"])
    return Equation(kind, mechanism, stored["explained"], stored["within_data"])


def _trees(slopes: list[float], columns: list[list[int]], values: list[list[float]]) -> Trees:
    """Compiled code follows these indices without checking them, so check them here."""
    splits = np.array(columns, int).reshape(-1, NODES)
    if (splits >= len(slopes) - 1).any() or (splits[:, NODES // 2 :] >= 0).any():
        raise ValueError("Its parts do not fit together.")
    return Trees(np.array(slopes, float), splits, np.array(values, float).reshape(splits.shape))
