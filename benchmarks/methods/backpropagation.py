"""A multilayer perceptron trained by back-propagation. With no hidden layer, a linear model."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from .pixels import scaler
from .training import Schedule, device, train


def classify(
    images: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    watched: int,
    seed: int,
    checkpoints: Path,
    *,
    hidden: Sequence[int],
    learning_rate: float,
    weight_decay: float = 0.0,
    contrast: float | None = None,
    **schedule: Any,
) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    scaled = scaler(images, contrast)
    y = torch.from_numpy(labels).long()
    sizes = pairwise([images.shape[1], *hidden, int(y.max()) + 1])
    model = nn.Sequential(*(part for pair in sizes for part in (nn.Linear(*pair), nn.GELU())))[:-1]
    model.to(where := device())
    optimizer = torch.optim.AdamW(
        model.parameters(), learning_rate, weight_decay=weight_decay, fused=True
    )

    def update(rows: torch.Tensor) -> float:
        scores = model(scaled(images[rows.numpy()]).to(where))
        loss = nn.functional.cross_entropy(scores, y[rows].to(where))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    train(model, optimizer, update, dict, len(y), Schedule(**schedule), checkpoints / "trained.pt")
    with torch.no_grad():
        return {"labels": model(scaled(unlabelled).to(where)).argmax(dim=1).byte().cpu().numpy()}
