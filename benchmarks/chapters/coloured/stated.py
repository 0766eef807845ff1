"""What Salvatori et al. (2024) say of the experiment on coloured MNIST."""

from ...harness.sources import Field

# §3.2: the paper's squared error with its deviation, and the one that it quotes for CFQP.
REPORTED, DEVIATION, CFQP = 0.0008, 0.0002, 0.001
APP_F = "App. F"


def _in_code(name: str, value: str, note: str = APP_F) -> Field:
    """A stated setting that is no option, since the code always does it."""
    return Field(name, value, note, default=value)


PAINTER = {
    "edge.kind": Field("the edge", "encoder-decoder", APP_F),
    "layers": _in_code("layers", "3, 1 and 1 encode the digit, angle and hidden node; 3 decode"),
    "activation": _in_code("activation", "tanh"),
    "edge.width": Field("width", 1024, f"§3.2, {APP_F}", size=True),
    "epochs": Field("epochs", 128, APP_F, size=True),
    "batch": Field("batch size", 256, APP_F),
    "incremental": Field("learning", True, APP_F, words={True: "iPC", False: "plain PC"}),
    "steps": Field("steps of relaxation, T", 16, f"{APP_F}, for training and abduction alike"),
    "rate": Field("size of a step, γ", 0.005, APP_F),
    "learning_rate": Field("learning rate, α", 5e-5, APP_F),
    "optimisers": _in_code("optimisers", "SGD for the nodes, AdamW for the weights"),
    "start": Field("start of the hidden node", 0, APP_F, default=0),
    "outcome": Field(
        "values of an outcome",
        (784, 3 * 784),
        f"{APP_F} takes the data's own size but calls it 784, which cannot hold Fig. 4c's colours",
        default=3 * 784,
    ),
    "sampling": Field(
        "turning",
        "nearest",
        f"{APP_F} names De Brouwer's data set, whose code takes the nearest pixel. Bilinear "
        "targets are easier, and CFQP's figure is not for them",
    ),
    "scored": _in_code(
        "scored digits", "test", "§3.2. The data set's code scores training digits, shown beside"
    ),
    "train": Field("training digits", note="The data set's split", code=42000, default=42000),
    "count": Field("number of scored digits", note="As in the data set's code", code=1000),
    "hidden": Field("size of the hidden node, d_h", note="The paper says that it does not matter"),
    "edge.side_by_side": Field(
        "the three codes", default=False, words={True: "side by side", False: "added"}
    ),
    "output": Field("the last layer", default="linear"),
    "descended": Field("the energy that γ descends", default="each row's, not a batch's mean"),
    "prior": Field("the hidden node's prediction", default="0, with unit variance"),
    "first weights": Field("first weights", default="torch's default"),
    "degrees": Field("degrees in a unit of the angle's node", default=35),
    "weight_decay": Field("weight decay", note="torch's default for AdamW", default=0.01),
    "products": Field("type of the products", default="float32"),
    "epoch": Field("the scored epoch", default="the last"),
}
