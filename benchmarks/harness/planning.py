"""A profile's trials without running them: how many, how long, and whether each kind starts."""

import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from .experiment import Job
from .record import Record
from .running import Run
from .trials import run_trials
from .workspace import Workspace

START_SECONDS = 20


def _planned(run: Run) -> dict[str, Job]:
    """The second round is planned as if every trial of the first had been lost."""
    jobs = run.first_round()
    return jobs | run.second_round()


def _method(job: Job) -> str:
    return job.trial.labels.get("method", job.trial.function.partition(":")[2])


def estimate(chapters: list[str], workspace: Workspace) -> pd.DataFrame:
    """Return each chapter's trials, and the count and hours of those that the record lacks."""
    rows = {}
    for name in chapters:
        jobs = _planned(run := Run(name, workspace, Record.load(workspace.reference / name)))
        seconds = pd.Series({key: run.costs.seconds(key, job) for key, job in jobs.items()})
        unknown = {_method(jobs[key]) for key in seconds.index[seconds.isna()]}
        rows[name] = {
            "trials": len(run.record.entries),
            "to run": len(jobs),
            "processor hours": seconds.sum() / 3600,
            "not estimated": ", ".join(sorted(unknown)),
        }
    return pd.DataFrame(rows).T.infer_objects()


def start(chapters: list[str], workspace: Workspace) -> pd.DataFrame:
    """Run each method's largest trial for a short time. One that is still running has started."""
    rows = []
    for name in chapters:
        jobs = sorted(_planned(Run(name, workspace)).values(), key=lambda job: job.size)
        largest = {_method(job): replace(job.trial, limit=START_SECONDS) for job in jobs}
        with tempfile.TemporaryDirectory() as scratch:
            outcomes = run_trials(list(largest.values()), Path(scratch))
        for method, outcome in zip(largest, outcomes, strict=True):
            state = {"ok": "ended", "timeout": "running"}.get(outcome.status, outcome.status)
            message = outcome.message if state == "failed" else ""
            rows.append({"chapter": name, "method": method, "state": state, "message": message})
    return pd.DataFrame(rows)
