"""A model's file: a NumPy archive of a JSON description and the training rows. It has no pickle."""

import json
import zipfile
import zlib
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import naming, replacing
from ..graphs.graph import CausalGraph, Edge, Kind
from ..graphs.knowledge import Knowledge
from .columns import Column
from .energies import Categorical, Continuous, Count
from .equations import Equation
from .fitting import Fit
from .mechanisms import Mechanism, Term
from .noise import Mixture
from .schema import Schema

# Format 2 adds whether the graph was found, why each edge is directed, and the search's knowledge.
FORMAT = 2
OPTIONS = ("mechanism", "recipe", "epochs", "seed")
# The most cells that a model takes are 400 MB, and the draws of empty ones up to ten times that.
MAX_BYTES = 2**32
ENERGIES: dict[str, Any] = {kind.name: kind for kind in (Continuous, Categorical, Count)}


def write(path: str | PathLike[str], fit: Fit, graph: CausalGraph, options: dict[str, Any]) -> None:
    description = {
        "format": FORMAT,
        "options": options,
        **_described_graph(graph),
        "schema": asdict(fit.schema),
        "equations": [_described(equation) for equation in fit.equations],
    }
    text = np.frombuffer(json.dumps(description, default=_plain).encode(), np.uint8)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, description=text, rows=fit.rows, draws=fit.draws)


def read(path: str | PathLike[str]) -> tuple[Fit, CausalGraph, dict[str, Any]]:
    with naming(path):
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise InputError(f"A model may unpack to at most {MAX_BYTES:,} bytes.")
            with np.load(path, allow_pickle=False) as stored:
                description = json.loads(stored["description"].tobytes())
                if (version := description["format"]) > FORMAT:
                    raise InputError(f"It has format {version}. Upgrade pc-engine to open it.")
                fit = _fit(description, stored["rows"], stored["draws"])
            options = {option: description["options"][option] for option in OPTIONS}
            return fit, _graph(description), options
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError):
            raise InputError("It is not a saved model, or it is damaged.") from None


def _tuples(stored: Any) -> Any:
    """JSON turns tuples into lists."""
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"Cannot save the name {value!r}. Name the columns with text or numbers.")


def _described_graph(graph: CausalGraph) -> dict[str, Any]:
    return {
        "nodes": graph.nodes,
        "edges": [(*edge.ends, edge.kind is Kind.DIRECTED) for edge in graph.edges],
        "why": [edge.why for edge in graph.edges],
        "found": graph.found,
        "knowledge": graph.knowledge and asdict(graph.knowledge),
    }


def _graph(description: dict[str, Any]) -> CausalGraph:
    stored = _tuples(description["edges"])
    if description["format"] == 1:
        description = description | {"why": [""] * len(stored), "found": None, "knowledge": None}
    edges = [
        Edge(source, target, Kind.DIRECTED if directed else Kind.UNDIRECTED, {"why": why})
        for (source, target, directed), why in zip(stored, description["why"], strict=True)
    ]
    graph = CausalGraph.of(_tuples(description["nodes"]), edges, found=description["found"])
    knowledge = description["knowledge"]
    return replace(graph, knowledge=knowledge and Knowledge(**knowledge))


def _described(equation: Equation) -> dict[str, Any]:
    return {
        "position": equation.position,
        "kind": equation.energy.name,
        "energy": asdict(equation.energy),
        "mechanism": asdict(equation.mechanism) | {"parents": equation.parents},
        "explained": equation.explained,
    }


def _fit(description: dict[str, Any], rows: np.ndarray, draws: np.ndarray) -> Fit:
    stored = description["schema"]
    columns = [Column(**own | {"name": _tuples(own["name"])}) for own in stored["columns"]]
    equations = [_equation(own, columns) for own in description["equations"]]
    fit = Fit(Schema(columns, list(map(_tuples, stored["left_out"]))), equations, rows, draws)
    for equation in equations:  # Parts that do not fit together fail here, and not in a query.
        equation(fit.completed()[:1])
    return fit


def _equation(stored: dict[str, Any], columns: list[Column]) -> Equation:
    own, energy = stored["mechanism"], stored["energy"]
    mechanism = Mechanism(
        [columns[j] for j in own["parents"]],
        np.array(own["weights"], float),
        [Term(*_tuples(term)) for term in own["terms"]],
        [np.array(layer, float) for layer in own["layers"]],
        own["activation"],
    )
    if "shape" in energy:
        energy["shape"] = Mixture(**{key: tuple(x) for key, x in energy["shape"].items()})
    energy = ENERGIES[stored["kind"]](**energy)
    return Equation(columns[stored["position"]], mechanism, energy, stored["explained"])
