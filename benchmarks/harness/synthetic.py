"""An experiment's synthetic data sets, stored in one file and found by their labels."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from .files import read_arrays, write_arrays

Arrays = dict[str, np.ndarray]
Datasets = dict[tuple[str, str, int], Arrays]  # (part, setting, seed): its arrays


def save(path: Path, datasets: Mapping[tuple[str, str, int], Arrays]) -> None:
    write_arrays(
        path,
        {
            "|".join(map(str, [*labels, name])): array
            for labels, arrays in datasets.items()
            for name, array in arrays.items()
        },
    )


def load(path: Path) -> Datasets:
    datasets: Datasets = defaultdict(dict)
    for key, array in read_arrays(path).items():
        part, setting, seed, name = key.split("|")
        datasets[part, setting, int(seed)][name] = array
    return dict(datasets)
