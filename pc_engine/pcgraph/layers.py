"""Edges that are fully connected layers."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from ..errors import InputError, check_count, check_names
from .activations import ACTIVATIONS

CODES = ("added", "joined")


@dataclass(frozen=True)
class Layers:
    """An edge's map of fully connected layers, each f(x W + b), with its activation last.

    One layer is an edge of Salvatori et al. (2024), App. G.2, and with `encoders` it is the network
    of their App. F. The graph sizes the first and last layer, and gives each edge its own weights.

    Arguments:
        activation: The function f, which is `identity`, `relu`, `leaky_relu`, `gelu` or `tanh`.
        hidden: The widths between the layers of a chain. Those values are not nodes, so they have
            no errors and do not relax.
        activate_last: Whether the last layer applies f too. If not, it can predict any value.
        encoders: For each source in turn, the widths of layers that it passes through first, on its
            own. The last width is that of its code.
        codes: Whether the sources' codes are then `added`, or `joined` side by side.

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
    encoders: Sequence[Sequence[int]] = ()
    codes: str = "added"

    def __post_init__(self) -> None:
        check_names([self.activation], ACTIVATIONS, "activation")
        check_names([self.codes], CODES, "value of codes")
        if not isinstance(self.hidden, Sequence):
            raise InputError(f"hidden must be a list of widths, not {self.hidden!r}.")
        encoders = self.encoders if isinstance(self.encoders, Sequence) else [None]
        if not all(isinstance(widths, Sequence) and widths for widths in encoders):
            raise InputError(
                f"encoders must hold a list of widths for each source, not {self.encoders!r}."
            )
        for widths in (self.hidden, *self.encoders):
            for size in widths:
                check_count("Each hidden width", size)
        if self.codes == "added" and len({widths[-1] for widths in self.encoders}) > 1:
            raise InputError("To be added, all encoders must end in one width. Or join the codes.")


class Layer(nn.Module):
    """f(x W + b). W is (inputs, outputs), as for a linear edge, and starts as torch's does."""

    def __init__(self, inputs: int, outputs: int, activation: str) -> None:
        super().__init__()
        drawn, self.activation = nn.Linear(inputs, outputs), activation
        self.weight, self.bias = nn.Parameter(drawn.weight.detach().T.contiguous()), drawn.bias

    def forward(self, x: Tensor) -> Tensor:
        return ACTIVATIONS[self.activation].apply(torch.addmm(self.bias, x, self.weight))


class Chain(nn.Module):
    """The weights of one edge's `Layers`, from sources of the sizes `inputs`."""

    def __init__(self, layers: Layers, inputs: Sequence[int], outputs: int) -> None:
        super().__init__()
        if layers.encoders and len(layers.encoders) != len(inputs):
            raise InputError(
                f"The edge has {len(inputs)} sources, and its Layers {len(layers.encoders)} "
                "encoders. Give each source one."
            )
        self.layers, self.inputs, function = layers, list(inputs), layers.activation
        self.encoders = nn.ModuleList(
            _stack([size, *widths], function, function)
            for size, widths in zip(inputs, layers.encoders, strict=False)
        )
        codes = [widths[-1] for widths in layers.encoders]
        code = codes[0] if codes and layers.codes == "added" else sum(codes or inputs)
        last = function if layers.activate_last else "identity"
        self.decoder = _stack([code, *layers.hidden, outputs], function, last)

    def forward(self, x: Tensor) -> Tensor:
        if self.encoders:
            parts = zip(self.encoders, x.split(self.inputs, dim=1), strict=True)
            codes = [encoder(part) for encoder, part in parts]
            x = sum(codes[1:], codes[0]) if self.layers.codes == "added" else torch.cat(codes, 1)
        return self.decoder(x)


def _stack(sizes: Sequence[int], activation: str, last: str) -> nn.Sequential:
    *inner, final = pairwise(sizes)
    return nn.Sequential(*(Layer(*size, activation) for size in inner), Layer(*final, last))
