"""What an effect rests on, and what would overturn it."""

import math
from contextlib import suppress
from pathlib import Path

from markupsafe import Markup

from ...effects.dependence import ALLOWED_FOR
from ...effects.estimates import MODEL, Effect
from ...errors import InputError
from ...graphs.identification import ADJUSTMENT, FRONT_DOOR, INSTRUMENT
from .findings import Findings
from .words import Units, counted, figure, percent, say, series

# The names that are spelt out here. The table of columns marks them all.
SHOWN_COVARIATES, SHOWN_UNUSED = 10, 3


def rests_on(findings: Findings, effect: Effect) -> list[Markup]:
    source = Markup(" ").join([_source(findings), *_unused(findings)])
    return [source] if effect.means is None else [_method(effect), source, _rows(findings)]


def overturned_by(findings: Findings, effect: Effect) -> list[Markup]:
    ends = effect.treatment, effect.outcome
    if effect.means is None:
        if str(effect.control) == str(effect.treated):
            return [Markup("Nothing: choose two different values to measure an effect.")]
        return [say("Any way in which {} can change {}. To measure it, allow that edge.", *ends)]
    through = series(effect.through, "or")
    if effect.method == INSTRUMENT:
        found = [
            say("Any way for {1} to change {2} other than through {0}.", ends[0], through, ends[1]),
            say("A cause of both {} and {} that is not adjusted for.", through, ends[1]),
        ]
    elif effect.method == FRONT_DOOR:
        found = [
            say("Any way for {} to change {} other than through {}.", *ends, through),
            say("A hidden cause that {} shares with {} or with {}.", through, *ends),
        ]
    else:
        sentence = "A cause of both {} and {} that is not adjusted for. {}"
        found = [say(sentence, *ends, _strength(effect))]
    if effect.method == MODEL:
        found.append(Markup("A wrong form in one of the model's equations."))
    if not effect.settled:
        found.insert(0, Markup("An answer to one of the questions above."))
    elif effect.adjusted_for:
        sentence = "Learning that {} can change a column that is adjusted for."
        found.append(say(sentence, effect.treatment))
    else:
        found.append(say("Learning that {1} comes before {0}.", *ends))
    return found


def _method(effect: Effect) -> Markup:
    covariates, through = series(effect.adjusted_for, most=SHOWN_COVARIATES), series(effect.through)
    adjusted = say(" It adjusts for {}.", covariates) if covariates else Markup()
    if effect.method == INSTRUMENT:
        sentence = "It uses only the differences in {} that come from {}, as an instrument.{}"
        return say(sentence, effect.treatment, through, adjusted)
    if effect.method == FRONT_DOOR:
        sentence = "It follows the effect through {}, the front door, step by step.{}"
        return say(sentence, through, adjusted)
    if effect.method == ADJUSTMENT and covariates:
        return say("It adjusts for {}: it compares rows that are alike there.", covariates)
    if effect.method == ADJUSTMENT:
        sentence = "It compares rows as they stand, as if nothing caused both {} and {}."
        return say(sentence, effect.treatment, effect.outcome)
    return say("It comes from the fitted equations, and not from comparing rows.{}", adjusted)


def _source(findings: Findings) -> Markup:
    request = findings.request
    if request.graph:
        sentence = (
            "The graph in {} came from a search, and its guesses are treated as guesses."
            if findings.graph.found
            else "Your graph, in {}, is taken as true."
        )
        return say(sentence, Path(request.graph).name)
    if request.knowledge:
        sentence = (
            "A search found the graph, and may have erred. Your knowledge, in {}, is taken as true."
        )
        return say(sentence, Path(request.knowledge).name)
    return Markup("A search found the graph with no knowledge from you, and may have erred.")


def _unused(findings: Findings) -> list[Markup]:
    """A column that the user left out is taken not to matter, which is an assumption too."""
    request, sentences = findings.request, []
    used = {*findings.graph.nodes, *request.design.values()}
    if unused := [column for column in findings.table if column not in used]:
        sentences.append(say("It leaves out {}.", series(unused, most=SHOWN_UNUSED)))
    if request.reading.get("columns") or request.reading.get("drop"):
        sentences.append(Markup("At your request, only some of the file's columns were read."))
    return sentences


def _rows(findings: Findings) -> Markup:
    design, total = findings.request.design, len(findings.table)
    used = len(findings.groups.values) if findings.groups else total
    rows = counted(total, "row") if used == total else f"{used:,} of the {total:,} rows"
    weighted = say(", weighted by {}", design["weights"]) if "weights" in design else Markup()
    cases = Markup("Each is taken for an independent case")
    if "cluster" in design:
        cases = say("Those that share a {} may be alike", design["cluster"])
    elif findings.effect and any(ALLOWED_FOR in note for note in findings.effect.notes):
        cases = Markup("They are not taken for independent cases")
    verb = "compared" if findings.groups else "read"
    sentence = f"{rows} are {verb}{{}}. {{}}. The interval allows for chance, and for nothing else."
    return say(sentence, weighted, cases)


def _strength(effect: Effect) -> Markup:
    """Say how strong a hidden cause must be. An effect that is in doubt already needs none."""
    if effect.settled and not effect.low <= Units.of(effect).null <= effect.high:
        with suppress(InputError):  # Only an effect by adjustment has a sensitivity.
            found = effect.sensitivity()
            text = (
                f"To erase the effect, it would have to explain {percent(found.robustness_value)} "
                "of the variation that is left in each (the robustness value)"
            )
            if effect.label is not None and math.isfinite(found.e_value):
                text += (
                    f", or go with each by a risk ratio of {figure(found.e_value, 2)} (the E-value)"
                )
            share = percent(found.interval_robustness_value)
            return Markup(f"{text}. At {share}, the interval would reach no effect.")
    return Markup("It could move the effect either way.")
