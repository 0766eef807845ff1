"""Each command imports only what it needs, because DVC starts a process for every stage."""

from .workspace import EXPERIMENTS, FRONT, GUIDES, Workspace

__all__ = [
    *("repro", "claim", "published", "plan", "start", "check", "accept"),
    *("library", "generate", "fetch", "page", "book"),
]


def repro(names: list[str], workspace: Workspace) -> int:
    """Run a profile's pipeline, or the named stages, and print the path of its book."""
    from . import pipeline

    if not (status := pipeline.repro(workspace, names)) and not names:
        print(workspace.output / "book" / "index.html")
    return status


def claim(names: list[str], workspace: Workspace) -> int:
    """Run only the experiments behind the named claims, and print their verdicts."""
    from . import pipeline
    from .claims import CLAIMS, claims_table
    from .results import Results

    experiments = {each.id: each.experiment for each in CLAIMS}
    if not names or not experiments.keys() >= set(names):
        raise ValueError(f"Name one or more of these claims: {', '.join(experiments)}.")
    needed = dict.fromkeys(map(experiments.__getitem__, names))
    if not (status := pipeline.repro(workspace, [f"experiment@{name}" for name in needed])):
        table = claims_table({name: Results.load(workspace.output / name) for name in needed})
        for row in table[table.id.isin(names)].itertuples():
            print(f"{row.id}: {row.verdict}. {row.measured}; {row.hold} of {row.cells} cells hold.")
    return status


def published(names: list[str], workspace: Workspace) -> None:
    """Draw the book from the profile's recorded results, with no training."""
    page([*EXPERIMENTS, *GUIDES, *FRONT], workspace)
    book(names, workspace)


def plan(names: list[str], workspace: Workspace) -> None:
    """A dry run: print the profile's trials and estimated hours."""
    from .planning import estimate

    table = estimate(workspace)
    print(table.to_string(float_format="{:,.2f}".format))
    hours = table["processor hours"].sum()
    print(f"{table.trials.sum():,} trials, about {hours:,.1f} processor hours")


def start(names: list[str], workspace: Workspace) -> bool:
    """Run each method's largest trial for some seconds; exit 1 if one fails."""
    from . import planning

    print((table := planning.start(workspace)).to_string(index=False))
    return table.state.eq("failed").any()


def check(names: list[str], workspace: Workspace) -> bool:
    """Compare the profile's results with its record; exit 1 on a worse or missing figure."""
    from . import record as records

    return not records.check(workspace)


def accept(names: list[str], workspace: Workspace) -> None:
    """Make the results the record, for the named experiments or for all."""
    from . import record as records

    records.accept(workspace, names or EXPERIMENTS)


def library(names: list[str], workspace: Workspace) -> None:
    """Note the installed code and versions, so that DVC sees an upgrade."""
    from .files import write_json
    from .provenance import installed

    write_json(workspace.output / "library.json", installed())


def generate(names: list[str], workspace: Workspace) -> None:
    """Make the synthetic data of the named experiments."""
    from . import running

    for name in names:
        running.generate(name, workspace)


def fetch(names: list[str], workspace: Workspace) -> None:
    """Copy or download the named real data sets, and check them."""
    from . import running

    for name in names:
        print(running.fetch(name, workspace) or f"{name}: checked")


def page(names: list[str], workspace: Workspace) -> None:
    """Execute the named notebooks."""
    from .book import execute_all

    execute_all(names, workspace)


def book(names: list[str], workspace: Workspace) -> None:
    """Bind the executed notebooks into the book."""
    from .book import bind

    print(bind(workspace))
