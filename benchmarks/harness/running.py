"""Run chapters' trials side by side, and keep their results."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from . import data
from .check import means, method_means
from .costs import Costs
from .experiment import Job, experiment_of
from .files import write_table
from .git import Code
from .provenance import Origin
from .record import Entry, Record, latest
from .registration import Registrar
from .results import Results
from .settings import ChapterSettings
from .trials import NOT_RUN, PENDING, Outcome, Queue, identities
from .trials.fingerprint import code
from .workspace import Workspace


class Run:
    """One chapter on its way: which of its trials have ended, and which come next.

    Attributes:
        known: A record whose trials are not run again.
        wanted: Chooses the jobs that may run, given each with its key. The others come from
            `known`, or stay pending.
        on_change: Called with this run after each new entry, and after each round is planned.
        settings: Those of the workspace, unless others are given.
        prepared: Whether its data are in place. If not, it makes and fetches them.
        record: Every trial that is planned so far.
    """

    def __init__(
        self,
        chapter: str,
        workspace: Workspace,
        known: Record | None = None,
        wanted: Callable[[str, Job], bool] = lambda key, job: True,
        on_change: "Callable[[Run, Entry | None], None]" = lambda run, entry: None,
        *,
        settings: ChapterSettings | None = None,
        prepared: bool = False,
    ) -> None:
        self.workspace, self.known = workspace, known or Record(chapter)
        self.wanted, self.on_change = wanted, on_change
        self.experiment, self.costs = experiment_of(chapter), Costs(chapter, workspace)
        self.settings = settings = settings or workspace.settings(chapter)
        if not prepared:
            data.prepare(chapter, settings, workspace)
        missing = data.missing(chapter, settings, workspace)
        stored, profile = settings.stored(), workspace.profile
        self.record = Record(chapter, stored, {}, self.known.ended, missing, profile=profile)
        self._registrar = Registrar(chapter, profile)
        self.waiting, self._code = set[str](), code()
        self._followed_up = self.experiment.follow_up is None

    def first_round(self) -> dict[str, Job]:
        """Plan the first round. Return the jobs that must run."""
        jobs = self._plan(self.experiment.plan(self.settings, self.workspace), follows=False)
        if not self._followed_up:  # Until it is planned again, the second round stays as it was.
            later = {key: entry for key, entry in self.known.entries.items() if entry.follows}
            self.record.entries |= later
            self.record.reused |= later.keys()
        return jobs

    def second_round(self) -> dict[str, Job]:
        """Plan the follow-up from the first round's results. Return the jobs that must run."""
        self._followed_up, record = True, self.record
        if not (follow_up := self.experiment.follow_up):
            return {}
        record.entries = {key: entry for key, entry in record.entries.items() if not entry.follows}
        return self._plan(follow_up(self.settings, self.workspace, record.results()), True)

    def start(self, queue: Queue) -> None:
        self._submit(self.first_round(), queue)

    def save(self) -> Results:
        """Write the results folder, and beside it the metrics and the plot that git keeps for DVC.

        The metrics include the methods that the user added.
        """
        chapter, results, output = self.record.chapter, self.record.results(), self.workspace.output
        trials, added = results.trials, self.workspace.added_names(chapter)
        for name in sorted({*added} - {*trials.method, *trials.setting}):
            print(f"{chapter}: {name} has no trial here.")
        own = trials[trials.method.isin(added)]
        results.metrics |= method_means(own, self.experiment.row)
        results.code = self._code
        self.record.save(output / chapter)
        results.save(output / chapter)
        plot = means(trials, self.experiment.row, *self.experiment.plotted).dropna(how="all")
        shown = plot[list(self.experiment.plotted)].stack()
        metrics = results.metrics | {" / ".join(names): mean for names, mean in shown.items()}
        replace(results, metrics=metrics).save_metrics(output / "metrics" / f"{chapter}.json")
        write_table(output / "plots" / f"{chapter}.csv", plot.rename_axis("method").reset_index())
        return results

    def _plan(self, planned: Iterable[Job], follows: bool) -> dict[str, Job]:
        jobs, lacking, known = list(planned), {}, latest(self.known.ended)
        for key, job in zip(identities([job.trial for job in jobs]), jobs, strict=True):
            entry, wanted = known.get(key), self.wanted(key, job)
            if entry:
                self.record.reused.add(key)
            self.record.entries[key] = entry or Entry.scored(key, job, NOT_RUN, None, follows)
            if wanted and not (entry and entry.is_final(job.trial.limit)):
                lacking[key] = job
        return lacking

    def _submit(self, jobs: dict[str, Job], queue: Queue) -> None:
        self.waiting = set(jobs)
        queue.add(
            (job.trial, self.costs.seconds(key, job), partial(self._finish, key, job, queue))
            for key, job in jobs.items()
        )
        self._advance(queue, None)

    def _finish(self, key: str, job: Job, queue: Queue, outcome: Outcome) -> None:
        origin = Origin.here(outcome)
        follows = self.record.entries[key].follows
        entry = Entry.scored(key, job, outcome, origin, follows)
        entry = replace(entry, registration=self._registrar.confirmed(key, outcome.commit))
        self.record.entries[key] = entry
        self.record.reused.discard(key)
        self.waiting.remove(key)
        self._advance(queue, entry)

    def _advance(self, queue: Queue, entry: Entry | None) -> None:
        self.on_change(self, entry)
        if not self.waiting and not self._followed_up:
            self._submit(self.second_round(), queue)


def queue_for(workspace: Workspace, folder: Path | None = None, **options: bool) -> Queue:
    """Return a queue whose trials get the checkout's commit, and are stored in `folder`."""
    return Queue(folder or workspace.trials, Code(workspace.root), **options)


def complete(runs: list[Run], queue: Queue, minutes: float = math.inf) -> dict[str, Results]:
    """Run what the `runs` lack, for at most `minutes`. Save and return their results."""
    for each in runs:
        each.start(queue)
    queue.run(60 * minutes)
    for record in (each.record for each in runs):
        fresh = (entry for key, entry in record.entries.items() if key not in record.reused)
        faults = Counter(
            (entry.rows[0]["method"], entry.message)
            for entry in fresh
            if entry.status not in ("ok", PENDING)
        )
        for (method, message), count in faults.items():
            print(f"{record.chapter}: {count} trial(s) of {method} did not end well. {message}")
    return {each.record.chapter: each.save() for each in runs}


def run(chapter: str, workspace: Workspace, **sizes: object) -> dict[str, Results]:
    """A notebook's call: return the results of a chapter, and of those that it needs.

    It runs the experiment afresh, unless the workspace shows saved results. No record is touched.
    """
    chapters, piped = workspace.chosen([chapter]), replace(workspace, saved="", folder="").output
    in_pipeline = bool(workspace.folder) and workspace.output.resolve() == piped.resolve()
    given = [name for name, size in sizes.items() if size is not None]
    if given and (workspace.saved or in_pipeline):
        other = "saved" if workspace.saved else "folder"
        raise ValueError(f"`{given[0]}` cannot be given with this `{other}`, which has its sizes.")
    if workspace.saved and not (workspace.output / chapter).exists():
        raise ValueError(f"`saved` names {workspace.output}, which has no results of {chapter}.")
    with tempfile.TemporaryDirectory() as scratch:
        if not workspace.saved:
            workspace = replace(workspace, folder=workspace.folder or scratch)
            settings = workspace.settings(chapter, **sizes)
            runs = [Run(chapter, workspace, settings=settings, prepared=in_pipeline)]
            if not in_pipeline:
                runs += [_needed(name, workspace) for name in chapters if name != chapter]
            complete(runs, queue := queue_for(workspace, workspace.trials / "unfinished"))
            queue.forget()  # They were kept in case of a kill. The next run computes again.
        return {name: Results.load(workspace.output / name) for name in chapters}


def _needed(chapter: str, workspace: Workspace) -> Run:
    """In a larger profile it would take hours, so its trials are the record's, or stay pending."""
    if workspace.profile == "quick":
        return Run(chapter, workspace)
    return Run(chapter, workspace, Record.load(workspace.reference / chapter), lambda *_: False)


def saved_results(workspace: Workspace) -> dict[str, Results]:
    """Return the results of the chapters that have some."""
    folders = (workspace.output / name for name in workspace.chapters)
    return {f.name: Results.load(f) for f in folders if (f / "run.json").exists()}


def recorded(profile: str, workspace: Workspace) -> dict[str, Results]:
    """Return the results of the chapters that a profile's record has."""
    reference = replace(workspace, profile=profile).reference
    records = (Record.load(reference / name) for name in workspace.chapters)
    return {record.chapter: record.results() for record in records if record.entries}
