"""Coloured MNIST (De Brouwer 2022): a hidden colour and a confounded angle make an outcome."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

SIDE = 28
COLOURS = torch.tensor(
    [[0, 0, 1], [0.5, 0, 0.5], [1, 0, 0], [0, 0.5, 0.5], [0, 1, 0], [0.5, 0.5, 0]],
    dtype=torch.float32,
)


class Cases(NamedTuple):
    """Grey `digits` in [0, 1], (rows, 784), with their colours, (rows, 3), and degrees, (rows,)."""

    digits: Tensor
    colours: Tensor
    angles: Tensor
    other_angles: Tensor

    def rows(self, rows: slice | Tensor) -> "Cases":
        return Cases(*(column[rows] for column in self))


def draw(images: np.ndarray, rng: np.random.Generator) -> Cases:
    """Give each image a colour, an angle that its ink raises, and a counterfactual angle."""
    digits = torch.tensor(images).float()
    chance, other = torch.tensor(rng.random((2, len(images)))).float()
    angles = 30 * chance + 5 * torch.sigmoid((digits.mean(dim=1) - 33) / 11)
    colours = COLOURS[rng.integers(len(COLOURS), size=len(images))]
    return Cases(digits.div_(255), colours, angles, 30 * other)


def outcomes(digits: Tensor, colours: Tensor, angles: Tensor, sampling: str) -> Tensor:
    """Paint, cut to 8 bits, and turn counter-clockwise. Returns (rows, 3 × 784) in [0, 1].

    This is torchvision's `rotate`, with an angle for each row.
    """
    levels = (255 * digits).round().view(-1, 1, SIDE, SIDE)
    painted = (levels * colours[:, :, None, None]).floor()
    cos, sin, zero = angles.deg2rad().cos(), angles.deg2rad().sin(), torch.zeros_like(angles)
    turns = torch.stack([cos, -sin, zero, sin, cos, zero], dim=1).view(-1, 2, 3)
    grid = functional.affine_grid(turns, list(painted.shape), align_corners=False)
    return functional.grid_sample(painted, grid, sampling, align_corners=False).flatten(1) / 255
