"""Find each seed's graph, then fit a model on it and score its answers."""

from collections import defaultdict
from typing import Any

import numpy as np

from ...datasets.random_graphs import as_table
from ...methods.pc_graph import discover
from ...tasks.query_trial import answer


def find_and_answer(
    search: dict[str, Any], seeds: list[int], datasets: list[dict[str, np.ndarray]], **fit: Any
) -> dict[str, np.ndarray]:
    """Return the found `graphs` and `weights`, (seeds, N, N), and the columns of `scores`.

    `fit` goes to `answer`. No model can be fitted on a cycle, so for the fit alone a cycle loses
    its weakest edge. The seeds that then have the same graph are fitted as one stack.
    """
    found = [
        discover(as_table(data["train"]), seed, **search | {"keeps_cycles": False})
        for seed, data in zip(seeds, datasets, strict=True)
    ]
    stacks = defaultdict[bytes, list[int]](list)
    for place, each in enumerate(found):
        stacks[each["graph"].tobytes()].append(place)
    answers = [
        answer(
            seeds=[seeds[place] for place in places],
            datasets=[datasets[place] for place in places],
            edges=found[places[0]]["graph"],
            **fit,
        )
        for places in stacks.values()
    ]
    columns = [name for name in answers[0] if name.startswith("scores/")]
    weights = np.array([each["weights"] for each in found])
    scores = {name: np.concatenate([each[name] for each in answers]) for name in columns}
    return {"graphs": np.abs(weights) > search["threshold"], "weights": weights, **scores}
