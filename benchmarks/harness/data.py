"""Make and fetch chapters' data."""

from dataclasses import replace

from . import fetching, synthetic
from .experiment import experiment_of
from .settings import ChapterSettings
from .workspace import PROFILES, Workspace


def generate(chapter: str, settings: ChapterSettings, workspace: Workspace) -> None:
    if make := experiment_of(chapter).generate:
        synthetic.save(workspace.synthetic(chapter), make(settings))


def fetch_all(workspace: Workspace) -> str:
    """Fetch the real data of every chapter and profile, so that no size changes them."""
    sources: dict[str, fetching.Source] = {}
    for chapter in workspace.chapters:
        for profile in PROFILES:
            settings = replace(workspace, profile=profile).standard(chapter)
            sources |= experiment_of(chapter).reads(settings)
    advice = (fetching.fetch(source, workspace.data / name) for name, source in sources.items())
    return "\n".join(filter(None, advice))


def prepare(chapter: str, settings: ChapterSettings, workspace: Workspace) -> None:
    generate(chapter, settings, workspace)
    for name, source in experiment_of(chapter).reads(settings).items():
        fetching.fetch(source, workspace.data / name)


def missing(chapter: str, settings: ChapterSettings, workspace: Workspace) -> str:
    """Return advice on the chapter's real data that could not be had."""
    advice = []
    for name, source in experiment_of(chapter).reads(settings).items():
        if absent := fetching.missing(workspace.data / name):
            advice += [source.stand_in, absent]
    return "\n".join(filter(None, advice))
