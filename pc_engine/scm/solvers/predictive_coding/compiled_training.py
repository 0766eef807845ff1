"""An epoch of `PCGraph.learn` on a `Network`, compiled: the same relaxation and local updates.

With every x clamped, no error passes from one variable to another. So each variable learns alone,
from its parents' values. Arrays are (units, rows), so that the inner loops run along the rows.
"""

import numpy as np

from ....adam import adamw
from ....compiling import compiler, inner

compiled = inner(fastmath={"reassoc", "contract"})


@compiler(error_model="numpy")
def learn_variable(
    weights: np.ndarray,
    moments: np.ndarray,
    widths: np.ndarray,
    values: np.ndarray,
    bounds: np.ndarray,
    learning_rates: np.ndarray,
    done: int,
    weight_decay: float,
    steps: int,
    rate: float,
) -> float:
    """Learn from the batches between `bounds`, after `done` updates. Return the last one's energy.

    Arguments:
        weights: Each layer's matrix and then its constants. The last constant is the mean of u.
        widths: The number of parents, then each hidden layer's width, then 1.
        values: Those of the parents and then the variable's, (parents + 1, rows).
    """
    gradient, energy = np.empty_like(weights), 0.0
    for batch in range(len(learning_rates)):
        rows = values[:, bounds[batch] : bounds[batch + 1]].copy()
        activities = _predict(weights, widths, rows[:-1])
        residuals = rows[-1] - activities[-1][0]
        x_errors, u_errors = _relax(residuals, weights[-1], steps, weights.dtype.type(rate))
        _send_back(weights, widths, activities, x_errors, gradient)
        gradient[-1] = -u_errors.mean()
        adamw(weights, gradient, moments, done + batch + 1, learning_rates[batch], weight_decay)
        energy = (x_errors @ x_errors + u_errors @ u_errors) / 2
    return energy


@compiled
def _predict(weights: np.ndarray, widths: np.ndarray, parents: np.ndarray) -> list[np.ndarray]:
    """Return each layer's activity, from the parents' values to f(parents)."""
    zero, one = weights.dtype.type(0), weights.dtype.type(1)
    activities, first = [parents], 0
    for layer in range(len(widths) - 1):
        inputs, outputs = widths[layer], widths[layer + 1]
        last = first + inputs * outputs
        x = weights[first:last].reshape(inputs, outputs).T @ activities[layer]
        for unit in range(outputs if layer < len(widths) - 2 else 0):
            for row in range(x.shape[1]):
                z = x[unit, row] + weights[last + unit]
                x[unit, row] = max(z, zero) + (np.exp(min(z, zero)) - one)  # ELU
        activities.append(x)
        first = last + outputs
    return activities


@compiled
def _relax(
    residuals: np.ndarray, mean: float, steps: int, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Start u at its `mean`, and descend on the energy. Return the errors of x and of u."""
    u = np.full_like(residuals, mean)
    for _ in range(steps):
        for row in range(len(u)):
            u[row] += rate * ((residuals[row] - u[row]) - (u[row] - mean))
    return residuals - u, u - mean


@compiled
def _send_back(
    weights: np.ndarray,
    widths: np.ndarray,
    activities: list[np.ndarray],
    errors: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """Write the `gradient` of the mean energy for the edge's own layers, from the errors of x."""
    one, end = weights.dtype.type(1), len(weights)
    signal = (errors / weights.dtype.type(-len(errors))).reshape(1, -1)
    for layer in range(len(widths) - 2, -1, -1):
        inputs, outputs, activity = widths[layer], widths[layer + 1], activities[layer]
        last = end - outputs
        first = end = last - inputs * outputs
        matrix = activity @ signal.T
        for target in range(outputs):
            total = weights.dtype.type(0)
            for row in range(len(errors)):
                total += signal[target, row]
            gradient[last + target] = total
            for source in range(inputs):
                gradient[first + source * outputs + target] = matrix[source, target]
        if layer:
            signal = weights[first:last].reshape(inputs, outputs) @ signal
            for unit in range(inputs):
                for row in range(len(errors)):
                    signal[unit, row] *= min(activity[unit, row] + one, one)  # ELU's slope
