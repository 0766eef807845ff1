"""Edges that are `Layers`, on one panel.

Each layer has units of its own, after those of the nodes. They hold its f(z) as their activity, its
f'(z) as their slope, and −∂F/∂z as their error. So it reads, and learns, as a linear route does.
"""

import numpy as np

from ...compiling import inner
from .activations import activate
from .memory import Matrix, corner, floats
from .panels import ACTIVITY, ERRORS, FEEDBACK, SLOPE, VALUES, add
from .products import WIDTH
from .weights import BACKWARD, FORWARD, ROUTE_COLUMNS, WEIGHT, Weights, at

compiled = inner()
F = np.float32
# The further columns of a table of layers: the address of its bias, and its activation's code.
# Then first units: of its edge's target, of what it feeds, and of a code to add to its own, or 0.
BIAS, CODE, NODE, OUTPUT, ADDEND = range(ROUTE_COLUMNS, LAYER_COLUMNS := ROUTE_COLUMNS + 5)


@compiled
def predict(weights: Weights, index: int, panels: np.ndarray, prediction: np.ndarray) -> None:
    """Run one layer. The last of an edge adds a f(z) to its target's `prediction`."""
    layer = weights.layers[index]
    source, source_end, own, own_end = layer[:WEIGHT]
    z, bias = (
        _scratch(weights, panels, own_end - own),
        floats(Matrix(layer[BIAS], 1, 1), own_end - own),
    )
    for u in range(len(z)):
        for r in range(WIDTH):
            z[u, r] = bias[u, 0]
    transposed = Matrix(layer[FORWARD], 1, layer[FORWARD + 1])
    add(z, transposed, panels[ACTIVITY, source:source_end], panels, weights.paired)
    activity = panels[ACTIVITY, own:own_end]
    activate(layer[CODE], z, activity, panels[SLOPE, own:own_end])
    if layer[OUTPUT] == layer[NODE]:
        _add_multiple(prediction[layer[NODE] :][: len(z)], weights.strengths[index], activity)
    elif layer[ADDEND]:
        _add_multiple(activity, F(1), panels[ACTIVITY, layer[ADDEND] :])


@compiled
def feed_back(weights: Weights, panels: np.ndarray, free: tuple[int, int], learns: bool) -> None:
    """Send the errors back through the layers, and add them to the `free` span's feedback.

    If it `learns`, it also goes through the layers that no free node moves, and keeps the errors.
    """
    nodes, feedback = len(weights.owners), panels[FEEDBACK]
    for index in range(len(weights.layers) - 1, -1 if learns else weights.fixed_layers - 1, -1):
        layer = weights.layers[index]
        source, source_end, own, own_end = layer[:WEIGHT]
        errors = panels[ERRORS, own:own_end] if learns else _scratch(weights, panels, own_end - own)
        above = panels[ERRORS if layer[OUTPUT] < nodes else FEEDBACK, layer[OUTPUT] :]
        strength, slope = weights.strengths[index], panels[SLOPE, own:]
        for u in range(len(errors)):
            for r in range(WIDTH):
                errors[u, r] = strength * slope[u, r] * above[u, r]
        start, stop = max(source, free[0]), min(source_end, free[1])
        if source >= nodes:  # No other layer reads those units.
            start, stop = source, source_end
            feedback[start:stop] = 0
        elif index < weights.fixed_layers:
            continue
        if start < stop:
            factor = corner(at(layer, BACKWARD), start - source, 0)
            add(feedback[start:stop], factor, errors, panels, weights.paired)


@compiled
def strength_slopes(out: np.ndarray, weights: Weights, panels: np.ndarray, rows: int) -> None:
    """Write Σ f(z) ε, which is −∂F/∂a, for the last layer of each edge."""
    for index, layer in enumerate(weights.layers):
        if layer[OUTPUT] == layer[NODE]:
            _, _, own, own_end = layer[:WEIGHT]
            activity, errors = panels[ACTIVITY, own:own_end], panels[ERRORS, layer[NODE] :]
            totals = _scratch(weights, panels, 1)[0]
            totals[:] = 0
            for u in range(len(activity)):
                for r in range(WIDTH):
                    totals[r] += activity[u, r] * errors[u, r]
            out[index] = totals[:rows].sum()


@compiled
def _scratch(weights: Weights, panels: np.ndarray, size: int) -> np.ndarray:
    """Layers have no values, so that room is free. All share its start, to stay in the cache."""
    return panels[VALUES, len(weights.owners) :][:size]


@compiled
def _add_multiple(out: np.ndarray, factor: np.float32, values: np.ndarray) -> None:
    for u in range(len(out)):
        for r in range(WIDTH):
            out[u, r] += factor * values[u, r]
