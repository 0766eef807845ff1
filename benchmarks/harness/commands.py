"""Each command imports only what it needs, because DVC starts a process for every stage."""

import math
import shutil
from dataclasses import dataclass, replace

from .workspace import PUBLISHED, Workspace

__all__ = [
    *("repro", "method", "claim", "trial", "published", "plan", "start", "check", "accept"),
    *("spread", "restore"),
    *("data", "library", "generate", "fetch", "update", "front", "page", "book", "docs"),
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

    workspace = request.workspace
    if request == Request([], replace(workspace, profile=workspace.default_profile)):
        if not (status := pipeline.repro(workspace)):
            print(workspace.output / "book" / "index.html")
        return status
    from .binding import bind
    from .data import prepare
    from .notebooks import execute_all, other_pages

    prepare(request.chapters, workspace)
    _run(request.chapters, request)
    front = [] if request.names else other_pages(workspace)
    execute_all([*request.chapters, *front], request.shown)
    first = bind(workspace)
    print(*[first.with_stem(name) for name in request.names] or [first], sep="\n")
    return 0


def _run(chapters: list[str], request: Request) -> None:
    """`quick` runs afresh, to be checked against its record. The larger profiles add to theirs."""
    from . import recording, rerunning
    from .running import Run, complete, queue_for

    workspace = request.workspace
    if request.rerun:
        rerunning.rerun(chapters, workspace, request.minutes)
    elif workspace.profile != "quick":
        recording.grow(chapters, workspace, request.minutes)
    else:
        queue = queue_for(workspace, cheapest_first=request.minutes < math.inf)
        complete([Run(name, workspace) for name in chapters], queue, request.minutes)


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
    for each in standings({chapter: run(chapter, workspace) for chapter in chapters}):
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
    """Compare the profile's results with its record; exit 1 on a worse or missing figure."""
    from .check import check

    return not check(request.chapters, request.workspace)


def accept(request: Request) -> None:
    """Make the results the record, for the named chapters or for all."""
    from . import recording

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


def data(request: Request) -> None:
    """Make and fetch every chapter's data, and note what each chapter now depends on."""
    from . import stamps
    from .data import missing, prepare

    workspace = request.workspace
    prepare(workspace.chapters, workspace)
    advice = (line for name in workspace.chapters for line in missing(name, workspace).splitlines())
    print("\n".join(dict.fromkeys(advice)) or "The real data are here, and checked.")
    stamps.write_library(workspace)
    stamps.write_inputs(workspace)


def library(request: Request) -> None:
    """Note the installed code and versions."""
    from . import stamps

    stamps.write_library(request.workspace)


def generate(request: Request) -> None:
    """Make the synthetic data of the named chapters."""
    from .data import generate

    for name in request.chapters:
        generate(name, request.workspace)


def fetch(request: Request) -> None:
    """Copy or download the named real data sets, or those of the named chapters, and check them."""
    from . import fetching
    from .data import sources

    workspace = request.workspace
    chosen = every = sources(workspace.chapters, workspace)
    if request.names:
        chapters = [name for name in request.names if name not in every]
        chosen = {name: every[name] for name in request.names if name in every}
        chosen |= sources(workspace.chosen(chapters) if chapters else [], workspace)
    for name, source in chosen.items():
        print(fetching.fetch(source, workspace.data / name) or f"{name}: checked")


def update(request: Request) -> None:
    """After `data`, run and draw those of the named chapters, or of all, whose inputs changed."""
    from . import stamps

    if stale := [
        name for name in request.chapters if not stamps.is_current(name, request.workspace)
    ]:
        from .notebooks import execute_all

        _run(stale, request)
        execute_all(stale, request.shown)
        for name in stale:
            stamps.mark_current(name, request.workspace)


def front(request: Request) -> None:
    """Draw the pages that are no chapters: the front page, the claims and the guides."""
    from .notebooks import execute_all, other_pages

    execute_all(other_pages(request.workspace), request.shown)


def page(request: Request) -> None:
    """Execute the named notebooks. A chapter's runs its experiment afresh."""
    from .notebooks import execute_all

    execute_all(request.names, request.workspace)


def book(request: Request) -> None:
    """Bind the executed notebooks into the book."""
    from .binding import bind

    print(bind(request.workspace))
