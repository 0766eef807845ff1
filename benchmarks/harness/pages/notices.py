"""What a page says of the run that it shows."""

from dataclasses import replace
from html import escape

from ..results import EXPLORATION, Batch, Results
from ..rows import LABELS
from ..trials import PENDING
from ..workspace import JUDGED, SMALL, Workspace
from .text import captioned, csv_link, fold, html, say

AGAIN = "Then run `make book`, which looks for them again."


def notice(chapter: str, results: Results, workspace: Workspace) -> None:
    """Say which run a page shows, what went wrong in it, and what it leaves out."""
    text = f"This page shows a run of the <code>{workspace.profile}</code> profile"
    if results.changed:
        sizes = (f"<code>{escape(f'{n}: {size}')}</code>" for n, size in results.changed.items())
        text += f", with {', '.join(sizes)}. Such a run earns no verdict"
    elif workspace.profile == SMALL:
        text += ", which is small"
        if (replace(workspace, profile=JUDGED).reference / chapter).exists():
            text += ". <code>make published</code> draws it from our recorded full run"
    html(f'<p class="notice">{text}.{_recorded(results.batches)}{_explored(results)}</p>')
    if results.missing:
        so = "this run earns no verdict" if len(results.trials) else "nothing was run"
        say(f"**The data were not there, so {so}.** {results.missing} {AGAIN}")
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
    first, *others = dict.fromkeys(origin.commit for origin in origins)
    commits = f"{1 + len(others)} commits" if others else f"commit <code>{escape(first)}</code>"
    at = f"{dates}, at {commits}"
    if fresh := sum(batch.count for batch in batches if not batch.recorded):
        return (
            f" {fresh} of its trials ran here. The others were recorded ({at}), so their times may "
            "be another machine's."
        )
    return f" It was recorded ({at})."


def _explored(results: Results) -> str:
    if (table := results.tables.get(EXPLORATION)) is None:
        return ""
    count = len(table.drop_duplicates(["trial", "commit"]))
    return f" Another {count:,} trials are outside its plan, as exploration: {csv_link(table)}."
