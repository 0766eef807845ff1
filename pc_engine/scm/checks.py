"""What the data say against a fitted model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from .columns import Column
from .equations import Equation
from .fitting import Fit
from .solvers.regression.label_effects import within

ROWS = 20_000
LEVEL = 0.01
# In a large table even a dependence that is too weak to matter is significant.
WEAKEST = 0.05


@dataclass(frozen=True, eq=False)
class Checks:
    """How well a model agrees with its table. `CausalModel.check` returns it.

    Attributes:
        mechanisms: A DataFrame with a row for each variable. It has the `kind`, the `mechanism`,
            the shape of the `noise`, and `held_out_r2`: the share of the variable's variance that
            its direct causes explain, in rows that they were not fitted to.
        denied: A DataFrame of the pairs that the graph makes independent and the data do not,
            which is a sign of a missing edge. `variable` and `other` are the pair, `given` holds
            the direct causes of `variable`, `correlation` is what remains between the two, and `p`
            is corrected for the number of tests.
        tested: The number of pairs that were tested.

    Example:
        This continues the example of `CausalModel`. The graph now lacks the edge age → recovery.

        >>> chain = nx.DiGraph([("age", "dose"), ("dose", "recovery")])
        >>> checks = pce.CausalModel(chain).fit(table).check()
        >>> checks.denied[["variable", "other", "given"]]
           variable other    given
        0  recovery   age  (dose,)
    """

    mechanisms: pd.DataFrame
    denied: pd.DataFrame
    tested: int

    def __repr__(self) -> str:
        verdict = f"The data deny {len(self.denied)} of {self.tested} implied independences."
        denied = [self.denied.to_string(index=False)] if len(self.denied) else []
        return "\n".join([self.mechanisms.to_string(na_rep=""), verdict, *denied])


def check(fit: Fit, seed: int) -> Checks:
    fit.require_rows("check")
    some = np.random.default_rng(seed).permutation(len(fit.rows))[:ROWS]
    rows, found = fit.completed()[some], []
    for place, equation in enumerate(fit.equations):
        others = [e.column for e in fit.equations[:place] if e.position not in equation.parents]
        state = rows[fit.counts(equation.position)[some] > 0]
        parents = tuple(parent.name for parent in equation.mechanism.parents)
        for other, result in zip(others, _dependences(equation, others, state), strict=True):
            found.append((equation.column.name, other.name, parents, *result))
    pairs = pd.DataFrame(found, columns=["variable", "other", "given", "correlation", "p"])
    pairs["p"] = np.minimum(pairs.p * len(pairs), 1)
    denied = pairs[(pairs.p < LEVEL) & (pairs.correlation > WEAKEST)]
    mechanisms = pd.DataFrame([_describe(fit.equation(c)) for c in fit.schema.columns])
    return Checks(
        mechanisms.set_axis(fit.schema.names).astype({"held_out_r2": float}),
        denied.sort_values("correlation", ascending=False, ignore_index=True),
        len(pairs),
    )


def _describe(equation: Equation) -> dict[str, object]:
    return {
        "kind": equation.kind.name,
        "mechanism": equation.mechanism.form if equation.parents else "",
        "noise": equation.kind.noise_name,
        "held_out_r2": equation.explained,
    }


def _dependences(
    equation: Equation, others: list[Column], state: np.ndarray
) -> list[tuple[float, float]]:
    """Return the largest correlation of the variable's error with each other one, and its p.

    It is the generalised covariance measure (Shah and Peters 2020), on a number and its size.
    """
    errors, features = equation.errors(state), equation.mechanism.features(state)
    codes = [state[:, parent.position].astype(int) for parent in equation.mechanism.grouping]
    errors, features = within(errors, codes), within(features, codes)
    errors = (errors - errors.mean(axis=0)) / np.maximum(errors.std(axis=0), 1e-300)
    inverse, results = np.linalg.pinv(features.T @ features, hermitian=True), []
    for other in others:
        if other.many:
            results.append(_between_labels(errors, state[:, other.position].astype(int)))
            continue
        inputs = other.inputs(state)
        inputs = within(inputs if other.labels else np.hstack([inputs, np.abs(inputs)]), codes)
        left = inputs - features @ (inverse @ (features.T @ inputs))
        left /= np.where(left.std(axis=0) > 1e-4, left.std(axis=0), np.inf)
        correlations = np.abs(errors.T @ left) / len(state)
        variances = np.maximum(np.square(errors).T @ np.square(left) / len(state), 1)
        z = (correlations * np.sqrt(len(state) / variances)).max()
        results.append((correlations.max(), 2 * stats.norm.sf(z) * correlations.size))
    return results


def _between_labels(errors: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """Return the largest adjusted correlation ratio of the errors' ranks, and its F test's p."""
    ranks, labels = stats.rankdata(errors, axis=0), len(np.unique(codes))
    if not 1 < labels < len(codes):
        return 0.0, 1.0
    left = (within(ranks, [codes]).var(axis=0) + 1e-9) / (ranks.var(axis=0) + 1e-9)
    share, spare = left.min(), len(codes) - labels
    p = stats.f.sf((1 - share) / (labels - 1) / (share / spare), labels - 1, spare)
    return max(0, 1 - share * (len(codes) - 1) / spare) ** 0.5, p * len(left)
