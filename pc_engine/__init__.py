"""Causal queries and causal discovery with predictive-coding graphs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .causal.checks import Checks
    from .causal.effects import Effect
    from .causal.model import CausalModel, load
    from .core.graph import PCGraph
    from .core.prior import Prior
    from .discovery.discover import discover
    from .discovery.result import Discovery
    from .errors import InputError
    from .injection.estimators import CastleClassifier, CastleRegressor
    from .injection.network import CastleNetwork
    from .knowledge import Knowledge
    from .reading.files import read_table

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
    "PCGraph",
    "Prior",
    "discover",
    "load",
    "read_table",
]

# Imported on first use, because torch takes seconds to load and not every name needs it.
_HOMES = {
    "CastleClassifier": ".injection.estimators",
    "CastleNetwork": ".injection.network",
    "CastleRegressor": ".injection.estimators",
    "CausalModel": ".causal.model",
    "Discovery": ".discovery.result",
    "Checks": ".causal.checks",
    "Effect": ".causal.effects",
    "InputError": ".errors",
    "Knowledge": ".knowledge",
    "PCGraph": ".core.graph",
    "Prior": ".core.prior",
    "discover": ".discovery.discover",
    "load": ".causal.model",
    "read_table": ".reading.files",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
