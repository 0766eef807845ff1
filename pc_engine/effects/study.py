"""From a way to identify an effect to its estimate."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from ..errors import InputError, listed
from ..graphs.identification import (
    ADJUSTMENT,
    FRONT_DOOR,
    INSTRUMENT,
    Identification,
    Strategy,
    drawn,
    to_measure,
)
from ..scm.equations import Equation
from ..scm.fitting import Fit
from ..scm.solvers.regression.selection import choose
from . import by_row, instruments, simulation
from .aipw import AIPW, NoOverlap
from .contrast import Contrast, Subgroup
from .dependence import ALLOWED_FOR
from .dose import Dose
from .estimates import MODEL, Effect, Mediation
from .fixed_effects import FixedEffects
from .influence import Estimate
from .intervals import Interval, compared
from .partially_linear import PartiallyLinear
from .sample import Sample, TooFewRows
from .selection import Selection
from .sensitivity import sensitivity_of

LOCAL = (
    "An instrument gives a straight-line effect, in the rows whose treatment it moves. It must "
    "reach the outcome by no other path, which the data cannot confirm."
)
FROM_MODEL = (
    "So the estimate rests on the forms of the model's equations, and its interval does not cover "
    "a wrong form."
)


@dataclass(frozen=True, eq=False)
class Study:
    """Estimates of one `contrast` in a `subgroup`.

    Attributes:
        mechanism: The user's choice of form.
        usable: The rows in which nothing that carries the effect was set from outside.
        from_model: Whether the fitted equations answer wherever they can.
    """

    fit: Fit
    contrast: Contrast
    subgroup: Subgroup
    mechanism: str
    usable: np.ndarray
    from_model: bool = False

    @property
    def given(self) -> Collection[Hashable]:
        return self.subgroup.given

    @property
    def facts(self) -> np.ndarray:
        return self.subgroup.facts

    def adjusted(self, covariates: Collection[Hashable]) -> Effect:
        """Return the effect if `covariates` close every back door."""
        strategy = Strategy(ADJUSTMENT, frozenset(covariates))
        try:
            self._check_subgroup(self._conditions - strategy.covariates)
            return self._by_adjustment(strategy)
        except TooFewRows as reason:
            fit, (treatment, _), outcome = self.fit, self.contrast.names, self.contrast.outcome
            parents = [c for c in fit.schema.columns if c.name in {treatment, *covariates}]
            data = fit.completed(), self.mechanism, self.contrast.seed, fit.counts() * self.usable
            effect = self._by_model([choose(outcome, parents, *data)], f"{reason} {FROM_MODEL}")
            return replace(effect, adjusted_for=self._ordered(covariates))

    def identified(self, dag: nx.DiGraph) -> Effect:
        """Return the effect if `dag`, which may have hidden nodes, is right."""
        if not (between := self.contrast.between(dag)):
            return self.no_effect()
        path = [equation for equation in self.fit.equations if equation.column.name in between]
        # An equation is the true one only if it has all of its variable's causes, and no more.
        whole = all(
            set(dag.pred[e.column.name]) == {parent.name for parent in e.mechanism.parents}
            for e in path
        )
        if whole and self.from_model and not self.given:
            return self._by_model(path)
        try:
            self._check_subgroup(self._conditions & nx.descendants(dag, self.contrast.names[0]))
            strategy = self._strategy(Identification(dag, *self.contrast.names, self._conditions))
            routes: dict[str, Callable[[Strategy], Effect]] = {
                ADJUSTMENT: self._by_adjustment,
                INSTRUMENT: self._by_instrument,
                FRONT_DOOR: self._by_front_door,
            }
            return routes[strategy.method](strategy)
        except TooFewRows as reason:
            if not whole:
                raise InputError(f"{reason} With a hidden cause, no model can stand in.") from None
            return self._by_model(path, f"{reason} {FROM_MODEL}")

    def mediated(self, dag: nx.DiGraph, mediators: frozenset[Hashable]) -> Mediation:
        """Return the natural direct and indirect effects (Robins and Greenland 1992)."""
        self._check_subgroup(self._conditions & nx.descendants(dag, self.contrast.names[0]))
        covariates = Identification(dag, *self.contrast.names, self._conditions).mediation(
            mediators
        )
        if isinstance(covariates, list):
            raise InputError(
                f"The direct and indirect effects cannot be told apart, because this path is open: "
                f"{drawn(dag, covariates)}. Measure a hidden cause on it. If the treatment changes "
                "a variable on it, add that variable to `through`."
            )
        strategy = Strategy(ADJUSTMENT, covariates, mediators)
        means = self._estimate(self.selection(strategy), "mediated")
        parts = {"direct": [0, 1], "indirect": [1, 2], "total": [0, 2]}
        effects = {
            part: self._compared(means.mapped(np.eye(3)[pair]), strategy)
            for part, pair in parts.items()
        }
        return Mediation(**{part: replace(effect, part=part) for part, effect in effects.items()})

    def deviations(self, covariates: Collection[Hashable], rows: np.ndarray) -> np.ndarray:
        """Return how far the effect in each of `rows` lies from the average."""
        selection = self.selection(Strategy(ADJUSTMENT, frozenset(covariates)))
        sample = next(selection.samples(two_arms=True))
        slope = by_row.slopes(_partially_linear(sample)).predict
        inputs = selection.encoding(self.fit.completed()[sample.rows])(rows)
        return (slope(inputs) - sample.shares @ slope(sample.x)) * np.diff(sample.arms)

    def expected_treatment(self, effect: Effect) -> tuple[Sample, np.ndarray]:
        """Return the rows behind an `effect`, and what the covariates predict of their treatment.

        Of two labels, that is the chance of the second. Mediators count as covariates.
        """
        strategy = Strategy(effect.method, *map(frozenset, (effect.adjusted_for, effect.through)))
        sample = next(self.selection(strategy).samples(two_arms=True))
        if effect.method == FRONT_DOOR:
            sample = replace(sample, x=sample.x + sample.through)
        return sample, sample.t - _partially_linear(sample).residual_treatment

    def selection(self, strategy: Strategy) -> Selection:
        question = self.fit, self.contrast, self.subgroup
        return Selection(*question, self.usable, self.mechanism, strategy)

    def no_effect(self, *notes: str) -> Effect:
        """Return the answer where there is no directed path."""
        null = self.contrast.null
        return self._effect(Interval(null, null, null, 0.0), notes)

    @property
    def _conditions(self) -> frozenset[Hashable]:
        """The subgroup's variables, but for the treatment."""
        return frozenset(self.given) - {self.contrast.treatment.name}

    def _check_subgroup(self, later: Collection[Hashable]) -> None:
        if later:
            raise TooFewRows(
                f"The subgroup is defined by {listed(self._ordered(later))}, which the treatment "
                "may change, and no comparison of rows gives such an effect."
            )
        if self.subgroup.drawn:
            raise TooFewRows(
                "Too few rows have exactly these values, and rows like them were drawn."
            )

    def _strategy(self, ways: Identification) -> Strategy:
        # Fixed effects suppose that labels add, so they are used only if needed.
        every = Strategy(ADJUSTMENT, frozenset(nx.ancestors(ways.dag, ways.outcome)))
        if strategy := ways.strategy([column.name for column in self.selection(every).groupings]):
            return strategy
        path, needed = ways.obstacles()
        unmodelled = {str(name): why for name, why in self.fit.schema.reasons.items()}
        reasons = dict.fromkeys(unmodelled[c.name] for c in needed if c.name in unmodelled)
        raise InputError(
            f"The effect of {ways.treatment!r} on {ways.outcome!r} cannot be estimated: no "
            f"adjustment closes the path {drawn(ways.dag, path)}, and the graph has no instrument "
            f"and no front door. Measure {to_measure(needed)}, or add an instrument: a cause of "
            f"{ways.treatment!r} that reaches {ways.outcome!r} by no other path."
            + "".join(f" {reason}" for reason in reasons)
        )

    def _estimate(self, selection: Selection, quantity: str) -> Estimate:
        """Ask the estimator that suits the rows for its `quantity`, in each draw of empty cells."""
        weighted, draws = self.contrast.of_labels and not selection.groupings, []
        try:
            for sample in selection.samples(complete=not (weighted and quantity == "means")):
                estimator = AIPW(sample) if weighted else _partially_linear(sample)
                draws.append(selection.summed(getattr(estimator, quantity)(), sample))
        except NoOverlap:
            if not (additive := selection.labels_that_fix_treatment()):
                raise
            return self._estimate(replace(selection, additive=additive), quantity)
        estimate = Estimate.pooled(draws)
        return replace(estimate, notes=(*estimate.notes, *_notes(selection, sample)))

    def _by_adjustment(self, strategy: Strategy) -> Effect:
        means = self._estimate(selection := self.selection(strategy), "means")
        rows = self.fit.rows[selection.rows(complete=True) & self.subgroup.holds(self.fit.rows)]
        deviation = float(np.nanstd(self.contrast.response(rows)))
        sensitivity = sensitivity_of(means, None if self.contrast.outcome.labels else deviation)
        return replace(self._compared(means, strategy), _sensitivity=sensitivity)

    def _by_front_door(self, strategy: Strategy) -> Effect:
        return self._compared(self._estimate(self.selection(strategy), "front_door"), strategy)

    def _by_instrument(self, strategy: Strategy) -> Effect:
        contrast, name = self.contrast, self.contrast.treatment.name
        limits = {
            "only the scale 'difference'": contrast.scale != "difference",
            f"no effect in a subgroup that is defined by {name!r}": name in self.given,
            "no effect of a treatment with over two labels": len(contrast.treatment.labels) > 2,
        }
        for limit in (limit for limit, passed in limits.items() if passed):
            raise InputError(f"This effect needs an instrument, and an instrument gives {limit}.")
        selection, draws = self.selection(strategy), []
        for sample in selection.samples():
            moments = instruments.TwoStage(_partially_linear(sample)).moments()
            draws.append(selection.summed(moments, sample))
        (slope, *ends, se), notes = instruments.slope(moments := Estimate.pooled(draws))
        step = sample.arms[1] - sample.arms[0]
        low, high = sorted(end * step for end in ends)
        interval = Interval(slope * step, low, high, se * abs(step))
        means = tuple(
            float(sample.shares @ (sample.y + slope * (a - sample.t))) for a in sample.arms
        )
        notes += [LOCAL, *moments.notes, *_notes(selection, sample)]
        return self._effect(interval, notes, strategy, means=means)

    def _by_model(self, path: Sequence[Equation], *notes: str) -> Effect:
        means = simulation.means(self.fit, self.contrast, path, self.subgroup)
        names = [parent.name for equation in path for parent in equation.mechanism.parents]
        return self._effect(
            compared(means, self.contrast.scale),
            [*notes, *self.fit.notes_on(names)],
            means=tuple(means.values.tolist()),
        )

    def _compared(self, means: Estimate, strategy: Strategy) -> Effect:
        interval, values = compared(means, self.contrast.scale), means.values
        if self.contrast.outcome.labels and not -1e-9 <= values.min() <= values.max() <= 1 + 1e-9:
            values = values.clip(0, 1)
        return self._effect(interval, means.notes, strategy, means=tuple(values.tolist()))

    def _effect(
        self,
        interval: Interval,
        notes: Sequence[str],
        strategy: Strategy | None = None,
        **more: Any,
    ) -> Effect:
        contrast, (method, covariates, through) = self.contrast, strategy or (MODEL, (), ())
        if more:
            notes = [*notes, *contrast.treatment.caution(np.array(contrast.arms))]
            # A study says for itself what it did with rows that lack the treatment or outcome.
            filled = self.fit.schema.note_on_empty(self.fit.rows) if strategy else None
            notes += [note for note in self.fit.notes_on(contrast.names) if note != filled]
            notes += self.fit.notes_on({*self.given, *covariates, *through})
        return Effect(
            **interval._asdict(),
            range=(interval.value, interval.value),
            open_edges=(),
            control=contrast.shown[0],
            treated=contrast.shown[1],
            label=contrast.outcome.labels[contrast.label] if contrast.outcome.labels else None,
            notes=tuple(dict.fromkeys(notes)),
            method=method,
            adjusted_for=self._ordered(covariates),
            through=self._ordered(through),
            treatment=contrast.treatment.name,
            outcome=contrast.outcome.name,
            given=tuple(self.subgroup.given.items()),
            scale=contrast.scale,
            **more,
        )

    def _ordered(self, names: Collection[Hashable]) -> tuple[Hashable, ...]:
        return tuple(column.name for column in self.fit.schema.columns if column.name in names)


def _partially_linear(sample: Sample) -> PartiallyLinear:
    return FixedEffects(sample) if sample.groupings else Dose(sample)


def _notes(selection: Selection, sample: Sample) -> Iterator[str]:
    """Say which rows could not be used, which were taken together, and whose effect it is."""
    treatment, outcome = selection.contrast.names
    if lacking := (selection.rows(False, known=False) & ~selection.rows(complete=True)).sum():
        yield (
            f"{lacking:,} row(s) lack {treatment!r} or {outcome!r}. The estimate supposes that "
            "they are like the other rows with the same covariates."
        )
    if selection.ends_drawn:
        yield (
            f"Whether a row lacks {treatment!r} or {outcome!r} depends on its other cells, so "
            "those were drawn from the model. The estimate rests in part on its forms."
        )
    for name in [*selection.identifiers, *(c.name for c in [selection.cluster_column] if c)]:
        yield (
            f"Rows with the same {name!r} may be alike. {ALLOWED_FOR} To "
            "choose other groups, fit with `cluster`."
        )
    if groupings := [column.name for column in selection.groupings]:
        varies = FixedEffects(sample).varies
        note = f"Rows are compared within each label of {groupings[0]!r}."
        if not varies.all():
            note += (
                f" The effect is that in the {varies.sum():,} of its {len(varies):,} labels within "
                f"which {treatment!r} varies."
            )
        if groupings[1:]:
            note += (
                f" It supposes that the effects of {listed(groupings)} add, as in parallel trends."
            )
        yield note
