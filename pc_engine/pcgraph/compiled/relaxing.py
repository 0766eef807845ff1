"""Relaxation, compiled. `pcgraph/relaxation.py` has the same steps in torch.

Rows do not interact while they relax. So each thread takes a *panel* of 64 rows through all the
steps, in its own cache and with no barrier. A panel is (units, 64), so loops run along the rows.
"""

from typing import Any, NamedTuple

import numpy as np

from ...compiling import inner
from . import layers
from .activations import activate
from .memory import LINE_CELLS, Matrix, corner, units
from .panels import (
    ACTIVITY,
    ERRORS,
    FEEDBACK,
    OFFSET,
    PAIRS,
    SLOPE,
    VALUES,
    VELOCITY,
    add,
    load,
    store,
    within,
)
from .products import WIDTH, pair_columns
from .threads import unpacked
from .weights import BACKWARD, FORWARD, WEIGHT, Weights, at

compiled = inner()
F = np.float32
PAIR_OF_ONES = float(np.uint32(0x3F803F80).view(F))


class Plan(NamedTuple):
    """A query as arrays. A span is (start, stop) in units.

    Attributes:
        whole_span, free_span, predicted_span: The spans of all nodes, and those of `Query`.
        activations: Each node's code of activation.
        kept: 1 for each unit whose error counts, and else 0.
        generations: The span of each generation of a sweep.
        generation: Each unit's generation, or −1 if it is clamped.
        softmax: The span of each softmax node whose error counts.
        flat_at_zero: Whether free nodes that are all at zero get no feedback from linear edges.
    """

    whole_span: np.ndarray
    free_span: np.ndarray
    predicted_span: np.ndarray
    activations: np.ndarray
    kept: np.ndarray
    generations: np.ndarray
    generation: np.ndarray
    softmax: np.ndarray
    flat_at_zero: bool


class Steps(NamedTuple):
    """`Dynamics`, and the decay of the values. If `incremental`, a step follows the last errors."""

    sweeps: int
    moves: int
    rate: np.float32
    momentum: np.float32
    decay: np.float32
    aim_weight: np.float32
    incremental: bool
    learns: bool


class Batch(NamedTuple):
    """What goes in and comes out, each (units, rows) unless it says otherwise.

    Attributes:
        velocity: Kept between calls under iPC, and else empty.
        activity, errors: They receive f(x) and ε at the last errors, as `Factors` has them.
        aimed: The span of each node that has an aim.
        aims: Its k, (nodes, rows).
        energies: Each panel's sums of `Descent`'s three, (panels, 3).
        strength_slopes: Each panel's −∂F/∂a, (panels, layers).
    """

    values: np.ndarray
    velocity: np.ndarray
    activity: np.ndarray
    errors: np.ndarray
    aimed: np.ndarray
    aims: np.ndarray
    energies: np.ndarray
    strength_slopes: np.ndarray


def relax(arguments: Any, thread: int, threads: int) -> None:
    """A task: relax one thread's panels in its own part of `work`, (threads, PANELS, units, 64)."""
    plan, weights, steps, batch, work = unpacked(arguments)
    panels = work[thread]
    for panel in range(thread, len(batch.energies), threads):
        first = panel * WIDTH
        load(panels[VALUES], batch.values, first)
        _start(plan, weights, steps, panels)
        if steps.moves or steps.learns:
            _descend(plan, weights, steps, batch, panels, panel)
        store(batch.values, panels[VALUES], first, plan.free_span)


@compiled
def _start(plan: Plan, weights: Weights, steps: Steps, panels: np.ndarray) -> None:
    x, offset, prediction = panels[VALUES], panels[OFFSET], panels[ERRORS]
    _activate(plan, weights, panels, plan.whole_span)
    for u in within(plan.predicted_span):
        for r in range(WIDTH):
            offset[u, r] = weights.bias[u]
    for route in range(weights.fixed):
        _predict(plan, weights, panels, offset, route, plan.predicted_span)
    for layer in range(weights.fixed_layers):
        layers.predict(weights, layer, panels, offset)
    for _ in range(steps.sweeps):
        for generation in range(len(plan.generations)):
            span = plan.generations[generation]
            _predict_all(plan, weights, panels, span, _all_zero(plan, panels))
            for u in within(span):
                if plan.generation[u] == generation:
                    for r in range(WIDTH):
                        x[u, r] = prediction[u, r]
            _activate(plan, weights, panels, span)


@compiled
def _descend(
    plan: Plan, weights: Weights, steps: Steps, batch: Batch, panels: np.ndarray, panel: int
) -> None:
    first, start, stop = panel * WIDTH, plan.free_span[0], plan.free_span[1]
    if steps.momentum:
        panels[VELOCITY, start:stop] = 0
        load(panels[VELOCITY], batch.velocity, first)
    all_zero = _all_zero(plan, panels)
    for step in range(steps.moves + 1):
        _predict_all(plan, weights, panels, plan.predicted_span, all_zero)
        energy, error = _weigh(plan, steps, batch, panels, first)
        is_last = step == steps.moves
        moves, learns = steps.incremental or not is_last, steps.learns and is_last
        if step == 0:
            batch.energies[panel, 0] = energy
        if is_last:
            batch.energies[panel, 1], batch.energies[panel, 2] = energy, error
        if moves or learns:
            panels[FEEDBACK, start:stop] = 0
            layers.feed_back(weights, panels, (start, stop) if moves else (0, 0), learns)
        if learns:
            _keep_factors(plan, weights, batch, panels, panel)
        if not moves:
            return
        _move(plan, weights, steps, panels, all_zero and plan.flat_at_zero)
        all_zero = False
    if steps.momentum:
        store(batch.velocity, panels[VELOCITY], first, plan.free_span)


@compiled
def _all_zero(plan: Plan, panels: np.ndarray) -> bool:
    """Free nodes that are all at zero predict zero, which needs no product."""
    return not panels[VALUES, plan.free_span[0] : plan.free_span[1]].any()


@compiled
def _predict_all(
    plan: Plan, weights: Weights, panels: np.ndarray, span: np.ndarray, all_zero: bool
) -> None:
    """Write μ for the units of `span`."""
    offset, prediction = panels[OFFSET], panels[ERRORS]
    for u in within(span):
        for r in range(WIDTH):
            prediction[u, r] = offset[u, r]
    if not all_zero:
        for route in range(weights.fixed, len(weights.routes)):
            _predict(plan, weights, panels, prediction, route, span)
    for layer in range(weights.fixed_layers, len(weights.layers)):
        if span[0] <= weights.layers[layer, layers.NODE] < span[1]:
            layers.predict(weights, layer, panels, prediction)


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
    source, source_end, target, target_end = weights.routes[route, :WEIGHT]
    start, stop = max(target, span[0]), min(target_end, span[1])
    if start < stop:
        transposed = Matrix(weights.routes[route, FORWARD], 1, weights.routes[route, FORWARD + 1])
        factor = corner(transposed, start - target, 0)
        add(out[start:stop], factor, panels[ACTIVITY, source:source_end], panels, weights.paired)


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
    for u in within(plan.predicted_span):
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
            rest += (steps.aim_weight * excess * excess - own) / 2
            for u in range(start, stop):
                errors[u, r] *= F(2) * steps.aim_weight * excess
    if steps.decay:
        squares[:] = 0
        for u in within(plan.free_span):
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
    for route in range(len(weights.routes) if silent else weights.fixed, len(weights.routes)):
        source, source_end, target, target_end = weights.routes[route, :WEIGHT]
        factor = at(weights.routes[route], BACKWARD)
        add(feedback[source:source_end], factor, errors[target:target_end], panels, weights.paired)
    for u in within(plan.free_span):
        if plan.generation[u] >= 0:
            for r in range(WIDTH):
                force = slope[u, r] * feedback[u, r] - errors[u, r] - steps.decay * x[u, r]
                if steps.momentum:
                    force = velocity[u, r] = steps.momentum * velocity[u, r] + force
                x[u, r] += steps.rate * force
    _activate(plan, weights, panels, plan.free_span)


@compiled
def _keep_factors(
    plan: Plan, weights: Weights, batch: Batch, panels: np.ndarray, panel: int
) -> None:
    """Copy out f(x), and ε transposed."""
    activity, errors, first = panels[ACTIVITY], panels[ERRORS], panel * WIDTH
    rows = batch.values.shape[1] - first
    if len(weights.adjacency):
        layers.strength_slopes(batch.strength_slopes[panel], weights, panels, rows)
    if weights.paired:
        # Rows past the batch's end must teach nothing, should one be in the last pair.
        errors[:, rows:] = 0
        pair_columns(panels[PAIRS], activity, WIDTH)
        pair_columns(panels[OFFSET], errors, WIDTH)
        activity, errors, first = panels[PAIRS], panels[OFFSET], first // 2
    terms = min(WIDTH // 2 if weights.paired else WIDTH, len(batch.errors) - first)
    for u in range(len(activity)):
        for r in range(terms):
            batch.activity[u, np.uint64(first + r)] = activity[u, r]
    predicted = plan.predicted_span[0], plan.predicted_span[1]
    for start, stop in (predicted, (len(weights.owners), len(errors))):
        for line in range(start, stop, LINE_CELLS):
            for r in range(terms):
                for u in units(line, min(line + LINE_CELLS, stop)):
                    batch.errors[np.uint64(first + r), u] = errors[u, r]


@compiled
def _activate(plan: Plan, weights: Weights, panels: np.ndarray, span: np.ndarray) -> None:
    for node, code in enumerate(plan.activations):
        own = slice(max(span[0], weights.starts[node]), min(span[1], weights.starts[node + 1]))
        activate(code, panels[VALUES][own], panels[ACTIVITY][own], panels[SLOPE][own])
