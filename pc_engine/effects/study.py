"""The rows and columns that one estimate reads, and the estimator that suits them."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError, listed
from ..scm.columns import Column
from ..scm.fitting import Fit
from . import instruments, missing
from .contrast import Contrast, Subgroup
from .influence import Moments, joined
from .partialling import Partialling
from .sample import Inputs, Sample, TooFewRows, renumbered, to_absorb
from .weighting import FEWEST_ROWS, Weighting

# Draws of the empty cells that are used, unless fewer than this share of the rows has any.
DRAWS, FEW_EMPTY = 5, 0.01
# With fewer clusters, even a corrected interval may be too narrow (Cameron and Miller 2015).
FEWEST_CLUSTERS = 20
# The textbook's least count for a normal approximation to a proportion.
FEWEST_EVENTS = 5
UNSURE = "the interval may be too narrow."
# The front door needs a fit for each of the treatment's labels.
MOST_FRONT_DOOR_LABELS = 10


@dataclass(frozen=True, eq=False)
class Study:
    """A `contrast` in a `subgroup` of the `usable` rows.

    Attributes:
        linear: Whether the user asked for straight lines only.
        covariates: The names of what is adjusted for.
        through: The names of the instruments, or of the mediators.
        mediated: Whether those are mediators.
    """

    fit: Fit
    contrast: Contrast
    subgroup: Subgroup
    usable: np.ndarray
    linear: bool
    covariates: Collection[Hashable]
    through: Collection[Hashable] = ()
    mediated: bool = False

    def adjusted(self) -> Moments:
        """Return the outcome's two means."""
        found = []
        for sample in self._samples(complete=not self.weighted):
            estimator = Weighting if self.weighted else Partialling
            found.append(estimator(sample, self._x(sample, self.covariates)).means(self._arms))
        return Moments.pooled(found)

    def crossed(self) -> Moments:
        """Return the means under control, under treatment with control's mediators, and treated."""
        found = []
        for sample in self._samples():
            if self.weighted:
                weighting = Weighting(sample, self._x(sample, self.covariates))
                middle = weighting.crossed(self._x(sample, self.through), *self._arms[::-1])
                both = joined(weighting.means(self._arms), middle).mapped(np.eye(3)[[0, 2, 1]])
            else:
                mix = np.array([[1, 0, 0, 0], [1, 0, -1, 1], [0, 1, 0, 0]])
                both = joined(*self._total_and_direct(sample)).mapped(mix)
            found.append(both)
        return Moments.pooled(found)

    def front_door(self) -> Moments:
        """Return the outcome's two means. For a dose, they are the mean plus total less direct."""
        found = []
        for sample in self._samples():
            weighting = Weighting(sample, self._x(sample, self.covariates))
            if not self.weighted:
                parts = joined(weighting.mean(sample.y), *self._total_and_direct(sample))
                found.append(parts.mapped(np.array([[1, 1, 0, -1, 0], [1, 0, 1, 0, -1]])))
            elif len(self.contrast.treatment.labels) <= MOST_FRONT_DOOR_LABELS:
                found.append(weighting.front_door(self._x(sample, self.through), self._arms))
            else:
                raise InputError(
                    f"The front door takes a treatment of at most {MOST_FRONT_DOOR_LABELS} labels. "
                    f"Merge some of those of {self.contrast.treatment.name!r}."
                )
        return Moments.pooled(found)

    def instrumented(self) -> tuple[Moments, np.ndarray]:
        """Return the instruments' moments, and the means of the treatment and the outcome."""
        columns = self.columns(self.through)
        if sum(max(1, len(c.labels) - 1) for c in columns) > instruments.MOST_INSTRUMENTS:
            raise InputError(
                f"At most {instruments.MOST_INSTRUMENTS} instruments can be used, and each label "
                f"counts as one. Merge labels of {listed(self.through)}, or score them by a number."
            )
        found = []
        for sample in self._samples():
            partialling = Partialling(sample, self._x(sample, self.covariates))
            found.append(instruments.moments(partialling, self._x(sample, self.through)))
        return Moments.pooled(found), sample.shares @ np.column_stack([sample.t, sample.y])

    def deviations(self, rows: np.ndarray) -> np.ndarray:
        """Return how far the effect in each of `rows`, a state, lies from the average."""
        sample = next(self._samples(two_arms=True))
        inputs = Inputs.of(self._inputs(self.covariates), sample.state)
        partialling = Partialling(sample, x := inputs(sample.state))
        slopes = partialling.row_slopes()
        return (slopes(inputs(rows)) - sample.shares @ slopes(x)) * np.diff(self._step(True))

    def expected_treatment(self) -> tuple[Sample, np.ndarray]:
        """Return the rows that are compared, and what the covariates predict of their treatment.

        Of two labels, that is the chance of the second. Mediators count as covariates.
        """
        sample = next(self._samples(two_arms=True))
        x = self._x(sample, [*self.covariates, *(self.through if self.mediated else ())])
        return sample, sample.t - Partialling(sample, x).dose

    @cached_property
    def absorbed(self) -> list[Column]:
        """The categories within whose labels rows are compared."""
        columns = self.columns([*self.covariates, *(self.through if self.mediated else ())])
        rows, clusters = self._rows(complete=True), self.fit.clusters
        return to_absorb(
            columns, self.fit.completed()[rows], None if clusters is None else clusters[rows]
        )

    @property
    def weighted(self) -> bool:
        """Whether arms are compared by weighting, and not by partialling out."""
        return self.contrast.of_labels and not self.absorbed and (self.mediated or not self.through)

    def columns(self, names: Collection[Hashable]) -> list[Column]:
        return [column for column in self.fit.schema.columns if column.name in names]

    def spread(self) -> float:
        """Return the outcome's deviation in the subgroup."""
        y = self.contrast.response(self.fit.rows)
        return float(np.nanstd(y[self._rows(complete=True) & self.subgroup.holds(self.fit.rows)]))

    def notes(self) -> list[str]:
        """Say which rows could not be used, and where there are too few."""
        contrast, sample, notes = self.contrast, next(self._samples()), []
        treatment, outcome = contrast.names
        if lacking := (self._rows(complete=False, known=False) & ~self._rows(complete=True)).sum():
            notes.append(
                f"{lacking:,} row(s) lack {treatment!r} or {outcome!r}. The estimate supposes that "
                "they are like the other rows with the same covariates."
            )
        if self._ends_drawn:
            notes.append(
                f"Whether a row lacks {treatment!r} or {outcome!r} depends on its other cells, so "
                "those were drawn from the model. The estimate rests in part on its forms."
            )
        if self.absorbed:
            codes = sample.absorbed[0]
            means = np.bincount(codes, sample.t) / np.bincount(codes)
            varies = np.bincount(codes, np.abs(sample.t - means[codes])) > 1e-9 * sample.t.std()
            notes.append(
                f"Rows are compared within each label of {self.absorbed[0].name!r}. {treatment!r} "
                f"varies within {varies.sum():,} of its {len(varies):,} labels, which count by how "
                "much it varies. The effect is theirs."
            )
        clustered = sample.clusters is not None
        groups = [sample.t == arm for arm in self._arms] if contrast.of_labels else []
        fewest = min((sample.count(rows & sample.eligible) for rows in groups), default=np.inf)
        if fewest < (FEWEST_CLUSTERS / 2 if clustered else FEWEST_ROWS):
            unit = "cluster(s)" if clustered else "row(s)"
            notes.append(f"Only {fewest} {unit} have one of the two values: {UNSURE}")
        elif (count := sample.count(sample.eligible)) < FEWEST_CLUSTERS:
            notes.append(f"There are only {count} {'clusters' if clustered else 'rows'}: {UNSURE}")
        elif sample.binary:
            seen = [sample.y[rows & sample.eligible] for rows in groups or [sample.eligible]]
            if (events := min(min(y.sum(), (1 - y).sum()) for y in seen)) < FEWEST_EVENTS:
                where = " under one of the two values" if groups else ""
                notes.append(f"Only {events:.0f} row(s) have the rarer outcome{where}: {UNSURE}")
        return notes

    @cached_property
    def _ends_drawn(self) -> bool:
        """Whether leaving out the rows that lack the treatment or the outcome would be biased."""
        ends = [self.contrast.treatment, self.contrast.outcome]
        return missing.is_selective(self.fit, ends, self.columns(self.covariates))

    @property
    def _arms(self) -> list[float]:
        return self._step(bool(self.absorbed))

    def _step(self, two_arms: bool) -> list[float]:
        """Return the two values, which are 0 and 1 in a sample of two labels' rows alone."""
        return [0.0, 1.0] if two_arms and self.contrast.of_labels else self.contrast.arms

    def _total_and_direct(self, sample: Sample) -> list[Moments]:
        before = len([column for column in self.absorbed if column.name in self.covariates])
        names = self.covariates, [*self.covariates, *self.through]
        if before < len(self.absorbed):
            raise InputError("A mediator has too many labels for its rows. Merge some of them.")
        return [Partialling(sample, self._x(sample, own)).means(self._arms) for own in names]

    def _inputs(self, names: Collection[Hashable]) -> list[Column]:
        return [column for column in self.columns(names) if column not in self.absorbed]

    def _x(self, sample: Sample, names: Collection[Hashable]) -> np.ndarray:
        return Inputs.of(self._inputs(names), sample.state)(sample.state)

    def _rows(self, complete: bool, known: bool = True) -> np.ndarray:
        """Return the rows that count: if `known` with a treatment, if `complete` an outcome too."""
        rows, ends = self.usable & (self.fit.counts() > 0), self.contrast
        if self._ends_drawn:
            return rows
        for column, needed in (ends.treatment, known), (ends.outcome, complete):
            rows = rows & ~(needed & np.isnan(self.fit.rows[:, column.position]))
        return rows

    def _samples(self, complete: bool = True, two_arms: bool = False) -> Iterator[Sample]:
        """Yield one sample for each draw of the empty cells.

        The treatment and the outcome are drawn only if they must be, since their draws repeat the
        model's forms.
        """
        fit, contrast, rows = self.fit, self.contrast, self._rows(complete)
        if coded := contrast.of_labels and (two_arms or bool(self.absorbed)):
            rows = rows & np.isin(fit.rows[:, contrast.treatment.position], contrast.arms)
        names = [*self.covariates, *self.through, *(contrast.names if self._ends_drawn else ())]
        read = [column.position for column in self.columns(names)]
        empty = np.isnan(fit.rows[:, read]).any(axis=1) @ (rows * 1.0) if fit.draws.size else 0
        for draw in range(min(len(fit.draws), DRAWS) if empty > FEW_EMPTY * rows.sum() else 1):
            state = fit.completed(draw) if rows.all() else fit.completed(draw)[rows]
            ends = state if self._ends_drawn or not fit.draws.size else fit.rows[rows]
            t, y = ends[:, contrast.treatment.position].copy(), contrast.response(ends).copy()
            eligible = self.subgroup.holds(state, but=contrast.treatment.position)
            if len(state) and not (chosen := self.subgroup.holds(state)).any():
                raise TooFewRows("No row of the subgroup has both the treatment and the outcome.")
            self._check_varies(t, y[eligible])
            yield Sample(
                state=state,
                t=(t == contrast.arms[1]) * 1.0 if coded else t,
                y=y,
                weights=fit.counts()[rows],
                clusters=None if fit.clusters is None else renumbered(fit.clusters[rows]),
                eligible=eligible,
                chosen=chosen,
                absorbed=[renumbered(state[:, column.position]) for column in self.absorbed],
                binary=bool(contrast.outcome.labels),
                linear=self.linear,
            )

    def _check_varies(self, *ends: np.ndarray) -> None:
        treatment, outcome = names = self.contrast.names
        for name, values in zip(names, ends, strict=True):
            if not (values < np.nanmax(values, initial=-np.inf)).any():
                raise InputError(
                    f"{name!r} does not vary in the rows in question that have both {treatment!r} "
                    f"and {outcome!r}, so the data say nothing of this effect."
                )
