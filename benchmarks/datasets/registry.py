"""Real data: where each set comes from, its checksums, terms and credit."""

from dataclasses import dataclass, field
from pathlib import Path

MISSING = "missing.txt"


@dataclass(frozen=True)
class Source:
    """`files` maps each path below `url` to its SHA-256, or to `md5:` and that sum.

    `copies` maps such a path to the name and SHA-256 of a local file that may take its place.
    """

    url: str
    files: dict[str, str]
    terms: str
    credit: str
    copies: dict[str, tuple[str, str]] = field(default_factory=dict)


SOURCES = {
    "sachs": Source(
        url="https://raw.githubusercontent.com/cmu-phil/example-causal-datasets/a23adc3/real/sachs",
        files={
            "data/sachs.2005.continuous.txt": (
                "a488589b0f021b2a261ff2c696a908c6823051b0d98693e0fa0e78bb12097063"
            ),
            "ground.truth/sachs.2005.ground.truth.graph.txt": (
                "2406ec0f9cd34bcbcd33fb74282386232330a630dba68c0f2d01a0d985a652b9"
            ),
        },
        terms="The collection is CC0; no terms are known for the original.",
        credit="Sachs et al. (2005), from Carnegie Mellon's example causal data sets",
    ),
    "mnist": Source(
        url="https://ossci-datasets.s3.amazonaws.com/mnist",
        files={
            "t10k-images-idx3-ubyte.gz": (
                "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"
            ),
            "t10k-labels-idx1-ubyte.gz": (
                "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"
            ),
            "train-images-idx3-ubyte.gz": (
                "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"
            ),
            "train-labels-idx1-ubyte.gz": (
                "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"
            ),
        },
        terms="Usually stated as CC BY-SA 3.0.",
        credit="MNIST, by LeCun, Cortes and Burges",
    ),
    "fashion-mnist": Source(
        url="http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
        files={
            "t10k-images-idx3-ubyte.gz": (
                "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"
            ),
            "t10k-labels-idx1-ubyte.gz": (
                "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"
            ),
            "train-images-idx3-ubyte.gz": (
                "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"
            ),
            "train-labels-idx1-ubyte.gz": (
                "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"
            ),
        },
        terms="MIT licence.",
        credit="Fashion-MNIST, by Xiao, Rasul and Vollgraf (2017), Zalando",
    ),
    "adult": Source(
        url="https://github.com/EpistasisLab/pmlb/raw/master/datasets/adult",
        files={"adult.tsv.gz": "fb8bc76eafa39558b6044907f23416faf99099cefb8afd06a2cf5afbdae1b506"},
        terms="Usually stated as CC BY 4.0; PMLB has the MIT licence.",
        credit="Adult, by Becker and Kohavi (1996), as coded by PMLB",
    ),
    "heloc": Source(
        url="https://raw.githubusercontent.com/briziorusso/causal-injection-FFNN/"
        "b9b92632bf9ec44b86a650201a23824a2cf7b73b/data/fico",
        files={
            "WOE_Rud_data.csv": "36ab38f39a75f63a17385961a58d61f2afb4315d80610144a4a9f51ff5e4d588",
            "y_data.csv": "86c377db6f1698234f24b6d6c77f923c66e3c0ac60c5d9260cafbf6e43b6b19a",
        },
        terms="FICO gives it out on request, under its own terms. Do not pass it on.",
        credit="HELOC, by FICO (2017), as coded by Russo and Toni",
        copies={
            "WOE_Rud_data.csv": (
                "WOE_Rud_data.csv.gz",
                "88ad3078ce3951a570b78a777d259c47a81dc5b11150fcd6dad2187e60681874",
            )
        },
    ),
    "boston": Source(
        url="https://raw.githubusercontent.com/scikit-learn/scikit-learn/1.1.3/sklearn/datasets/data",
        files={
            "boston_house_prices.csv": (
                "d98212636026544fc9b9c0f372e5f819872e6fa6fa757ab025efdda22180f2d6"
            )
        },
        terms="No terms are known.",
        credit="Boston, by Harrison and Rubinfeld (1978)",
    ),
    "california": Source(
        url="https://ndownloader.figshare.com/files",
        files={"5976036": "aaa5c9a6afe2225cc2aed2723682ae403280c4a3695a2ddda4ffb5d8215ea681"},
        terms="No terms are known; it comes from the 1990 US census.",
        credit="California, by Pace and Barry (1997)",
        copies={
            "5976036": (
                "cal_housing.data.gz",
                "cdbc6f084852c03a4a55e6752938bb7d64c54b89813cbb8a21b0d25d1ade3e3c",
            )
        },
    ),
    "bnlearn": Source(
        url="https://raw.githubusercontent.com/pgmpy/pgmpy/v1.1.2/pgmpy/utils/example_models",
        files={
            "ecoli70.json": "e3cfe98302c885deb4f13f012e9209b03ef803e718ba7ca666fb09324b2ad921",
            "magic-niab.json": "1694a2ccae07a5cee0a1fa9e3131f3f2d552a79c825fddecfaa996624e629d6d",
        },
        terms="Usually stated as CC BY-SA; pgmpy has the MIT licence.",
        credit="ECOLI70 (Schäfer and Strimmer 2005) and MAGIC-NIAB (Scutari et al. 2014), from "
        "bnlearn's repository as pgmpy exports them",
    ),
    "light-tunnel": Source(
        url="https://causalchamber.s3.eu-central-1.amazonaws.com/downloadables",
        files={"lt_interventions_standard_v1.zip": "md5:476664d024f88e8b7640998bb5e9ee33"},
        terms="CC BY 4.0.",
        credit="The light tunnel of the Causal Chambers, by Gamella, Peters and Bühlmann (2025)",
        copies={
            "lt_interventions_standard_v1.zip": (
                "uniform_reference.csv.gz",
                "266c0e72be55bf88b8c183d1de91d05683cd73ba225ad5a7800dcef3aa3aa29f",
            )
        },
    ),
}
# Sets that one stage fetches, each into a folder of its own.
GROUPS = {
    "images": ("mnist", "fashion-mnist"),
    "tables": ("adult", "heloc", "boston", "california"),
    "networks": ("bnlearn", "light-tunnel", "sachs"),
}


def missing(folder: Path) -> str:
    """Return what `fetch` advised, or nothing if the data are there."""
    return (folder / MISSING).read_text(encoding="utf-8") if (folder / MISSING).exists() else ""
