"""The entry point of discovery: check the input, search, and return a named graph."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import fields
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..data.missing import Codes, MissingLike, declared_codes, emptied, refuse_undeclared
from ..data.tables import (
    Table,
    as_frame,
    check_independent,
    complete_rows,
    constant_columns,
    numeric_table,
)
from ..data.variables import Variables
from ..devices import check_device
from ..errors import InputError, check_count, check_names, listed
from ..graphs.acyclic import break_cycles
from ..graphs.knowledge import Constraints, Knowledge, KnowledgeLike, as_knowledge
from ..progress import showing
from ..threads import in_parallel, working
from .assumptions import CHANGING_SPREAD, EQUAL_NOISE, NON_GAUSSIAN, NON_LINEAR, REGRESSION_ERROR
from .cleaning import copies, without_wild_cells
from .context import MOST_LABELS, Context
from .design import Design
from .interventions import Interventions, intervened_cells
from .order_search import BATCHES, MAX_COLUMNS, RANKS, OrderSearch, Oriented
from .result import Discovery
from .series import spurious

# With fewer rows for each column, chance alone lifts many of the gradient method's weights.
ROWS_PER_COLUMN = 10
SPARE_ROWS = 10
# Each column that is intervened on needs a covariance matrix of its own.
MAX_COVARIANCES = 8_000_000

SEARCHING = "Searching for the graph"
UNITS = "The gradient method assumes noise of one size in every column: other units, other graph."
ASSUMED = {
    EQUAL_NOISE: "The noise has about one size in every column, so one shared precision was used. "
    "The graph may then depend on the units.",
    NON_GAUSSIAN: "The noise is not Gaussian, which directs edges if it adds to the effects.",
    NON_LINEAR: "Some effects are curved, which directs edges if the noise adds to them. "
    "A weight is still a straight line's slope.",
    CHANGING_SPREAD: "The noise's size changes with its causes, which directs edges if its shape "
    "stays the same.",
    REGRESSION_ERROR: "Of two columns with no other edge, the one that the other predicts worse, "
    "for its range, was taken for the cause. That is a rule of thumb: a skewed cause misleads it.",
    RANKS: "No model of additive noise was shown to fit the table as it is, so the search read its "
    "ranks, and left undirected what could as well be turned round.",
    BATCHES: "The experiments moved more than their targets and those targets' effects. So they "
    "direct no edge, and each was searched as a batch of its own.",
}


def discover(
    table: Table,
    *,
    knowledge: KnowledgeLike = None,
    interventions: Interventions = None,
    missing: MissingLike = None,
    bootstrap: int = 0,
    method: str = "auto",
    seed: int = 0,
    **options: Any,
) -> Discovery:
    """Find a causal graph over a table's columns. It assumes that nothing hidden causes two.

    On real tables many of the arrows that it guesses are backwards, so give it what you know.

    Arguments:
        table: A DataFrame or a 2-D array. It may have categories and empty cells.
        knowledge: What you know of the graph: a `Knowledge`, a graph that lacks no edge, or the
            path of a file of either.
        interventions: Which cells an experiment set. Give a dictionary or a DataFrame that has,
            for each such column, true or false for each row. Or give a list that has, for each
            row, the name of what was set, a list of names, or `None`.
        missing: The cells that stand for a missing value: `{"age": [999]}`, or one list for all the
            columns. A cell that looks like such a code is refused unless its column has a list,
            which may be empty.
        bootstrap: The number of resamples behind each edge's `stability`. Each is a whole search.
        method: `order` searches over orders of the columns. `gradient` is the method of Salvatori
            et al. (2024), §4: it uses only complete rows of numbers, depends on their units, and
            takes no knowledge, interventions or bootstrap. `auto` is the best method of this
            version, `order`, and takes no options.
        seed: The same seed gives the same graph.
        options: The settings of the method that you named, as listed below.

    Options of the order search:
        assumptions: A list of those that may direct an edge where the data support them. By
            default they are `non-Gaussian`, `non-linear`, `changing spread` and `regression error`.
            With `equal noise`, the graph may depend on the units. With none, the search fits only
            straight lines with Gaussian noise, and does not test that they fit.
        penalty: Multiplies the penalty of an edge, so that more gives fewer edges. By default 1.
        restarts: How often each search starts again. By default 24, and fewer above 55 columns.

    Options of the gradient method:
        steps: The number of updates, by default 6,000.
        batch_size: The rows in each update, by default 32.
        learning_rate: The rate of the optimizer, AdamW, by default 0.005.
        l1: The weight of the prior that favours few edges, by default 0.000005.
        acyclicity: The weight of the prior against cycles, by default 200.
        start: The first weights are drawn uniformly within plus or minus this, by default 0.
        threshold: An edge is kept if its absolute weight is above this, by default 0.3.
        device: Where torch computes, by default `cpu`.
        callback: A function that is called after each update, with its number and the matrix of
            weights.

    Returns:
        A `Discovery`.

    Example:
        Two independent causes of one effect are a pattern that data alone can direct.

        >>> rain, sprinkler, noise = np.random.default_rng(0).normal(size=(3, 500))
        >>> table = pd.DataFrame({"rain": rain, "sprinkler": sprinkler})
        >>> table["wet"] = rain + sprinkler + noise / 2
        >>> pce.discover(table).edges[["source", "target", "why"]]
              source target       why
        0       rain    wet  collider
        1  sprinkler    wet  collider
    """
    check_names([method], ("auto", "order", "gradient"), "method")
    check_count("seed", seed, least=0)
    check_count("bootstrap", bootstrap, least=0)
    check_device(options.get("device"), "float64")
    if options and method == "auto":
        raise InputError(
            f"To set {listed(options)}, name the method too: method='order' or method='gradient'."
        )
    codes = declared_codes(missing, list(frame := as_frame(table)))
    frame = emptied(frame, codes)
    if method == "gradient":
        if knowledge is not None or interventions is not None or bootstrap:
            raise InputError("Only method='order' takes knowledge, interventions and bootstrap.")
        with showing(SEARCHING):
            found, cautions = _by_gradient(frame, codes, seed, options)
    else:
        check_names(options, [field.name for field in fields(OrderSearch)], "option")
        search = OrderSearch(**options)
        with working(SEARCHING, frame.shape):
            found, cautions = _by_order(
                frame, codes, as_knowledge(knowledge), interventions, bootstrap, seed, search
            )
    for note in cautions:
        warnings.warn(note, stacklevel=2)
    return found


def _by_order(
    table: pd.DataFrame,
    codes: Codes,
    knowledge: Knowledge,
    interventions: Interventions,
    bootstrap: int,
    seed: int,
    search: OrderSearch,
) -> tuple[Discovery, list[str]]:
    _check_size(table.shape[1], "columns")
    variables = Variables.of(table, codes)
    if table[variables.used].count().min() < (least := _columns(variables) + SPARE_ROWS):
        variables = Variables.of(table, codes, fewest=least)
    constraints, intervened = (
        knowledge.constraints(table.columns),
        intervened_cells(table, interventions),
    )
    context = Context(variables, table, constraints, intervened)
    design, used, notes = _prepare(context.variables, context.numbers(), constraints, intervened)
    dag, assumed = _without_edges(table.columns, notes), list[str]()
    if design is not None:
        known = constraints.among(list(table.columns), used)
        edges, assumed = _edges(design, known, bootstrap, seed, search)
        dag.add_edges_from((used[i], used[j], edge) for (i, j), edge in edges.items())
    context.add_edges(dag)
    weights = (
        nx.to_pandas_adjacency(dag, list(table.columns))
        .set_axis(table.columns)
        .set_axis(table.columns, axis=1)
    )
    return Discovery(dag, weights, (*notes, *assumed), knowledge), notes


def _edges(
    design: Design, known: Constraints, bootstrap: int, seed: int, search: OrderSearch
) -> tuple[dict[tuple[int, int], dict[str, Any]], list[str]]:
    """Return each edge's attributes, and a sentence on each assumption."""
    rng, rows = np.random.default_rng(seed), len(design.columns)
    shuffled = design.shuffled()
    found, slopes = search.run(shuffled, known, rng)
    while (false := spurious(design, found.dag) & ~known.required).any():
        known = Constraints(known.allowed & ~false & ~false.T, known.required)
        found, slopes = search.run(shuffled, known, rng)

    def resampled(own: np.random.Generator) -> Oriented:
        return search.run(shuffled.rows(own.integers(rows, size=rows)), known, own)[0]

    linked, directed = np.zeros((2, *found.dag.shape))
    for other in in_parallel(resampled, rng.spawn(bootstrap), "resamples"):
        linked += other.dag | other.dag.T
        directed += other.why != ""
    edges = {}
    for i, j in np.argwhere(found.dag).tolist():
        edge = {"weight": float(slopes[i, j]), "directed": bool(found.why[i, j])}
        if bootstrap:
            edge["stability"] = float(linked[i, j] / bootstrap)
        if bootstrap and found.why[i, j]:
            edge["same_direction"] = float(directed[i, j] / bootstrap)
        edges[i, j] = edge | {"why": found.why[i, j]}
    return edges, [ASSUMED[name] for name in found.assumed]


def _prepare(
    variables: Variables, numbers: pd.DataFrame, constraints: Constraints, set_cells: pd.DataFrame
) -> tuple[Design | None, list[Hashable], list[str]]:
    """Return the design, if two columns can have edges; their names; and the notes."""
    used, notes = variables.used, list(variables.notes)
    required = constraints.among(list(set_cells.columns), used).required
    intervened = set_cells[used].to_numpy()
    if len(used) < 2:
        return None, used, notes
    levels = [len(variables.levels.get(name, ())) for name in used]
    _check_size(columns := _columns(variables), "columns and labels")
    if (targets := intervened.any(axis=0).sum()) * columns**2 > MAX_COVARIANCES:
        most = MAX_COVARIANCES // columns**2
        raise InputError(
            f"Of {columns} columns, at most {most} may be intervened on, not {targets}."
        )
    present = numbers.count()
    if present.min() < (least := columns + SPARE_ROWS):
        where = f" in column {present.idxmin()!r}" if present.min() < len(numbers) else ""
        raise InputError(f"At least {least} rows are needed, not {present.min()}{where}.")
    if empty := numbers.size - present.sum():
        where = listed(present.index[present < len(numbers)])
        notes.append(f"{empty} empty cell(s) in {where} were drawn from the rest of their rows.")
    numbers, wild = without_wild_cells(numbers, levels, intervened)
    design = Design.of(numbers.to_numpy(), levels, intervened)
    complete = design.rows(~np.isnan(design.columns).any(axis=1)) if empty or wild else design
    needed = (required | required.T).any(axis=0)
    repeats = copies(complete, used, needed) if len(complete.columns) >= least else {}
    if repeats:
        kept = [v for v, name in enumerate(used) if name not in repeats]
        used, levels = [used[v] for v in kept], [levels[v] for v in kept]
        numbers = numbers[used]
        design = Design.of(numbers.to_numpy(), levels, intervened[:, kept])
    notes += [*wild, *repeats.values()]
    return design if len(used) > 1 else None, used, notes


def _columns(variables: Variables) -> int:
    labels = (len(variables.levels.get(name, ())) for name in variables.used)
    return sum(max(1, count - 1) for count in labels if count <= MOST_LABELS)


def _without_edges(names: Iterable[Hashable], cautions: Sequence[str] = ()) -> nx.DiGraph:
    """The mark `found` keeps a model from taking this graph for the user's own."""
    dag = nx.DiGraph(found=True, **({"cautions": "\n".join(cautions)} if cautions else {}))
    dag.add_nodes_from(names)
    return dag


def _check_size(count: int, what: str) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"Discovery takes at most {MAX_COLUMNS} {what}, not {count}.")


def _by_gradient(
    table: Table, codes: Codes, seed: int, options: dict[str, Any]
) -> tuple[Discovery, list[str]]:
    from .gradient import MAX_COLUMNS, GradientSearch  # Only this method needs torch.

    check_names(options, [field.name for field in fields(GradientSearch)], "option")
    search = GradientSearch(**options)
    numbers = numeric_table(table)
    refuse_undeclared({name: cells.to_numpy() for name, cells in numbers.items()}, codes)
    if (count := numbers.shape[1]) > MAX_COLUMNS:
        raise InputError(f"The gradient method takes at most {MAX_COLUMNS} columns, not {count}.")
    rows, left_out = complete_rows(numbers, least=ROWS_PER_COLUMN * count)
    notes = [left_out] if left_out else []
    if constant := constant_columns(rows):
        notes.append(f"Constant, and so without any effect: {listed(constant)}.")
    varying = ~rows.columns.isin(constant)
    weights = np.zeros((count, count))
    if varying.sum() > 1:
        check_independent(rows.loc[:, varying])
        weights[np.ix_(varying, varying)] = search.weights(rows.to_numpy()[:, varying], seed)

    dag = _without_edges(names := list(rows.columns))
    strong = np.argwhere(np.abs(weights) > search.threshold)
    dag.add_weighted_edges_from((names[i], names[j], float(weights[i, j])) for i, j in strong)
    if cut := break_cycles(dag):
        edges = ", ".join(f"{source} → {target}" for source, target in cut)
        notes.append(f"Cut to keep the graph acyclic: {edges}.")
    matrix = pd.DataFrame(weights, rows.columns, rows.columns)
    return Discovery(dag, matrix, (*notes, UNITS)), notes
