"""The edge into a coloured outcome: a module from (digit, angle, hidden) to 3 × 784 values."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import orthogonal

SIDE, PIXELS, CHANNELS = 28, 784, 3


def _split(inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The digit and the angle are always clamped, so no error needs to flow back to them."""
    digit, angle, hidden = inputs.tensor_split([PIXELS, PIXELS + 1], dim=1)
    return digit.detach(), angle.detach(), hidden


def _layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*(part for n in pairwise(sizes) for part in (nn.Linear(*n), nn.Tanh())))


class EncoderDecoder(nn.Module):
    """The paper's App. F: encoders of 3, 1 and 1 tanh layers, and a decoder of 3.

    The three codes are added, or else set `side_by_side`.
    """

    def __init__(self, hidden: int, width: int, side_by_side: bool = False) -> None:
        super().__init__()
        self.side_by_side = side_by_side
        self.encoders = nn.ModuleList(
            [_layers(PIXELS, width, width, width), _layers(1, width), _layers(hidden, width)]
        )
        code = 3 * width if side_by_side else width
        self.decoder = _layers(code, width, width, CHANNELS * PIXELS)[:-1]

    def forward(self, inputs: Tensor) -> Tensor:
        parts = zip(self.encoders, _split(inputs), strict=True)
        codes = [encoder(part) for encoder, part in parts]
        return self.decoder(torch.cat(codes, dim=1) if self.side_by_side else sum(codes))


class Warp(nn.Module):
    """y[c, p] = (b + W h)[c] · x[θ(t) p]: the angle moves pixels, and h scales the channels.

    The affine map θ is a polynomial in t that starts as the identity (a spatial transformer,
    Jaderberg et al. 2015). Nothing tells it that t turns the image, or how pixels are sampled: a
    learned sharpness runs from bilinear towards nearest-neighbour.
    """

    def __init__(self, hidden: int, degree: int) -> None:
        super().__init__()
        self.motion = nn.Parameter(torch.zeros(degree + 1, 6))
        self.log_sharpness = nn.Parameter(torch.zeros(()))
        colour = nn.Linear(hidden, CHANNELS)
        nn.init.constant_(colour.bias, 0.5)
        # With W of norm 1 the curvature in h is the digit's ink, so one rate stays stable.
        self.colour = orthogonal(colour, orthogonal_map="cayley")

    def forward(self, inputs: Tensor) -> Tensor:
        digit, angle, hidden = _split(inputs)
        return (self.colour(hidden)[:, :, None] * self._moved(digit, angle)).flatten(1)

    def _moved(self, digit: Tensor, angle: Tensor) -> Tensor:
        # Chebyshev's polynomials are nearly uncorrelated on [0, 1], unlike the powers.
        basis = torch.special.chebyshev_polynomial_t(2 * angle - 1, torch.arange(len(self.motion)))
        theta = torch.eye(2, 3) + (basis @ self.motion).view(-1, 2, 3)
        images = digit.reshape(-1, 1, SIDE, SIDE)
        source = functional.affine_grid(theta, list(images.shape), align_corners=False)
        source = ((source + 1) * SIDE - 1) / 2  # In pixels, (rows, 28, 28, 2).
        corner = source.floor()
        # The 10 lets the sharpness grow far faster than the motion, which must be precise.
        share = (0.5 + (10 * self.log_sharpness).exp() * (source - corner - 0.5)).clamp(0, 1)
        grid = (2 * (corner + share) + 1) / SIDE - 1
        return functional.grid_sample(images, grid, align_corners=False).flatten(2)


PAINTERS: dict[str, type[nn.Module]] = {"encoder-decoder": EncoderDecoder, "warp": Warp}
