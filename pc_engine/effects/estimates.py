"""The answers: an average effect with its doubts, and its direct and indirect parts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError, listed
from ..graphs.identification import ADJUSTMENT, FRONT_DOOR, INSTRUMENT
from .expert import Question
from .sensitivity import Sensitivity

MODEL = "model"
SHOWN_QUESTIONS = 3


@dataclass(frozen=True)
class Effect:
    """How an outcome's mean changes when a treatment is set to `treated` instead of `control`.

    `CausalModel.effect` returns it. Print it to see what was compared, how, and every doubt.

    Attributes:
        value: The effect, on the `scale`. If it is not `settled`, it is the best guess given that
            the outcome does not cause the treatment.
        low: The lower end of its 95% interval, which covers chance in the rows, not a wrong graph.
        high: The upper end. With a very weak instrument, both ends are infinite.
        se: The standard error of `value`.
        means: The outcome's mean under `control`, and under `treated`. It is `None` where the
            effect is known to be nothing, as when the graph has no path.
        notes: Sentences that a reader of the number should know, one for each doubt.
        settled: False if the direction of a guessed, undirected or missed edge changes the effect.
        range: The least and greatest of the answers that guessed or undirected edges allow. On a
            found graph, it takes in their 95% intervals. If `settled`, both ends are `value`.
        open_edges: The pairs of variables on whose order that range depends.
        questions: What to ask an expert in order to settle it, most useful first. Each is a
            `Question`.
        method: What identifies the effect: `adjustment`, `instrument`, `front door`, or `model`
            for the fitted equations.
        adjusted_for: The covariates: the variables that were held equal in the comparison.
        through: The instruments, or the mediators.
        treatment: The name of what is set.
        outcome: The name of what responds.
        control: The treatment's value that is the baseline.
        treated: The value that is compared with it.
        label: For an outcome with labels, the one whose chance is compared. Otherwise it is `None`.
        given: The subgroup, as pairs of a name and its condition. `dict(effect.given)` is the
            argument that asked for it.
        scale: How the two means are compared: `difference`, `ratio` or `odds`.
        part: Which effect this is: `total`, or from `mediation`, `direct` or `indirect`.

    Example:
        This continues the example of `CausalModel`.

        >>> effect = model.effect("dose", "recovery", control=2, treated=3)
        >>> effect.settled, effect.low < 3 < effect.high
        (True, True)
        >>> [round(mean) for mean in effect.means]
        [30, 33]
    """

    value: float
    low: float
    high: float
    range: tuple[float, float]
    open_edges: tuple[tuple[Hashable, Hashable], ...]
    control: Any
    treated: Any
    label: Any
    notes: tuple[str, ...]
    settled: bool = True
    questions: tuple[Question, ...] = ()
    se: float = 0.0
    means: tuple[float, float] | None = None
    method: str = MODEL
    adjusted_for: tuple[Hashable, ...] = ()
    through: tuple[Hashable, ...] = ()
    treatment: Hashable = None
    outcome: Hashable = None
    given: tuple[tuple[Hashable, Any], ...] = ()
    scale: str = "difference"
    part: str = "total"
    _sensitivity: Sensitivity | None = field(default=None, compare=False)

    def sensitivity(self) -> Sensitivity:
        """Measure how strong a hidden cause would have to be, to account for the effect.

        It raises `InputError` unless `CausalModel.effect` found this effect by adjustment.

        Returns:
            A `Sensitivity`.

        Example:
            >>> effect.sensitivity().robustness_value > 0.5
            True
        """
        if self._sensitivity is None:
            if self.means is None:
                why = "Here there is no effect to account for."
            elif self.method == ADJUSTMENT:
                why = "This one is from `mediation`. Ask `effect` for the total effect."
            else:
                why = f"This one was found by the {self.method}."
            raise InputError(
                f"Sensitivity is measured for an effect that `effect` found by adjustment. {why}"
            )
        return self._sensitivity

    def __repr__(self) -> str:
        estimate = f"{self.value:.4g} (95% interval {self.low:.4g} to {self.high:.4g})"
        name = "Effect" if self.part == "total" else f"{self.part.capitalize()} effect"
        lines = [f"{name}: {estimate}"]
        if not self.settled:
            extent = f"The answers run from {self.range[0]:.4g} to {self.range[1]:.4g}"
            lines = [f"{name}: not settled. {extent}", f"Best guess: {estimate}"]
        lines += [comparison(self), *derivation(self)]
        lines += [f"Ask an expert: {question}" for question in self.questions[:SHOWN_QUESTIONS]]
        return "\n".join([*lines, *self.notes])


@dataclass(frozen=True)
class Mediation:
    """An effect in two parts, whose sum is the whole. As ratios or odds, their product is.

    `CausalModel.mediation` returns it.

    Attributes:
        direct: The `Effect` when the treatment changes, and the mediators stay as they would be
            under `control`.
        indirect: The `Effect` when the treatment stays `treated`, and the mediators change as it
            would change them.
        total: The `Effect` when both change.

    Example:
        This continues the example of `CausalModel`.

        >>> parts = model.mediation("age", "recovery", through=["dose"], control=40, treated=60)
        >>> round(parts.direct.value), round(parts.indirect.value)
        (-10, 3)
    """

    direct: Effect
    indirect: Effect
    total: Effect

    def __repr__(self) -> str:
        parts = self.total, self.direct, self.indirect
        estimates = [repr(part).partition("\n")[0] for part in parts]
        notes = dict.fromkeys(note for part in parts for note in part.notes)
        through = f"The indirect effect runs through {listed(self.indirect.through)}."
        how = [comparison(self.total), through, *derivation(self.total)]
        return "\n".join([*estimates, *how, *notes])


def comparison(effect: Effect) -> str:
    """Say what was compared with what."""
    what = f"the mean of {effect.outcome!r}"
    if effect.label is not None:
        quantity = "odds" if effect.scale == "odds" else "chance"
        what = f"the {quantity} that {effect.outcome!r} is {_shown(effect.label)}"
    change = "change in" if effect.scale == "difference" else "factor that multiplies"
    return (
        f"The effect is the {change} {what} "
        f"when {effect.treatment!r} is set to {_shown(effect.treated)} instead of "
        f"{_shown(effect.control)}{subgroup(effect)}."
    )


def subgroup(effect: Effect, shown: Callable[[object], str] = repr) -> str:
    conditions = [
        f"{shown(name)} is {' to '.join('any' if end in (None, '') else str(end) for end in x)}"
        if isinstance(x, tuple)
        else f"{shown(name)} is {shown(x) if isinstance(x, str) else x}"
        for name, x in effect.given
    ]
    return f", where {' and '.join(conditions)}" if conditions else ""


def derivation(effect: Effect) -> list[str]:
    """Say what the two means are, and what identifies them. An exact zero has neither."""
    if effect.means is None:
        return []
    covariates, through = listed(effect.adjusted_for), listed(effect.through)
    adjusted = f", adjusted for {covariates}" if covariates else ""
    how = {
        ADJUSTMENT: f"adjustment for {covariates or 'nothing'}",
        INSTRUMENT: f"the instrument{'s' * (len(effect.through) > 1)} {through}{adjusted}",
        FRONT_DOOR: f"the front door through {through}{adjusted}",
        MODEL: f"the model's own equations{adjusted}",
    }[effect.method]
    means = "means" if effect.label is None else "chances"
    return [f"The {means} are {effect.means[1]:.4g} against {effect.means[0]:.4g}, by {how}."]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return repr(value) if isinstance(value, str) else str(value)
