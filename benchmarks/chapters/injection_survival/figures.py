"""The chapter's figures."""

from math import ceil

import pandas as pd
import seaborn as sns

from ...harness.pages import figures as draw
from ...harness.pages.figures import Plot
from ...harness.results import Results, select
from ...harness.verdicts import interval
from .. import FAIR, PUBLISHED
from ..injection_real.claims import against_castle
from ..injection_real.experiment import CASTLE, INJECTED
from ..injection_real.tables import measure_of


def gain(trials: pd.DataFrame) -> pd.Series:
    return -against_castle(trials, INJECTED)


def gains(table_1: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {"protocol": protocol, "table": name, "N": rows, **interval(gain(own))._asdict()}
        for (protocol, name, rows), own in table_1.trials.groupby(["part", "setting", "rows"])
    )


def both_protocols(table_1: Results) -> Plot:
    table, names = gains(table_1), table_1.trials.setting.unique()
    figure, axes = draw.panels(ceil(len(names) / 2), min(2, len(names)), 2.6)
    for panel, name in zip(axes.flat, names, strict=False):
        for side, protocol in enumerate((PUBLISHED, FAIR)):
            own = select(table, protocol=protocol, table=name)
            places = [place + 0.2 * side - 0.1 for place in range(len(own))]
            panel.errorbar(
                places, own["mean"], own.high - own["mean"], fmt="o", ms=4, label=protocol
            )
        panel.axhline(0, color=draw.GREY, linewidth=1)
        panel.set_xticks(range(len(own)), [f"{rows:,}" for rows in own.N])
        unit = "AUC" if measure_of(table_1.select(setting=name)) == "AUC" else "MSE / CASTLE's"
        panel.set(title=name, xlabel="N", ylabel=f"gain in {unit}", xlim=(-0.5, len(own) - 0.5))
    draw.shared_legend(figure)
    return Plot(figure, table)


def ladder(results: Results) -> Plot:
    table = draw.ranges(results.select(part="ladder"), ["setting", "method"], "auc")
    named = table.assign(setting=table.setting.str.replace("without ", "without\n"))
    figure, ((panel,),) = draw.panels(1, 1, 2.8)
    draw.dots(panel, named, "setting", named.setting, draw.palette([CASTLE, INJECTED]))
    panel.set(xlabel="protocol", ylabel="AUC")
    draw.shared_legend(figure)
    return Plot(figure, table)


def shifts(results: Results) -> Plot:
    table = results.select(part="shift")
    figure, ((panel,),) = draw.panels(1, 1, 3.2)
    sns.boxplot(
        table, x="setting", y="mse", hue="method", palette=draw.palette(table.method),
        whis=(0, 100), fill=False, linewidth=1, gap=0.15, ax=panel,
    )  # fmt: skip
    panel.set(yscale="log", xlabel="the target's non-parents")
    panel.set_ylabel("MSE; the target's variance is 1")
    draw.shared_legend(figure)
    return Plot(figure, table)
