"""Our engine's speed on one network, beside plain autograd's and pcx's."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from ...harness.trials import packed
from ...harness.workspace import ROOT, Options
from .. import OURS
from . import AUTOGRAD, BFLOAT16, PCX, SAME_IN_BFLOAT16, SAME_UPDATE
from .engines.contestant import Contestant, EngineError, product_rate, update_difference
from .engines.networks import Network, Painter

EPOCH = 60_000
PCX_PYTHON = ROOT / ".venv-pcx" / "bin" / "python"


def contest(
    options: Options, paints: bool, pcx_ways: list[str], rounds: int, turn: float, seed: int
) -> dict[str, np.ndarray]:
    """Return a row for each engine and round (as `seed`), or one on why it was not timed."""
    network, python = (Painter if paints else Network)(**options, seed=seed), Path(sys.executable)
    entries: dict[str, tuple[Path, str, Options]] = {
        OURS: (python, "with_engine", {}),
        BFLOAT16: (python, "with_engine", {"products": "bfloat16"}),
        AUTOGRAD: (python, "with_autograd", {}),
    }
    for way in pcx_ways:
        form = {"merge": "merged" in way, "unroll": "unrolled" in way}
        entries[f"{PCX}, {way}"] = PCX_PYTHON, "with_pcx", form
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        engines = {
            method: stack.enter_context(Contestant(python, module, network, form, scratch / method))
            for method, (python, module, form) in entries.items()
            if python.exists()
        }
        facts, faults = _warm_up(engines, network)
        faults |= dict.fromkeys(entries.keys() - engines, "pcx is not installed. Run: make speed")
        rows: list[dict[str, Any]] = [
            {"method": method, "seed": 0, "status": "failed", "message": faults[method]}
            for method in sorted(faults)
        ]
        for round_ in range(rounds):
            rate = product_rate()
            paces = {method: engines[method].turn(turn) for method in facts}
            rows += [
                {"method": method, "seed": round_, "status": "ok", "message": "", **facts[method]}
                | {
                    "epoch_seconds": pace * EPOCH / network.batch,
                    "batch_seconds": pace,
                    "instructions": torch.backends.cpu.get_cpu_capability(),
                    "times_ours": pace / paces[OURS],
                    "share": network.flops() / pace / rate,
                    "product_gflops": rate / 1e9,
                    "seconds": max(pace, turn),
                }
                for method, pace in paces.items()
            ]
    return packed(rows=pd.DataFrame(rows))


def _warm_up(
    engines: dict[str, Contestant], network: Network | Painter
) -> tuple[Options, dict[str, str]]:
    """Return facts on each engine that learns what ours does, and the fault of each other one."""
    facts: Options = {}
    faults = {}
    for engine in engines.values():  # They load side by side, and none is timed meanwhile.
        engine.wait_until_loaded()
    for method, engine in engines.items():
        try:
            compiling = engine.warm_up()
            difference = update_difference(network, engines[OURS].learned, engine.learned)
            if not difference <= (SAME_IN_BFLOAT16 if method == BFLOAT16 else SAME_UPDATE):
                raise EngineError(f"Its updates differ from ours by {difference:.2g}.")
            facts[method] = {"compile_seconds": compiling, "update_difference": difference}
            facts[method]["versions"] = engine.versions
        except EngineError as error:
            if method == OURS:
                raise
            faults[method] = str(error)
    return facts, faults
