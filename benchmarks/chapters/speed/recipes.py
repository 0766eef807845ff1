"""The chapter's settings in each profile."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from ...harness.settings import ChapterSettings, Count, Positive, Recipe, Several, Whole
from .engines.networks import Network, Painter

PAINTING, SMALL = "coloured MNIST", "784-128-128-10"
CASTLE, SEARCH, MODEL = OTHER_CONTESTS = "CASTLE", "search", "model"
FIRST_REPORT, REPORT = "pc-engine report, first run", "pc-engine report"
COMMANDS = ["pc-engine discover", "pc-engine fit", "pc-engine query", REPORT, FIRST_REPORT]
EVERY_CALL = [
    *("read_table", "discover", "fit", "check", "effect", "effect_by_row", "mediation", "sample"),
    *("sample, given", "counterfactual", "explain", "fill", "save", "load"),
    *("CASTLE, fit", "CASTLE, predict", *COMMANDS[:-1]),
]
PEERS = {
    "read_table": "pandas",
    "discover": "FLOP",
    **dict.fromkeys(["effect", "fit and effect"], "DoubleML"),
    **dict.fromkeys(["fit", "sample", "counterfactual", "explain"], "DoWhy"),
}
# The rows that are drawn under `given`, and that are explained.
GIVEN_ROWS, EXPLAINED_ROWS = 1000, 10
PcxWay = Literal["scan", "unrolled", "merged scan", "merged unrolled"]


@dataclass(frozen=True, kw_only=True)
class Castle(Recipe):
    nodes: Count
    fits: Count
    rows: Count
    epochs: Count
    rounds: Count


@dataclass(frozen=True, kw_only=True)
class Search(Recipe):
    """FLOP gets the first of its `restarts` with which it is as accurate as we are, or the last.

    Our whole default runs up to `default_nodes`, or else on all graphs.
    """

    axis: Literal["paper", "nodes", "rows"]
    graphs: Several[Annotated[str, Field(pattern=r"^(ER|SF)\d+-\d+$")]]
    rows: Several[Count]
    seeds: Count
    restarts: Several[Whole] = field(default_factory=lambda: [0, 1, 3, 10, 30])
    default_nodes: Whole | None = None


@dataclass(frozen=True, kw_only=True)
class Timed(Recipe):
    """Some `calls` on one of the `tables`, of that `shape`. Those in `peers` have a peer."""

    table: Literal["curved", "messy", "straight", "sites", "steps", "nhefs", "abortion"]
    shape: dict[str, int | float] = field(default_factory=dict)
    calls: Several[str]
    peers: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Settings(ChapterSettings):
    """What is timed, and how often.

    Attributes:
        contests: Those that run: any of the `networks`, and any of the `OTHER_CONTESTS`.
        runs: How often the engines start afresh on each network.
        rounds: The turns of each engine in a run.
        turn: Its seconds. The engines take turns so that all meet the same noise.
        pcx: The ways of writing each network in pcx. The fastest stands for it.
        tables: What the contest `model` times on each table.
    """

    SIZES = "contests", "runs", "rounds"

    contests: Several[str]
    runs: Count
    rounds: Count
    turn: Positive
    networks: dict[str, Network | Painter]
    pcx: dict[str, list[PcxWay]]
    castle: Castle
    search: list[Search]
    tables: dict[str, Timed]

    def check(self) -> None:
        known = [*self.networks, *OTHER_CONTESTS]
        for name in self.contests:
            if name not in known:
                raise ValueError(f"`contests` has no {name!r}. Choose from {known}.")
        for name in self.pcx.keys() - self.networks.keys():
            raise ValueError(f"`pcx` names {name!r}, which is none of the `networks`.")
        for timed in self.tables.values():
            for name in {*timed.calls} - {*EVERY_CALL, *PEERS, *COMMANDS}:
                raise ValueError(f"`calls` has no {name!r}. Choose from {EVERY_CALL}.")
            for name in {*timed.peers} - ({*timed.calls} & PEERS.keys()):
                raise ValueError(f"`peers` has {name!r}, which is not timed or has no peer.")
        if not self.timed_networks:
            for size in self.changed.keys() & {"runs", "rounds"}:
                raise ValueError(f"`{size}` needs a network among the `contests`.")

    @property
    def timed_networks(self) -> dict[str, Network | Painter]:
        return {name: network for name, network in self.networks.items() if name in self.contests}


CLUSTERS = Network(
    nodes={"image": 784, "a": 128, "b": 128, "c": 128, "d": 128, "label": 10},
    topology="complete",
    activation="gelu",
    start="zeros",
    batch=512,
    steps=32,
    rate=0.5,
    learning_rate=4e-5,
    prior={"l1": 8e-4, "acyclicity": 40.0},
)
CHAIN = Network(
    nodes={"image": 784, "a": 128, "b": 128, "label": 10},
    topology="chain",
    activation="gelu",
    start="prediction",
    batch=128,
    steps=8,
    rate=0.1,
    learning_rate=1e-3,
)
NETWORKS: dict[str, Network | Painter] = {
    "2,000 neurons": Network(
        nodes={"image": 784, "hidden": 1206, "label": 10},
        topology="complete",
        activation="relu",
        start="zeros",
        batch=128,
        steps=3,
        rate=0.5,
        learning_rate=1e-4,
    ),
    "six clusters": CLUSTERS,
    "six clusters, relaxing only": replace(CLUSTERS, learns=False),
    "six clusters of layers": replace(CLUSTERS, layers=True),
    PAINTING: Painter(width=1024, batch=256, steps=4),
    SMALL: CHAIN,
    f"{SMALL}, 16 rows": replace(CHAIN, batch=16),
    f"{SMALL}, 2,048 rows": replace(CHAIN, batch=2048),
}
OF_THE_PAPER = [f"{kind}-{n}" for kind in ("ER1", "ER2", "SF2", "SF4") for n in (10, 15, 20)]
GROWING = [f"ER2-{nodes}" for nodes in (20, 50, 100, 200)]
WITH_PEERS = [name for name in PEERS if name in EVERY_CALL]
SMALL_TABLE, LARGE_TABLE = {"rows": 1000, "columns": 8}, {"rows": 100_000, "columns": 20}
WIDE: dict[str, int | float] = {"rows": 5000, "columns": 100}
TABLES = {
    "small": Timed(
        table="curved", shape={**SMALL_TABLE}, calls=[*EVERY_CALL, FIRST_REPORT], peers=WITH_PEERS
    ),
    "small, messy": Timed(table="messy", shape={**SMALL_TABLE}, calls=EVERY_CALL),
    "large": Timed(
        table="curved",
        shape={**LARGE_TABLE},
        calls=EVERY_CALL,
        peers=["read_table", "discover", "effect"],
    ),
    "large, messy": Timed(table="messy", shape={**LARGE_TABLE}, calls=EVERY_CALL),
    "NHEFS": Timed(table="nhefs", calls=EVERY_CALL, peers=["read_table", "discover", "effect"]),
    "middling, messy": Timed(table="messy", shape={"rows": 10_000, "columns": 20}, calls=[REPORT]),
    "abortion": Timed(
        table="abortion", calls=["read_table", "discover", REPORT], peers=["read_table"]
    ),
    "wide": Timed(table="straight", shape=WIDE, calls=["discover", "fit"]),
    "wide, 30% empty": Timed(
        table="straight", shape=WIDE | {"empty": 0.3}, calls=["discover", "fit"]
    ),
    "steps": Timed(
        table="steps",
        shape={"rows": 5000, "columns": 50},
        calls=["fit and effect", "effect"],
        peers=["fit and effect"],
    ),
    **{
        f"{labels} sites": Timed(
            table="sites", shape={"rows": 50_000, "labels": labels}, calls=["effect"]
        )
        for labels in (10, 50, 51, 200, 201)
    },
}

PAPER = FULL = Settings(
    limit=3600,
    contests=[*NETWORKS, *OTHER_CONTESTS],
    runs=3,
    rounds=7,
    turn=0.3,
    networks=NETWORKS,
    pcx={
        name: ["scan", "merged scan", "merged unrolled"]
        if "clusters" in name
        else ["scan", "unrolled"]
        for name in NETWORKS
    },
    castle=Castle(nodes=10, fits=25, rows=1000, epochs=4, rounds=3),
    search=[
        Search(axis="paper", graphs=OF_THE_PAPER, rows=[2000], seeds=3, default_nodes=0),
        Search(axis="nodes", graphs=GROWING, rows=[2000], seeds=5, default_nodes=50),
        Search(axis="rows", graphs=["ER2-50"], rows=[1000, 30_000, 1_000_000], seeds=1),
    ],
    tables=TABLES,
)

QUICK = replace(
    FULL,
    reduced=True,
    contests=[SMALL, PAINTING, *OTHER_CONTESTS],
    runs=1,
    rounds=2,
    turn=0.1,
    pcx={},
    networks=NETWORKS | {PAINTING: Painter(width=256, batch=64, steps=2)},
    castle=replace(FULL.castle, fits=4, epochs=1, rounds=1),
    search=[
        Search(axis="nodes", graphs=["ER2-10", "ER2-20"], rows=[2000], seeds=1),
        Search(axis="rows", graphs=["ER2-10"], rows=[1000, 10_000], seeds=1),
    ],
    tables={
        "small, messy": Timed(
            table="messy",
            shape={"rows": 300, "columns": 6},
            calls=[name for name in EVERY_CALL if name not in COMMANDS and "CASTLE" not in name],
            peers=["read_table"],
        )
    },
)
