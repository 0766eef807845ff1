"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import tables
from .claims import options_of
from .experiment import ACYCLIC, SMALL_STEPS


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        f"""Test error in percent, from a fully connected start. The paper's priors train by iPC,
        the acyclic one for {options_of(results, ACYCLIC)["epochs"]:g} epochs. Negative samples are
        scored at their best epoch on validation images, even if they diverge later. Their edges
        apply the GELU after the weights. The rows "GELU first" are the readings that we had judged
        before, and "from 0.3" is a first adjacency. "Small steps" is the reading that follows the
        paper's Fig. 5b: plain PC on a batch's mean energy, for
        {options_of(results, SMALL_STEPS)["epochs"]:g} epochs. A stand-in has smaller batches
        and fewer of them. Our recipe's options were chosen on validation images, and frozen before
        these seeds ran. Earlier versions of it were scored on the same test images, so its figures
        on digits may be a little optimistic.""",
        tables.errors(results).drop(columns="shapes"),
        """This is what each choice that the paper leaves open is worth to the acyclic prior, in one
        stand-in each. A plus adds a choice to the last row that has one.""",
        tables.choices(results, ACYCLIC).loc["mnist"].drop(columns=["shape", "cycles"]),
    ]
