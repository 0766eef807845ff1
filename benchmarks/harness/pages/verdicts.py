"""Each claim's box: its verdict, its parts, and the way to its evidence."""

import math
import re
from html import escape

import pandas as pd

from ..claims import Standing, standings
from ..evidence import rule_link, runs_file
from ..margins import ANY
from ..registration import registrations
from ..results import Results
from ..settling import what_would_settle
from ..standings import SIGNS, shown
from ..verdicts import FAILS, HOLDS, INCONCLUSIVE, OPEN, Cell, Part
from ..workspace import JUDGED, Workspace
from .text import DASH, FAIR, REPORTED, RERUN, captioned, html

MARKS = {HOLDS: "✓", FAILS: "✗", OPEN: "?"}
SOURCES = (
    "A setting is <dfn>stated</dfn> in the paper, taken from the authors' <dfn>code</dfn>, left "
    "<dfn>open</dfn>, or <dfn>changed</dfn> against the text."
)


def css_class(verdict: str) -> str:
    return verdict.replace(" ", "-")


def badge(verdict: str) -> str:
    return f'<span class="verdict {css_class(verdict)}">{SIGNS[verdict]} {verdict}</span>'


def links(each: Standing) -> str:
    """Return the links from a verdict to its recipe, its rule's code and its runs."""
    targets = {
        "Recipe": f"{each.link}-recipe" if each.recipe else "",
        "Rule": rule_link(each),
        "Runs (CSV)": runs_file(each.claim) if len(each.runs) else "",
    }
    anchors = (
        f'<a href="{escape(target)}">{name}</a>' for name, target in targets.items() if target
    )
    return f'<span class="evidence">{" · ".join(anchors)}</span>'


def show_verdicts(chapter: str, results: Results, workspace: Workspace) -> None:
    """Show each claim of a chapter. A small run stands under the recorded verdict, if any."""
    claims = shown(chapter, results, workspace)
    own = {each.claim.id: each.judgement.measured for each in standings({chapter: results})}
    for each in claims:
        claim, recorded = each.claim, each.results is not results
        profile, label = (JUDGED, " (recorded)") if recorded else (workspace.profile, "")
        # The better recipe's standing is the claim's own, so it comes first and only once.
        others = {name: x for name, x in each.readings.items() if x.judgement is not each.judgement}
        first = next((name for name in each.readings if name not in others), "our rerun")
        lines = [
            f"<p><b>{escape(claim.text)}.</b> ({escape(claim.where)})</p>",
            _line(REPORTED, claim.published),
            _finding((RERUN if each.fair else first) + label, each, profile),
        ]
        for name, other in (others | ({FAIR: each.fair} if each.fair else {})).items():
            finding = _finding(name + label, other, profile, brief=True)
            lines.append(f'<div id="{escape(other.claim.id)}">{finding}</div>')
        lines.append(f'<p class="notice">{_footing(each)}</p>')
        if recorded:
            lines.append(_line("this run" if results.changed else "this small run", own[claim.id]))
        kind = css_class(each.verdict)
        html(f'<div class="claim {kind}" id="{escape(claim.id)}">{"".join(lines)}</div>')


def _footing(each: Standing) -> str:
    link = '<a href="verdicts.html#exploration-and-confirmation">{}</a>'.format
    if not (registered := registrations(each.chapter, each.results.profile)):
        return f"This verdict rests on {link('exploration')}: its runs were not registered."
    *earlier, last = registered
    text = f"Its runs and rule were {link('registered')} on {escape(last.date)}, as "
    text += f"<code>{last.digest}</code>."
    for own in earlier:
        text += f" That replaced <code>{own.digest}</code>, whose runs stay as exploration."
    return text


def _line(name: str, text: str) -> str:
    return f"<p><i>{name.capitalize()}:</i> {escape(text.rstrip('.'))}.</p>" if text else ""


def _finding(name: str, each: Standing, profile: str, brief: bool = False) -> str:
    """With `brief`, all but the verdict is folded."""
    measured = escape(each.judgement.measured)
    verdict = f"<p><i>{name.capitalize()}:</i> {measured}. {badge(each.verdict)}</p>"
    grounds = [f'<ul class="parts">{"".join(_part(own, each.doubt) for own in each.parts)}</ul>']
    grounds += [_line(heading, text) for heading, text in each.caveats.items()]
    if each.verdict == INCONCLUSIVE:
        grounds.append(_line("to settle it", what_would_settle(each)))
    details = [
        f"<p>{escape(each.claim.rule.__doc__ or '')}</p>",
        _cells(each),
        _recipe(each),
        f'<p class="notice">{_command(each, profile)}</p>',
    ]
    before, inside = ([], grounds + details) if brief else (grounds, details)
    return (
        f"{verdict}{''.join(before)}<p>{links(each)}</p><details><summary>Its cells, its recipe, "
        f"and a command to check it</summary>{''.join(inside)}</details>"
    )


def _part(part: Part, doubt: str) -> str:
    outcome = part.outcome
    if outcome != part.suggested:
        outcome += f"; {doubt} runs suggest that it {part.suggested}"
    return (
        f'<li class="{part.outcome}" data-mark="{MARKS[part.outcome]}">{escape(part.text)} '
        f"<small>({outcome})</small></li>"
    )


def _cells(each: Standing) -> str:
    if not (cells := each.judgement.cells):
        return ""
    caption = (
        "A cell holds if its whole interval is within what it must be, fails if it is wholly "
        "outside, and is otherwise open."
    )
    bases = "".join(
        f"<li>{escape(measure)}: {escape(basis)}.</li>"
        for measure, basis in dict.fromkeys((cell.measure, cell.basis) for cell in cells)
        if basis
    )
    if bases:
        caption += ' The margins follow <a href="verdicts.html#margins">one policy</a>.'
        caption += f'<ul class="columns">{bases}</ul>'
    return captioned(pd.DataFrame(map(_row, cells)).set_index(["measure", "setting"]), caption)


def _row(cell: Cell) -> dict[str, str]:
    mean, low, high = cell.value
    return {
        "measure": cell.measure,
        "setting": cell.setting,
        "mean": _number(mean) if math.isfinite(mean) else "unknown",
        "95% interval": _between(low, high),
        "must be": "above 0" if cell.floor == ANY else _between(cell.floor, cell.margin),
        "cell": cell.outcome + (": a run diverged" if cell.diverged else ""),
    }


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def _between(low: float, high: float) -> str:
    if math.isfinite(low) and math.isfinite(high):
        return _number(low) if low == high else f"{_number(low)} to {_number(high)}"
    if math.isfinite(low):
        return f"at least {_number(low)}"
    return f"at most {_number(high)}" if math.isfinite(high) else "unknown"


def _recipe(each: Standing) -> str:
    if not each.recipe:
        return ""
    rows = [
        {
            "setting": own.name + (f" ({own.scope})" if own.scope else ""),
            "ours": own.ours,
            "the paper's": own.papers or DASH,
            "source": own.source,
            "where": own.note or DASH,
        }
        for own in each.recipe
    ]
    table = captioned(pd.DataFrame(rows), f"The recipe. {SOURCES}")
    return f'<div class="recipe" id="{escape(each.claim.id)}-recipe">{table}</div>'


def _command(each: Standing, profile: str) -> str:
    """Offer the method's recorded run of median length, or else its whole experiment."""
    results, trials = each.results, each.results.trials
    own = results.select(method=each.claim.method, status="ok").trial
    chosen = trials[trials.trial.isin(set(own) & set(each.runs.get("trial", ())))]
    if len(chosen) and all(batch.recorded for batch in results.batches):
        lengths = chosen.groupby("trial").seconds.sum().sort_values()
        key, seconds = list(lengths.items())[(len(lengths) - 1) // 2]
        if each.processor_hours:
            seconds = 3600 * each.processor_hours / len(lengths)
        command = f"trial {key} --profile {profile}"
        what = "one of these runs, and compares it with the record,"
    else:
        name = re.sub("-(fair|as-stated|best-reading)$", "", each.claim.id)
        command = f"claim {name} --profile {profile}"
        what, seconds = "its experiment", trials.seconds.sum()
        if results.pending:
            return (
                f"<code>python -m benchmarks plan --profile {profile}</code> lists what is to run."
            )
    minutes = f"about {seconds / 60:,.0f} minutes" if seconds >= 90 else "about a minute"
    command = f"<code>python -m benchmarks {escape(command)}</code>"
    return f"{command} reruns {what} in {minutes} of processor time."
