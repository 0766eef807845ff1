"""A treatment with labels, by augmented inverse-probability weighting."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError
from .influence import Estimate, joined
from .sample import Sample, TooFewRows

# An arm with fewer units than this learns nothing by itself, and borrows from the other.
FEWEST_UNITS = 15
# With fewer events than this in an arm, a chance is too far from normal for a symmetric interval.
FEW_EVENTS = 15
# The shares of rows without a counterpart past which an effect is refused, and is noted.
NO_OVERLAP, POOR_OVERLAP = 0.5, 0.05
# The front door needs a fit for each of the treatment's labels.
MOST_FRONT_DOOR_LABELS = 10


class NoOverlap(InputError):
    """The covariates all but fix the treatment."""


@dataclass(frozen=True, eq=False)
class AIPW:
    """θₐ = E[μₐ(x) + 1{t = a} (y − μₐ(x)) / eₐ(x)].

    It is right if either the outcome's mean μ or the propensity e is (Robins et al. 1994). Both are
    cross-fitted (Chernozhukov et al. 2018). Where e is so small that its inverse is capped, μ goes
    unchecked, and the interval allows it to be off by two deviations of the outcome.
    """

    sample: Sample
    _propensities: dict[bytes, np.ndarray] = field(default_factory=dict)

    def means(self) -> Estimate:
        """Return the outcome's mean under each arm."""
        sample, outcomes, target = self.sample, self.outcomes(), self._chance_of_being_chosen()
        arms = [(sample.t == arm) & ~np.isnan(sample.y) for arm in sample.arms]
        weights = [self._normalised(rows, self._inverse(rows, target)) for rows in arms]
        errors = [np.nan_to_num(sample.y - mean) for mean in outcomes]
        means = joined(*map(self._mean, outcomes, zip(weights, errors, strict=True)))
        riesz, residuals = weights[1] - weights[0], np.where(arms[1], *errors[::-1])
        means = replace(
            means,
            freedom=min(means.freedom, sample.freedom(riesz, weights[0] + weights[1])),
            scores=[riesz * residuals],
            exposure=np.sqrt(
                (sample.weights * (riesz != 0)) @ residuals**2 * (riesz**2 @ (1 / sample.weights))
            ),
        )
        unmatched = [sample.shares @ self._unmatched(rows, target) for rows in arms]
        return self._with_few_events(self._allowing_for(means, unmatched), weights)

    def mediated(self) -> Estimate:
        """Return the means under control, under treatment with control's mediators, and treated."""
        crossed = self._crossed(*self.sample.arms[::-1])
        return joined(self.means(), crossed).mapped(np.eye(3)[[0, 2, 1]])

    def front_door(self) -> Estimate:
        """Each row keeps its own treatment's hidden causes, and takes the mediators of an arm."""
        sample, labels = self.sample, np.unique(self.sample.t[self.sample.chosen])
        if len(labels) > MOST_FRONT_DOOR_LABELS:
            raise InputError(
                f"The front door takes a treatment of at most {MOST_FRONT_DOOR_LABELS} labels. "
                "Merge some of them."
            )
        members = sample.chosen[:, None] & (sample.t[:, None] == labels)
        groups = [AIPW(replace(sample, chosen=rows), self._propensities) for rows in members.T]
        arms = []
        for arm in sample.arms:
            parts = joined(
                *(
                    group._mean(sample.y) if label == arm else group._crossed(label, arm)
                    for label, group in zip(labels, groups, strict=True)
                )
            )
            within = parts.mapped([sample.shares @ members])
            between = self._mean(members @ parts.values)
            arms.append(replace(within, influence=within.influence + between.influence))
        means = joined(*arms)
        return replace(means, scores=[means.influence @ [-1, 1]])

    def outcomes(self) -> list[np.ndarray]:
        """Return μ for each arm: a fit of both together, mixed with the arm's own."""
        sample = self.sample
        arms = [(sample.t == arm) & ~np.isnan(sample.y) for arm in sample.arms]
        unit = "rows" if sample.clusters is None else "clusters"
        if min(map(sample.count, arms)) < 2:
            raise NoOverlap(
                f"Fewer than 2 {unit} have one of the treatment's two values, so its effect cannot "
                f"be told from chance. Compare other values, or add {unit}."
            )
        if min(sample.count(rows & sample.eligible) for rows in arms) < 2:
            raise TooFewRows(f"Fewer than 2 {unit} of the subgroup have one of the two values.")
        treated, weights = arms[1][:, None] * 1.0, sample.weights * (arms[0] | arms[1])
        both = sample.regression(
            sample.y, weights=weights, binary=sample.binary, unpenalised=treated, interacting=True
        )
        means = [both.held_out_at(sample.x, np.full_like(treated, arm)) for arm in (0, 1)]
        for arm, rows in enumerate(arms):
            if sample.count(rows) >= FEWEST_UNITS + sample.linear * 5 * sample.x.x.shape[1]:
                alone = sample.regression(
                    sample.y, weights=weights * rows, binary=sample.binary, rival=means[arm]
                )
                means[arm] = np.where(_spanned(sample.x.x, rows), alone.held_out, means[arm])
        return means

    def propensity(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's chance of being among `rows`, given the covariates."""
        unlike = rows != rows[0]  # So that some rows and all the others share one fit.
        if (key := unlike.tobytes()) not in self._propensities:
            self._propensities[key] = self.sample.regression(
                unlike * 1.0, binary=True, propensity=True
            ).held_out
        return 1 - self._propensities[key] if rows[0] else self._propensities[key]

    def _crossed(self, arm: float, source: float) -> Estimate:
        """Return the mean under `arm`, with the mediators as they would be under `source`.

        The efficient score of Tchetgen Tchetgen and Shpitser (2012), with the mediators' density
        replaced by propensities (Farbmacher et al. 2022).
        """
        sample = self.sample
        mediated = AIPW(replace(sample, x=sample.x + sample.through, arms=[source, arm]))
        in_arm, in_source = sample.t == arm, sample.t == source
        inner = mediated.outcomes()[1]
        outer = sample.regression(inner, weights=sample.weights * in_source).held_out
        weights = self._inverse(in_source, self._chance_of_being_chosen())
        odds = mediated._inverse(in_arm, mediated.propensity(in_source))
        shares = self._normalised(in_source, weights)
        corrections = (
            (shares, inner - outer),
            (self._normalised(in_arm, weights * odds), sample.y - inner),
        )
        unmatched = shares @ mediated._unmatched(in_arm, mediated.propensity(in_source))
        return self._allowing_for(self._mean(outer, *corrections), [unmatched])

    def _mean(self, predicted: np.ndarray, *corrections: tuple[np.ndarray, np.ndarray]) -> Estimate:
        """The score: average `predicted`, and add each correction's weighted mean of errors."""
        sample, value, influence = self.sample, 0.0, np.zeros(len(predicted))
        for weights, values in (sample.shares, predicted), *corrections:
            values = np.where(weights > 0, values, 0)
            value += (mean := weights @ values)
            influence += weights * (values - mean) * sample.inflation(weights)
        return Estimate(np.array([value]), influence[:, None], sample.count(sample.eligible) - 2)

    def _chance_of_being_chosen(self) -> np.ndarray:
        sample = self.sample
        if (sample.chosen == sample.eligible).all():
            return sample.eligible * 1.0
        return sample.eligible * self.propensity(
            np.isin(sample.t, np.unique(sample.t[sample.chosen]))
        )

    def _capped(self, rows: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return the propensity, raised so that no weight passes √n ln(n) / 5 (Gruber et al. 2022).

        n counts independent units. That bound is for arms of equal size, and rises for a rare one.
        """
        count = self.sample.count(self.sample.weights > 0)
        least = min(0.25, 5 / (np.sqrt(count) * np.log(count))) * min(1, 2 * rows.mean())
        return np.maximum(self.propensity(rows), least * target + 1e-300)

    def _inverse(self, rows: np.ndarray, target: np.ndarray) -> np.ndarray:
        return target / self._capped(rows, target)

    def _unmatched(self, rows: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return the share of each row that the capped weights of `rows` do not stand for."""
        return 1 - self.propensity(rows) / self._capped(rows, target)

    def _normalised(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weights = self.sample.weights * rows * (weights + 1e-12 * self.sample.eligible)
        return weights / weights.sum()

    def _allowing_for(self, means: Estimate, unmatched: list[float]) -> Estimate:
        """`unmatched` is, for each mean, the share of the rows whose outcome is extrapolated."""
        if (share := sum(unmatched)) > NO_OVERLAP:
            raise NoOverlap(
                f"What is adjusted for all but fixes the treatment: {min(share, 1):.0%} of the "
                "rows have no counterpart with its other value. Pick with `given` a subgroup in "
                "which both occur, which may be the treated. A cut-off needs a discontinuity "
                "design. If whole groups were treated at random, take the group out of the graph "
                "and pass it as `cluster`."
            )
        note = (
            f"Poor overlap: given what is adjusted for, {share:.0%} of the rows could hardly have "
            "had one of the two values. The interval is widened to allow for them. A subgroup "
            "without them has a narrower one."
        )
        return replace(
            means,
            allowances=np.diag(unmatched) * self.sample.deviation,
            notes=(note,) if share > POOR_OVERLAP else (),
        )

    def _with_few_events(self, means: Estimate, weights: list[np.ndarray]) -> Estimate:
        sample = self.sample
        seen = [sample.y[(own > 0) & sample.eligible] for own in weights]
        if not sample.binary or min(min(y.sum(), (1 - y).sum()) for y in seen) >= FEW_EVENTS:
            return means
        # An arm whose rows all agree has that chance, and no variance to show how clusters count.
        varies = np.array([np.ptp(y) > 0 for y in seen])
        units = [
            own if shown else sample.totals(own) for own, shown in zip(weights, varies, strict=True)
        ]
        values = np.where(varies, means.values.clip(0, 1), [y[0] for y in seen])
        return replace(means, values=values, trials=np.array([1 / (own @ own) for own in units]))


def _spanned(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whether `rows` alone fix a line at each row. They do not at a label that they lack."""
    centred = x - x[rows].mean(axis=0)
    values, vectors = np.linalg.eigh(centred[rows].T @ centred[rows] / rows.sum())
    return (np.abs(centred @ vectors[:, values < 1e-10]) < 1e-3).all(axis=1)
