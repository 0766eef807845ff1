"""The claims of Salvatori et al. (2024)."""

from ..chapters.architecture.experiment import ACYCLIC, L1_ALONE, NEGATIVES
from ..harness.workspace import PAPER
from ..chapters.architecture import claims as architecture
from ..chapters.classification import claims as classification
from ..chapters.coloured import claims as coloured
from ..chapters.discovery import claims as discovery
from ..chapters.queries import claims as queries
from .published import published
from ..harness.verdicts import Claim

_TABLE_2 = published("discovery")
_OURS = _TABLE_2[_TABLE_2.method == PAPER]
_WINS = (
    _TABLE_2.pivot(index="setting", columns="method", values="shd_mean").idxmin(axis=1) == PAPER
).sum()

CLAIMS = (
    Claim(
        "pc-intervention",
        "queries",
        "Prop. 3.1",
        "Zeroing a clamped node's error equals cutting its incoming edges, and is cheaper",
        "a proof; no times",
        queries.intervention,
    ),
    Claim(
        "pc-scm-linear",
        "queries",
        "§3.2, Apps. C, D",
        "All three kinds of query are accurate on seven linear causal models",
        "figures only",
        queries.linear,
    ),
    Claim(
        "pc-scm-nonlinear",
        "queries",
        "§3.2, Table 1",
        "The same holds on seven non-linear ones",
        "figures only",
        queries.nonlinear,
    ),
    Claim(
        "pc-scm-abduction",
        "queries",
        "App. C",
        "Abduction recovers the exogenous noise",
        "figures only",
        queries.abduction,
    ),
    Claim(
        "pc-scm-robust",
        "queries",
        "§3.2, App. D",
        "Accuracy holds on longer causal paths, and under other noise",
        "stated only",
        queries.robust,
    ),
    Claim(
        "pc-scm-convergence",
        "queries",
        "Figs. 14–19",
        "The error keeps falling after the energy has flattened, and a fit is quick",
        "figures; under 120 s",
        queries.convergence,
    ),
    Claim(
        "pc-discovery",
        "discovery",
        "Table 2",
        "The PC graph finds random graphs with the published SHD and F1",
        f"mean SHD {_OURS.shd_mean.mean():.1f}, F1 {_OURS.f1_mean.mean():.2f}",
        discovery.table_2,
    ),
    Claim(
        "pc-discovery-weights",
        "discovery",
        "Figs. 22, 23",
        "The weights keep improving after the energy has flattened",
        "figures only",
        discovery.weights,
    ),
    Claim(
        "pc-discovery-baselines",
        "discovery",
        "Table 2",
        "The PC graph beats Peter-Clark, GES, ICA-LiNGAM and NOTEARS",
        f"lowest SHD in {_WINS} of {len(_OURS)} settings",
        discovery.baselines,
    ),
    Claim(
        "pc-end-to-end",
        "end_to_end",
        "Table 4",
        "Small graphs are found from observations, and answer queries as the true ones do",
        f"mean F1 {published('end_to_end').f1_mean.mean():.2f}",
        discovery.end_to_end,
    ),
    Claim(
        "pc-query-accuracy",
        "classification",
        "Fig. 5d, App. E",
        "On a fully connected graph, intervening beats conditioning at every setting",
        "7.9% against 9.9% and 16.6% against 18.3%",
        classification.query_accuracy,
    ),
    Claim(
        "pc-ipc",
        "classification",
        "Fig. 20",
        "iPC is more accurate and more stable than PC",
        "figures only",
        classification.incremental,
    ),
    Claim(
        "pc-degenerate",
        "architecture",
        "App. G.2",
        "With the L1 prior alone the label learns to predict itself",
        "energy near 0, accuracy at chance",
        architecture.degenerate,
        L1_ALONE,
    ),
    Claim(
        "pc-acyclic-prior",
        "architecture",
        "Fig. 5d",
        "The acyclicity prior turns a fully connected graph into a good classifier",
        "test error 3.2% / 14.1%",
        architecture.acyclic_prior,
        ACYCLIC,
    ),
    Claim(
        "pc-negative-samples",
        "architecture",
        "Fig. 5d",
        "So do negative samples",
        "test error 3.5% / 14.0%",
        architecture.negative_samples,
        NEGATIVES,
    ),
    Claim(
        "pc-sparsity-sweep",
        "architecture",
        "App. G.2",
        "As ω varies, negative samples give three shapes and the acyclicity prior many",
        "stated only",
        architecture.sparsity_sweep,
        ACYCLIC,
    ),
    Claim(
        "pc-two-mnist",
        "architecture",
        "Fig. 5b",
        "An irrelevant image is pruned at once; the direct edge leads, then a hierarchy wins",
        "figures only",
        architecture.two_mnist,
        ACYCLIC,
    ),
    Claim(
        "pc-fine-tune",
        "architecture",
        "§4.1",
        "Fine-tuning the learned structure matches back-propagation on MNIST",
        "test error under 2%",
        architecture.fine_tune,
        ACYCLIC,
    ),
    Claim(
        "pc-coloured",
        "coloured",
        "Fig. 4c",
        "Counterfactuals on coloured MNIST are as good as CFQP's",
        "MSE 0.0008",
        coloured.mse,
    ),
    Claim(
        "pc-coloured-robust",
        "coloured",
        "Figs. 4c, 21",
        "They hold for any d_h, at an unseen 40°, and with colour and angle set together",
        "figures only",
        coloured.robust,
    ),
)
