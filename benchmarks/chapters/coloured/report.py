"""The chapter's tables, and its sentences about results, for its page and its summary."""

import pandas as pd

from ...harness.pages.text import DASH, listing, summary
from ...harness.results import Results, select
from ...harness.sources import merged
from ...harness.workspace import Options
from ...recipes.arms import AS_LISTED
from .. import OURS, PAPER
from .claims import CLAIMS, variations
from .recipes import BILINEAR, BLIND, JUDGED, Settings
from .stated import PAINTER, REPORTED

TITLES = {
    "mse_original": "original",
    "mse_unseen": "unseen",
    "mse_40": "40°",
    "mse_colour": "colour",
    "mse_both": "both",
}
WIDTH, EPOCHS = PAINTER["edge.width"].text, PAINTER["epochs"].text


def judged(results: Results) -> pd.DataFrame:
    return results.trials[results.trials.part.isin(JUDGED)]


def recipe(results: Results) -> pd.DataFrame:
    recipes = {name: claim.recipe(results) for name, claim in CLAIMS[-1].readings.items()}
    return pd.DataFrame(
        {
            "setting": own.name + (f" ({own.scope})" if own.scope else ""),
            "ours": own.ours,
            "source": own.source,
            "where": own.note or DASH,
        }
        for own in merged({name: own for name, own in recipes.items() if own})
    )


def scores(trials: pd.DataFrame, by: str, title: str) -> pd.DataFrame:
    """Return the errors in thousandths, for each model within each value of the column `by`."""
    sizes = trials.hidden.map(", d_h = {:g}".format).where(trials.hidden.notna(), "")
    columns = {title: trials[by], "model": trials.method + sizes}
    trials = trials.assign(**columns, **{name: 1000 * trials[name] for name in TITLES})
    table = summary(trials, list(columns), {name: (own, 2) for name, own in TITLES.items()})
    return table.loc[trials[by].unique()]


def answer(results: Results) -> str:
    """A paragraph for each recipe. It gives no mean until all its runs have ended."""
    paragraphs = [_under(reading, results) for reading in JUDGED]
    for trial in Settings.of(results).planned(method=PAPER):
        if trial.part in JUDGED and (size := _size(trial.options)):
            return "\n\n".join([*paragraphs, f"{size} Such runs can neither confirm nor refute."])
    return "\n\n".join(paragraphs)


def _under(reading: str, results: Results) -> str:
    runs, name = variations(results, reading), f"{reading.capitalize()} ({JUDGED[reading]} turning)"
    graphs, blind = select(runs, method=PAPER), select(runs, method=BLIND)
    ours, others = select(graphs, options=AS_LISTED), graphs[graphs.options.ne(AS_LISTED)]
    if ours.empty:
        return f"**{name}:** this run does not train the paper's network."
    if lacking := ours.mse_unseen.isna().sum():
        return (
            f"**{name}: not all the runs that it needs are there.** {lacking} of {len(ours)} have "
            "no score yet."
        )
    text = (
        f"**{name}, the paper's network has a squared error of {ours.mse_unseen.mean():.5f} on "
        f"unseen digits. The paper reports {REPORTED}.**"
    )
    if diverged := graphs.diverged.sum():
        text += f" {diverged} of {len(graphs)} runs diverged, and count as blind to colour."
    if len(blind) and blind.mse_40.notna().all():
        angle, both = (ours[name].mean() / blind[name].mean() for name in ("mse_40", "mse_both"))
        text += (
            f" At 40° it has {angle:.0%} of the error of a model that is blind to colour, and with "
            f"a new colour and angle together {both:.0%}."
        )
    for size, error in others.groupby("hidden").mse_unseen.mean(skipna=False).dropna().items():
        text += (
            f" With d_h = {size:g} in place of {ours.hidden.iloc[0]:g}, its error is {error:.5f}."
        )
    return text


def exploration(results: Results) -> str:
    main = results.select(part="main", status="ok")
    errors, sentences = main.groupby(["method", "setting"], sort=False).mse_unseen.mean(), []
    if planned := Settings.of(results).planned(part="main", method=PAPER):
        sentences.append(_size(planned[0].options))
    if OURS in errors:
        own = (f"{error:.6f} with {name} turning" for name, error in errors[OURS].items())
        sentences.append(f"On unseen digits, our own recipe has an error of {listing(own)}.")
    if (BILINEAR, "nearest") in errors:
        sentences.append(
            "Against nearest pixels, an exact but bilinear turn has an error of "
            f"{errors[BILINEAR, 'nearest']:.5f}."
        )
    return " ".join(filter(None, sentences))


def _size(options: Options) -> str:
    """Say how a network is smaller than the paper's, if it is."""
    width, epochs = options["edge"]["width"], options["epochs"]
    if width >= WIDTH and epochs >= EPOCHS:
        return ""
    return (
        f"The paper's network has {width:,} of its {WIDTH:,} units in a layer here, and trains for "
        f"{epochs:g} of its {EPOCHS} epochs."
    )
