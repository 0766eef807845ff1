"""The function f of Eq. 2, each with the product of an error and its slope."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

aten = torch.ops.aten
# The default of `functional.leaky_relu`.
LEAKY_SLOPE = 0.01


class Activation(NamedTuple):
    """A function f with f(0) = 0, on which relaxation counts.

    Attributes:
        apply: x ↦ f(x).
        backward: (e, x) ↦ e ∘ f'(x).
        flat_at_zero: Whether f'(0) = 0, so that nothing flows back to a node that is at 0.
    """

    apply: Callable[[Tensor], Tensor]
    backward: Callable[[Tensor, Tensor], Tensor]
    flat_at_zero: bool = False


ACTIVATIONS = {
    "identity": Activation(lambda x: x, lambda e, x: e),
    "relu": Activation(
        torch.relu, lambda e, x: aten.threshold_backward(e, x, 0), flat_at_zero=True
    ),
    "leaky_relu": Activation(
        functional.leaky_relu, lambda e, x: aten.leaky_relu_backward(e, x, LEAKY_SLOPE, False)
    ),
    "gelu": Activation(functional.gelu, aten.gelu_backward),
    "tanh": Activation(torch.tanh, lambda e, x: aten.tanh_backward(e, torch.tanh(x))),
}
