"""Real data: where each set comes from, its checksums, terms and credit."""

from dataclasses import dataclass
from pathlib import Path

MISSING = "missing.txt"


@dataclass(frozen=True)
class Source:
    """`files` maps each path below `url` to its SHA-256."""

    url: str
    files: dict[str, str]
    terms: str
    credit: str


SOURCES = {
    "sachs": Source(
        url="https://raw.githubusercontent.com/cmu-phil/example-causal-datasets/a23adc3/real/sachs",
        files={
            "data/sachs.2005.continuous.txt": (
                "a488589b0f021b2a261ff2c696a908c6823051b0d98693e0fa0e78bb12097063"
            ),
            "ground.truth/sachs.2005.ground.truth.graph.txt": (
                "2406ec0f9cd34bcbcd33fb74282386232330a630dba68c0f2d01a0d985a652b9"
            ),
        },
        terms="The collection is CC0; no terms are known for the original.",
        credit="Sachs et al. (2005), from Carnegie Mellon's example causal data sets",
    ),
}


def missing(folder: Path) -> str:
    """Return what `fetch` advised, or nothing if the data are there."""
    return (folder / MISSING).read_text(encoding="utf-8") if (folder / MISSING).exists() else ""
