"""Verdicts, and notices about the run that they come from."""

import math
from html import escape

import pandas as pd

from ..results import Batch, Results
from ..rows import LABELS
from ..settling import what_would_settle
from ..standings import SIGNS, Standing, agreements, recorded_standings, standings
from ..trials import PENDING
from ..verdicts import HOLDS, INCONCLUSIVE, Cell
from ..workspace import Workspace
from .text import FAIR, REPORTED, RERUN, fold, html, say, table_markup

# The profile that is too small to judge by, and the one whose record is shown in its place.
SMALL, JUDGED = "quick", "full"


def badge(verdict: str) -> str:
    return f'<span class="verdict {verdict.replace(" ", "-")}">{SIGNS[verdict]} {verdict}</span>'


def small(marks: list[str]) -> str:
    return f" <small>({'; '.join(marks)})</small>" if marks else ""


def captioned(table: pd.DataFrame, caption: str, *, escaped: bool = True) -> str:
    markup = table_markup(table, escape=escaped)
    return f'<figure class="tabular"><figcaption>{caption}</figcaption>{markup}</figure>'


def notice(results: Results, workspace: Workspace) -> None:
    """Say which run a page shows, and what went wrong in it."""
    text = f"This page shows a run of the <code>{workspace.profile}</code> profile"
    if workspace.profile == SMALL:
        text += ", which is small. <code>make published</code> draws it from our recorded full run"
    html(f'<p class="notice">{text}.{_recorded(results.batches)}</p>')
    if results.missing:
        so = "this run earns no verdict" if len(results.trials) else "nothing was run"
        say(f"**The data were not there, so {so}.** {results.missing}")
    total = len(results.trials)
    if results.pending:
        say(f"**{results.pending} of {total} trials have not run yet.** The means leave them out.")
    if len(failed := results.trials[~results.trials.status.isin(["ok", PENDING])]):
        caption = "Each trial that failed or ran out of time, with the reason."
        table = captioned(failed[[*LABELS, "status", "message"]], caption)
        html(fold(f"{len(failed)} of {total} trials did not end well", table))


def _recorded(batches: list[Batch]) -> str:
    if not (origins := [batch.origin for batch in batches if batch.recorded]):
        return ""
    dates = " to ".join(sorted({min(o.date for o in origins), max(o.date for o in origins)}))
    commits = ", ".join(dict.fromkeys(f"<code>{escape(o.commit)}</code>" for o in origins))
    if fresh := sum(batch.count for batch in batches if not batch.recorded):
        return (
            f" {fresh} of its trials ran here. The others were recorded ({dates}, at commit "
            f"{commits}), so their times may be another machine's."
        )
    return f" It was recorded ({dates}, at commit {commits})."


def show_verdicts(chapter: str, results: Results, workspace: Workspace) -> None:
    """Show each claim of a chapter. A small run stands under the recorded verdict, if any."""
    recorded = recorded_standings(chapter, JUDGED, workspace) if workspace.profile == SMALL else {}
    agreement = agreements(chapter, results, workspace) if recorded else {}
    minutes = math.ceil(results.trials.seconds.sum() / 60)
    for this in standings({chapter: results}):
        claim = this.claim
        shown, label = recorded.get(claim.id, this), " (recorded)" * (claim.id in recorded)
        protocols = {RERUN: shown, FAIR: shown.fair} if shown.fair else {"our rerun": shown}
        lines = [
            f"<p><b>{escape(claim.text)}.</b> ({escape(claim.where)})</p>",
            _line(REPORTED, claim.published),
            *(_finding(name + label, each) for name, each in protocols.items()),
            _line("choices that the paper leaves open", claim.choices),
            _line("the rule was rewritten after a first look at results", claim.rewritten),
        ]
        if label:
            lines.append(_line("this small run", f"{this.measured}. It {agreement[claim.id]}"))
        details = [
            f"<p>{escape(claim.rule.__doc__ or '')}</p>",
            *(_cells(name + label, each) for name, each in protocols.items()),
            f'<p class="notice"><code>python -m benchmarks claim {claim.id} --profile '
            f"{workspace.profile}</code> reruns its experiment in about {minutes} min of processor "
            "time.</p>",
        ]
        lines.append(fold("The rule, its cells and the command", "".join(details)))
        kind = shown.verdict.replace(" ", "-")
        html(f'<div class="claim {kind}" id="{claim.id}">{"".join(lines)}</div>')


def _line(name: str, text: str) -> str:
    return f"<p><i>{name.capitalize()}:</i> {escape(text.rstrip('.'))}.</p>" if text else ""


def _finding(name: str, standing: Standing) -> str:
    marks = small(standing.qualifications)
    line = (
        f"<p><i>{name.capitalize()}:</i> {escape(standing.judgement.measured)}. "
        f"{badge(standing.verdict)}{marks}</p>"
    )
    if standing.verdict == INCONCLUSIVE:
        line += _line("to settle it", what_would_settle(standing.judgement, standing.reduced))
    return line


def _cells(name: str, standing: Standing) -> str:
    if not (cells := standing.judgement.cells):
        return ""
    caption = (
        f"{name.capitalize()}: {standing.judgement.count(HOLDS)} of {len(cells)} cells hold, for "
        f"the paper's {escape(standing.claim.where)}. A cell holds if its whole interval is at "
        "most the margin, fails if it is all above it, and is otherwise open."
    )
    return captioned(pd.DataFrame(map(_row, cells)), caption)


def _row(cell: Cell) -> dict[str, str]:
    mean, low, high = cell.value
    if pd.isna(low) or pd.isna(high):
        within = "unknown"
    elif math.isinf(low) or math.isinf(high):
        within = f"above {low:.3g}" if math.isfinite(low) else f"below {high:.3g}"
        within = within if math.isfinite(low) or math.isfinite(high) else "unknown"
    else:
        within = f"{low:.3g} to {high:.3g}"
    return {
        "setting": cell.setting,
        "measure": cell.measure,
        "mean": f"{mean:.3g}" if math.isfinite(mean) else "unknown",
        "95% interval": within,
        "margin": f"{cell.margin:.3g}",
        "cell": cell.outcome,
    }
