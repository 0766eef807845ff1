"""What a worker runs: fit a model of coloured MNIST, and score its counterfactuals."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from ...datasets.coloured import COLOURS, SIDE, Cases, draw, outcomes
from . import GRID_ANGLES


class Model(Protocol):
    def abduce(self, digits: Tensor, angles: Tensor, outcomes: Tensor) -> Tensor: ...

    def predict(self, digits: Tensor, angles: Tensor, hidden: Tensor) -> Tensor: ...


class Reference:
    """The generator itself, with a `sampling` of its own or `blind` to colour."""

    def __init__(self, sampling: str, blind: bool = False) -> None:
        self.sampling, self.blind = sampling, blind

    def abduce(self, digits: Tensor, angles: Tensor, outcomes: Tensor) -> Tensor:
        if self.blind:
            return COLOURS.mean(dim=0).expand(len(digits), -1)
        ink = outcomes.view(len(digits), 3, -1).sum(dim=2)
        return COLOURS[torch.cdist(ink / ink.sum(dim=1, keepdim=True), COLOURS).argmin(dim=1)]

    def predict(self, digits: Tensor, angles: Tensor, hidden: Tensor) -> Tensor:
        return outcomes(digits, hidden, angles, self.sampling)


def answer(
    adapter: str | None,
    options: Mapping[str, Any],
    train: np.ndarray,
    unseen: np.ndarray,
    sampling: str,
    seed: int,
    checkpoints: Path,
) -> dict[str, Any]:
    """With no `adapter`, a `Reference` answers. As many training digits as `unseen` are scored."""
    rng = np.random.default_rng(seed)
    seen, new = draw(train, rng), draw(unseen, rng)

    def batch_of(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return _facts(seen.rows(rows), sampling)

    model: Model = (
        resolve_name(f"{adapter}:fit")(batch_of, len(train), seed, checkpoints, **options)
        if adapter
        else Reference(**{"sampling": sampling, **options})
    )

    def error(cases: Cases, hidden: Tensor, colours: Tensor, angles: Tensor) -> float:
        truth = outcomes(cases.digits, colours, angles, sampling)
        return (model.predict(cases.digits, angles, hidden) - truth).square().mean().item()

    old = seen.rows(slice(len(unseen)))
    recalled, hidden = (model.abduce(*_facts(cases, sampling)) for cases in (old, new))
    swapped = hidden.roll(1, dims=0), new.colours.roll(1, dims=0)
    return {
        "mse_original": error(old, recalled, old.colours, old.other_angles),
        "mse_unseen": error(new, hidden, new.colours, new.other_angles),
        "mse_40": error(new, hidden, new.colours, torch.full_like(new.angles, 40)),
        "mse_colour": error(new, *swapped, new.angles),
        "mse_both": error(new, *swapped, new.other_angles),
        **_grids(model, new, hidden, sampling),
    }


def _facts(cases: Cases, sampling: str) -> tuple[Tensor, Tensor, Tensor]:
    return cases.digits, cases.angles, outcomes(cases.digits, cases.colours, cases.angles, sampling)


def _grids(model: Model, cases: Cases, hidden: Tensor, sampling: str) -> dict[str, np.ndarray]:
    """One row for the first case of each colour: what was seen, then its counterfactuals."""
    first = (cases.colours[:, None] == COLOURS).all(dim=2).byte().argmax(dim=0)
    (digits, angles, seen), hidden = _facts(cases.rows(first), sampling), hidden[first]
    turned = [torch.full_like(angles, angle) for angle in GRID_ANGLES]
    donors = [donor.expand_as(hidden) for donor in hidden]
    columns = {
        "angle": [(angle, hidden) for angle in turned],
        "colour": [(angles, donor) for donor in donors[: len(turned)]],
        "both": list(zip(turned, donors, strict=False)),
    }
    return {
        f"grid/{name}": _picture([seen, *(model.predict(digits, *do) for do in settings)])
        for name, settings in columns.items()
    }


def _picture(columns: list[Tensor]) -> np.ndarray:
    tiles = torch.stack(columns, dim=1).unflatten(2, (3, SIDE, SIDE))  # (rows, columns, 3, y, x)
    picture = tiles.permute(0, 3, 1, 4, 2).flatten(2, 3).flatten(0, 1)
    return (255 * picture.clamp(0, 1)).round().byte().numpy()
