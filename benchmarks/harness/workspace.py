"""Where a profile's chapters, parameters and files are."""

import copy
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
PROFILES = ("quick", "full", "paper")
PUBLISHED = "published"

Settings = dict[str, Any]


_parsed = cache(yaml.safe_load)


def read_yaml(path: Path) -> Any:
    try:
        return copy.deepcopy(_parsed(path.read_bytes()))
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and bool(entry.keys() & {"adapter", "source"})


@dataclass(frozen=True)
class Workspace:
    """One profile in one checkout.

    Attributes:
        saved: A folder in `results/` whose results are shown as they are. Without one, a page
            runs its experiment.
        only: If given, the added entries of other names are left out.
    """

    profile: str
    saved: str = ""
    root: Path = ROOT
    only: tuple[str, ...] = ()

    @property
    def default_profile(self) -> str:
        """The one that `dvc repro` runs."""
        return read_yaml(self.root / "params.yaml")["profile"]

    @property
    def contents(self) -> Settings:
        return read_yaml(self.root / "book" / "contents.yaml")

    @property
    def chapters(self) -> list[str]:
        return list(self.contents["chapters"])

    def chosen(self, names: list[str]) -> list[str]:
        """Return the named chapters with those that they need, or all if none is named."""
        chapters = self.chapters
        if unknown := [name for name in names if name not in chapters]:
            raise ValueError(f"No chapter {', '.join(unknown)}. Choose from {', '.join(chapters)}.")
        wanted = {*names, *(other for name in names for other in self.needs(name))}
        return [name for name in chapters if name in wanted or not names]

    def needs(self, chapter: str) -> list[str]:
        """Return the chapters whose settings or results this one reads."""
        return self._parameters(chapter).get("needs", [])

    def added(self, chapter: str) -> dict[str, Settings]:
        """Return the user's entries of each kind that the chapter takes."""
        added = read_yaml(self.root / "params.yaml").get("added") or {}
        found = {}
        for kind in self._parameters(chapter).get("takes", {}):
            entries = added.get(kind) or {}
            if not isinstance(entries, dict) or not all(map(_is_entry, entries.values())):
                raise ValueError(
                    f"Under `added: {kind}` in params.yaml, write each entry as "
                    "`Name: {adapter: file}`, or as `Name: {source: file}` for a data set."
                )
            found[kind] = {
                str(n): e for n, e in entries.items() if str(n) in (self.only or [str(n)])
            }
        return found

    def added_names(self, chapter: str) -> list[str]:
        return [name for entries in self.added(chapter).values() for name in entries]

    def settings(self, chapter: str) -> Settings:
        """Return the chapter's settings, or the user's in their place, with what the user added."""
        own, users = self._parameters(chapter), read_yaml(self.root / "params.yaml")
        if not (settings := (users.get(self.profile) or {}).get(chapter) or own.get(self.profile)):
            raise ValueError(f"The params.yaml of {chapter} has no profile {self.profile}.")
        for kind, added in self.added(chapter).items():
            *outer, last = own["takes"][kind].split(".")
            holder = reduce(dict.__getitem__, outer, settings)
            if taken := added.keys() & holder[last].keys():
                raise ValueError(f"{chapter} already has {', '.join(taken)}. Choose a new name.")
            holder[last] = holder[last] | added
        return settings

    def _parameters(self, chapter: str) -> Settings:
        return read_yaml(self.root / "benchmarks" / "chapters" / chapter / "params.yaml")

    @property
    def output(self) -> Path:
        """The folder of this run's results, pages and book."""
        return self.root / "results" / (self.saved or self.profile)

    @property
    def reference(self) -> Path:
        """The folder of the profile's record."""
        return self.root / "benchmarks" / "reference" / self.profile

    @property
    def data(self) -> Path:
        return self.root / "results" / self.profile / "data"

    @property
    def trials(self) -> Path:
        """Finished trials. Their names are hashes, so all profiles share them."""
        return self.root / "results" / "trials"

    def page(self, name: str) -> Path:
        return self.output / "pages" / f"{name}.ipynb"
