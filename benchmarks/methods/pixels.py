"""How classifiers scale their pixels."""

from collections.abc import Callable

import numpy as np
import torch

# The mean and deviation of MNIST's pixels, as PyTorch's own example standardises them.
MNIST_MEAN, MNIST_DEVIATION = 0.1307, 0.3081


def scaler(images: np.ndarray, contrast: float | None) -> Callable[[np.ndarray], torch.Tensor]:
    """It scales a batch to [0, 1]; or, with `contrast`, less the mean of `images` and times it."""
    mean = images.mean(axis=0, dtype=np.float32) if contrast else np.float32(0)
    gain = np.float32((contrast or 1) / 255)
    return lambda batch: torch.from_numpy((batch - mean) * gain)


def standardised(batch: np.ndarray) -> torch.Tensor:
    return (torch.from_numpy(batch.astype(np.float32)) / 255 - MNIST_MEAN) / MNIST_DEVIATION
