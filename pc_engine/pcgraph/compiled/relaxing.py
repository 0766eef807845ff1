"""Relaxation, compiled. `pcgraph/relaxation.py` has the same steps in torch.

Rows do not interact while they relax. So each thread takes a *panel* of 64 rows through all the
steps, in its own cache and with no barrier. A panel is (units, 64), so loops run along the rows.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from ...compiling import compiler
from .activations import RELU, activate
from .products import WIDTH, Matrix, add_product, corner, matrix, pair_rows

compiled = compiler(error_model="numpy")
F = np.float32
# A thread's panels: x, f(x), f'(x), μ from clamped nodes, μ and then ε, Σ ε Wᵀ, v, and pairs.
VALUES, ACTIVITY, SLOPE, OFFSET, ERRORS, FEEDBACK, VELOCITY, PAIRS = range(PANELS := 8)


class Plan(NamedTuple):
    """A query as arrays. A span is (start, stop) in units.

    Attributes:
        routes: Each route's span of sources and of targets; the `fixed` routes come first.
        fixed: The count of routes from clamped nodes.
        whole_span, free_span, predicted_span: The spans of all nodes, and those of `Query`.
        activations: Each unit's code of activation.
        free: Whether each unit is free.
        kept: 1 for each unit whose error counts, and else 0.
        generations: The span of each generation of a sweep.
        generation: Each unit's generation, or −1.
        softmax: The span of each softmax node whose error counts.
    """

    routes: np.ndarray
    fixed: int
    whole_span: np.ndarray
    free_span: np.ndarray
    predicted_span: np.ndarray
    activations: np.ndarray
    free: np.ndarray
    kept: np.ndarray
    generations: np.ndarray
    generation: np.ndarray
    softmax: np.ndarray


class Weights(NamedTuple):
    """The parameters, as products read them.

    Attributes:
        matrices: For each route, the address and the row's length of W to predict with, and of W
            to feed back with. In bfloat16 the first has its rows in pairs, the second its columns.
        paired: Whether they are in bfloat16.
    """

    matrices: np.ndarray
    bias: np.ndarray
    paired: bool


class Steps(NamedTuple):
    """`Dynamics`, and the decay of the values. If `incremental`, a step follows the last errors."""

    sweeps: int
    count: int
    rate: np.float32
    momentum: np.float32
    decay: np.float32
    incremental: bool
    learns: bool


class Batch(NamedTuple):
    """What goes in and comes out, each (units, rows) unless it says otherwise.

    Attributes:
        velocity: Kept between calls under iPC, and else empty.
        activity, errors: f(x) and ε at the last errors, for learning.
        aimed: The span of each node that has an aim.
        aims: Its k, (nodes, rows).
        energies: Each panel's sums of `Descent`'s three, (panels, 3).
    """

    values: np.ndarray
    velocity: np.ndarray
    activity: np.ndarray
    errors: np.ndarray
    aimed: np.ndarray
    aims: np.ndarray
    energies: np.ndarray


@compiler(parallel=True)
def relax_on_threads(
    plan: tuple, weights: tuple, steps: tuple, batch: tuple, work: np.ndarray
) -> None:
    for thread in prange(len(work)):
        relax(plan, weights, steps, batch, work, np.int64(thread))


@compiled
def relax(
    plan: Plan, weights: Weights, steps: Steps, batch: Batch, work: np.ndarray, thread: int
) -> None:
    """Relax one thread's share of the batch in its own `work`, (threads, PANELS, units, WIDTH)."""
    panels = work[thread]
    for panel in range(thread, len(batch.energies), len(work)):
        first = panel * WIDTH
        _load(panels[VALUES], batch.values, first)
        _start(plan, weights, steps, panels)
        if steps.count or steps.learns:
            _descend(plan, weights, steps, batch, panels, panel)
        _store(batch.values, panels[VALUES], first, plan.free_span)


@compiled
def _start(plan: Plan, weights: Weights, steps: Steps, panels: np.ndarray) -> None:
    x, offset, prediction = panels[VALUES], panels[OFFSET], panels[ERRORS]
    _activate(plan, panels, plan.whole_span)
    for u in _units(plan.predicted_span):
        for r in range(WIDTH):
            offset[u, r] = weights.bias[u]
    for route in range(plan.fixed):
        _predict(plan, weights, panels, offset, route, plan.predicted_span)
    for _ in range(steps.sweeps):
        for generation in range(len(plan.generations)):
            span = plan.generations[generation]
            _predict_all(plan, weights, panels, span, False)
            for u in _units(span):
                if plan.generation[u] == generation:
                    for r in range(WIDTH):
                        x[u, r] = prediction[u, r]
            _activate(plan, panels, span)


@compiled
def _descend(
    plan: Plan, weights: Weights, steps: Steps, batch: Batch, panels: np.ndarray, panel: int
) -> None:
    first, start, stop = panel * WIDTH, plan.free_span[0], plan.free_span[1]
    if steps.momentum:
        _load(panels[VELOCITY], batch.velocity, first)
    # From a start at zero the first predictions are zero, and under ReLU the first feedback too.
    all_zero = not panels[VALUES, start:stop].any()
    flat_at_zero = (plan.activations[start:stop] == RELU).all()
    for step in range(steps.count + 1):
        _predict_all(plan, weights, panels, plan.predicted_span, all_zero)
        energy, error = _weigh(plan, steps, batch, panels, first)
        if step == 0:
            batch.energies[panel, 0] = energy
        if step == steps.count:
            batch.energies[panel, 1], batch.energies[panel, 2] = energy, error
            if steps.learns:
                _store(batch.activity, panels[ACTIVITY], first, plan.whole_span)
                _store(batch.errors, panels[ERRORS], first, plan.predicted_span)
            if not steps.incremental:
                return
        _move(plan, weights, steps, panels, all_zero and flat_at_zero)
        all_zero = False
    if steps.momentum:
        _store(batch.velocity, panels[VELOCITY], first, plan.free_span)


@compiled
def _predict_all(
    plan: Plan, weights: Weights, panels: np.ndarray, span: np.ndarray, all_zero: bool
) -> None:
    """Write μ for the units of `span`."""
    offset, prediction = panels[OFFSET], panels[ERRORS]
    for u in _units(span):
        for r in range(WIDTH):
            prediction[u, r] = offset[u, r]
    if not all_zero:
        for route in range(plan.fixed, len(plan.routes)):
            _predict(plan, weights, panels, prediction, route, span)


@compiled
def _predict(
    plan: Plan,
    weights: Weights,
    panels: np.ndarray,
    out: np.ndarray,
    route: int,
    span: np.ndarray,
) -> None:
    """Add a route's Wᵀ f(x) to those of its targets that lie in `span`."""
    source, source_end, target, target_end = plan.routes[route]
    start, stop = max(target, span[0]), min(target_end, span[1])
    if start < stop:
        transposed = Matrix(weights.matrices[route, 0], 1, weights.matrices[route, 1])
        factor = corner(transposed, start - target, 0)
        _add(out[start:stop], factor, panels[ACTIVITY, source:source_end], weights, panels)


@compiled
def _add(
    out: np.ndarray, factor: Matrix, values: np.ndarray, weights: Weights, panels: np.ndarray
) -> None:
    if weights.paired:
        pairs = panels[PAIRS, : (len(values) + 1) // 2]
        pair_rows(pairs, values)
        values = pairs
    add_product(matrix(out), factor, matrix(values), len(out), len(values), weights.paired)


@compiled
def _weigh(
    plan: Plan, steps: Steps, batch: Batch, panels: np.ndarray, first: int
) -> tuple[float, float]:
    """Turn μ into ε. Return the panel's sums of F and of ½ Σ e²."""
    x, errors = panels[VALUES], panels[ERRORS]
    rows = min(WIDTH, batch.values.shape[1] - first)
    error, rest = 0.0, 0.0
    for start, stop in plan.softmax:
        error += _softmax(x[start:stop], errors[start:stop], rows)
    squares = panels[FEEDBACK, 0]
    squares[:] = 0
    for u in _units(plan.predicted_span):
        kept = plan.kept[u]
        for r in range(WIDTH):
            errors[u, r] = kept * (x[u, r] - errors[u, r])
            squares[r] += errors[u, r] * errors[u, r]
    error += squares[:rows].sum() / 2
    for node, (start, stop) in enumerate(batch.aimed):
        for r in range(rows):
            own = F(0)
            for u in range(start, stop):
                own += errors[u, r] * errors[u, r]
            excess = own - batch.aims[node, first + r]
            rest += (excess * excess - own) / 2
            for u in range(start, stop):
                errors[u, r] *= F(2) * excess
    if steps.decay:
        squares[:] = 0
        for u in _units(plan.free_span):
            for r in range(WIDTH):
                squares[r] += x[u, r] * x[u, r]
        rest += steps.decay * squares[:rows].sum() / 2
    return error + rest, error


@compiled
def _softmax(x: np.ndarray, logits: np.ndarray, rows: int) -> float:
    """Turn μ into p. Return the divergence, less the ½ ‖x − p‖² that `_weigh` will add."""
    total = 0.0
    for r in range(WIDTH):
        top, weight = logits[0, r], F(0)
        for u in range(len(x)):
            top = max(top, logits[u, r])
        for u in range(len(x)):
            weight += np.exp(logits[u, r] - top)
        for u in range(len(x)):
            log_p = logits[u, r] - top - np.log(weight)
            logits[u, r] = np.exp(log_p)
            if r < rows:
                total += x[u, r] * (np.log(x[u, r]) - log_p) if x[u, r] > 0 else 0
                total -= (x[u, r] - logits[u, r]) ** 2 / 2
    return total


@compiled
def _move(plan: Plan, weights: Weights, steps: Steps, panels: np.ndarray, silent: bool) -> None:
    """Take one step: v ← m v + f'(x) ∘ Σ W ε_child − ε − λx, and x ← x + γ v."""
    x, slope, errors = panels[VALUES], panels[SLOPE], panels[ERRORS]
    feedback, velocity = panels[FEEDBACK], panels[VELOCITY]
    for u in _units(plan.free_span):
        for r in range(WIDTH):
            feedback[u, r] = 0
    for route in range(len(plan.routes) if silent else plan.fixed, len(plan.routes)):
        source, source_end, target, target_end = plan.routes[route]
        factor = Matrix(weights.matrices[route, 2], weights.matrices[route, 3], 1)
        _add(feedback[source:source_end], factor, errors[target:target_end], weights, panels)
    for u in _units(plan.free_span):
        if plan.free[u]:
            for r in range(WIDTH):
                force = slope[u, r] * feedback[u, r] - errors[u, r] - steps.decay * x[u, r]
                if steps.momentum:
                    force = velocity[u, r] = steps.momentum * velocity[u, r] + force
                x[u, r] += steps.rate * force
    _activate(plan, panels, plan.free_span)


@compiled
def _activate(plan: Plan, panels: np.ndarray, span: np.ndarray) -> None:
    units = slice(span[0], span[1])
    x, activity, slope = panels[VALUES][units], panels[ACTIVITY][units], panels[SLOPE][units]
    activate(plan.activations[units], x, activity, slope)


@compiled
def _load(panel: np.ndarray, whole: np.ndarray, first: int) -> None:
    """Copy in the rows from `first` on. Rows past the batch's end are 0."""
    rows = max(0, min(WIDTH, whole.shape[1] - first))
    for u in range(len(panel)):
        for r in range(rows):
            panel[u, r] = whole[u, np.uint64(first + r)]
        for r in range(rows, WIDTH):
            panel[u, r] = 0


@compiled
def _store(whole: np.ndarray, panel: np.ndarray, first: int, span: np.ndarray) -> None:
    for u in _units(span):
        for r in range(min(WIDTH, whole.shape[1] - first)):
            whole[u, np.uint64(first + r)] = panel[u, r]


@compiled
def _units(span: np.ndarray) -> range:
    """Unsigned, so that no index is checked for counting from the end."""
    return range(np.uint64(span[0]), np.uint64(span[1]))
