"""The pins in constraints.txt, against the metadata of what is installed."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def test_no_pin_excludes_the_lowest_python_that_we_claim():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lowest = project["requires-python"].removeprefix(">=")
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = [line.split("==") for line in lines if not line.startswith("#")]
    versions = {canonicalize_name(name): version for name, version in pins}
    # Another version's metadata say nothing of the pinned one.
    needs = {
        package.name: package.metadata.get("Requires-Python", "")
        for package in metadata.distributions()
        if versions.get(canonicalize_name(package.name)) == package.version
    }
    assert needs
    assert not {name: need for name, need in needs.items() if lowest not in SpecifierSet(need)}
