"""The two groups of rows that an effect compares, and how alike they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from ...effects.analysis import Analysis
from ...effects.estimates import Effect
from ...effects.sample import Sample
from ...graphs.identification import FRONT_DOOR, INSTRUMENT
from ...scm.columns import Column
from .words import figure, name, say

# A row is near a dose within this share of the step between the two doses, but always within the
# first of these shares of the dose's deviation, and never beyond the second.
NEAR, NEAREST, FARTHEST = 0.25, 0.1, 0.5
ALIKE = (
    "Where both groups have rows, like is compared with like. Where only one has, the estimate "
    "leans on the form of its model."
)
UNADJUSTED = "Nothing is adjusted for, so the groups are compared as they stand."
BY_INSTRUMENT = (
    "An instrument compares these groups, and not the treated with the untreated. The more their "
    "treatments differ, the more it can tell. The picture adjusts for nothing."
)


@dataclass(frozen=True, eq=False)
class Groups:
    """Two groups of rows along one measure.

    Attributes:
        measure: What is measured.
        column: The column in whose units it is, or None if it is a chance.
        values: The measure in each row that the estimate reads.
        weights: How much each of those rows counts.
        members: Which of them are in the baseline group, and which in the other.
        titles: What the rows of each group have in common.
        advice: How to read the picture.
    """

    measure: Markup
    column: Column | None
    values: np.ndarray
    weights: np.ndarray
    members: tuple[np.ndarray, ...]
    titles: tuple[Markup, ...]
    advice: str


def groups(analysis: Analysis, effect: Effect) -> Groups:
    """Return the groups from the rows, covariates and learners of the estimate itself."""
    sample, expected = analysis.study.expected_treatment(effect)
    treatment, shown = analysis.contrast.treatment, (effect.control, effect.treated)
    informed = bool(effect.adjusted_for or effect.through)
    given = ", given what is adjusted for" + " and the mediators" * (effect.method == FRONT_DOOR)
    column: Column | None = treatment
    measure, values, advice = name(treatment.name), sample.t, ALIKE if informed else UNADJUSTED
    if effect.method == INSTRUMENT:
        state, instrument = (
            analysis.fit.completed()[sample.rows],
            analysis.fit.schema[effect.through[0]],
        )
        values, advice = state[:, treatment.position], BY_INSTRUMENT
        members, titles = _by_instrument(instrument, state[:, instrument.position], sample)
    elif analysis.contrast.of_labels:
        measure = say("The chance that {} is {}", treatment.name, effect.treated)
        measure += say(" and not {}", effect.control) if treatment.labels[2:] else ""
        column, values, measure = None, expected.clip(0, 1), measure + given * informed
        members = sample.t == 0, sample.t == 1
        titles = tuple(say("{} is {}", treatment.name, value) for value in shown)
    else:
        if informed:
            measure, values = say(f"The expected {{}}{given}", treatment.name), expected
        members, titles = _near(treatment, analysis.contrast.arms, shown, sample)
        advice += " The estimate also reads the rows with other values."
    rows = sample.eligible
    members = tuple(group[rows] for group in members)
    return Groups(measure, column, values[rows], sample.weights[rows], members, titles, advice)


def _near(
    treatment: Column, doses: list[float], shown: tuple[Any, Any], sample: Sample
) -> tuple[tuple[np.ndarray, ...], tuple[Markup, ...]]:
    deviation = sample.t[sample.eligible].std()
    reach = np.clip(NEAR * np.ptp(doses), NEAREST * deviation, FARTHEST * deviation)
    members = tuple(np.abs(sample.t - dose) <= reach for dose in doses)
    titles = []
    for dose, value, rows in zip(doses, shown, members, strict=True):
        exact = rows.any() and (sample.t[rows] == dose).all()
        within = reach * (np.ptp(treatment.labels) if treatment.labels else 1)
        unit = " points" if treatment.percent else " days" if treatment.dates else ""
        within = figure(float(f"{100 * within if treatment.percent else within:.2g}"))
        near = "" if exact else f"within {within}{unit} of "
        titles.append(say(f"{{}} is {near}{{}}", treatment.name, value))
    return members, tuple(titles)


def _by_instrument(
    instrument: Column, values: np.ndarray, sample: Sample
) -> tuple[tuple[np.ndarray, ...], tuple[Markup, ...]]:
    """Split the rows by the instrument's two commonest labels, or at its median."""
    if instrument.labels:
        codes = np.sort(np.argsort(-np.bincount(values[sample.eligible].astype(int)))[:2])
        titles = (say("{} is {}", instrument.name, instrument.labels[code]) for code in codes)
        return tuple(values == code for code in codes), tuple(titles)
    middle = np.median(values[sample.eligible])
    high = values > middle if middle < values[sample.eligible].max() else values == middle
    return (~high, high), tuple(say(f"{{}} is {end}", instrument.name) for end in ("low", "high"))
