"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Several, Typed, Whole
from ...recipes.predictors import Network, Share

# The paper's grid.
NODES, DEGREES, SAMPLES = (10, 20, 50), (1, 2, 5), (50, 100, 200, 300, 500)
FEW_ROWS, MANY_ROWS = (50, 100), (300, 500)
LARGE = Network(size="large")

Nodes = Annotated[Count, Field(ge=3, le=200)]
RowsPerNode = Annotated[Count, Field(ge=10)]


@dataclass(frozen=True, kw_only=True)
class Group(Typed):
    """Runs of one kind. The defaults are those of the paper's Fig. 1, in its authors' code.

    Attributes:
        seeds: The graphs of each degree.
        at: Whether a graph runs at `each` s of `rows_per_node`, at one `in turn`, or the `least`.
        noise: The unrelated columns, as a share of the nodes.
        known, fair_known: The shares of the edges to inject under each protocol. With 0, the
            network trains on with no mask.
    """

    nodes: Nodes = 10
    seeds: Count = 10
    rows_per_node: tuple[RowsPerNode, ...] = SAMPLES
    at: Literal["each", "in turn", "least"] = "each"
    noise: Share = 0
    link: Literal["released", "sigmoid"] = "released"
    network: Network = LARGE
    head_start: bool = True
    known: tuple[Share, ...] = (0.2,)
    fair_known: tuple[Share, ...] = (0.2,)


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """The groups of runs, and the sizes that take the place of each group's own.

    Attributes:
        degrees: Those of the paper's edges for each node that are run.
        first_seed: The code was developed on seeds below this.
        groups: A run belongs to the first of them that has it.
        repeated: Groups on the one graph that the released script repeats.
        choices: The steps from the paper's text to its authors' code.
    """

    SIZES = "nodes", "degrees", "rows_per_node", "seeds", "epochs"

    nodes: Several[Nodes] | None = None
    degrees: Several[Count] = field(default_factory=lambda: [*DEGREES])
    rows_per_node: Several[RowsPerNode] | None = None
    seeds: Count | None = None
    epochs: Count | None = None
    first_seed: Whole = 120
    test_rows: Count = 20000
    groups: list[Group]
    repeated: list[Group]
    choices: dict[str, Group]

    def check(self) -> None:
        if not {*self.degrees} <= {*DEGREES}:
            raise ValueError(f"`degrees` are some of the paper's {DEGREES}, not {self.degrees}.")

    def sized(self, group: Group) -> list[Group]:
        """Return a group with these settings' sizes, once for each number of nodes."""
        group = replace(
            group,
            seeds=self.seeds or group.seeds,
            rows_per_node=tuple(self.rows_per_node or group.rows_per_node),
            network=replace(group.network, epochs=self.epochs or group.network.epochs),
        )
        return [replace(group, nodes=nodes) for nodes in self.nodes or [group.nodes]]


def noisy(group: Group) -> Group:
    return replace(group, noise=0.2)


def small(group: Group) -> Group:
    return replace(group, network=replace(group.network, size="small"))


def choices(code: Group) -> dict[str, Group]:
    """Each step adopts one more choice of the authors' `code`. They are undone from the last."""
    code = replace(code, rows_per_node=(100,), at="least", fair_known=())
    moments = replace(code, head_start=False)
    start = replace(moments, network=replace(moments.network, moments=False))
    link = replace(start, network=replace(start.network, start="usual"))
    layers = replace(link, link="sigmoid")
    return {
        "The paper's text": replace(layers, network=replace(layers.network, size="text")),
        "Four hidden layers, not three": layers,
        "The released link, not a sigmoid": link,
        "Large first weights, alike in all sub-networks": start,
        "Adam's moments kept at injection": moments,
        "A head start for Injected": code,
    }


SHARES = (0.1, 0.2, 0.5)
EVERY_ARM = Group(known=(0, *SHARES), fair_known=SHARES)
THEIRS = Group(fair_known=())  # Under the authors' protocol alone.

PAPER = Settings(
    limit=604800,
    groups=[
        replace(group, nodes=nodes)
        for group in (EVERY_ARM, noisy(Group()), small(Group()))
        for nodes in NODES
    ],
    repeated=[replace(group, nodes=n) for group in (THEIRS, small(THEIRS)) for n in (10, 20)],
    choices=choices(THEIRS),
)

MORE = Group(seeds=5, rows_per_node=(200,), known=SHARES)
TEN = replace(THEIRS, seeds=20, rows_per_node=(*FEW_ROWS, 200), known=SHARES)
TWENTY = replace(TEN, nodes=20, seeds=8)
BOTH = Group(seeds=5, at="in turn")
IN_TURN = replace(THEIRS, at="in turn")

# Runs of the paper's size, and fewer of them. To add runs, raise a count of seeds.
FULL = Settings(
    limit=36000,
    groups=[
        # Few rows, where the paper finds its gain.
        replace(EVERY_ARM, seeds=5, rows_per_node=FEW_ROWS),
        replace(EVERY_ARM, nodes=20, seeds=2, rows_per_node=FEW_ROWS, fair_known=(0.2,)),
        Group(seeds=10, rows_per_node=FEW_ROWS, known=SHARES),
        Group(nodes=20, seeds=4, rows_per_node=FEW_ROWS, known=SHARES),
        # More rows: s = 200, and one of the larger two.
        MORE,
        replace(MORE, rows_per_node=MANY_ROWS, at="in turn"),
        # Further graphs.
        TEN,
        replace(TEN, rows_per_node=MANY_ROWS, at="in turn"),
        TWENTY,
        replace(TWENTY, rows_per_node=MANY_ROWS, at="in turn"),
        # Noise columns and the small network, each beside the same run without.
        *(
            each
            for group in (BOTH, replace(IN_TURN, seeds=20), replace(IN_TURN, nodes=20, seeds=8))
            for each in (group, noisy(group), small(group))
        ),
        # The small network alone. On 10 nodes one edge is a large share, so that takes many graphs.
        *(
            each
            for group in (replace(IN_TURN, nodes=50, seeds=10), replace(IN_TURN, seeds=80))
            for each in (group, small(group))
        ),
    ],
    repeated=[
        each
        for group in (replace(THEIRS, seeds=5), replace(THEIRS, nodes=20, seeds=2))
        for each in (group, small(group))
    ],
    choices=choices(replace(THEIRS, seeds=4)),
)

BRIEF = Group(network=replace(LARGE, patience=15, warm_up=15, learning_rate=3e-3), at="least")

QUICK = Settings(
    reduced=True,
    limit=300,
    nodes=[10],
    rows_per_node=[50, 100, 300],
    seeds=1,
    epochs=50,
    test_rows=500,
    groups=[replace(EVERY_ARM, network=BRIEF.network), noisy(BRIEF), small(BRIEF)],
    repeated=[replace(group, fair_known=()) for group in (BRIEF, small(BRIEF))],
    choices=choices(BRIEF),
)
