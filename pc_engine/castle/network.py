"""The joint network of CASTLE, as a stack of independent members."""

import copy
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np

from ..errors import InputError, as_input_error, check_amount, check_count, check_names
from ..progress import counted, showing
from .selection import choose
from .subnetwork import Layout
from .training import Progress, Training, checked_weights, target_errors

# Predictions are made in blocks of about this many hidden values: 1 MB, which stays in the cache.
# A block has at least a few rows, or reading the weights would take most of its time.
BLOCK_VALUES, MIN_BLOCK_ROWS = 2**18, 32
# The first layer's starting deviation in the authors' code. Every edge then starts near 0.
SMALL_START = 0.01


class CastleNetwork:
    r"""K networks, each of which predicts every variable from the others.

    Kyono et al. (2020); Russo and Toni (2022), §3. Variable k has a sub-network with a first layer
    Θ₁ᵏ and a head of its own; the layers between are shared. The K members (seeds, folds or graphs)
    share nothing: each gets the result that it would have alone. Nothing here scales the data.

    Arguments:
        widths: Each variable's number of columns, (D,). The last variable is the target.
        seeds: One for each member, (K,). It fixes its first weights and its order of rows.
        hidden: The sizes of the hidden layers.
        classify: Whether the target is a class: 0 or 1 in one column, or one-hot in several.
        start: `scaled` draws weights by their layer's size. `paper` draws the first layer and all
            biases from N(0, 0.01²), and the other weights from N(0, 1).

    Rows have shape (K, rows, P) with P = Σ widths, or (rows, P) if all members share them.

    Attributes:
        allowed: The edges that each member may use, (K, D, D), row → column.
        weights: All parameters, (K, count). `layers` splits them.
        epochs_: How long each member trained in the last `fit`, (K,).

    Example:
        >>> rows = np.random.default_rng(0).normal(size=(600, 3))
        >>> rows[:, 2] += 2 * rows[:, 0]  # The target depends on the first variable alone.
        >>> train, held_out = rows[:500], rows[500:]
        >>> stack = pce.CastleNetwork([1, 1, 1], seeds=[0, 1], hidden=[8]).fit(train, held_out)
        >>> len(stack)
        2
    """

    epochs_: np.ndarray

    def __init__(
        self,
        widths: Sequence[int],
        seeds: Sequence[int],
        *,
        hidden: Sequence[int],
        classify: bool = False,
        start: Literal["scaled", "paper"] = "scaled",
    ) -> None:
        check_names([start], ("scaled", "paper"), "start")
        for name, numbers in {"widths": widths, "hidden": hidden, "seeds": seeds}.items():
            for number in numbers if np.ndim(numbers) == 1 and len(numbers) else [None]:
                check_count(f"{name} must be a list, and each entry", number, int(name != "seeds"))
        self.widths, self.seeds, self.classify = list(widths), list(seeds), classify
        count, columns = len(widths), sum(widths)
        self._shapes: list[tuple[int, ...]] = [(hidden[0], count, columns), (hidden[0], count, 1)]
        for below, above in pairwise(hidden):
            self._shapes += [(above, below), (above, 1)]
        self._shapes += [(hidden[-1], columns), (columns, 1)]
        starts = np.cumsum([0, *map(math.prod, self._shapes)])
        owners = np.repeat(np.arange(count), widths)
        self._layout = Layout(np.array(hidden, int), owners, starts, bool(classify))
        deviations = np.repeat(_starting_deviations(hidden, start), np.diff(starts))
        draws = [np.random.default_rng(seed).normal(0, deviations) for seed in seeds]
        self.weights = np.array(draws, np.float32)
        self._moments = np.zeros((len(seeds), 2, starts[-1]), np.float32)
        self._steps = np.zeros(len(seeds), int)
        self._allow(np.ones((count, count), dtype=bool))

    def __len__(self) -> int:
        return len(self.seeds)

    def members(self, chosen: Any) -> Self:
        """Return a copy of some members.

        Arguments:
            chosen: Their indices, which may repeat.

        Returns:
            A stack of those members, as far as they have trained.

        Example:
            >>> stack.members([1, 1, 0]).seeds
            [1, 1, 0]
        """
        stack, chosen = copy.copy(self), np.asarray(chosen)
        stack.weights, stack.allowed = self.weights[chosen], self.allowed[chosen]
        stack._moments, stack._steps = self._moments[chosen], self._steps[chosen]
        stack.seeds = [self.seeds[i] for i in chosen]
        return stack

    def inject(self, allowed: Any) -> Self:
        """Return a copy that uses only the `allowed` edges (Algorithm 1).

        The mask is part of every prediction, so no optimiser can undo it. `fit` the copy next.

        Arguments:
            allowed: True for each edge, row → column, as (D, D) or (K, D, D).

        Returns:
            The masked copy.

        Example:
            >>> masked = stack.inject([[0, 0, 1], [0, 0, 0], [0, 0, 0]]).fit(train, held_out)
            >>> np.count_nonzero(masked.adjacency()[0]).item()
            1
        """
        if np.shape(allowed) not in (self.allowed.shape, self.allowed.shape[1:]):
            raise InputError(f"allowed must have shape {self.allowed.shape[1:]}, or one a member.")
        stack = self.members(range(len(self)))
        stack._allow(np.asarray(allowed, dtype=bool))
        return stack

    def fit(self, rows: Any, validation: Any, **options: Any) -> Self:
        """Train on, until each member's target stops improving on its `validation` rows.

        The loss is the rows' mean of ‖x − x̂‖² + λ_y L(y, ŷ), plus λ₁ ΣW + λ_h (h + h²/2), where h
        is 0 just when W is acyclic.

        Arguments:
            rows: The training rows.
            validation: The rows on which L is watched.
            options: Any of those below. Each one's default is in brackets.

        Options of training:
            learning_rate: Adam's step size (0.003).
            batch_size: The rows in each update (64).
            epochs: The most passes over the rows (200).
            patience: A member stops after this many epochs with no better L, and returns to its
                best weights (15).
            warm_up: The epochs before L is watched (0).
            sparsity: λ₁ (0.01).
            acyclicity: λ_h (0.01).
            supervision: λ_y (1).
            reconstruct_target: Whether x includes the target, as in the authors' code. A class is
                then rebuilt by its probability (False).
            epsilon: Adam's ε (1e-8).
            resume: Whether Adam goes on with its moments from the last `fit`, as in the authors'
                code (False).
            sample_weight: One for each of the `rows`, which all members share. An epoch draws the
                rows in proportion to it (equal).
            validation_weight: The weight of each `validation` row in L (equal).

        Returns:
            The stack itself.

        Example:
            >>> stack.fit(train, held_out, epochs=3, learning_rate=0.001).epochs_.tolist()
            [3, 3]
        """
        check_names(options, Training.__dataclass_fields__, "option")
        rows, validation = self._rows(rows), self._rows(validation)
        for name, part in {"sample_weight": rows, "validation_weight": validation}.items():
            options[name] = checked_weights(name, options.get(name), part.shape[1])
        training = Training(**options)
        self.epochs_ = np.zeros(len(self), int)
        with showing("Training the networks"):
            for k, mask in counted(enumerate(self._masks()), "networks", len(self)):
                state = np.vstack([self.weights[k], self._moments[k]])
                start, data = Progress(state, int(self._steps[k])), (rows[k], validation[k])
                (state, self._steps[k]), self.epochs_[k] = training.run(
                    start, *data, mask, self._layout, self.seeds[k]
                )
                self.weights[k], self._moments[k] = state[0], state[1:]
        return self

    def refine(
        self,
        graphs: Any,
        rows: Any,
        validation: Any,
        *,
        choose_on: Sequence[Literal["target", "all"]] = ("target",),
        slack: float = 0.0,
        **options: Any,
    ) -> tuple[list[Self], np.ndarray]:
        """Inject each candidate graph, train on, and choose one for each member (Algorithm 2).

        A member takes the first graph whose validation loss is within a standard error of its best.

        Arguments:
            graphs: The G candidates, sparsest first, (G, K, D, D) or (G, D, D).
            rows: The training rows.
            validation: The rows that stop the training, and choose.
            choose_on: The losses that are compared, in turn: the `target`'s, or the sum over `all`
                variables.
            slack: A further allowance, as a share of the best loss.
            options: Those of `fit`.

        Returns:
            A trained copy for each graph, and the index of each member's choice, (K,).

        Example:
            >>> empty, true = np.zeros((3, 3)), np.eye(3, k=2)
            >>> candidates, chosen = stack.refine([empty, true], train, held_out)
            >>> chosen.tolist()
            [1, 1]
        """
        if isinstance(choose_on, str) or not len(choose_on):
            raise InputError("choose_on must be a list, such as ['target'] or ['target', 'all'].")
        check_names(choose_on, ("target", "all"), "loss")
        check_amount("slack", slack)
        if not (candidates := [self.inject(graph) for graph in graphs]):
            raise InputError("graphs must hold at least one graph.")
        for candidate in candidates:
            candidate.fit(rows, validation, **options)
        weights = options.get("validation_weight")
        return candidates, choose(candidates, validation, weights, choose_on, slack)

    def layers(self) -> list[np.ndarray]:
        """Split `weights` into layers.

        Returns:
            Views of each matrix and then its bias. The first matrix is (K, hidden, D, P).

        Example:
            >>> [part.shape for part in stack.layers()]
            [(2, 8, 3, 3), (2, 8, 3, 1), (2, 8, 3), (2, 3, 1)]
        """
        spans = zip(pairwise(self._layout.starts), self._shapes, strict=True)
        return [self.weights[:, a:b].reshape(len(self), *shape) for (a, b), shape in spans]

    def adjacency(self) -> np.ndarray:
        """Return the strength of each edge (Eq. 1).

        Returns:
            W, (K, D, D), in which wᵢₖ is the norm of the weights from i in sub-network k.

        Example:
            >>> stack.adjacency()[0, :, 2].argmax().item()  # The target's strongest input.
            0
        """
        by_column = np.square(self.layers()[0], dtype=float).sum(axis=1) * self._masks()
        return np.sqrt(self._by_variable(by_column)).swapaxes(1, 2)

    @staticmethod
    def edges(weights: Any, threshold: Any) -> np.ndarray:
        """Return the edges with wᵢₖ > max(wₖᵢ, τ) (Eq. 3). Cycles of three or more may remain.

        Arguments:
            weights: W, (..., D, D), as `adjacency` returns it.
            threshold: τ, broadcast over the leading axes of W. With those of `thresholds`, the
                result is (G, K, D, D). With 0, it is Eq. 2.

        Returns:
            True for each edge, row → column.

        Example:
            >>> pce.CastleNetwork.edges([[0, 0.9], [0.4, 0]], 0.1).tolist()
            [[False, True], [False, False]]
        """
        weights, threshold = np.asarray(weights), np.asarray(threshold)
        if weights.ndim < 2 or weights.shape[-1] != weights.shape[-2]:
            raise InputError(f"weights must have shape (..., D, D), not {weights.shape}.")
        if threshold.dtype.kind not in "iuf" or not (threshold >= 0).all():
            raise InputError("threshold must be a number, 0 or more, or an array of them.")
        with as_input_error("Pass one threshold, or one for each matrix of weights: "):
            return (weights > weights.mT) & (weights > threshold[..., None, None])

    def thresholds(self, shares: Sequence[float]) -> np.ndarray:
        """Return the τ that keeps a given share of the edges of Eq. 2.

        Arguments:
            shares: G numbers from 0 to 1.

        Returns:
            One τ for each share and member, (G, K).

        Example:
            >>> graphs = stack.edges(stack.adjacency(), stack.thresholds([0.3, 1]))
            >>> graphs.sum(axis=(2, 3)).tolist()
            [[1, 1], [3, 3]]
        """
        with as_input_error("shares must be numbers: "):
            fractions = np.asarray(shares, dtype=float)
        if fractions.ndim != 1 or not ((fractions >= 0) & (fractions <= 1)).all():
            raise InputError(f"shares must be a list of numbers from 0 to 1, not {shares!r}.")
        thresholds = []
        for weights in self.adjacency():
            strongest_first = np.sort(weights[self.edges(weights, 0)])[::-1]
            kept = np.ceil(fractions * len(strongest_first)).astype(int)
            thresholds.append(np.append(strongest_first, 0)[kept])  # The first weight left out.
        return np.transpose(thresholds)

    def predict(self, rows: Any, target_only: bool = False) -> np.ndarray:
        """Predict each variable from those that it may read.

        Arguments:
            rows: They hold the target's columns too, which the target's prediction never reads.
            target_only: Whether to predict only the target's columns, which is faster.

        Returns:
            The predictions, (K, rows, columns). Classes get logits.

        Example:
            >>> stack.predict(held_out, target_only=True).shape
            (2, 100, 1)
        """
        rows, (first, first_bias, *shared, head, head_bias) = self._rows(rows), self.layers()
        first, owners = first * self._masks()[:, None], self._layout.owners
        if target_only:
            first, first_bias, own = first[:, :, -1:], first_bias[:, :, -1:], owners == owners[-1]
            head, head_bias, owners = head[..., own], head_bias[:, own], owners[own] * 0
        members, size, count, _ = first.shape
        first, first_bias = (x.reshape(members, size * count, -1) for x in (first, first_bias))
        outputs, step = [], max(MIN_BLOCK_ROWS, BLOCK_VALUES // first_bias.size)
        for start in range(0, rows.shape[1], step):
            values = np.maximum(first @ rows[:, start : start + step].mT + first_bias, 0)
            values = values.reshape(members, size, -1)  # (K, hidden, D × rows)
            for weight, bias in zip(shared[::2], shared[1::2], strict=True):
                values = np.maximum(weight @ values + bias, 0)
            values = values.reshape(*values.shape[:2], count, -1)[:, :, owners]
            outputs.append(np.einsum("khpr,khp->kpr", values, head) + head_bias)
        return np.concatenate(outputs, axis=2).mT

    def errors(self, rows: Any, target_only: bool = False) -> np.ndarray:
        """Return each row's squared error in each variable. A class gets its log loss.

        Arguments:
            rows: The rows to predict.
            target_only: Whether to return only the target's.

        Returns:
            The errors, (K, rows, D), or (K, rows) for the target alone.

        Example:
            >>> stack.errors(held_out, target_only=True).mean().round().item()  # The noise has 1.
            1.0
        """
        rows, width = self._rows(rows), self.widths[-1]
        outputs = self.predict(rows, target_only)
        target = target_errors(outputs[..., -width:], rows[..., -width:], self.classify)
        if target_only:
            return target
        return np.dstack([self._by_variable(np.square(outputs - rows))[..., :-1], target])

    def _allow(self, edges: np.ndarray) -> None:
        edges = edges & ~np.eye(len(self.widths), dtype=bool)
        self.allowed = np.broadcast_to(edges, (len(self), *edges.shape[-2:])).copy()
        self.layers()[0][:] *= self._masks()[:, None]
        # Or a masked weight would coast on, when training resumes.
        first = self._moments[:, 0, : self._layout.starts[1]]
        first *= np.tile(self._masks().reshape(len(self), -1), self._layout.hidden[0])

    def _masks(self) -> np.ndarray:
        """Return 1 where a sub-network may read a column, (K, D, P)."""
        return np.ascontiguousarray(self.allowed[:, self._layout.owners].mT, np.float32)

    def _by_variable(self, by_column: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_column, np.cumsum([0, *self.widths[:-1]]), axis=-1)

    def _rows(self, rows: Any) -> np.ndarray:
        rows, columns = np.asarray(rows), len(self._layout.owners)
        shapes = [(columns,), (len(self), columns)]
        if rows.ndim < 2 or (*rows.shape[:-2], rows.shape[-1]) not in shapes or not rows.size:
            raise InputError(f"Rows must have shape ({len(self)}, rows, {columns}).")
        if not np.isfinite(rows).all():
            raise InputError("Every cell of the rows must be a finite number.")
        return np.broadcast_to(rows, (len(self), *rows.shape[-2:]))


def _starting_deviations(hidden: Sequence[int], start: str) -> list[float]:
    """Return the deviation of each layer's matrix, then of its bias, and so on."""
    if start == "paper":
        later = [1.0] * len(hidden)
    else:  # 2 / fan-in keeps the variance through a ReLU (He et al. 2015). The head has none.
        later = [*((2 / size) ** 0.5 for size in hidden[:-1]), hidden[-1] ** -0.5]
    return [deviation for matrix in [SMALL_START, *later] for deviation in (matrix, SMALL_START)]
