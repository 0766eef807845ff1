"""The answer in words: its size, how sure it is, and every doubt."""

import math
from dataclasses import dataclass, field, replace

from markupsafe import Markup, escape

from ...effects.estimates import Effect, Mediation
from ...graphs.graph import Kind
from ...graphs.identification import INSTRUMENT
from . import charts
from .findings import Findings
from .words import Units, condition, counted, percent, say, series

SHOWN_PAIRS = 3
# Two normal shapes have this share of their area in common at 2.3 deviations apart.
LITTLE_OVERLAP = 0.25


@dataclass(frozen=True)
class Answer:
    """A `status` of a word or two, a `headline`, and the sentences that qualify it."""

    status: str
    headline: Markup
    details: list[Markup] = field(default_factory=list)


def answer(findings: Findings) -> Answer:
    request, effect = findings.request, findings.effect
    if not request.question:
        return _without_a_question(findings)
    if effect is None:
        headline = say("These data cannot tell the effect of {} on {}.", *request.ends)
        return Answer("No answer", headline, [escape(findings.refusal)])
    found = of_effect(effect, units := units_of(findings, effect))
    more = [_split(findings.parts, units) if findings.parts else None, _choices(findings, effect)]
    return replace(found, details=[*found.details, *filter(None, more)])


def units_of(findings: Findings, effect: Effect) -> Units:
    return Units.of(effect, dates=findings.fit.schema[effect.outcome].dates is not None)


def of_effect(effect: Effect, units: Units) -> Answer:
    """Only a settled effect whose interval leaves out "no change" gets a number as its headline."""
    setting, what, where = compared(effect), quantity(effect), _where(effect)
    claim = say(f"{{}} {_verb(effect, units)} on average{{}}", setting, what, where)
    interval = f"95% interval is {units.span(effect.low, effect.high)}"
    interval = interval.replace("is from", "runs from")
    if not effect.settled:
        headline = say("The effect of {} on {} is not settled.", effect.treatment, effect.outcome)
        extent = say(
            "It depends on which columns come first, and the data cannot tell that. If you set {}, "
            f"the effect on {{}} may be {_anything(units.span(*effect.range))}{{}}.",
            *(setting, what, where),
        )
        if not effect.range[0] <= effect.low <= effect.high <= effect.range[1]:
            extent += " Chance in the rows widens that."
        guess = say(f"The best guess is that setting {{}}. Its {interval}.", claim)
        return Answer("Not settled", headline, [extent, guess])
    if effect.means is None:
        reason = Markup("This follows from what you gave, and was not measured in the data.")
        headline = say("Setting {} does not change {}{}.", setting, what, where)
        return Answer("No effect, by assumption", headline, [reason])
    if effect.low <= units.null <= effect.high:
        headline = say(
            "The data do not show whether setting {} raises or lowers {}{}.", setting, what, where
        )
        if math.isinf(effect.high - effect.low):
            detail = Markup("They set no bounds on the effect, so it may have any size.")
        else:
            detail = say(
                f"The estimate is {units.change(effect.value)}, but its {interval}. That is no "
                "proof that there is no effect. {}",
                _means(effect, units),
            )
        return Answer("Not clear", headline, [detail])
    detail = say(f"The {interval}. {{}}", _means(effect, units))
    return Answer("The answer", say("Setting {}.", claim), [detail])


def compared(effect: Effect) -> Markup:
    return say("{} to {} instead of {}", effect.treatment, effect.treated, effect.control)


def quantity(effect: Effect) -> Markup:
    if effect.label is None:
        return say("{}", effect.outcome)
    measure = "odds" if effect.scale == "odds" else "chance"
    return say(f"the {measure} that {{}} is {{}}", effect.outcome, effect.label)


def doubts(findings: Findings) -> list[Markup]:
    """Return whatever could make the answer wrong, from the estimate, the checks and the file."""
    effect, parts = findings.effect, findings.parts
    if effect is None:
        notes = findings.fit.notes_on(findings.request.ends) if findings.refusal else findings.notes
        return list(map(escape, dict.fromkeys([*notes, *findings.reading_notes])))
    # The estimate's own doubts come before the search's remarks on the table.
    notes = sorted(effect.notes, key=lambda note: note in findings.graph.cautions)
    if parts:
        own = dict.fromkeys(note for part in vars(parts).values() for note in part.notes)
        notes += [f"Of the two parts: {note}" for note in own if note not in effect.notes]
    if findings.refusal:
        notes.append(f"The effect could not be split into parts. {findings.refusal}")
    found = [*map(escape, notes), *_on_overlap(findings, effect), *_denials(findings, effect)]
    return found + [escape(f"In reading the file: {note}") for note in findings.reading_notes]


def _verb(effect: Effect, units: Units) -> str:
    """Return "raises {} by 6.0", or the like."""
    if units.null:
        return f"multiplies {{}} by {units.number(effect.value)}"
    return f"{'lowers' if effect.value < 0 else 'raises'} {{}} by {units.size(effect.value)}"


def _anything(span: str) -> str:
    return f"anything {span}" if span.startswith("from") else span


def _where(effect: Effect) -> Markup:
    conditions = [condition(*pair) for pair in effect.given]
    return (
        say(", among rows where {}", series(conditions, most=len(conditions)))
        if conditions
        else Markup()
    )


def _means(effect: Effect, units: Units) -> Markup:
    if effect.means is None or "days" in units.unit:
        return Markup()
    before, after = effect.means
    if effect.label is None:
        plain = Units.of(_as_difference(effect, before, after))
        return say(
            f"The mean of {{}} would be {plain.number(after)} instead of {plain.number(before)}, "
            "in that column's units.",
            effect.outcome,
        )
    texts = [percent(mean) for mean in (after, before)]
    if texts[0] == texts[1] or (units.decimals and not units.null and min(effect.means) > 0.01):
        texts = [f"{mean:.{max(1, units.decimals)}%}" for mean in (after, before)]
    return Markup("The chance would be {} instead of {}.").format(*texts)


def _as_difference(effect: Effect, before: float, after: float) -> Effect:
    if effect.scale == "difference":
        return effect
    low, high = sorted(before * (end - 1) for end in (effect.low, effect.high))
    return replace(effect, scale="difference", value=after - before, low=low, high=high)


def _split(parts: Mediation, units: Units) -> Markup:
    indirect, direct = (units.estimate(part) for part in (parts.indirect, parts.direct))
    sentence = f"The part that runs through {{}} is {indirect}. The rest is {direct}."
    return say(sentence, series(parts.indirect.through))


def _choices(findings: Findings, effect: Effect) -> Markup:
    """Say what was chosen on the user's behalf."""
    asked, schema, sentences = findings.request.question, findings.fit.schema, []
    labels = len(schema[effect.treatment].labels)
    if labels != 2 and not asked.keys() & {"control", "treated"}:
        usual = "two commonest labels" if labels else "upper and lower quartiles"
        sentence = f"The values compared are the {usual} of {{}}. Choose others with"
        sentences.append(
            say(f"{sentence} {_flag('control')} and {_flag('treated')}.", effect.treatment)
        )
    if (labels := len(schema[effect.outcome].labels)) > 2 and "label" not in asked:
        sentence = f"{{}} has {labels:,} labels, and {_flag('label')} chooses another."
        sentences.append(say(sentence, effect.outcome))
    return Markup(" ").join(sentences)


def _flag(name: str) -> str:
    return f"<code>--{name}</code>"


def _on_overlap(findings: Findings, effect: Effect) -> list[Markup]:
    """Say at the top what the picture of the groups shows, if it is bad."""
    if not findings.groups or effect.method == INSTRUMENT:
        return []
    histogram = charts.of_groups(findings.groups)
    if not histogram.shares.any(axis=1).all():
        fault = "No row is near one of the two values, so the effect is read from other values."
    elif effect.adjusted_for and histogram.common < LITTLE_OVERLAP:
        fault = "The two groups have little in common, so few rows are compared with their like."
    else:
        return []
    return [Markup(f'{fault} See <a href="#overlap">how they overlap</a>.')]


def _denials(findings: Findings, effect: Effect) -> list[Markup]:
    """A link that the graph lacks matters if it touches the effect, and is not adjusted away."""
    own = {effect.treatment, effect.outcome, *effect.through}
    denied = findings.checks.denied
    pairs = [
        say("{} with {}", *pair)
        for pair in zip(denied.variable, denied.other, strict=True)
        if own.intersection(pair) and not set(effect.adjusted_for).intersection(pair)
    ]
    if not pairs:
        return []
    sentence = (
        "The data contradict the graph near this effect: they link {}, which the graph does not "
        'explain. It may lack an edge or a hidden cause. See <a href="#checks">the checks</a>.'
    )
    return [say(sentence, series(pairs, most=SHOWN_PAIRS))]


def _without_a_question(findings: Findings) -> Answer:
    graph = findings.graph
    size = f"{counted(len(graph.edges), 'edge')} among {counted(len(graph.nodes), 'variable')}"
    if graph.found:
        known = sum(map(graph.is_known, graph.edges))
        undirected = len(graph.pairs(Kind.UNDIRECTED))
        guessed = len(graph.edges) - known - undirected
        found = f"A search found {size}."
        if graph.edges:
            found += f" The direction is known for {known}, guessed for {guessed}"
            found += f" and open for {undirected}."
    else:
        found = f"Your graph has {size}."
    advice = f"To estimate one, add {_flag('treatment')} and {_flag('outcome')}."
    details = [Markup(advice), escape(f"{found} {checked(findings)}")]
    return Answer("No question", Markup("No effect was asked for."), details)


def checked(findings: Findings) -> str:
    """Say how many of the graph's independences the data deny."""
    if not (tested := findings.checks.tested):
        return "The graph implies nothing that the data could deny."
    return (
        f"The graph implies that {counted(tested, 'pair')} of columns "
        f"{'is' if tested == 1 else 'are'} unrelated once their causes are fixed. The data "
        f"contradict that for {len(findings.checks.denied) or 'none'} of them."
    )
