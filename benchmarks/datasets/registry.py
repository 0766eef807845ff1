"""Real data: where each set comes from, its checksums, terms and credit."""

from dataclasses import dataclass
from pathlib import Path

MISSING = "missing.txt"


@dataclass(frozen=True)
class Source:
    """`files` maps each path below `url` to its SHA-256."""

    url: str
    files: dict[str, str]
    terms: str
    credit: str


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
}
# Sets that one stage fetches, each into a folder of its own.
GROUPS = {"images": ("mnist", "fashion-mnist")}


def missing(folder: Path) -> str:
    """Return what `fetch` advised, or nothing if the data are there."""
    return (folder / MISSING).read_text(encoding="utf-8") if (folder / MISSING).exists() else ""
