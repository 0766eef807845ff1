"""From a call's arguments to a relaxed batch: its plan, its start and a stable rate."""

import math
from collections.abc import Mapping
from dataclasses import replace
from threading import RLock
from typing import Literal, Protocol

import torch
from torch import Tensor
from torch.optim import Optimizer

from ..errors import InputError, check_names, listed
from .captured import Captures
from .dynamics import FLOOR, Descent, Dynamics
from .edges import Edge
from .error_relaxation import ErrorRelaxation
from .minimisation import Minimisation
from .nodes import Nodes, Values, named_in
from .query import Query
from .relaxation import Aims, Parameters, Relaxation

Start = Literal["zeros", "prediction", "forward"] | Values
STARTS = ("zeros", "prediction", "forward")
# Each plan holds gradient buffers as large as the weights, so their number is bounded.
MAX_CACHED_QUERIES = 32
# A rate that is still unstable at a thousandth of its size is not the cause.
MAX_HALVINGS = 10
# An error of about 1 / π is noise once a value's rounding is this share of it.
ROUNDING_SHARE = 0.1
# These set only the speed. Below either, compiling would not pay, or half of a panel is padding.
MIN_COMPILED_WEIGHTS, MIN_COMPILED_ROWS = 2**14, 32
# With up to this many weights, a training loses less to padding than it would to torch's calls.
FEW_WEIGHTS = 2**17


class Batch(Protocol):
    """A `Relaxation`, or a faster way to take the same steps."""

    state: Tensor

    def relax(self) -> Descent: ...

    def learn(self, optimizer: Optimizer) -> bool: ...


class Solver:
    """Runs a graph's queries, and keeps their plans.

    Attributes:
        lock: Held for a whole call, since a plan's batches share its buffers.
    """

    def __init__(self, nodes: Nodes, edges: list[Edge]) -> None:
        self.nodes, self.edges = nodes, edges
        self.lock = RLock()
        self._queries: dict[object, Query] = {}

    def __reduce__(self) -> tuple[type, tuple]:
        """A copy makes its own plans, and its own lock."""
        return Solver, (self.nodes, self.edges)

    def relax(
        self,
        parameters: Parameters,
        dynamics: Dynamics,
        given: Values,
        do: Values,
        free: Values,
        start: Start,
        flat: tuple[str, ...] = (),
        aims: Values | None = None,
    ) -> tuple[Batch, Descent]:
        """Return the relaxed batch, and what its steps did."""
        if not isinstance(start, Mapping):
            check_names([start], STARTS, "start")
        values = start if isinstance(start, Mapping) else {}
        state = self.nodes.join([*values.items(), *given.items(), *do.items()], parameters.bias)
        clamped, fixed = named_in(given), named_in(do)
        released = self._release(free, clamped | fixed, values, state) if free else frozenset()
        query = self._query(clamped, fixed, frozenset(flat), released, False, state)
        if dynamics.minimises and _starts_at_minimum(query, parameters, start):
            dynamics = replace(dynamics, minimises=False, steps=0)
        if start == "forward" and query.free:
            self._sweep_in_order(
                parameters, dynamics.sweeps, query, clamped, fixed, released, state
            )
        if start != "prediction" and (dynamics.method != "errors" or values or start == "forward"):
            dynamics = replace(dynamics, sweeps=0)
        if dynamics.minimises or dynamics.tolerance is not None:
            parameters = parameters._replace(bfloat16=False)  # Its gradients would never vanish.
        aimed = self.aims(aims, fixed, state)
        if parameters.log_precision is not None and query.free and not dynamics.minimises:
            dynamics = _stable(query, parameters, dynamics, state, aimed)
        relaxation = _relaxation(query, parameters, dynamics, state, aimed)
        return relaxation, relaxation.relax()

    def aims(self, aims: Values | None, do: frozenset[str], state: Tensor) -> Aims:
        checked = []
        for node, value in (aims or {}).items():
            self.nodes.check([node])
            if node in do:
                raise InputError(f"{node!r} is in `do`, so it has no error to aim. Use `given`.")
            if node in self.nodes.softmax:
                raise InputError(f"Softmax node {node!r} has no squared error to aim.")
            aim = torch.as_tensor(value, dtype=state.dtype, device=state.device)
            if aim.shape not in ((), (len(state),)) or not aim.isfinite().all():
                raise InputError(f"The aim of {node!r} must be one finite number, or one a row.")
            checked.append((self.nodes.columns[node], aim))
        return checked

    def _release(
        self, free: Values, clamped: frozenset[str], start: Values, state: Tensor
    ) -> frozenset[int]:
        """Return the columns that `free` names, and start them as any free node would."""
        released = self.nodes.units(free)
        if whole := free.keys() - clamped:
            raise InputError(f"To clamp part of {listed(whole)}, also put it in `given` or `do`.")
        if classes := free.keys() & self.nodes.softmax:
            raise InputError(f"Softmax node {listed(classes)} is clamped whole, or not at all.")
        columns = torch.tensor(list(released), dtype=torch.long)
        state[:, columns] = self.nodes.join(start.items(), state)[:, columns]
        return released

    def _query(
        self,
        given: frozenset[str],
        do: frozenset[str],
        flat: frozenset[str],
        released: frozenset[int],
        in_order: bool,
        like: Tensor,
    ) -> Query:
        key = given, do, flat, released, in_order, like.dtype, like.device
        if key not in self._queries:
            if len(self._queries) == MAX_CACHED_QUERIES:
                self._queries.clear()
            self._queries[key] = Query(
                self.nodes, self.edges, given, do, flat, released, in_order, like
            )
        return self._queries[key]

    def _sweep_in_order(
        self,
        parameters: Parameters,
        sweeps: int,
        query: Query,
        given: frozenset[str],
        do: frozenset[str],
        released: frozenset[int],
        state: Tensor,
    ) -> None:
        """The start of Salvatori et al.'s library: a label is clamped only after the sweep."""
        columns = self.nodes.columns
        late = {
            n: columns[n] for n in given - query.free if columns[n].start > query.free_span.start
        }
        facts = [state[:, span].clone() for span in late.values()]
        for span in late.values():
            state[:, span] = 0
        # A sweep reads no errors, so nothing that is clamped needs a prediction.
        held = do | given.difference(late)
        opening = self._query(frozenset(), held, frozenset(), released, True, state)
        _relaxation(opening, parameters, Dynamics(steps=0, sweeps=sweeps), state, []).relax()
        for span, fact in zip(late.values(), facts, strict=True):
            state[:, span] = fact


def _starts_at_minimum(query: Query, parameters: Parameters, start: Start) -> bool:
    predicts = start == "prediction" and query.only_predicts and not parameters.value_decay
    return predicts or not query.free


def _relaxation(
    query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
) -> Batch:
    arguments = query, parameters, dynamics, state, aims
    if dynamics.minimises:
        return Minimisation(*arguments)
    if dynamics.method == "errors":
        return ErrorRelaxation(*arguments)
    # A tolerance and precisions decide the steps as they go, which no faster way can follow.
    if dynamics.tolerance is not None or parameters.log_precision is not None:
        return Relaxation(*arguments)
    if _compiles(query, dynamics, state):
        from ..compiling import IS_ENABLED
        from .compiled.update import CompiledRelaxation, keeps_the_threads_busy

        if IS_ENABLED and keeps_the_threads_busy(query, len(state)):
            return CompiledRelaxation(*arguments)
    if state.is_cuda and dynamics.learns and query.has_own_edges:
        query.captures = query.captures or Captures()
        return query.captures.relaxation(*arguments)
    return Relaxation(*arguments)


def _compiles(query: Query, dynamics: Dynamics, state: Tensor) -> bool:
    if not (state.is_cpu and query.has_compiled_edges and not query.free_softmax):
        return False
    weights = query.weights()
    count = sum(weight.numel() for weight in weights)
    return (
        all(weight.is_contiguous() and weight.dtype == torch.float32 for weight in weights)
        and state.dtype == torch.float32
        and count >= MIN_COMPILED_WEIGHTS
        and (len(state) >= MIN_COMPILED_ROWS or (dynamics.learns and count <= FEW_WEIGHTS))
    )


def _stable(
    query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
) -> Dynamics:
    """Lower a rate that learned precisions have made unstable.

    Steps diverge once γ × curvature passes 2. A free unit's curvature is at least its own π, and
    the largest is at most max π times what it would be with no precisions. So γ / max π is as
    stable as γ was before they grew.
    """
    assert parameters.log_precision is not None
    counted = query.padded(state.new_ones(()) if query.kept is None else query.kept)
    precisions = (parameters.log_precision * query.gaussian).exp() * counted
    own, largest = precisions[query.free_span] * query.is_free, precisions.max().item()
    if not 1 < largest < math.inf:
        return dynamics
    if dynamics.learns and own.max() * torch.finfo(state.dtype).eps > ROUNDING_SHARE:
        node = list(query.nodes.columns)[query.nodes.owners()[query.free_span][own.argmax()]]
        raise InputError(
            f"The precision of free node {node!r} has grown to {own.max():.0e}, so its errors are "
            "lost in rounding. Relaxation shrinks a free node's errors, and that raises its "
            "precision without end. Lower the precisions' learning rate, or stop learning them."
        )
    halved = [dynamics.rate / largest / 2**halvings for halvings in range(MAX_HALVINGS)]
    probe = replace(dynamics, incremental=False, learns=False)
    for rate in [dynamics.rate, *halved] if dynamics.rate * own.max() < 2 else halved:
        trial = _relaxation(query, parameters, replace(probe, rate=rate), state.clone(), aims)
        if (descent := trial.relax()).after <= descent.before + FLOOR:
            break
    return replace(dynamics, rate=rate)
