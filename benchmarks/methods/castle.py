"""The library's CASTLE estimators."""

from typing import Any

from pc_engine import CastleClassifier, CastleRegressor, Knowledge


def estimator(classify: bool, seed: int, knowledge: Any = None, **options: Any) -> Any:
    """`knowledge` holds the arguments of `Knowledge`."""
    kind = CastleClassifier if classify else CastleRegressor
    return kind(Knowledge(**knowledge or {}), random_state=seed, **options)
