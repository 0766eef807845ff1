"""The chapter's section of docs/results.md."""

import pandas as pd

from ...harness.results import Results
from . import report


def summary(results: Results) -> list[str | pd.DataFrame]:
    return [
        *report.answer(results).split("\n\n"),
        """The tables have the squared error of counterfactual images, times 1,000: on training
        digits, then on unseen ones at a new angle, at 40°, in a new colour, and with both new.""",
        report.scores(report.judged(results), "part", "recipe"),
        f"""The next runs are exploration, and enter no verdict. {report.exploration(results)} Our
        recipe assumes that the angle moves pixels, and the hidden cause scales the channels.""",
        report.scores(results.select(part="main"), "setting", "sampling"),
    ]
