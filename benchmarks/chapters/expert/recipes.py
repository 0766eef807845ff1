"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Annotated

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Several


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The simulated tables. One trial makes all four analyses, so they cannot run apart.

    Attributes:
        graphs: Kinds of random graph: ER or SF, and the edges for each node.
        seeds: The tables of each kind and size.
        fewer_seeds: Those of the kinds that are slow, unless `seeds` is changed.
    """

    SIZES = "graphs", "nodes", "rows", "seeds"

    graphs: Several[Annotated[str, Field(pattern=r"^(ER|SF)[1-9]\d*$")]]
    nodes: Several[Annotated[Count, Field(ge=3, le=200)]]
    rows: Annotated[Count, Field(ge=50)]
    seeds: Count
    fewer_seeds: dict[str, Count] = field(default_factory=dict)

    def check(self) -> None:
        if self.rows <= max(self.nodes):
            raise ValueError(f"`rows` must be more than the {max(self.nodes)} `nodes`.")

    def tables(self) -> dict[str, int]:
        """Return how many each setting has, such as `ER1-10`."""
        fewer = {} if "seeds" in self.changed else self.fewer_seeds
        settings = product(self.graphs, self.nodes)
        return {f"{graph}-{nodes}": fewer.get(graph, self.seeds) for graph, nodes in settings}


PAPER = Settings(limit=1800, graphs=["ER1", "ER2"], nodes=[10], rows=1000, seeds=200)
FULL = replace(PAPER, seeds=30, fewer_seeds={"ER2": 15})
QUICK = replace(PAPER, reduced=True, graphs=["ER1"], nodes=[6], rows=500, seeds=2)
