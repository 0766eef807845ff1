"""The edge into a coloured outcome: a map from (digit, angle, hidden) to 3 × 784 values."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import orthogonal

from pc_engine import Layers

SIDE, PIXELS, CHANNELS = 28, 784, 3


def encoder_decoder(width: int, side_by_side: bool = False) -> Layers:
    """The paper's App. F: encoders of 3, 1 and 1 tanh layers, and a decoder of 3.

    The three codes are added, or else set `side_by_side`.
    """
    return Layers(
        "tanh",
        encoders=[[width] * 3, [width], [width]],
        codes="joined" if side_by_side else "added",
        hidden=[width] * 2,
        activate_last=False,
    )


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
        digit, angle, hidden = inputs.tensor_split([PIXELS, PIXELS + 1], dim=1)
        # Those two are always clamped, so no error needs to flow back to them.
        moved = self._moved(digit.detach(), angle.detach())
        return (self.colour(hidden)[:, :, None] * moved).flatten(1)

    def _moved(self, digit: Tensor, angle: Tensor) -> Tensor:
        # Chebyshev's polynomials are nearly uncorrelated on [0, 1], unlike the powers.
        degrees = torch.arange(len(self.motion), device=angle.device)
        basis = torch.special.chebyshev_polynomial_t(2 * angle - 1, degrees)
        theta = torch.eye(2, 3, device=angle.device) + (basis @ self.motion).view(-1, 2, 3)
        images = digit.reshape(-1, 1, SIDE, SIDE)
        source = functional.affine_grid(theta, list(images.shape), align_corners=False)
        source = ((source + 1) * SIDE - 1) / 2  # In pixels, (rows, 28, 28, 2).
        corner = source.floor()
        # The 10 lets the sharpness grow far faster than the motion, which must be precise.
        share = (0.5 + (10 * self.log_sharpness).exp() * (source - corner - 0.5)).clamp(0, 1)
        grid = (2 * (corner + share) + 1) / SIDE - 1
        return functional.grid_sample(images, grid, align_corners=False).flatten(2)
