"""The answer in words: its size, how sure it is, and what was chosen for the user."""

import math
from dataclasses import dataclass, field, replace

from markupsafe import Markup, escape

from ...effects.estimates import Effect, Mediation
from ...graphs.graph import Kind
from ...scm.columns import Column
from .findings import Findings
from .plain import Plain
from .words import Units, condition, counted, percent, say, series


@dataclass(frozen=True)
class Answer:
    """A `status` of a word or two, a `headline`, its `details`, and the `choices` behind it."""

    status: str
    headline: Markup
    details: list[Markup] = field(default_factory=list)
    choices: Markup = field(default_factory=Markup)


def answer(findings: Findings) -> Answer:
    request, effect = findings.request, findings.effect
    if not request.question:
        return _without_a_question(findings)
    if effect is None:
        headline = say("These data cannot tell the effect of {} on {}.", *request.ends)
        return Answer("No answer", headline, [Plain(findings.graph.nodes)(findings.refusal)])
    outcome = findings.fit.schema[effect.outcome]
    found = of_effect(effect, outcome)
    parts = [_split(findings.parts, Units.of(effect, outcome))] if findings.parts else []
    return replace(found, details=[*found.details, *parts], choices=_choices(findings, effect))


def of_effect(effect: Effect, outcome: Column) -> Answer:
    """Only a settled effect whose interval leaves out "no change" gets a number as its headline."""
    units = Units.of(effect, outcome)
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
        if any(question.source == effect.outcome for question in effect.questions):
            guess += say(" It supposes that {} cannot change {}.", effect.outcome, effect.treatment)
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
                _means(effect, outcome, units),
            )
        return Answer("Not clear", headline, [detail])
    detail = say(f"The {interval}. {{}}", _means(effect, outcome, units))
    return Answer("The answer", say("Setting {}.", claim), [detail])


def compared(effect: Effect) -> Markup:
    return say("{} to {} instead of {}", effect.treatment, effect.treated, effect.control)


def quantity(effect: Effect) -> Markup:
    if effect.label is None:
        return say("{}", effect.outcome)
    measure = "odds" if effect.scale == "odds" else "chance"
    return say(f"the {measure} that {{}} is {{}}", effect.outcome, effect.label)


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


def _means(effect: Effect, outcome: Column, units: Units) -> Markup:
    if effect.means is None or outcome.dates:
        return Markup()
    before, after = effect.means
    if effect.label is None:
        plain = Units.of(_as_difference(effect, before, after), outcome)
        texts = [plain.number(mean) + "%" * outcome.percent for mean in (after, before)]
        unit = "" if outcome.percent else ", in that column's units"
        sentence = f"The mean of {{}} would be {texts[0]} instead of {texts[1]}{unit}."
        return say(sentence, effect.outcome)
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
    """Say what was chosen on the user's behalf, why, and how to choose otherwise."""
    values = {"control": effect.control, "treated": effect.treated}
    reasons = {flag: why for flag, why in zip(values, findings.reasons, strict=True) if why}
    labels, sentences = len(findings.fit.schema[effect.treatment].labels), []
    if len(reasons) == 2 or (reasons and labels != 2):  # Of two labels, one leaves no choice.
        chosen = [say(f"{{}} ({why})", values[flag]) for flag, why in reasons.items()]
        flags = " and ".join(map(_flag, reasons))
        sentence = f"For {{}}, the report chose {{}}. To choose for yourself, add {flags}."
        sentences.append(say(sentence, effect.treatment, series(chosen)))
    if effect.label is not None and "label" not in findings.request.question:
        count = len(findings.fit.schema[effect.outcome].labels)
        sentence = (
            f"Of the {count:,} labels of {{}}, {{}} is counted. {_flag('label')} picks another."
        )
        sentences.append(say(sentence, effect.outcome, effect.label))
    return Markup(" ").join(sentences)


def _flag(name: str) -> str:
    return f"<code>--{name}</code>"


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
