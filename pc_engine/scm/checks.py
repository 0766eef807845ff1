"""What the data say against a fitted model."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from ..data.codes import names_people
from ..data.disclosure import SHARED
from ..data.units import is_period
from ..errors import InputError, listed
from ..regression.label_effects import within
from .columns import Column
from .equations import Equation, descendants
from .fitting import Fit
from .notes import TIED

ROWS = 20_000
LEVEL = 0.01
# In a large table even a dependence that is too weak to matter is significant.
WEAKEST = 0.05
# A dependence has a direction if a straight line shows this share of it.
STRAIGHT = 0.5
# The shares of a variable's variance past which its causes leave it none of its own.
FIXED_LABELS, FIXED_NUMBER = 0.9, 1 - 1e-6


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
            is corrected for the number of tests. `signed` is False where the correlation has no
            direction: for over two labels, or a link that is mainly U-shaped. Of two labels, the
            later one counts as the higher.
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
    pairs = pd.DataFrame(
        found, columns=["variable", "other", "given", "correlation", "p", "straight"]
    )
    pairs["p"] = np.minimum(pairs.p * len(pairs), 1)
    denied = pairs[(pairs.p < LEVEL) & (pairs.correlation > WEAKEST)]
    straight = denied.pop("straight").astype(float)
    signed = straight.abs() >= STRAIGHT * denied.correlation
    denied = denied.assign(correlation=straight.where(signed, denied.correlation), signed=signed)
    mechanisms = pd.DataFrame([_describe(fit.equation(c)) for c in fit.schema.columns])
    return Checks(
        mechanisms.set_axis(fit.schema.names).astype({"held_out_r2": float}),
        denied.sort_values("correlation", key=abs, ascending=False, ignore_index=True),
        len(pairs),
    )


def noise(fit: Fit) -> pd.DataFrame:
    fit.require_rows("noise_")
    each = np.array([fit.equation(c).noise(fit.completed()) for c in fit.schema.columns])
    return pd.DataFrame({"mean": each.mean(axis=1), "sd": each.std(axis=1)}, fit.schema.names)


def refuse_lookups(fit: Fit, output: str) -> None:
    """Refuse an `output` if an equation has learnt each person's own number by heart."""
    people = [c for c in fit.schema.columns if c.aliases and names_people(c.name, len(c.labels))]
    for person, equation in product(people, fit.equations):
        if person.position in equation.parents and not equation.column.labels:
            values = pd.Series(fit.rows[:, equation.position])
            each = values.groupby(fit.rows[:, person.position]).nunique()
            if each.max() == 1 and values.nunique() > len(each) / SHARED:
                raise InputError(
                    f"{equation.column.name!r} has one value for each {person.name!r}, so {output} "
                    "would give each person's own. Remove the edge between them, and fit with "
                    f"cluster={person.name!r}."
                )


def refuse_fixed(fit: Fit, positions: Collection[int], output: str) -> None:
    """Refuse to set a variable if the other causes of one of its effects all but fix it.

    That effect's equation cannot tell them apart. Two groupings that add can, as in a panel.
    """
    moved = {*fit.schema.names[[*positions, *descendants(fit.equations, positions, positions)]]}
    for note in fit.notes:
        if TIED in note.text and len(alone := moved.intersection(note.about)) == 1:
            raise InputError(
                f"{note.text} So the data cannot give {output} that change {listed(alone)} alone. "
                "Take the copy out of the graph, or give it its edges."
            )
    for cause, effect in product(fit.equations, repeat=2):
        if cause.position in positions and {cause.position, *cause.parents} <= {*effect.parents}:
            parents = cause.mechanism.parents
            groupings = sum(bool(p.labels) or p.is_date or is_period(p.name) for p in parents)
            most = FIXED_LABELS if cause.column.labels else FIXED_NUMBER
            if parents and groupings < 2 and (cause.explained or 0) > most:
                raise InputError(
                    f"{cause.column.name!r} is all but fixed by {listed(p.name for p in parents)}, "
                    f"which {effect.column.name!r} also depends on. No two rows differ in it "
                    f"alone, so the data cannot give {output}. A cut-off needs a discontinuity "
                    "design."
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
) -> list[tuple[float, float, float]]:
    """Return the largest correlation of the variable's error with each other one, and its p.

    It is the generalised covariance measure (Shah and Peters 2020), on a number and its size.
    Third comes the plain correlation, unless either has over two labels.
    """
    errors, features = equation.errors(state), equation.mechanism.features(state)
    codes = [state[:, parent.position].astype(int) for parent in equation.mechanism.grouping]
    errors, features = within(errors, codes), within(features, codes)
    errors = (errors - errors.mean(axis=0)) / np.maximum(errors.std(axis=0), 1e-300)
    inverse, results = np.linalg.pinv(features.T @ features, hermitian=True), []
    for other in others:
        if other.many:
            results.append((*_between_labels(errors, state[:, other.position].astype(int)), np.nan))
            continue
        inputs = other.inputs(state)
        inputs = within(inputs if other.labels else np.hstack([inputs, np.abs(inputs)]), codes)
        left = inputs - features @ (inverse @ (features.T @ inputs))
        left /= np.where(left.std(axis=0) > 1e-4, left.std(axis=0), np.inf)
        correlations = np.abs(errors.T @ left) / len(state)
        variances = np.maximum(np.square(errors).T @ np.square(left) / len(state), 1)
        z = (correlations * np.sqrt(len(state) / variances)).max()
        ordered = errors.shape[1] == 1 and max(len(equation.column.labels), len(other.labels)) <= 2
        straight = errors[:, 0] @ left[:, 0] / len(state) if ordered else np.nan
        results.append((correlations.max(), 2 * stats.norm.sf(z) * correlations.size, straight))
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
