"""Train a fully connected PC graph to classify; then, if asked, prune it and train it on."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pc_engine import InputError

from .image_graph import CLASSES, PIXELS, QUERIES, ROWS_AT_ONCE, Dynamics, ImageGraph, Structure
from .pixels import scaler, standardised
from .training import Schedule, train


def classify(
    images: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    watched: int,
    seed: int,
    checkpoints: Path,
    *,
    hidden: Sequence[int],
    activation: str,
    value_decay: float = 0.0,
    products: str = "float32",
    contrast: float | None = None,
    standardise: bool = False,
    edges_alone: bool = False,
    layers: bool = False,
    diagonals: bool = False,
    biases: bool = True,
    queries: Sequence[str] = QUERIES[:1],
    may_diverge: bool = False,
    best_look: bool = False,
    structure: dict[str, Any] | None = None,
    fine_tuning: dict[str, Any] | None = None,
    **stage: Any,
) -> dict[str, np.ndarray]:
    """Each stage takes the fields of `Dynamics` and `Schedule`; `fine_tuning`, a `threshold` too.

    Pixels lie in [0, 1], unless `contrast` or `standardise` centres them. With `edges_alone`, each
    edge's first weights are those of a layer of its own. With `may_diverge`, a query that diverges
    spoils its own look alone, which names one class for every image. Training that diverges then
    ends there, and keeps the looks that it has. `best_look` adds that each look labels every image
    by the query of training, so that validation images can choose among the looks.

    Besides the labels for each query, it returns the history of each stage and the `nodes`. With a
    `structure` and no `best_look`, it also returns the last energy with and without the edges out
    of the label.
    """
    torch.manual_seed(seed)
    may_diverge |= best_look
    scaled = standardised if standardise else scaler(images, contrast)
    unseen = scaled(unlabelled)
    y = torch.from_numpy(labels).long()
    shown = ["image", "other image"][: images.shape[1] // PIXELS]
    nodes = dict.fromkeys(shown, PIXELS)
    nodes |= {f"h{i + 1}": size for i, size in enumerate(hidden)} | {"label": CLASSES}
    found = {"nodes": np.array(list(nodes))}

    def fit(name: str, model: ImageGraph, schedule: Schedule) -> None:
        def ask(shown: torch.Tensor, query: str) -> torch.Tensor:
            try:
                return model.classify(shown, query)
            except InputError:
                if not may_diverge:
                    raise
                return torch.zeros(len(shown), dtype=torch.uint8)

        def watch() -> dict[str, torch.Tensor]:
            counts = {model.dynamics.training: len(unseen)} if best_look else {}
            seen = {q: ask(unseen[: counts.get(q, watched)], q) for q in queries}
            adjacency = model.graph.adjacency
            return seen if adjacency is None else seen | {"adjacency": adjacency.detach()}

        def update(rows: torch.Tensor) -> float:
            return model.learn(scaled(images[rows.numpy()]), y[rows])

        parts, file = (model.graph, model.optimizer), checkpoints / f"{name}.pt"
        history = train(*parts, update, watch, len(y), schedule, file, may_diverge)
        found.update({f"history/{name}/{key}": values for key, values in history.items()})
        found.update({f"labels/{name}/{q}": ask(unseen, q).numpy() for q in queries})

    dynamics, schedule = _stage(stage)
    learned = Structure(**structure) if structure else None
    # Centred pixels would lose their negative half to the activation.
    unactivated = shown if contrast or standardise else ()
    options: dict[str, Any] = {"unactivated": unactivated, "value_decay": value_decay}
    options |= {"activation": activation, "products": products, "biases": biases}
    model = ImageGraph(nodes, dynamics, learned, layers=layers, diagonals=diagonals, **options)
    if edges_alone:
        model.start_edges_alone()
    fit("trained", model, schedule)
    if learned and not best_look:
        some = scaled(images[:ROWS_AT_ONCE]), y[:ROWS_AT_ONCE]
        found["energy"] = np.array(model.energy(*some))
        found["energy without loops"] = np.array(model.energy(*some, silenced="label"))
    if fine_tuning:
        dynamics, schedule = _stage({n: v for n, v in fine_tuning.items() if n != "threshold"})
        fit("fine-tuned", model.pruned(fine_tuning["threshold"], dynamics), schedule)
    return found


def _stage(options: dict[str, Any]) -> tuple[Dynamics, Schedule]:
    timing = {field.name for field in fields(Schedule)} & options.keys()
    return (
        Dynamics(**{name: options[name] for name in options.keys() - timing}),
        Schedule(**{name: options[name] for name in timing}),
    )
