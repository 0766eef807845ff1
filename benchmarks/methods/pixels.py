"""How classifiers scale their pixels."""

import numpy as np


def scaled(
    images: np.ndarray, others: np.ndarray, contrast: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return both in [0, 1]; or, with `contrast`, less the mean of `images` and times it."""
    mean = images.mean(axis=0, dtype=np.float32) if contrast else np.float32(0)
    gain = np.float32((contrast or 1) / 255)
    return (images - mean) * gain, (others - mean) * gain
