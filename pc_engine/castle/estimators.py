"""CASTLE with injection, as scikit-learn estimators."""

import warnings
from collections.abc import Callable, Sequence
from html import escape
from inspect import cleandoc
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data.encoding import Encoder
from ..data.imputation import impute
from ..data.missing import Codes, MissingLike, declared_codes, refuse_undeclared
from ..data.tables import check_frame, from_arrow
from ..errors import InputError, as_input_error, check_amount
from ..graphs.conversions import svg
from ..graphs.graph import CausalGraph
from ..graphs.knowledge import Constraints, KnowledgeLike, as_knowledge, mark_found
from ..progress import showing
from .features import Features, moments
from .filling import Filler
from .inputs import check_rows, training_rows, with_names
from .naming import Naming, target_name
from .network import CastleNetwork
from .refinement import Dag, Refined, fit_dag, on_a_dag
from .splitting import Split, has_rare_class

# Nobody can read a picture with more edges, and its layout is slow.
DRAWN_EDGES = 150
# A target with more classes than this is more likely a quantity or an identifier.
MAX_CLASSES = 50
# By default an epoch has about this many updates, so that `patience` means the same in any table.
# Batches are no smaller than the authors', and capped so that a large table gets more updates.
UPDATES_PER_EPOCH, BATCH_SIZES = 32, (32, 256)


class _Castle(BaseEstimator):
    """A network that predicts the target from its parents in a DAG, and from nothing else.

    Russo and Toni (2022), Algorithms 1 and 2. It scales its own inputs. X may be a DataFrame with
    categories and empty cells. A parent's empty cell, or a label that `fit` never saw, is filled
    from the other parents. The target is named after y, or `y` if that has no name, with `_` added
    if a column has that name too. A notebook draws the fitted graph.

    If the graph cuts the target off from what predicts it, and neither your knowledge nor your
    expert asked for that, a warning says what the cut costs.

    Arguments:
        knowledge: A `Knowledge` or the path of its file; or a `networkx.DiGraph` to obey exactly.
        threshold: τ of Eq. 3. By default, the largest that does as well on the validation rows.
        expert: Refines the thresholded graph, and has the last word: a function from that DiGraph
            to another, or anything that `knowledge` takes.
        missing: The cells that stand for a missing value: `{"age": [999]}`, or one list for all the
            columns. An empty list says that there are none. A number that looks like such a code
            is refused until you say.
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
        missing: MissingLike = None,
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
        self.missing = missing
        self.hidden, self.sparsity, self.acyclicity = hidden, sparsity, acyclicity
        self.supervision, self.learning_rate = supervision, learning_rate
        self.batch_size, self.epochs, self.patience = batch_size, epochs, patience
        self.validation_fraction, self.random_state = validation_fraction, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn a DAG that obeys the knowledge, and a network that obeys the DAG.

        Arguments:
            X: The features, as a DataFrame or an array of (rows, columns).
            y: The target, with no empty cell.
            sample_weight: How much each row counts. A whole number acts as so many copies of the
                row, in expectation, and 0 leaves the row out.

        Returns:
            The estimator itself.

        Example:
            >>> list(net.fit(X, y).graph_.predecessors("recovery"))
            ['dose']
        """
        self._check_settings()
        self.__dict__.pop("graph_", None)  # A refused fit must not leave half of the last in use.
        table, knowledge = self._table(X, reset=True), as_knowledge(self.knowledge)
        referred_to = self.knowledge is not None or self.expert is not None
        name = target_name(y, list(table), referred_to)
        codes = declared_codes(self.missing, [*table, name])
        table, outcomes, weights = training_rows(table, y, name, sample_weight, codes)
        target, classes = self._encode_target(outcomes, weights, codes)
        check_rows(table, weighted=sample_weight is not None)
        self._features = features = Features(table, codes, weights, target)
        naming = Naming(list(table), features.used, name)
        known, expert = naming.constraints(knowledge), naming.expert(self.expert)

        rows = np.hstack([features.encode(table, features.used)[0], target])
        with showing("Training the network"):
            found = self._train(rows, weights, classes, known, expert)
        self._network, self.threshold_ = found.network, found.threshold
        (strengths,) = found.network.adjacency()
        self.adjacency_ = naming.table(strengths)
        self.graph_ = naming.graph(strengths, found.dag.edges)
        mark_found(self.graph_, knowledge)
        self._parents = list(self.graph_.predecessors(name))
        self.notes_ = (*features.notes, *naming.notes_on_cuts(found.dag))
        for note in features.notes:
            warnings.warn(note, stacklevel=2)
        if found.cost:
            self.notes_ += (note := naming.note_on_cost(found.cost, *self._loss()),)
            if not found.cost.by_expert:
                warnings.warn(note, stacklevel=2)
        return self

    def _train(
        self,
        rows: np.ndarray,
        weights: np.ndarray | None,
        classes: np.ndarray | None,
        known: Constraints,
        expert: Callable[[np.ndarray, Dag], Dag] | None,
    ) -> Refined:
        """`rows` are encoded, with NaN in empty cells and the target's columns last."""
        seed, widths = check_random_state(self.random_state).randint(2**31), self._features.widths
        rng, widths = np.random.default_rng(seed), [*widths, rows.shape[1] - sum(widths)]
        network = CastleNetwork(widths, [seed], hidden=self.hidden, classify=classes is not None)
        strata = classes if classes is not None and has_rare_class(classes, weights) else None
        if strata is not None:
            _start_at_base_rates(network, np.average(rows[:, -widths[-1] :], 0, weights))
        split = Split.of(len(rows), self.validation_fraction, rng, weights, strata)
        training = self._training(len(rows))
        # The search sees means in empty cells, or a filled column could pass for its source.
        searched = impute(rows).astype("f4")
        found = fit_dag(network, searched, split, known, self.threshold, expert, **training)
        of_parents = np.repeat(found.dag.edges[:, -1], widths)
        self._filler = Filler(rows, of_parents, weights, rng)
        if np.isnan(rows[:, of_parents]).any():
            filled = self._filler(rows).astype("f4")
            found.network.fit(**split.arguments(filled), **on_a_dag(training))
        return found

    def to_svg(self) -> str:
        """Draw `graph_`, as a notebook does. A known arrow is solid, and a guess is dashed.

        Returns:
            The text of an `.svg` picture.

        Example:
            >>> "<svg" in net.to_svg()
            True
        """
        check_is_fitted(self)
        return svg(CausalGraph.from_networkx(self.graph_))

    @property
    def _repr_html_(self) -> Callable[[], str]:
        diagram = super()._repr_html_  # An AttributeError, if scikit-learn is set to show text.
        return lambda: diagram() + self._graph_html()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**options)
        if "text/html" in bundle:
            bundle["text/html"] += self._graph_html()
        return bundle

    def _graph_html(self) -> str:
        if not self.__sklearn_is_fitted__():
            return ""
        if (edges := len(self.graph_.edges)) <= DRAWN_EDGES:
            picture = self.to_svg()
        else:
            picture = f"<p>The graph has {edges} edges. <code>to_svg()</code> draws it.</p>"
        return picture + "".join(f"<p>{escape(note)}</p>" for note in self.notes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "graph_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _encode_target(
        self, y: pd.Series, weights: np.ndarray | None, codes: Codes
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the target's columns, and each row's class if it has classes."""
        raise NotImplementedError

    def _loss(self) -> tuple[str, float]:
        """Return the name of the target's loss, and what one unit of it is in y's own."""
        return "log loss", 1.0

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = with_names(self._table(X, reset=False), list(self.adjacency_)[:-1])
        rows, notes = self._features.encode(table, self._parents)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        rows = self._filler(np.pad(rows, [(0, 0), (0, self._network.widths[-1])]))
        return self._network.predict(rows, target_only=True)[0]

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        X = from_arrow(X)
        with as_input_error():
            if isinstance(X, pd.DataFrame):
                check_frame(X)
                # scikit-learn keeps names only if all are text, and refuses a mixture.
                named = X if all(isinstance(name, str) for name in X) else np.empty((0, X.shape[1]))
                validate_data(self, named, reset=reset, skip_check_array=True)
                return X.set_axis(X.columns.to_flat_index(), axis=1)
            array = validate_data(self, X, reset=reset, ensure_all_finite=False)
        numbered = [f"x{i}" for i in range(array.shape[1])]
        return pd.DataFrame(array, columns=getattr(self, "feature_names_in_", numbered))

    def _training(self, rows: int) -> dict[str, Any]:
        names = "sparsity", "acyclicity", "supervision", "learning_rate", "epochs", "patience"
        automatic = int(np.clip(rows // UPDATES_PER_EPOCH, *BATCH_SIZES))
        batch_size = automatic if self.batch_size is None else self.batch_size
        return {name: getattr(self, name) for name in names} | {"batch_size": batch_size}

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

    def _encode_target(
        self, y: pd.Series, weights: np.ndarray | None, codes: Codes
    ) -> tuple[np.ndarray, None]:
        with as_input_error("The target must be numeric. For labels, use CastleClassifier: "):
            values = y.to_numpy().astype(float)
        refuse_undeclared({y.name: values}, codes, target=True)
        self._mean, self._scale = moments(values, weights)
        return (values[:, None] - self._mean) / (self._scale or 1), None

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

    def _encode_target(
        self, y: pd.Series, weights: np.ndarray | None, codes: Codes
    ) -> tuple[np.ndarray, np.ndarray]:
        with as_input_error():
            check_classification_targets(y.to_numpy())
        self.classes_, classes = np.unique(y.to_numpy(), return_inverse=True)
        if not 2 <= (count := len(self.classes_)) <= MAX_CLASSES:
            found = "one class" if count == 1 else count
            raise InputError(f"The target must have 2 to {MAX_CLASSES} classes, not {found}.")
        return Encoder(count, drop_first=False)(classes), classes


def _start_at_base_rates(network: CastleNetwork, shares: np.ndarray) -> None:
    """Set the target's biases to the log odds of its classes.

    From even odds, the first epochs reach a rare class's rate by way of every input. All edges into
    the target then grow alike, and training may stop before its causes stand out.
    """
    odds = shares / (1 - shares) if len(shares) == 1 else shares
    network.layers()[-1][0, -len(shares) :, 0] = np.log(odds.clip(1e-30, 1e30))
