"""Our engine's speed beside plain autograd's and pcx's. It runs serially, and is never stored."""

import math
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from ...harness.results import Results, select, trial_table
from .engines.contest import Contestant, EngineError, product_rate, update_difference
from .engines.protocol import Network
from ...harness.workspace import OURS, Settings, Workspace

AUTOGRAD, PCX = "autograd", "pcx"
EPOCH = 60_000
# Adam divides by the gradient's size, so rounding in a tiny gradient shows in the update.
SAME_UPDATE = 0.01

Entry = tuple[Path, str, dict[str, bool]]  # Python, module and options.


def run(settings: Settings, workspace: Workspace) -> Results:
    from . import castle as castle_speed, model as model_speed, search as search_speed  # A reader of results needs none.

    rows = []
    for name, network in settings["networks"].items():
        python, pcx = Path(sys.executable), workspace.root / ".venv-pcx" / "bin" / "python"
        entries: dict[str, Entry] = {
            OURS: (python, "with_engine", {}),
            AUTOGRAD: (python, "with_autograd", {}),
        }
        for way in settings["pcx"].get(name, []):
            entries[f"{PCX}, {way}"] = (
                pcx,
                "with_pcx",
                {"merge": "merged" in way, "unroll": "unrolled" in way},
            )
        labels = {"part": "speed", "setting": name, "seed": 0, "seconds": math.nan, "message": ""}
        rows += [labels | row for row in _contest(name, Network(**network), entries, settings)]
    rows += [*castle_speed.contest(settings["castle"]), *search_speed.contest(settings["search"])]
    table = trial_table([*rows, *model_speed.contest(settings["model"])])
    print(medians(table).round(2).to_string())
    return Results(table, {"update_difference": table.update_difference.max()})


def medians(trials: pd.DataFrame) -> pd.DataFrame:
    timed = select(trials, part="speed", status="ok").groupby(["setting", "method"], sort=False)
    return timed[["epoch_seconds", "times_ours", "share", "compile_seconds"]].median()


def _contest(
    name: str, network: Network, entries: dict[str, Entry], settings: Settings
) -> list[dict[str, Any]]:
    """Return a row for each engine and round (as `seed`), or one on why it was not timed."""
    rows: list[dict[str, Any]] = []
    ready: dict[str, Contestant] = {}
    facts = {}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for method, (python, module, options) in entries.items():
            try:
                if not python.exists():
                    raise EngineError("pcx is not installed. Run: make speed")
                engine = stack.enter_context(
                    Contestant(python, module, network, options, scratch / method)
                )
                compiling = engine.warm_up()
                difference = update_difference(
                    network, ready.get(OURS, engine).learned, engine.learned
                )
                if not difference <= SAME_UPDATE:
                    raise EngineError(f"Its updates differ from ours by {difference:.2g}.")
            except EngineError as error:
                if method == OURS:
                    raise
                rows.append({"method": method, "status": "failed", "message": str(error)})
            else:
                ready[method] = engine
                facts[method] = {"compile_seconds": compiling, "update_difference": difference}
        for round_ in tqdm(range(settings["rounds"]), name, file=sys.stdout):
            rate = product_rate()
            paces = {method: engine.turn(settings["turn"]) for method, engine in ready.items()}
            rows += [
                {
                    "method": method,
                    "seed": round_,
                    "status": "ok",
                    "epoch_seconds": pace * EPOCH / network.batch,
                    "times_ours": pace / paces[OURS],
                    "share": network.flops() / pace / rate,
                    "product_gflops": rate / 1e9,
                    "seconds": max(pace, settings["turn"]),
                    **facts[method],
                }
                for method, pace in paces.items()
            ]
    return rows
