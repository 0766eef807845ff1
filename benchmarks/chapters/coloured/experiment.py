"""Counterfactuals on coloured MNIST (the paper's §3.2, App. F and Figs. 4c and 21)."""

import numpy as np

from ...datasets import images
from ...harness.results import Results, select, trial_table
from ...harness.trials import Trial
from ...harness.workspace import OURS, PAPER, Settings, Workspace
from ...harness.grids import entries

BLIND, BILINEAR = "Blind to colour", "Exact bilinear"
MEASURES = ("mse_original", "mse_unseen", "mse_40", "mse_colour", "mse_both")


def run(settings: Settings, workspace: Workspace) -> Results:
    sets, advice = images.load(["mnist"], workspace.data / "images")
    digits, scored = sets["mnist"].train.images, settings["scored"]
    # De Brouwer's split: 42,000 of the 60,000 to train on, and the next to validate.
    train, rest = digits[: len(digits) * 7 // 10], digits[len(digits) * 7 // 10 :]
    trials = []
    for labels, method, options in entries(settings["parts"]):
        adapter = f"benchmarks.methods.{method['adapter']}" if "adapter" in method else None
        unseen = rest if labels["part"] == "tuning" else sets["mnist"].test.images
        arguments = {"adapter": adapter, "options": options, "seed": labels["seed"]}
        arguments |= {"train": train, "unseen": unseen[:scored], "sampling": labels["setting"]}
        function, imports = f"{__package__}.coloured_trial:answer", (adapter,) if adapter else ()
        labels["hidden"] = options.get("hidden")
        check = "benchmarks.contracts:finite"
        trials.append(Trial(function, arguments, labels, settings["limit"], imports, True, check))
    outcomes = workspace.run(trials, "coloured")

    rows = []
    pictures: dict[str, np.ndarray] = {}
    for trial, outcome in zip(trials, outcomes, strict=True):
        scores = {name: float(outcome.values.get(name, "nan")) for name in MEASURES}
        rows.append({**trial.labels, **outcome.columns, **scores})
        part, method, setting, seed = list(trial.labels.values())[:4]
        if (part, setting, seed) == ("main", "nearest", 0) and trial.imports:
            grids = {n: grid for n, grid in outcome.values.items() if n.startswith("grid/")}
            pictures |= {n.replace("grid/", f"{method}, "): grid for n, grid in grids.items()}
    table = trial_table(rows)
    main = select(table, part="main", setting="nearest")
    metrics = {
        f"{name} / mse_unseen": select(main, method=name).mse_unseen.mean(skipna=False)
        for name in (PAPER, OURS)
    }
    return Results(table, metrics, missing=advice, pictures=pictures)
