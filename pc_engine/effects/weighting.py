"""Means under a treatment with labels, by augmented inverse-probability weighting.

θₐ = E[μₐ(x) + 1{t = a} (y − μₐ(x)) / eₐ(x)] is right if either the outcome's mean μ or the chance
e of treatment is (Robins et al. 1994). Both are cross-fitted (Chernozhukov et al. 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError
from .influence import Moments, joined
from .learners import cross_fit
from .sample import Sample, TooFewRows

# Overlap is poor if more than this share of the rows had less than this chance of a value.
OUT_OF_REACH, RARE = 0.1, 0.01
# An arm with fewer rows than this learns nothing by itself, and borrows from the other.
FEWEST_ROWS = 15


def overlap(sample: Sample, beyond: np.ndarray) -> tuple[str, ...]:
    """Return a note if many rows are `beyond` the reach of one of the two values."""
    if (share := sample.shares @ beyond) <= OUT_OF_REACH:
        return ()
    return (
        f"Poor overlap: given what is adjusted for, {share:.0%} of the rows could hardly have had "
        "one of the two values. Their effect rests on the form of the model, not on rows like "
        "them, and the interval may be too narrow.",
    )


@dataclass(frozen=True, eq=False)
class Weighting:
    """Estimates in a `sample`, adjusted for the inputs `x`."""

    sample: Sample
    x: np.ndarray
    _chances: dict[bytes, np.ndarray] = field(default_factory=dict)

    def means(self, arms: Sequence[float]) -> Moments:
        """Return the outcome's mean under each of two `arms`."""
        sample, parts, squares, exposure = self.sample, [], 0.0, 0.0
        subgroup, beyond = self._chance_of_being_chosen(), np.zeros(len(self.x), bool)
        for arm, mean in zip(arms, self.outcomes(arms), strict=True):
            had = (sample.t == arm) & ~np.isnan(sample.y)
            beyond |= self.chance(had) < RARE * min(1, 4 * had.mean()) * subgroup
            shares, errors = self._shares(had, self._inverse(had, subgroup)), sample.y - mean
            parts.append(self.mean(mean, (shares, errors)))
            squares += sample.weights[shares > 0] @ errors[shares > 0] ** 2
            exposure += shares @ (shares / sample.weights)
        notes = overlap(sample, beyond)
        return replace(joined(*parts), notes=notes, exposure=np.sqrt(squares * exposure))

    def crossed(self, mediators: np.ndarray, arm: float, source: float) -> Moments:
        """Return the mean under `arm`, with the `mediators` as they would be under `source`.

        The efficient score of Tchetgen Tchetgen and Shpitser (2012), with the mediators' density
        replaced by chances of treatment (Farbmacher et al. 2022).
        """
        sample, after = self.sample, Weighting(self.sample, np.hstack([self.x, mediators]))
        had, other = sample.t == arm, sample.t == source
        inner = after.outcomes([source, arm])[1]
        outer = cross_fit(sample, self.x, inner, weights=sample.weights * other).held_out
        weights = self._inverse(other, self._chance_of_being_chosen())
        odds = after._inverse(had, after.chance(other))
        found = self.mean(
            outer,
            (self._shares(other, weights), inner - outer),
            (self._shares(had, weights * odds), sample.y - inner),
        )
        beyond = other & (after.chance(had) < RARE * min(1, 4 * had.mean()))
        return replace(found, notes=overlap(sample, beyond / other.mean()))

    def front_door(self, mediators: np.ndarray, arms: Sequence[float]) -> Moments:
        """Each row keeps its own treatment's hidden causes, and takes the mediators of an arm."""
        sample, parts = self.sample, []
        for arm in arms:
            means, pieces, notes = np.zeros(len(sample.t)), [], tuple[str, ...]()
            for had in np.unique(sample.t[sample.chosen]):
                group = replace(sample, chosen=sample.chosen & (sample.t == had))
                own, share = Weighting(group, self.x, self._chances), sample.shares @ group.chosen
                piece = own.mean(sample.y) if had == arm else own.crossed(mediators, had, arm)
                means[group.chosen], notes = piece.values[0], notes or piece.notes
                pieces.append(share * piece.influence)
            whole = self.mean(means)
            parts.append(replace(whole, influence=whole.influence + sum(pieces), notes=notes))
        return joined(*parts)

    def outcomes(self, arms: Sequence[float]) -> list[np.ndarray]:
        """Return μ for both `arms`: a fit of both together, mixed with each arm's own."""
        sample, x = self.sample, self.x
        had = [(sample.t == arm) & ~np.isnan(sample.y) for arm in arms]
        unit = "rows" if sample.clusters is None else "clusters"
        if min(map(sample.count, had)) < 2:
            raise InputError(
                f"Fewer than 2 {unit} have one of the treatment's two values, so its effect cannot "
                f"be told from chance. Compare other values, or add {unit}."
            )
        if min(sample.count(rows & sample.eligible) for rows in had) < 2:
            raise TooFewRows(f"Fewer than 2 {unit} of the subgroup have one of the two values.")
        own, weights = had[1][:, None] * 1.0, sample.weights * (had[0] | had[1])
        both = cross_fit(
            sample, x, sample.y, weights=weights, binary=sample.binary, own=own, interacting=True
        )
        means = []
        for value, rows in enumerate(had):
            mean = both.at(x, np.full_like(own, value))
            if sample.count(rows) >= FEWEST_ROWS + sample.linear * 5 * x.shape[1]:
                options = {"weights": weights * rows, "binary": sample.binary, "rival": mean}
                mean = cross_fit(sample, x, sample.y, **options).held_out
            means.append(mean)
        return means

    def chance(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's chance of being among `rows`, given `x`."""
        if (key := (rows != rows[0]).tobytes()) not in self._chances:
            unlike = (rows != rows[0]) * 1.0
            self._chances[key] = cross_fit(self.sample, self.x, unlike, binary=True).held_out
        return 1 - self._chances[key] if rows[0] else self._chances[key]

    def _chance_of_being_chosen(self) -> np.ndarray:
        sample = self.sample
        if (sample.chosen == sample.eligible).all():
            return sample.eligible * 1.0
        return sample.eligible * self.chance(np.isin(sample.t, np.unique(sample.t[sample.chosen])))

    def _inverse(self, rows: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return `target` over the chance of `rows`, bounded by √n ln(n) / 5 (Gruber et al. 2022).

        The bound is for arms of equal size, and rises for a rare one.
        """
        count = len(rows)
        least = min(0.25, 5 / (np.sqrt(count) * np.log(count))) * min(1, 2 * rows.mean())
        return target / np.maximum(self.chance(rows), least * target + 1e-300)

    def _shares(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weights = self.sample.weights * rows * (weights + 1e-12 * self.sample.eligible)
        return weights / weights.sum()

    def mean(self, predicted: np.ndarray, *corrections: tuple[np.ndarray, np.ndarray]) -> Moments:
        """Average `predicted`, and add the mean of each correction: rows' shares, and errors."""
        sample, value, influence = self.sample, 0.0, np.zeros(len(predicted))
        for shares, values in (sample.shares, predicted), *corrections:
            values = np.where(shares > 0, values, 0)
            value += (mean := shares @ values)
            influence += shares * (values - mean) * sample.inflation(shares)
        units = sample.count(sample.eligible)
        return Moments(np.array([value]), sample.totals(influence)[:, None], units - 2)
