"""Make and fetch chapters' data."""

from collections.abc import Iterable

from . import fetching, synthetic
from .experiment import experiment_of
from .workspace import Workspace


def sources(chapters: Iterable[str], workspace: Workspace) -> dict[str, fetching.Source]:
    return {
        name: source
        for chapter in chapters
        for name, source in experiment_of(chapter).reads(workspace.settings(chapter)).items()
    }


def generate(chapter: str, workspace: Workspace) -> None:
    if make := experiment_of(chapter).generate:
        synthetic.save(workspace.data / f"{chapter}.npz", make(workspace.settings(chapter)["data"]))


def prepare(chapters: list[str], workspace: Workspace) -> None:
    for chapter in chapters:
        generate(chapter, workspace)
    for name, source in sources(chapters, workspace).items():
        fetching.fetch(source, workspace.data / name)


def missing(chapter: str, workspace: Workspace) -> str:
    """Return advice on the chapter's real data that could not be had."""
    advice = []
    for name, source in sources([chapter], workspace).items():
        if absent := fetching.missing(workspace.data / name):
            advice += [source.stand_in, absent]
    return "\n".join(filter(None, advice))
