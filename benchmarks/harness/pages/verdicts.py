"""Verdicts, and notices about the run that they come from."""

import math
from html import escape

import pandas as pd

from ..claims import claims_of, judge
from ..results import Batch, Results
from ..rows import LABELS
from ..settling import what_would_settle
from ..trials import PENDING
from ..verdicts import HOLDS, INCONCLUSIVE, REPRODUCED, Cell
from ..workspace import PUBLISHED, Workspace
from .text import FAIR, RERUN, html, say, show_table, table_markup


def badge(verdict: str, reduced: bool) -> str:
    mark = " <small>(reduced size)</small>" if reduced and verdict == REPRODUCED else ""
    return f'<span class="verdict {verdict.replace(" ", "-")}">{verdict}</span>{mark}'


def notice(results: Results, workspace: Workspace) -> None:
    """Say which run a page shows, and what went wrong in it."""
    text = f"This page shows a run of the <code>{workspace.profile}</code> profile"
    if results.settings["reduced"]:
        text += ", which is of reduced size and cannot refute a claim"
    html(f'<p class="notice">{text}.{_recorded(results.batches)}</p>')
    if results.missing:
        so = "this page earns no verdict" if len(results.trials) else "nothing was run"
        say(f"**The data were not there, so {so}.** {results.missing}")
    total = len(results.trials)
    if results.pending:
        say(f"**{results.pending} of {total} trials have not run yet.** The means leave them out.")
    if len(failed := results.trials[~results.trials.status.isin(["ok", PENDING])]):
        title = f"{len(failed)} of {total} trials did not end well"
        show_table(failed[[*LABELS, "status", "message"]], folded=title)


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
    """Show each claim of a chapter, with its rule, and every cell of each protocol."""
    reduced, minutes = (
        results.settings["reduced"],
        math.ceil(results.trials.seconds.sum() / 60),
    )
    for claim in claims_of(chapter):
        protocols = (
            {RERUN.capitalize(): False, FAIR.capitalize(): True}
            if claim.fair_rule
            else {"Our rerun": False}
        )
        findings = []
        for title, fair in protocols.items():
            verdict, judgement = judge(claim, results, fair)
            settle = ""
            if verdict == INCONCLUSIVE:
                settle = f" <i>To settle it:</i> {escape(what_would_settle(judgement, reduced))}"
            findings.append(
                f"<p>{badge(verdict, reduced)} <i>{title}:</i> "
                f"{escape(judgement.measured)}.{settle}</p>"
                f"<details><summary>{judgement.count(HOLDS)} of {len(judgement.cells)} cells hold"
                f"</summary>{table_markup(pd.DataFrame(map(_row, judgement.cells)))}</details>"
            )
        html(
            f'<div class="claim" id="{claim.id}">'
            f"<p><b>{escape(claim.text)}</b> ({claim.where})</p>"
            f"<p><i>Rule.</i> {escape(claim.rule.__doc__ or '')}</p>{''.join(findings)}"
            f'<p class="notice"><code>python -m benchmarks claim {claim.id} --profile '
            f"{workspace.profile}</code> reruns its experiment in about {minutes} min of processor "
            "time.</p></div>"
        )


def _row(cell: Cell) -> dict[str, str]:
    mean, low, high = cell.value
    return {
        "setting": cell.setting,
        "measure": cell.measure,
        "mean": "unknown" if pd.isna(mean) else f"{mean:.3g}",
        "95% interval": "unknown" if pd.isna(low) else f"{low:.3g} to {high:.3g}",
        "at most": f"{cell.margin:g}",
        "cell": cell.outcome,
    }


def show_claims(this: pd.DataFrame, recorded: pd.DataFrame | None, workspace: Workspace) -> None:
    """Show a table of this run's claims, beside the `recorded` ones if given."""

    def entry(row: pd.Series) -> str:
        count = f"<small>({row.hold} of {row.cells} hold)</small>"
        text = f"{badge(row.verdict, row.reduced)}<br>{escape(row.measured)} {count}"
        if pd.isna(row.get("fair_verdict")):
            return text
        fair = f"{badge(row.fair_verdict, row.reduced)}<br>{escape(row.fair_measured)}"
        return f"{text}<br><i>Fair:</i> {fair}"

    def link(row: pd.Series) -> str:
        target = f"{row.experiment}.html#{row.name}"
        return f'<a href="{target}">{escape(row.claim)}</a> <small>({row["where"]})</small>'

    this = this.set_index("id")
    which = "Recorded" if workspace.saved == PUBLISHED else "This"
    title = f"{which} <code>{workspace.profile}</code> run"
    columns = {
        "Claim": this.apply(link, axis=1),
        "Published": this.published.map(escape),
        title: this.apply(entry, axis=1),
    }
    if recorded is not None:
        columns["Recorded <code>full</code> run"] = recorded.set_index("id").apply(entry, axis=1)
    table = pd.DataFrame(columns).reindex(this.index).reset_index(drop=True)
    html(f'<div class="claims">{table_markup(table, escape=False)}</div>')
