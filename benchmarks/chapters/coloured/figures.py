"""The chapter's figures."""

import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results
from . import GRID_ANGLES
from .experiment import BILINEAR, BLIND

ANGLES = [f"{angle:g}°" for angle in GRID_ANGLES]
DONORS = [f"h of {row}" for row, _ in enumerate(ANGLES, 1)]
COLUMNS = {"angle": ANGLES, "colour": DONORS, "both": list(map("{}\n{}".format, ANGLES, DONORS))}


def counterfactuals(results: Results, query: str) -> Plot:
    """The table has the errors of the models that are pictured."""
    methods = results.settings["parts"]["main"]["methods"]
    painters = [name for name, method in methods.items() if "adapter" in method]
    figure, axes = draw.panels(1, len(painters), 8.4 / len(painters))
    for panel, method in zip(axes.flat, painters, strict=True):
        if (picture := results.pictures.get(f"{method}, {query}")) is not None:
            panel.imshow(picture, extent=(0.5, 6.5, 6.5, 0.5), interpolation="nearest")
        panel.set_xticks(range(1, 7), ["seen", *COLUMNS[query]])
        panel.set(title=method, xlabel="question", ylabel="unseen digit")
        panel.grid(False)
    pictured = results.select(part="main", setting="nearest", seed=0)
    return Plot(figure, pictured[pictured.method.isin(painters)])


def hidden_size(results: Results) -> Plot:
    sweep = results.select(part="sweep")
    figure, ((panel,),) = draw.panels(1, 1, 3)
    sns.lineplot(
        sweep, x="hidden", y="mse_unseen", hue="method", marker="o", errorbar=("pi", 100), ax=panel
    )
    for name, style in {BLIND: "dashed", BILINEAR: "dotted"}.items():
        level = results.select(part="main", setting="nearest", method=name).mse_unseen.mean()
        panel.axhline(level, color=draw.GREY, linestyle=style, label=name)
    panel.set(xscale="log", yscale="log", xlabel="$d_h$", ylabel="MSE on unseen digits")
    draw.shared_legend(figure)
    return Plot(figure, sweep)
