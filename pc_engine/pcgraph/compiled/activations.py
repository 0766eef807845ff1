"""Each activation with its slope, in arithmetic that the compiler can run 16 numbers at a time."""

import math

import numpy as np

from ...compiling import inner
from ..activations import ACTIVATIONS, LEAKY_SLOPE
from .products import WIDTH

compiled = inner(forceinline=True, fastmath={"contract"})
F = np.float32
CODES = {name: code for code, name in enumerate(ACTIVATIONS)}
RELU, LEAKY_RELU, GELU, TANH = (CODES[n] for n in ("relu", "leaky_relu", "gelu", "tanh"))

# 1 − Φ(x) ≈ ½ exp(−x²/2) Σ aᵢ tⁱ, with t = 1 / (1 + p x), to 8e-8 (Abramowitz and Stegun, 7.1.26).
P = F(0.3275911 / math.sqrt(2))
A = tuple(F(a / 2) for a in (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592))
# exp's series, from the last term, is exact in float32 within ± log(2) / 2.
SERIES = tuple(F(1 / math.factorial(n)) for n in range(7, -1, -1))
# Below this exp is lost in any sum, and its products would be denormal numbers, which are slow.
LEAST_EXPONENT = F(-40)


@inner(fastmath={"contract"})
def activate(code: int, x: np.ndarray, activity: np.ndarray, slope: np.ndarray) -> None:
    """Write f(x) and f'(x), (units, WIDTH), for the f of this `code`."""
    for u in range(len(x)):
        if code == GELU:
            for r in range(WIDTH):
                activity[u, r], slope[u, r] = _gelu(x[u, r])
        elif code == TANH:
            for r in range(WIDTH):
                activity[u, r], slope[u, r] = _tanh(x[u, r])
        else:
            below = F(0 if code == RELU else LEAKY_SLOPE if code == LEAKY_RELU else 1)
            for r in range(WIDTH):
                gain = F(1) if x[u, r] > 0 else below
                activity[u, r], slope[u, r] = gain * x[u, r], gain


@compiled
def _gelu(x: np.float32) -> tuple[np.float32, np.float32]:
    bell, t = _exp(F(-0.5) * x * x), F(1) / (F(1) + P * abs(x))
    tail = bell * t * _polynomial(A, t)
    share = F(1) - tail if x > 0 else tail  # Φ(x)
    return x * share, share + x * bell * F(1 / math.sqrt(2 * math.pi))


@compiled
def _tanh(x: np.float32) -> tuple[np.float32, np.float32]:
    decay = _exp(F(-2) * abs(x))
    size = (F(1) - decay) / (F(1) + decay)
    return size if x > 0 else -size, F(1) - size * size


@compiled
def _exp(x: np.float32) -> np.float32:
    """exp(x) = 2ⁿ exp(x − n log 2), for x ≤ 0. 2ⁿ is written as a float32's exponent."""
    x = LEAST_EXPONENT if x < LEAST_EXPONENT else x  # This way round, a NaN stays one.
    n = np.floor(x * F(1 / math.log(2)) + F(0.5))
    power = np.int32(np.int32(n + F(127)) << 23).view(np.float32)
    return power * _polynomial(SERIES, x - n * F(math.log(2)))


@compiled
def _polynomial(coefficients: tuple[np.float32, ...], x: np.float32) -> np.float32:
    total = coefficients[0]
    for i in range(1, len(coefficients)):
        total = total * x + coefficients[i]
    return total
