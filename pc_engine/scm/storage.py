"""A model's file: a NumPy archive of a JSON description and the training rows. It has no pickle."""

import json
import zipfile
import zlib
from dataclasses import asdict
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np

from ..errors import InputError
from ..files import naming, replacing
from .columns import Column
from .energies import Categorical, Continuous, Count
from .equations import Equation
from .fitting import Fit
from .mechanisms import Mechanism, Term
from .noise import Mixture
from .schema import Schema

FORMAT = 1
OPTIONS = ("mechanism", "recipe", "epochs", "seed")
MAX_BYTES = 2**32
ENERGIES: dict[str, Any] = {kind.name: kind for kind in (Continuous, Categorical, Count)}


def write(path: str | PathLike[str], fit: Fit, dag: nx.DiGraph, options: dict[str, Any]) -> None:
    description = {
        "format": FORMAT,
        "options": options,
        "nodes": list(dag),
        "edges": list(dag.edges(data="directed", default=True)),
        "schema": asdict(fit.schema),
        "equations": [_described(equation) for equation in fit.equations],
    }
    text = np.frombuffer(json.dumps(description, default=_plain).encode(), np.uint8)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, description=text, rows=fit.rows, draws=fit.draws)


def read(path: str | PathLike[str]) -> tuple[Fit, nx.DiGraph, dict[str, Any]]:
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
            dag = nx.empty_graph(list(_tuples(description["nodes"])), nx.DiGraph)
            dag.add_weighted_edges_from(_tuples(description["edges"]), weight="directed")
            return fit, dag, {option: description["options"][option] for option in OPTIONS}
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
