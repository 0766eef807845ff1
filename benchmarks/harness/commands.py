"""Each command imports only what it needs, because DVC starts a process for every stage."""

import math
import shutil
from dataclasses import dataclass, replace

from .workspace import PUBLISHED, Workspace

__all__ = [
    *("repro", "method", "claim", "trial", "published", "plan", "start", "check", "accept"),
    *("spread", "restore", "register"),
    *("synthetic", "real", "record", "page", "book", "docs"),
]


@dataclass(frozen=True)
class Request:
    """What the command line asks for."""

    names: list[str]
    workspace: Workspace
    minutes: float = math.inf
    rerun: bool = False

    @property
    def chapters(self) -> list[str]:
        return self.workspace.chosen(self.names)

    @property
    def shown(self) -> Workspace:
        """The workspace for pages that show this profile's results, and run nothing."""
        return replace(self.workspace, saved=self.workspace.profile)


def repro(request: Request) -> int:
    """Run a profile, or its named chapters, and print the path of the book."""
    from . import pipeline

    workspace, timed = request.workspace, request.minutes < math.inf
    if workspace.profile == "quick":
        if timed:
            raise ValueError("Only the larger profiles take --minutes. Name another --profile.")
        stages = pipeline.experiments(request.chapters) if request.names else []
        status = pipeline.repro(workspace, *stages, *(["--force"] if request.rerun else []))
    elif request.names or request.rerun or timed:  # A part of the work, which no stage stands for.
        record(request)
        return book(request)
    else:
        status = pipeline.repro(workspace, f"book@{workspace.profile}")
    if request.names and not status:
        return book(request)
    if not status:
        print(workspace.output / "book" / "index.html")
    return status


def method(request: Request) -> None:
    """Run only the named `added` entries, or all, and show them beside the recorded rivals."""
    from . import only
    from .binding import bind
    from .notebooks import execute_all

    workspace = only.restricted(request.names, request.workspace)
    if not (chapters := only.run(workspace)):
        raise ValueError("No chapter could be drawn without its data.")
    execute_all(chapters, workspace)
    first = bind(workspace)
    print(*[first.with_stem(name) for name in chapters], sep="\n")


def claim(request: Request) -> None:
    """Run the experiments behind the named claims afresh, and print their verdicts."""
    from .claims import claims_of, standings
    from .running import run

    workspace, names = request.workspace, request.names
    homes = {each.id: chapter for chapter in workspace.chapters for each in claims_of(chapter)}
    if not names or not homes.keys() >= set(names):
        raise ValueError(f"Name one or more of these claims: {', '.join(homes)}.")
    chapters = dict.fromkeys(homes[name] for name in names)
    for each in standings({chapter: run(chapter, workspace)[chapter] for chapter in chapters}):
        if each.claim.id in names:
            print(f"{each.claim.id}: {each.verdict}. {each.judgement.measured}.")
            for heading, text in each.remarks.items():
                print(f"  {heading}: {text}.")


def trial(request: Request) -> bool:
    """Rerun the recorded trials with these keys, and compare; exit 1 if one ends otherwise."""
    from .rerunning import rerun_one

    if not request.names:
        raise ValueError("Name a trial by its key, from the column `trial` of a claim's runs.")
    return [rerun_one(key, request.workspace) for key in request.names].count(False) > 0


def published(request: Request) -> None:
    """Draw the book, or only its named pages, from the profile's record, with no training."""
    from .binding import bind
    from .notebooks import execute_all, other_pages
    from .running import recorded

    workspace = replace(request.workspace, saved=PUBLISHED)
    if not (chapters := recorded(workspace.profile, workspace)):
        raise ValueError(f"There is no record of {workspace.profile}.")
    pages = [*other_pages(workspace), *chapters]
    if unknown := [name for name in request.names if name not in pages]:
        raise ValueError(f"No page {', '.join(unknown)}. Choose from {', '.join(pages)}.")
    shutil.rmtree(workspace.output, ignore_errors=True)
    for name, results in chapters.items():
        results.save(workspace.output / name)
    execute_all(request.names or pages, workspace)
    print(bind(workspace))


def docs(request: Request) -> None:
    """Write docs/results.md, and the README's findings and picture, from the record of `full`."""
    from .documents import documents
    from .files import replacing
    from .running import recorded

    for path, text in documents(recorded("full", request.workspace), request.workspace).items():
        with replacing(path) as scratch:
            scratch.write_text(text, "utf-8")
        print(path)


def plan(request: Request) -> None:
    """A dry run: print the trials that the profile's record lacks, and their estimated hours."""
    from .planning import estimate

    table = estimate(request.chapters, request.workspace)
    print(table.to_string(float_format="{:,.2f}".format))
    hours, lacking = table["processor hours"].sum(), table["to run"].sum()
    print(
        f"{lacking:,} of {table.trials.sum():,} trials to run, about {hours:,.1f} processor hours"
    )


def start(request: Request) -> bool:
    """Run each method's largest trial for some seconds; exit 1 if one fails."""
    from . import planning

    print((table := planning.start(request.chapters, request.workspace)).to_string(index=False))
    return table.state.eq("failed").any()


def check(request: Request) -> bool:
    """Compare the named chapters' results, or all, with the record; exit 1 if one is worse."""
    from .check import check, refuse_stale

    refuse_stale(request.chapters, request.workspace)
    return not check(request.chapters, request.workspace)


def accept(request: Request) -> None:
    """Make the results the record, for the named chapters or for all."""
    from . import recording
    from .check import refuse_stale

    if request.workspace.profile == "quick":  # The larger records name each trial's commit.
        refuse_stale(request.chapters, request.workspace)
    recording.accept(request.chapters, request.workspace)


def spread(request: Request) -> None:
    """Measure how far the figures move on other processors, which sets the check's tolerances."""
    from .spread import measure

    measure(request.chapters, request.workspace)


def restore(request: Request) -> None:
    """Bring back into the profile's record the trials that only git's history has."""
    from . import history

    if request.workspace.profile == "quick":
        raise ValueError("The record of quick keeps no history. Name another --profile.")
    history.restore(request.chapters, request.workspace)


def register(request: Request) -> None:
    """Fix a chapter's runs and rules in a commit, before `full` makes those runs."""
    from . import registering

    if len(request.names) != 1 or request.names[0] not in request.workspace.chapters:
        raise ValueError(f"Name one chapter of {', '.join(request.workspace.chapters)}.")
    made = registering.register(request.names[0], request.workspace)
    print(f"{len(made.trials)} trials are registered, as {made.digest}.")


def synthetic(request: Request) -> None:
    """Make the synthetic data of the named chapters."""
    from .data import generate

    for name in request.chapters:
        generate(name, request.workspace.settings(name), request.workspace)


def real(request: Request) -> None:
    """Copy or download every real data set, and check it."""
    from .data import fetch_all

    print(fetch_all(request.workspace) or "The real data are here, and checked.")


def record(request: Request) -> None:
    """Run what a larger profile's record lacks, with all the chapters' trials in one queue."""
    from . import recording, rerunning

    if request.workspace.profile == "quick":
        raise ValueError("The record of quick is made by `accept`. Name another --profile.")
    work = rerunning.rerun if request.rerun else recording.grow
    work(request.chapters, request.workspace, request.minutes)


def page(request: Request) -> None:
    """Execute the named chapters' notebooks at the profile's sizes, outside DVC."""
    from .data import prepare
    from .notebooks import execute_all

    workspace = replace(request.workspace, folder=f"results/{request.workspace.profile}")
    for name in request.chapters:
        prepare(name, workspace.settings(name), workspace)
    execute_all(request.chapters, workspace)


def book(request: Request) -> int:
    """Draw the pages that no stage has drawn, or only the named chapters', and bind the book."""
    from .binding import bind
    from .notebooks import execute_all, other_pages

    workspace = request.workspace
    chapters = [] if workspace.profile == "quick" else request.chapters
    execute_all([*chapters, *([] if request.names else other_pages(workspace))], request.shown)
    first = bind(workspace)
    print(*[first.with_stem(name) for name in request.names] or [first], sep="\n")
    return 0
