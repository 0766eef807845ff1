"""CASTLE with injection, as scikit-learn estimators."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from inspect import cleandoc
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data.encoding import Encoder
from ..data.tables import check_frame
from ..data.variables import MAX_CATEGORIES
from ..errors import InputError, as_input_error, check_amount
from ..graphs.knowledge import KnowledgeLike, as_knowledge, mark_found
from .features import Features, notes_on_empty
from .naming import Naming
from .network import CastleNetwork
from .refinement import fit_dag

# Every variable has a sub-network that reads every column, so the cost grows as their square.
MAX_COLUMNS = 200
# Training and validation each keep two rows, the fewest that have a standard error.
MIN_SPLIT, MIN_ROWS = 2, 5
# By default an epoch has about this many updates, so that `patience` means the same in any table.
# Batches are no smaller than the authors', and capped so that a large table gets more updates.
UPDATES_PER_EPOCH, BATCH_SIZES = 32, (32, 256)


class _Castle(BaseEstimator):
    """A network that predicts the target from its parents in a DAG, and from nothing else.

    Russo and Toni (2022), Algorithms 1 and 2. It scales its own inputs. X may be a DataFrame with
    categories and empty cells. The target is named after y, or `y` if that has no name.

    If the graph cuts the target off from what predicts it, and neither your knowledge nor your
    expert asked for that, a warning says what the cut costs.

    Arguments:
        knowledge: A `Knowledge` or the path of its file; or a `networkx.DiGraph` to obey exactly.
        threshold: τ of Eq. 3. By default, the largest that does as well on the validation rows.
        expert: Refines the thresholded graph, and has the last word: a function from that DiGraph
            to another, or anything that `knowledge` takes.
        hidden: The sizes of the hidden layers.
        sparsity: The weight of ΣW, which draws edges towards 0.
        acyclicity: The weight of the loss on cycles.
        supervision: The weight of the target's loss, where each feature's has 1. A large one
            turns edges towards the target, which helps predictions and biases the graph.
        learning_rate: Adam's step size.
        batch_size: The rows in each update. By default, 1/32 of them, but from 32 to 256.
        epochs: The most passes over the rows, in each stage of training.
        patience: A stage stops after this many epochs with no better validation loss.
        validation_fraction: The share of the rows that stops training and picks τ.
        random_state: Fixes the first weights, the validation rows and the order of the rows.

    Attributes:
        graph_: An acyclic `networkx.DiGraph` over X's columns and the target, with each `weight`.
        adjacency_: W of Eq. 1 for the final network, as a DataFrame, row → column.
        threshold_: The τ that was used.
        notes_: What was done to the table and the graph, and what the graph costs in accuracy.
        n_features_in_: The number of X's columns.
        feature_names_in_: Their names, if X had any.
    """

    def __init__(
        self,
        knowledge: KnowledgeLike = None,
        *,
        threshold: float | None = None,
        expert: Callable[[nx.DiGraph], nx.DiGraph] | KnowledgeLike = None,
        hidden: Sequence[int] = (48, 48),
        sparsity: float = 0.1,
        acyclicity: float = 0.01,
        supervision: float = 10.0,
        learning_rate: float = 3e-3,
        batch_size: int | None = None,
        epochs: int = 200,
        patience: int = 10,
        validation_fraction: float = 0.15,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.knowledge, self.threshold, self.expert = knowledge, threshold, expert
        self.hidden, self.sparsity, self.acyclicity = hidden, sparsity, acyclicity
        self.supervision, self.learning_rate = supervision, learning_rate
        self.batch_size, self.epochs, self.patience = batch_size, epochs, patience
        self.validation_fraction, self.random_state = validation_fraction, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn a DAG that obeys the knowledge, and a network that obeys the DAG.

        Arguments:
            X: The features, as a DataFrame or an array of (rows, columns).
            y: The target, with no empty cell.

        Returns:
            The estimator itself.

        Example:
            >>> list(net.fit(X, y).graph_.predecessors("recovery"))
            ['dose']
        """
        self._check_settings()
        name, table = _target_name(y), self._table(X, reset=True)
        if table.shape[1] > MAX_COLUMNS:
            raise InputError(f"X may have at most {MAX_COLUMNS} columns, not {table.shape[1]}.")
        if len(table) < (least := max(MIN_ROWS, table.shape[1] + 1)):
            raise InputError(f"At least {least} rows are needed, not n_samples={len(table)}.")
        target = self._encode_target(_checked_target(y, name, len(table)))
        features = Features(table)
        naming = Naming(list(table.columns), features.variables.used, name)
        known, expert = naming.constraints(as_knowledge(self.knowledge)), naming.expert(self.expert)

        seed = check_random_state(self.random_state).randint(2**31)
        rows = np.hstack([features.encode(features.variables.numbers(table)), target])
        rows = np.random.default_rng(seed).permutation(rows).astype(np.float32)
        wanted = self.validation_fraction * len(rows)
        held_out = int(np.clip(wanted, MIN_SPLIT, len(rows) - MIN_SPLIT))
        network = CastleNetwork(
            [*features.widths, target.shape[1]],
            [seed],
            hidden=self.hidden,
            classify=isinstance(self, ClassifierMixin),
        )
        names = "sparsity", "acyclicity", "supervision", "learning_rate", "epochs", "patience"
        training = {name: getattr(self, name) for name in names}
        automatic = int(np.clip(len(rows) // UPDATES_PER_EPOCH, *BATCH_SIZES))
        training["batch_size"] = automatic if self.batch_size is None else self.batch_size
        train, validation = rows[held_out:], rows[:held_out]
        found = fit_dag(network, train, validation, known, self.threshold, expert, **training)

        self._features, self._network, self.threshold_ = features, found.network, found.threshold
        self.adjacency_ = naming.table(self._network.adjacency()[0])
        self.graph_ = naming.graph(self._network.adjacency()[0], found.dag.edges)
        self.notes_ = (*features.notes, *naming.notes_on_cuts(found.dag))
        for note in features.notes:
            warnings.warn(note, stacklevel=2)
        if found.cost:
            self.notes_ += (note := naming.note_on_cost(found.cost, *self._loss()),)
            if not found.cost.by_expert:
                warnings.warn(note, stacklevel=2)
        mark_found(self.graph_, as_knowledge(self.knowledge))
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "graph_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _loss(self) -> tuple[str, float]:
        """Return the name of the target's loss, and what one unit of it is in y's own."""
        return "log loss", 1.0

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = self._table(X, reset=False).set_axis(self.adjacency_.columns[:-1], axis=1)
        numbers = self._features.variables.numbers(table, allow_empty=True)
        for note in notes_on_empty(numbers):
            warnings.warn(note, stacklevel=3)
        rows = np.pad(self._features.encode(numbers), [(0, 0), (0, self._network.widths[-1])])
        return self._network.predict(rows, target_only=True)[0]

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        with as_input_error():
            if isinstance(X, pd.DataFrame):
                check_frame(X)
                return validate_data(self, X, reset=reset, skip_check_array=True)
            array = validate_data(self, X, reset=reset, ensure_all_finite=False)
        return pd.DataFrame(array).add_prefix("x")

    def _check_settings(self) -> None:
        check_amount("threshold", 0 if self.threshold is None else self.threshold)
        check_amount("validation_fraction", self.validation_fraction)
        if not 0 < self.validation_fraction < 1:
            raise InputError("validation_fraction must lie between 0 and 1.")


def _documented(target: str, estimator: str, attribute: str = "") -> str:
    """Return an estimator's docstring: what the two share, and an example of its own."""
    return f"""{cleandoc(_Castle.__doc__ or "")}{attribute}

Example:
    >>> dose, chance, whim = np.random.default_rng(0).normal(size=(3, 500))
    >>> recovery = pd.Series(2 * dose + chance, name="recovery")
    >>> X, y = pd.DataFrame({{"dose": dose, "mood": recovery + whim}}), {target}
    >>> knowledge = pce.Knowledge(require=[("recovery", "mood")])
    >>> net = pce.{estimator}(knowledge, random_state=0).fit(X, y)
    >>> list(net.graph_.predecessors("recovery"))
    ['dose']
"""


class CastleRegressor(RegressorMixin, _Castle):
    __doc__ = _documented("recovery", "CastleRegressor")

    def predict(self, X: Any) -> np.ndarray:
        """Predict the target from its parents.

        Arguments:
            X: Rows with the columns that `fit` had.

        Returns:
            One number for each row.

        Example:
            >>> np.array_equal(net.predict(X.assign(mood=99)), net.predict(X))
            True
        """
        return self._outputs(X)[:, 0] * self._scale + self._mean

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        with as_input_error("The target must be numeric. For labels, use CastleClassifier: "):
            y = y.astype(float)
        self._mean, self._scale = y.mean(), y.std()
        return (y[:, None] - self._mean) / (self._scale or 1)

    def _loss(self) -> tuple[str, float]:
        return "mean squared error", self._scale**2


class CastleClassifier(ClassifierMixin, _Castle):
    __doc__ = _documented(
        "recovery > 0", "CastleClassifier", "\n    classes_: The target's labels, in sorted order."
    )

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the chance of each class, given the target's parents.

        Arguments:
            X: Rows with the columns that `fit` had.

        Returns:
            An array of (rows, classes), in the order of `classes_`.

        Example:
            >>> net.predict_proba(X).shape
            (500, 2)
        """
        logits = self._outputs(X)  # Two classes have one logit, which stands against 0.
        return softmax(np.pad(logits, [(0, 0), (len(self.classes_) - logits.shape[1], 0)]), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class, given the target's parents.

        Arguments:
            X: Rows with the columns that `fit` had.

        Returns:
            One of `classes_` for each row.

        Example:
            >>> net.predict(pd.DataFrame({"dose": [-2, 2], "mood": 0})).tolist()
            [False, True]
        """
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        with as_input_error():
            check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if not 2 <= (count := len(self.classes_)) <= MAX_CATEGORIES:
            found = "one class" if count == 1 else count
            raise InputError(f"The target must have 2 to {MAX_CATEGORIES} classes, not {found}.")
        return Encoder(count, drop_first=False)(codes)


def _target_name(y: Any) -> Hashable:
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    return "y" if name is None else name


def _checked_target(y: Any, name: Hashable, rows: int) -> np.ndarray:
    with as_input_error():
        values = column_or_1d(y, warn=True)
    if len(values) != rows:
        raise InputError(f"X has {rows} rows, but the target {name!r} has {len(values)}.")
    if (bad := pd.isna(values) | pd.Series(values).isin([np.inf, -np.inf]).to_numpy()).any():
        row = (y.index if isinstance(y, pd.Series) else range(rows))[bad.argmax()]
        raise InputError(
            f"The target {name!r} is NaN or infinity in row {row!r}, and {bad.sum() - 1} more. "
            "Leave those rows out."
        )
    return values
