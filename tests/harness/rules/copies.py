"""Perfect copies of the papers: a claim's runs, with scores drawn from the paper's own.

Each takes the runs and `z`, which draws as many standard normals as it is asked for, or smaller
numbers. Where a paper gives no mean or no spread, the number is like those that we measured.
"""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.chapters.architecture import claims as architecture
from benchmarks.chapters.classification import claims as classification
from benchmarks.chapters.discovery.claims import MEASURES, TABLE_2
from benchmarks.chapters.end_to_end.claims import TABLE_4
from benchmarks.chapters.injection_real.experiment import LARGE
from benchmarks.chapters.injection_real.scores import FIGURE_7, TABLE_1
from benchmarks.chapters.injection_real.trial import HALF, QUARTER, ZERO
from benchmarks.chapters.injection_synthetic.reported import MEANS, RECALLS


def rows_of(table, keys, *labels):
    """Return the table's row for each run."""
    return table.set_index(keys).loc[list(zip(*labels, strict=True))]


def shared_by(runs, labels, z):
    """Return one draw for all the runs that have the same labels."""
    groups = runs.groupby(labels).ngroup().to_numpy()
    return z(groups.max() + 1)[groups]


# The mean and deviation over seeds, above the true model's score, on a hard graph.
ANSWERS = {
    "obs_mmd": (0.1, 0.12),
    "do_mmd": (0.25, 0.2),
    "do_meane": (0.12, 0.12),
    "do_stde": (0.05, 0.1),
    "cf_mae": (4.5, 1),
    **dict.fromkeys(["noise_mae", "noise_mse", "noise_sse"], (5, 4)),
    "error_when_flat": (1, 0),
    "error_at_end": (0.07, 0.06),
    "fit_seconds": (20, 1),
}


def answers(runs, z):
    ours = runs.method.eq("PC graph")
    own = {name: ours * (mean + sd * z(len(runs))) for name, (mean, sd) in ANSWERS.items()}
    return runs.assign(**{name: scores for name, scores in own.items() if name in runs})


def interventions(runs, z):
    shares = {f"intervene_{cost}": 0.85 + 0.05 * z(len(runs)) for cost in ("calls", "seconds")}
    whole = {"cut_and_condition_calls": 1.0, "cut_and_condition_seconds": 1.0}
    return runs.assign(difference=0.0, **shares, **whole)


def searches(runs, z):
    paper = rows_of(TABLE_2, ["method", "setting"], runs.method, runs.setting)
    scores = {n: paper[f"{n}_mean"] + paper[f"{n}_sd"] * z(len(runs)) for n in MEASURES}
    return runs.assign(**{name: own.to_numpy() for name, own in scores.items() if name in runs})


def weights(runs, z):
    return runs.assign(error_when_flat=1.0, error_at_end=0.45 + 0.25 * z(len(runs)))


def end_to_end(runs, z):
    """A graph is wrong as often as in Table 4, and every wrong one spoils the answers."""
    paper = TABLE_4.set_index("graph").loc[runs.setting].set_axis(runs.index)
    wrong = stats.norm.cdf(shared_by(runs, ["setting", "seed"], z)) < paper.shd_mean
    spoilt = wrong & runs.method.eq("Found graph")
    f1 = paper.f1_mean + paper.f1_sd * z(len(runs))
    return runs.assign(shd=1.0 * wrong, f1=f1, do_mmd=0.5, cf_mae=1.0 + 25 * spoilt)


FIGURE_5D = pd.concat([classification.FIGURE_5D, architecture.FIGURE_5D])


def figure_5d(runs, methods, z):
    paper = rows_of(FIGURE_5D, ["dataset", "method"], runs.setting, methods)
    return (paper.test_error_percent_mean + paper.test_error_percent_sd * z(len(runs))).to_numpy()


def ending(runs, error, relapse=0.0):
    errors = {"last_validation_error": error, "best_validation_error": error - relapse}
    return runs.assign(last_error=error, **errors, diverged=False)


def classifiers(runs, z):
    """Fig. 20 has no numbers. Here iPC ends a point lower, and nearer to its best."""
    queries = ("conditional", "interventional")
    errors = {q: figure_5d(runs, pd.Series(q, runs.index), z) - runs.incremental for q in queries}
    relapse = np.where(runs.incremental, 0.1, 0.4) + 0.05 * z(len(runs))
    last = errors["conditional"]
    return runs.assign(**errors, last=last, best=last - relapse, diverged=False)


def priors(runs, z):
    return ending(runs, figure_5d(runs, runs.method.str.lower(), z))


def degenerate(runs, z):
    energies = {"energy": 2e-4 * np.exp(z(len(runs)) / 2), "energy_without_loops": 0.45}
    return ending(runs, 90 + z(len(runs))).assign(**energies)


def fine_tuned(runs, z):
    """The paper gives only the bound, and the deviation of the graph before its fine-tuning."""
    return ending(runs, 3.17).assign(fine_tuned_error=1.7 + 0.1 * z(len(runs)))


def shapes(runs, z):
    """Table 3's ω gives two layers, and the lowest error. App. G.2 says what the others give."""
    acyclic = runs.method.eq("Acyclic prior")
    best = runs.l1.eq(np.where(acyclic, 8e-4, 0.05)) | runs.part.eq("main")
    others = np.select([runs.l1 > 0.1, acyclic], ["empty", "deeper"], "complete")
    shape = np.where(best, "two layers", others)
    error = np.select([best, shape == "empty"], [3.17, 90], 7.93) + 0.1 * z(len(runs))
    return ending(runs, error).assign(shape=shape, layout=shape, direct=0.0)


def two_images(runs, z):
    """The direct edge leads for 100 of 250 epochs."""
    means = {"irrelevant_early": 0.05, "direct_leads_for": 0.4, "direct": 0.3, "hierarchy": 0.6}
    scores = {name: mean + 0.02 * z(len(runs)) for name, mean in means.items()}
    return ending(runs, 3.17).assign(**scores, shape="two layers")


def paintings(runs, z):
    mse = np.where(runs.method == "Blind to colour", 0.017, 0.0008 + 0.0002 * z(len(runs)))
    return runs.assign(mse_unseen=mse, mse_40=mse, mse_colour=mse, mse_both=mse)


BY_SAMPLES, BY_DEGREE, BY_NODES = (
    RECALLS[RECALLS.by == by].pivot_table("recall", "value", "series")
    for by in ("samples per node", "edges per node", "nodes")
)
MSE = MEANS.query("measure == 'mse'").set_index(["by", "series", "value"]).sort_index()
LINES = MEANS[MEANS.by == "edges per node"].groupby("series")["mean"].mean()
AXES = ["method", "size", "noise", "nodes", "degree", "samples", "known"]
# The authors' recalls have a deviation of 0.17 about the means by s, nodes and degree. The paper
# does not say how much of that, or of the MSE's, is the graph's: that split is ours.
GRAPH_SD, NETWORK_SD, GRAPH_MSE_SD = 0.14, 0.1, 0.3


@cache
def expected(method, size, noise, nodes, degree, samples, known):
    """Return a run's recall, the factor that re-bases it, its MSE, and that MSE's deviation.

    The paper plots one axis at a time, so their effects are added. Training again does nothing.
    """
    arm, network = method.replace("No mask", "CASTLE+"), "M=1" if size == "small" else "M=3"
    noisy, at_s = " w/noise" if noise else "", BY_SAMPLES.loc[samples]
    by_degree, by_nodes = BY_DEGREE["CASTLE+"], BY_NODES[f"CASTLE+ {network}"]
    recall = at_s["CASTLE+"] + by_degree[degree] - by_degree.mean()
    recall += by_nodes[nodes] - BY_NODES["CASTLE+ M=3"].mean() + at_s[arm + noisy] - at_s[arm]
    if arm == "Injected":  # Its gain is greatest on many nodes and few rows.
        gains = BY_SAMPLES.Injected - BY_SAMPLES["CASTLE+"]
        gain = (BY_NODES[f"Injected {network}"] - by_nodes)[nodes] * gains[samples]
        recall += gain / gains.mean()
        if known != 0.2:
            recall += BY_DEGREE[f"Injected {known:.0%}"].mean() - by_degree.mean() - gains.mean()
    _, mse, sd = MSE.loc["samples per node", arm + noisy, samples]
    ours, large = (MSE["mean"]["nodes", f"{arm} {own}", nodes] for own in (network, "M=3"))
    return recall, LINES.get(f"{known:.0%}", 0) / by_degree.mean(), mse + ours - large, sd


def injections(runs, z):
    recall, line, mse, sd = np.transpose([expected(*run) for run in runs[AXES].to_numpy()])
    # CASTLE+ has a row for each share of known edges, and they are all of one network.
    networks = runs.assign(known=runs.known.where(runs.method == "Injected", 0))
    of_graph, of_network = (
        partial(shared_by, networks, labels, z) for labels in (["nodes", "seed"], [*AXES, "seed"])
    )
    recall += GRAPH_SD * of_graph() + NETWORK_SD * of_network()
    rest = np.sqrt((sd**2 - GRAPH_MSE_SD**2).clip(0.02**2))
    mse += GRAPH_MSE_SD * of_graph() + rest * of_network()
    exact = dict.fromkeys(["leak", "on_cycles", "on_cycles_eq_2"], 0.0)
    return runs.assign(recall=recall, rebased=recall * line, mse=mse, **exact)


def scored(runs, paper, z):
    """Boston's arms share much of their error, as they share 101 test rows. MSEs are skewed."""
    mean, sd, edges = paper[["mean", "sd", "edges"]].to_numpy().T
    share = np.where(runs.setting == "boston", 0.5, 0)
    noise = (1 - share) ** 0.5 * z(len(runs)) + share**0.5 * shared_by(runs, ["rows", "seed"], z)
    # A log-normal with that mean, however small the draws of `z` are.
    width, scale = np.sqrt(np.log1p((sd / mean) ** 2)), z(10_000).std()
    mse = mean * np.exp(width * noise - (width * scale) ** 2 / 2)
    is_auc = runs.setting.isin(["adult", "heloc"])
    return runs.assign(
        auc=np.where(is_auc, mean + sd * noise, np.nan),
        mse=np.where(is_auc, np.nan, mse),
        edges=edges,
    )


def table_1(runs, z):
    """The paper calls HELOC's largest N 10,000. Training again does nothing."""
    labels = runs.setting, runs.method.replace("No mask", "CASTLE"), runs.rows.replace(8000, 10000)
    return scored(runs, rows_of(TABLE_1, ["dataset", "method", "train_rows"], *labels), z)


CHOSEN = {"adult": 0.08, "heloc": 0.004, "boston": 0.132, "california": 0.05}


def figure_7(runs, z):
    taus = runs.method.map({"CASTLE": -1, ZERO: 0, LARGE: 0.5, QUARTER: 0.5})
    taus = taus.mask(runs.method.isin(["Injected", HALF]), runs.setting.map(CHOSEN))
    paper = FIGURE_7.fillna({"threshold": -1})
    return scored(runs, rows_of(paper, ["dataset", "threshold"], runs.setting, taus), z)


COPIES = {
    "pc-intervention": interventions,
    "pc-scm-linear": answers,
    "pc-scm-nonlinear": answers,
    "pc-scm-abduction": answers,
    "pc-scm-robust": answers,
    "pc-scm-convergence": answers,
    "pc-discovery": searches,
    "pc-discovery-weights": weights,
    "pc-discovery-baselines": searches,
    "pc-end-to-end": end_to_end,
    "pc-query-accuracy": classifiers,
    "pc-full-graph": classifiers,
    "pc-converges": classifiers,
    "pc-ipc": classifiers,
    "pc-degenerate": degenerate,
    "pc-acyclic-prior": priors,
    "pc-negative-samples": priors,
    "pc-hierarchy": shapes,
    "pc-sparsity-sweep": shapes,
    "pc-two-mnist": two_images,
    "pc-fine-tune": fine_tuned,
    "pc-coloured": paintings,
    "pc-coloured-robust": paintings,
    "inj-adheres": injections,
    "inj-acyclic": injections,
    "inj-recovery": injections,
    "inj-low-data": injections,
    "inj-mse": injections,
    "inj-noise": injections,
    "inj-size": injections,
    "inj-share": injections,
    "inj-real": table_1,
    "inj-partial": table_1,
    "inj-refined": table_1,
    "inj-threshold": figure_7,
}


def copy(name, runs, seed=0, noise=1.0):
    """Return a claim's runs, all ended well, with the paper's means and `noise` × its spreads."""
    rng = np.random.default_rng(seed)
    made = COPIES[name.removesuffix("-fair")](runs, lambda count: noise * rng.normal(size=count))
    return made.assign(status="ok")
