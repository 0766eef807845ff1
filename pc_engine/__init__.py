"""Causal queries and causal discovery with predictive-coding graphs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .castle.estimators import CastleClassifier, CastleRegressor
    from .castle.network import CastleNetwork
    from .data.reading.files import read_table
    from .discovery.discover import discover
    from .discovery.result import Discovery
    from .effects.estimates import Effect, Mediation
    from .effects.sensitivity import Sensitivity
    from .errors import InputError
    from .graphs.knowledge import Knowledge
    from .loading import load
    from .model import CausalModel
    from .pcgraph.graph import PCGraph
    from .pcgraph.layers import Layers
    from .pcgraph.prior import Prior
    from .scm.checks import Checks

__all__ = [
    "CastleClassifier",
    "CastleNetwork",
    "CastleRegressor",
    "CausalModel",
    "Checks",
    "Discovery",
    "Effect",
    "InputError",
    "Knowledge",
    "Layers",
    "Mediation",
    "PCGraph",
    "Prior",
    "Sensitivity",
    "discover",
    "load",
    "read_table",
]

# Imported on first use, because torch takes seconds to load and not every name needs it.
_HOMES = {
    "CastleClassifier": ".castle.estimators",
    "CastleNetwork": ".castle.network",
    "CastleRegressor": ".castle.estimators",
    "CausalModel": ".model",
    "Discovery": ".discovery.result",
    "Checks": ".scm.checks",
    "Effect": ".effects.estimates",
    "InputError": ".errors",
    "Knowledge": ".graphs.knowledge",
    "Mediation": ".effects.estimates",
    "Sensitivity": ".effects.sensitivity",
    "Layers": ".pcgraph.layers",
    "PCGraph": ".pcgraph.graph",
    "Prior": ".pcgraph.prior",
    "discover": ".discovery.discover",
    "load": ".loading",
    "read_table": ".data.reading.files",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
