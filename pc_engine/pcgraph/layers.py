"""Edges that are fully connected layers."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise

from torch import Tensor, nn

from ..errors import InputError, check_count, check_names
from .activations import ACTIVATIONS


@dataclass(frozen=True)
class Layers:
    """An edge's map of fully connected layers, each f(x W + b), with its activation last.

    One layer is an edge of Salvatori et al. (2024), App. G.2, and a chain is an encoder or decoder
    of their App. F. The graph sizes the first and last layer, and gives each edge its own weights.

    Arguments:
        activation: The function f, which is `identity`, `relu`, `leaky_relu`, `gelu` or `tanh`.
        hidden: The widths between the layers of a chain. Those values are not nodes, so they have
            no errors and do not relax.
        activate_last: Whether the last layer applies f too. If not, it can predict any value.

    Example:
        >>> decoder = pce.Layers("tanh", hidden=[32, 32], activate_last=False)
        >>> graph = pce.PCGraph({"code": 4, "image": (3, 8, 8)}, [("code", "image", decoder)])
        >>> graph.relax(do={"code": 0.5})["image"].shape
        torch.Size([1, 3, 8, 8])
    """

    activation: str
    _: KW_ONLY
    hidden: Sequence[int] = ()
    activate_last: bool = True

    def __post_init__(self) -> None:
        check_names([self.activation], ACTIVATIONS, "activation")
        if not isinstance(self.hidden, Sequence):
            raise InputError(f"hidden must be a list of widths, not {self.hidden!r}.")
        for size in self.hidden:
            check_count("Each hidden width", size)


class Chain(nn.Module):
    """The weights of one edge's `Layers`."""

    def __init__(self, layers: Layers, inputs: int, outputs: int) -> None:
        super().__init__()
        self.activation, self.activate_last = layers.activation, layers.activate_last
        sizes = pairwise([inputs, *layers.hidden, outputs])
        self.linear = nn.ModuleList(nn.Linear(*size) for size in sizes)

    def forward(self, x: Tensor) -> Tensor:
        activate, (*inner, last) = ACTIVATIONS[self.activation].apply, self.linear
        x = x.flatten(1)
        for layer in inner:
            x = activate(layer(x))
        return activate(last(x)) if self.activate_last else last(x)
