"""CASTLE with injection, as scikit-learn estimators."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data.tables import check_frame
from ..data.variables import MAX_CATEGORIES
from ..errors import InputError, as_input_error, check_amount
from ..graphs.knowledge import KnowledgeLike, as_knowledge
from .encoding import Encoding
from .naming import Naming
from .network import CastleNetwork
from .refinement import refine

# Every variable has a sub-network that reads every column.
MAX_COLUMNS = 200
MIN_ROWS = 5


class _Castle(BaseEstimator):
    """A network that predicts the target from its parents in a DAG, and from nothing else.

    Russo and Toni (2022), Algorithms 1 and 2. It scales its own inputs. X may be a DataFrame with
    categories and empty cells. The target is named after y, or `y` if that has no name.

    Arguments:
        knowledge: A `Knowledge` or the path of its file; or a `networkx.DiGraph` to obey exactly.
        threshold: τ of Eq. 3. By default, the largest that does as well on the validation rows.
        expert: Refines the thresholded graph, and has the last word: a function from that DiGraph
            to another, or anything that `knowledge` takes.
        hidden: The sizes of the hidden layers.
        sparsity, acyclicity: The weights of ΣW and of the acyclicity loss.
        supervision: The weight of the target's loss, where each feature's has 1. A large one
            turns edges towards the target, which helps predictions and biases the graph.
        learning_rate, batch_size, epochs, patience: For Adam, and for early stopping.
        validation_fraction: The share of the rows that stops training and picks τ.

    Attributes:
        graph_: An acyclic `networkx.DiGraph` over X's columns and the target, with each `weight`.
        adjacency_: W of Eq. 1 for the final network, as a DataFrame, row → column.
        threshold_: The τ that was used.
        notes_: What was done to the table and the graph.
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
        self._check_settings()
        name, table = _target_name(y), self._table(X, reset=True)
        if table.shape[1] > MAX_COLUMNS:
            raise InputError(f"X may have at most {MAX_COLUMNS} columns, not {table.shape[1]}.")
        if len(table) < (least := max(MIN_ROWS, table.shape[1] + 1)):
            raise InputError(f"At least {least} rows are needed, not n_samples={len(table)}.")
        target = self._encode_target(_checked_target(y, name, len(table)))
        encoding = Encoding(table)
        naming = Naming(list(table.columns), encoding.variables.used, name)
        known, expert = naming.constraints(as_knowledge(self.knowledge)), naming.expert(self.expert)

        seed = check_random_state(self.random_state).randint(2**31)
        rows = np.hstack([encoding.encode(encoding.variables.numbers(table)), target])
        rows = np.random.default_rng(seed).permutation(rows).astype(np.float32)
        held = int(np.clip(self.validation_fraction * len(rows), 2, len(rows) - 2))
        network = CastleNetwork(
            [*encoding.widths, target.shape[1]],
            [seed],
            hidden=self.hidden,
            classify=isinstance(self, ClassifierMixin),
        )
        names = "sparsity", "acyclicity", "supervision", "learning_rate", "epochs", "patience"
        training = {name: getattr(self, name) for name in names}
        automatic = int(np.clip(len(rows) // 32, 32, 256))
        training["batch_size"] = automatic if self.batch_size is None else self.batch_size
        found = refine(network, rows[held:], rows[:held], known, self.threshold, expert, **training)

        self._encoding, self._network, self.threshold_ = encoding, found.network, found.threshold
        self.adjacency_ = naming.table(self._network.adjacency()[0])
        self.graph_ = naming.graph(self._network.adjacency()[0], found.dag.edges)
        self.notes_ = (*encoding.notes, *naming.cut(found.dag))
        for note in encoding.notes:
            warnings.warn(note, stacklevel=2)
        as_knowledge(self.knowledge).mark_found(self.graph_)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "graph_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = self._table(X, reset=False).set_axis(self.adjacency_.columns[:-1], axis=1)
        numbers = self._encoding.variables.numbers(table, allow_empty=True)
        for note in self._encoding.filled(numbers):
            warnings.warn(note, stacklevel=3)
        rows = np.pad(self._encoding.encode(numbers), [(0, 0), (0, self._network.widths[-1])])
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


class CastleRegressor(RegressorMixin, _Castle):
    __doc__ = _Castle.__doc__

    def predict(self, X: Any) -> np.ndarray:
        return self._outputs(X)[:, 0] * self._scale + self._mean

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        with as_input_error("The target must be numeric. For labels, use CastleClassifier: "):
            y = y.astype(float)
        self._mean, self._scale = y.mean(), y.std()
        return (y[:, None] - self._mean) / (self._scale or 1)


class CastleClassifier(ClassifierMixin, _Castle):
    __doc__ = _Castle.__doc__

    def predict_proba(self, X: Any) -> np.ndarray:
        logits = self._outputs(X)
        return softmax(np.pad(logits, [(0, 0), (len(self.classes_) - logits.shape[1], 0)]), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]

    def _encode_target(self, y: np.ndarray) -> np.ndarray:
        with as_input_error():
            check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if not 2 <= (count := len(self.classes_)) <= MAX_CATEGORIES:
            found = "one class" if count == 1 else count
            raise InputError(f"The target must have 2 to {MAX_CATEGORIES} classes, not {found}.")
        return np.eye(count)[codes, (count == 2) :]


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
