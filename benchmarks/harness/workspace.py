"""Where a profile's chapters, parameters and files are."""

import copy
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
PROFILES = ("quick", "full", "paper")
PUBLISHED = "published"
# The profile that is too small to judge by, and the one that the verdicts rest on.
SMALL, JUDGED = "quick", "full"

Options = dict[str, Any]


_parsed = cache(yaml.safe_load)


def read_yaml(path: Path) -> Any:
    try:
        return copy.deepcopy(_parsed(path.read_bytes()))
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None


@dataclass(frozen=True)
class Workspace:
    """One profile in one checkout.

    Attributes:
        saved: A folder in `results/` whose results are shown as they are. Without one, a page
            runs its experiment.
        folder: Where a page keeps the results of its run. In `results/<profile>`, which is the
            pipeline's, it also finds its data. Without one, it keeps nothing.
        only: If given, the added entries of other names are left out.
    """

    profile: str
    saved: str = ""
    folder: str = ""
    root: Path = ROOT
    only: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise ValueError(f"`profile` is one of {', '.join(PROFILES)}, not {self.profile!r}.")

    @property
    def contents(self) -> Options:
        return read_yaml(self.root / "book" / "contents.yaml")

    @property
    def chapters(self) -> list[str]:
        return list(self.contents["chapters"])

    def chosen(self, names: list[str]) -> list[str]:
        """Return the named chapters with those that they need, or all if none is named."""
        chapters = self.chapters
        if unknown := [name for name in names if name not in chapters]:
            raise ValueError(f"No chapter {', '.join(unknown)}. Choose from {', '.join(chapters)}.")
        wanted = {*names, *(other for name in names for other in self.standard(name).NEEDS)}
        return [name for name in chapters if name in wanted or not names]

    def standard(self, chapter: str) -> Any:
        """Return the profile's settings as the chapter's `recipes.py` has them."""
        recipes = import_module(f"benchmarks.chapters.{chapter}.recipes")
        if (settings := getattr(recipes, self.profile.upper(), None)) is None:
            raise ValueError(f"The recipes.py of {chapter} has no {self.profile.upper()}.")
        return settings

    def settings(self, chapter: str, **sizes: object) -> Any:
        """Return the standard settings with what the user added, and with these `sizes`.

        For a size that is None, `quick` takes that of `params.yaml`.
        """
        given = {name: size for name, size in sizes.items() if size is not None}
        standard, added = self.standard(chapter), self.added(chapter)
        try:
            return standard.with_changes(self._sizes(chapter) | given, added)
        except ValueError as error:
            raise ValueError(f"In the settings of {chapter}: {error}") from None

    def added(self, chapter: str) -> dict[str, Options]:
        """Return the user's entries of each kind that the chapter takes."""
        added = self._parameters().get("added") or {}
        found: dict[str, Options] = {kind: {} for kind in self.standard(chapter).TAKES}
        for kind in found:
            for name, entry in (added.get(kind) or {}).items():
                if self.only and str(name) not in self.only:
                    continue
                if isinstance(only := entry.get("only"), list) and only:
                    # An entry joins several chapters. A setting that none has stays, to be refused.
                    homes = ((each, self._running(kind, entry, each)) for each in only)
                    entry["only"] = [each for each, own in homes if chapter in own or not own]
                    if not entry["only"]:
                        continue
                found[kind][str(name)] = entry
        return found

    def _running(self, kind: str, entry: Options, setting: str) -> list[str]:
        """Return the chapters that could run an added entry on this setting."""
        able, alone = [], {kind: {"": entry | {"only": [setting]}}}
        for name in self.chapters:
            if kind in (standard := self.standard(name)).TAKES:
                with suppress(ValueError):
                    sizes = {key: x for key, x in self._sizes(name).items() if key != "methods"}
                    standard.with_changes(sizes, alone)
                    able.append(name)
        return able

    def _sizes(self, chapter: str) -> Options:
        return (self._parameters().get(chapter) or {}) if self.profile == "quick" else {}

    def added_names(self, chapter: str) -> list[str]:
        return [name for entries in self.added(chapter).values() for name in entries]

    def _parameters(self) -> Options:
        parameters, chapters = read_yaml(self.root / "params.yaml") or {}, self.chapters
        for key, block in parameters.items():
            if key not in [*chapters, "added"] or not isinstance(block or {}, dict):
                raise ValueError(
                    f"`{key}` in params.yaml is neither a chapter's block of sizes nor `added`. "
                    f"The chapters are {', '.join(chapters)}."
                )
        for kind, entries in (parameters.get("added") or {}).items():
            if entries and not any(kind in self.standard(name).TAKES for name in chapters):
                raise ValueError(f"No chapter takes the `{kind}` under `added` in params.yaml.")
            if entries and not (
                isinstance(entries, dict) and all(map(_is_entry, entries.values()))
            ):
                raise ValueError(
                    f"Under `added: {kind}` in params.yaml, write each entry as "
                    "`Name: {adapter: file}`, or as `Name: {source: file}` for a data set."
                )
        return parameters

    @property
    def output(self) -> Path:
        """The folder of this run's data, results, pages and book."""
        if self.folder and not self.saved:
            return self.root / self.folder
        return self.root / "results" / (self.saved or self.profile)

    @property
    def reference(self) -> Path:
        """The folder of the profile's record."""
        return self.root / "benchmarks" / "reference" / self.profile

    @property
    def data(self) -> Path:
        """The folder of the real data."""
        return self.output / "data"

    def synthetic(self, chapter: str) -> Path:
        return self.output / "synthetic" / f"{chapter}.npz"

    @property
    def trials(self) -> Path:
        """Finished trials, so that a run resumes. Their names are hashes."""
        return self.root / "results" / "trials"

    def notebook(self, name: str) -> Path:
        return self.root / "notebooks" / f"{name}.ipynb"

    def page(self, name: str) -> Path:
        """The executed notebook."""
        return self.output / ("pages" if name in self.chapters else "guides") / f"{name}.ipynb"


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and bool(entry.keys() & {"adapter", "source"})
