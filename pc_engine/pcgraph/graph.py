"""The predictive-coding graph."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from ..devices import check_device
from ..errors import InputError, check_amount, check_count, check_names, listed
from . import softmax, storage
from .activations import ACTIVATIONS
from .doubts import check_descent
from .dynamics import MAX_STEPS, RATE, TOLERANCE, Dynamics
from .edges import Edge, ModuleEdge, Pair, build_edges, edge_mask, weights_into
from .links import add_gradient
from .nodes import Nodes, Sizes, Values, as_tuple, named_in
from .prior import Prior
from .products import has_bfloat16
from .pruning import kept_edges
from .relaxation import Parameters
from .replay import Replay, replayed
from .solver import Solver, Start

PRODUCTS = ("float32", "bfloat16")


class PCGraph(nn.Module):
    """A predictive-coding graph: a torch module of named nodes that predict one another.

    Its energy is F = ½ Σᵢ (πᵢ ‖xᵢ − μᵢ‖² − log πᵢ), where node i has the value xᵢ, the precision πᵢ
    and the prediction μᵢ = bᵢ + Σₖ aₖᵢ fₖᵢ(xₖ) (Salvatori et al. 2024, Eqs. 2 and 3, and §4).
    `relax` lowers F over the values, and `learn` over the parameters. The graph may have cycles.

    Its methods take values as `{node: value}`. A value has a first axis of rows and then the node's
    shape, or is (rows,) for a scalar node, or is one row or one number for all rows. A softmax node
    also takes each row's class. A tuple of nodes takes their columns side by side.

    Arguments:
        nodes: A dictionary of each node's size or shape, or a list of the names of scalar nodes.
        edges: A list of the maps fₖᵢ. `(source, target)` is a learned linear map of the activated
            source. `(source, target, 1.0)` multiplies the source by a fixed number.
            `(sources, target, module)` applies a torch module to the concatenated sources.
            `Layers` in the module's place builds one of the right size.
        activation: What learned linear edges apply to their sources: `identity`, `relu`,
            `leaky_relu`, `gelu` or `tanh`.
        unactivated: The nodes to which they do not apply it, such as inputs.
        bias: Whether nodes learn a constant b, or the names of those that do.
        learn_precision: Whether each unit learns its precision π. If not, π = 1.
        prior: A `Prior`. With one, the strength a of each edge is learned under it.
        initial_strength: Where those strengths start. Begin at 0 if the edges are fixed weights.
        value_decay: A number λ that adds λ‖x‖²/2 to F, which draws free values towards 0.
        energies: `{node: "softmax"}` makes a node's values the probabilities of classes, and its
            energy their cross-entropy with softmax(μ). Other nodes are `gaussian`.
        products: `bfloat16` rounds the factors of learned edges' products to that type, for speed.
            Values and weights stay as they are.

    Attributes:
        adjacency: With a `prior`, the strengths a as a square parameter, from row to column in the
            order of `nodes`. Without one it is `None`.

    Example:
        >>> graph = pce.PCGraph({"x": 1, "y": 1}, [("x", "y")])
        >>> graph.weight("x", "y")[:] = 2.0
        >>> graph.relax(do={"x": 1.0})["y"]
        tensor([[2.]])
    """

    _bias_mask: Tensor
    _edge_mask: Tensor

    def __init__(
        self,
        nodes: Sizes,
        edges: Iterable[Sequence[Any]],
        *,
        activation: str = "identity",
        unactivated: Collection[str] = (),
        bias: bool | Collection[str] = True,
        learn_precision: bool = False,
        prior: Prior | None = None,
        initial_strength: float = 1.0,
        value_decay: float = 0.0,
        energies: Mapping[str, str] | None = None,
        products: str = "float32",
    ) -> None:
        super().__init__()
        check_names([activation], ACTIVATIONS, "activation")
        check_amount("value_decay", value_decay)
        check_amount("initial_strength", initial_strength)
        if prior is None and initial_strength != 1:
            raise InputError("Edges have strengths only under a prior. Pass prior=pce.Prior().")
        check_names([products], PRODUCTS, "type of products")
        self._activation, self._value_decay = activation, value_decay
        self._bfloat16, self._unactivated = products == "bfloat16", as_tuple(unactivated)
        self._nodes = layout = Nodes(nodes, energies or {})
        layout.check(self._unactivated)
        self._edges = nn.ModuleList(build_edges(layout, edges, activation, self._unactivated))
        self._solver = Solver(layout, self._edge_list())
        biased = (layout.columns if bias else ()) if isinstance(bias, bool) else as_tuple(bias)
        layout.check(biased)
        self._bias = nn.Parameter(torch.zeros(layout.size))
        self.register_buffer("_bias_mask", layout.mask(biased, self._bias), persistent=False)
        self._log_precision = nn.Parameter(torch.zeros(layout.size)) if learn_precision else None
        self.prior = prior
        mask = None if prior is None else edge_mask(layout, self._edge_list())
        self.register_buffer("_edge_mask", mask, persistent=False)
        self.adjacency = None if mask is None else nn.Parameter(initial_strength * mask)

    @property
    def edges(self) -> list[Pair]:
        """Each edge as `(source, target)`, in the order of the nodes."""
        index, pairs = self._nodes.index, (p for edge in self._edge_list() for p in edge.pairs)
        return sorted(pairs, key=lambda pair: (index[pair[0]], index[pair[1]]))

    def weight(self, source: str, target: str) -> Tensor:
        """Look up the weights of a linear edge, or of an edge that is one layer.

        Arguments:
            source: The node that the edge leaves.
            target: The node that it predicts.

        Returns:
            A tensor of (source size, target size). Writing to it sets the weights.

        Example:
            >>> graph.weight("x", "y")
            tensor([[2.]])
        """
        for edge in self._edge_list():
            found = edge.matrix(source, target) if (source, target) in edge.pairs else None
            if found is not None:
                return found
        raise InputError(f"There is no linear edge or single layer {source!r} → {target!r}.")

    def bias(self, node: str) -> Tensor:
        """Look up a node's constant b.

        Arguments:
            node: The node's name.

        Returns:
            A tensor with one entry for each of the node's units. Writing to it sets the constant.

        Example:
            >>> graph.bias("y")[:] = 0.5
            >>> graph.relax(do={"x": 1.0})["y"]
            tensor([[2.5000]])
        """
        self._nodes.check([node])
        return self._bias.detach()[self._nodes.columns[node]]

    def precision(self, node: str) -> Tensor:
        """Look up a node's precision π, which weighs its squared error.

        Arguments:
            node: The node's name.

        Returns:
            A new tensor with one entry for each of the node's units.

        Example:
            >>> graph.precision("y")
            tensor([1.])
        """
        ones = torch.ones_like(self.bias(node))
        if self._log_precision is None:
            return ones
        return self._log_precision.detach()[self._nodes.columns[node]].exp()

    @torch.no_grad()
    def pruned(
        self,
        threshold: float,
        drop: Collection[str] = (),
        energies: Mapping[str, str] | None = None,
    ) -> "PCGraph":
        """Make a smaller graph of the edges that the adjacency has kept strong.

        Arguments:
            threshold: The least absolute strength of an edge that stays.
            drop: The names of nodes to leave out, with all their edges.
            energies: The nodes whose energy is to change, such as `{"label": "softmax"}`.

        Returns:
            A new graph with no prior. Each edge predicts as it did here, its strength included.

        Example:
            >>> whole = pce.PCGraph("ab", [("a", "b", 1.0), ("b", "a", 1.0)], prior=pce.Prior())
            >>> whole.adjacency.data = torch.tensor([[0.0, 2.0], [0.1, 0.0]])
            >>> smaller = whole.pruned(0.3)
            >>> smaller.edges, smaller.weight("a", "b").item()
            ([('a', 'b')], 2.0)
        """
        if self.adjacency is None:
            raise InputError("Edges have strengths to prune by only in a graph with a `prior`.")
        check_amount("threshold", threshold)
        nodes, drop = self._nodes, set(as_tuple(drop))
        nodes.check(drop)
        shapes = {name: shape for name, shape in nodes.shapes.items() if name not in drop}
        strengths = {(s, t): self.adjacency[nodes.index[s], nodes.index[t]] for s, t in self.edges}
        strengths = {
            pair: a
            for pair, a in strengths.items()
            if abs(a) >= threshold and drop.isdisjoint(pair)
        }
        softmax = {name: "softmax" for name in nodes.softmax if name in shapes}
        smaller = PCGraph(
            shapes,
            kept_edges(self._edge_list(), strengths),
            activation=self._activation,
            unactivated=[name for name in self._unactivated if name in shapes],
            bias=[name for name in shapes if self._bias_mask[nodes.columns[name]].all()],
            learn_precision=self._log_precision is not None,
            value_decay=self._value_decay,
            energies={**softmax, **(energies or {})},
            products="bfloat16" if self._bfloat16 else "float32",
        ).to(self._bias)
        for edge in smaller._edge_list():
            for pair in edge.pairs:
                if isinstance(edge, ModuleEdge):
                    edge.strength = strengths[pair].clone()
                else:
                    smaller.weight(*pair).copy_(strengths[pair] * self.weight(*pair))
        units = nodes.mask(shapes, self._bias).bool()
        for name, parameter in smaller.named_parameters(recurse=False):  # Biases and precisions.
            parameter.copy_(self.get_parameter(name)[units])
        return smaller

    def save(self, path: str | PathLike[str]) -> None:
        """Write the parameters and the modules' buffers to a file, which holds no code.

        Arguments:
            path: The file to write.

        Example:
            >>> graph.save("graph.npz")
        """
        with self._solver.lock:
            storage.write(path, self._structure(), self._tensors())

    def load(self, path: str | PathLike[str]) -> Self:
        """Read the parameters that `save` wrote.

        Arguments:
            path: The file. It must come from a graph with the same nodes, edges and activation.

        Returns:
            The graph itself.

        Example:
            >>> graph.save("graph.npz")
            >>> pce.PCGraph({"x": 1, "y": 1}, [("x", "y")]).load("graph.npz").weight("x", "y")
            tensor([[2.]])
        """
        with self._solver.lock:
            storage.read(path, self._structure(), self._tensors())
        return self

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Move or cast the graph, as any torch module. A missing device raises `InputError`.

        Arguments:
            args: A device, a type or a tensor, as for `torch.nn.Module.to`.
            kwargs: The same by name, such as `device="cpu"`.

        Returns:
            The graph itself.

        Example:
            >>> graph.to("cpu", torch.float64).weight("x", "y").dtype
            torch.float64
        """
        device = args[0] if args else kwargs.get("device")
        # `meta` cannot compute, but torch moves modules there to free their memory.
        if isinstance(device, str | int | torch.device) and str(device) != "meta":
            check_device(device)
        return super().to(*args, **kwargs)

    def cuda(self, device: int | torch.device | None = None) -> Self:
        """Move the graph to a GPU. If the machine has none, it raises `InputError`.

        Arguments:
            device: The GPU, or its number. By default it is torch's current one.

        Returns:
            The graph itself.

        Example:
            >>> graph = graph.cuda() if torch.cuda.is_available() else graph
        """
        check_device(f"cuda:{device}" if isinstance(device, int) else device or "cuda")
        return super().cuda(device)

    def forward(self, values: Values) -> dict[str, Tensor]:
        """Predict every node from the values of its parents. Calling the graph does this.

        Arguments:
            values: Every node's value.

        Returns:
            A dictionary of each node's prediction μ, as probabilities for a softmax node.

        Example:
            >>> graph({"x": 3.0, "y": 0.0})["y"].item()
            6.0
        """
        predictions = self._nodes.split(self._predict(self._whole_state(values)))
        return predictions | {name: predictions[name].softmax(1) for name in self._nodes.softmax}

    def energy(
        self,
        values: Values,
        do: Collection[str] = (),
        aims: Values | None = None,
        *,
        aim_weight: float = 1.0,
    ) -> Tensor:
        """Compute the energy F by its plain formula, which autograd can follow.

        Arguments:
            values: Every node's value.
            do: The names of the nodes whose errors are left out.
            aims: The squared errors at which some nodes aim, as in `learn`.
            aim_weight: The weight of those nodes' terms, as in `learn`.

        Returns:
            A tensor with the energy of each row.

        Example:
            >>> graph.energy({"x": [1.0, 1.0], "y": [2.0, 4.0]}, do=["x"]).tolist()
            [0.0, 2.0]
        """
        nodes, state, dropped = self._nodes, self._whole_state(values), frozenset(as_tuple(do))
        nodes.check(dropped)
        check_amount("aim_weight", aim_weight)
        kept = 1 - nodes.mask([*dropped, *nodes.softmax], state)
        prediction = self._predict(state)
        squares = (state - prediction).square()
        energy = self._value_decay * state.square().sum(dim=1)
        if self._log_precision is not None:
            squares = squares * self._log_precision.exp()
            energy = energy - self._log_precision @ kept
        for span, aim in self._solver.aims(aims, dropped, state):
            own = squares[:, span].sum(dim=1)
            energy = energy + aim_weight * (own - aim).square() - own
        for span in (nodes.columns[name] for name in nodes.softmax if name not in dropped):
            log_p = prediction[:, span].log_softmax(dim=1)
            energy = energy + 2 * softmax.divergence(state[:, span], log_p)
        return (energy + squares @ kept) / 2

    def relax(
        self,
        given: Values | None = None,
        do: Values | None = None,
        *,
        free: Values | None = None,
        steps: int | None = None,
        rate: float | None = None,
        start: Start = "prediction",
        sweeps: int = 1,
        flat: Collection[str] = (),
        momentum: float = 0.0,
        tolerance: float | None = None,
        method: str = "values",
    ) -> dict[str, Tensor]:
        """Answer a query: hold some nodes fixed, and move the free ones to a minimum of F.

        By default it finds the minimum by L-BFGS, or raises `InputError`. With any of `steps`,
        `rate`, `momentum`, `tolerance` and `method` it takes the paper's steps of gradient descent.
        Modules run in `eval` mode.

        Arguments:
            given: The values of observed nodes. They are clamped, which means held fixed.
            do: The values of nodes that are set from outside. They are clamped, and their errors
                are zero, so they tell nothing of their causes (Prop. 3.1).
            free: `{node: mask}` clamps only part of a node in `given` or `do`. The mask has the
                node's shape, and is true in the units that stay free, whose values are not read.
            steps: The number of steps T. With a `tolerance` it is the most that are taken, by
                default 10,000.
            rate: The step size γ for each row's own energy, by default 0.1. With learned precisions
                it is lowered as far as stability needs.
            start: Where the free nodes start. `prediction` puts each at its prediction, parents
                first. `forward` does so in the order of the nodes, and clamps later `given` ones
                afterwards. `zeros` puts them at 0. A dictionary gives the values themselves.
            sweeps: How often `prediction` or `forward` goes round. More than 1 matters in a cycle.
            flat: The names of free nodes whose errors are zero, so that only children move them.
            momentum: The share of each step that is carried into the next.
            tolerance: It stops when no row has a gradient above this, times the row's largest free
                value if that is over 1. If the steps run out first, it warns. Without `steps` it is
                1e-5 by default.
            method: Whether it descends on the `values` or on the `errors`. The second is far faster
                in a deep graph. It needs free nodes with no cycle, and starts at their predictions.

        Returns:
            A dictionary of every node's value, each a tensor of rows in the node's shape.

        Example:
            Seeing y moves its cause x, and setting y does not.

            >>> round(graph.relax(given={"y": 5.0})["x"].item(), 3)
            2.0
            >>> graph.relax(do={"y": 5.0})["x"].item()
            0.0
        """
        check_count("sweeps", sweeps)
        minimises = (steps, rate, momentum, tolerance, method) == (None, None, 0, None, "values")
        if steps is None and tolerance is None and not minimises:
            tolerance = TOLERANCE
        dynamics = Dynamics(
            steps=MAX_STEPS if steps is None else steps,
            rate=RATE if rate is None else rate,
            minimises=minimises,
            momentum=momentum,
            tolerance=tolerance,
            method=method,
            sweeps=sweeps,
        )
        given, do = given or {}, do or {}
        with self._batch(learns=False) as parameters:
            relaxation, descent = self._solver.relax(
                parameters, dynamics, given, do, free or {}, start, flat=as_tuple(flat)
            )
            check_descent(descent, dynamics, relaxation.state, {**given, **do}, self)
        return self._nodes.split(relaxation.state)

    def learn(
        self,
        optimizer: Optimizer,
        given: Values | None = None,
        do: Values | None = None,
        *,
        free: Values | None = None,
        steps: int | None = None,
        rate: float = RATE,
        start: Start = "prediction",
        sweeps: int = 1,
        incremental: bool = False,
        aims: Values | None = None,
        aim_weight: float = 1.0,
        momentum: float = 0.0,
        tolerance: float | None = None,
        method: str = "values",
    ) -> float:
        """Learn from one batch: relax, then step `optimizer` on the local gradients (Algorithm 1).

        A module's dropout keeps one mask for the batch, and its statistics count the batch once.

        Arguments:
            optimizer: Any torch optimizer over the graph's parameters.
            given: The values of clamped nodes that are predicted, and so teach their edges.
            do: The values of clamped nodes whose errors are zero, such as inputs.
            free: The units of those nodes that stay free, as in `relax`.
            steps: The number of steps T of relaxation, by default 8. With a `tolerance` it is the
                most that are taken, by default 10,000.
            rate: Their step size γ.
            start: Where free nodes start, as in `relax`.
            sweeps: How often a start by `prediction` or `forward` goes round.
            incremental: Whether the parameters move at every step, together with the values. That
                is incremental predictive coding, or iPC.
            aims: `{node: k}`, with k a number or one for each row. That node's π‖e‖² becomes
                w (π‖e‖² − k)², for its error e, so rows with k > 0 are negative samples (Eq. 14).
            aim_weight: That w. For a one-hot label, try w = ½ and k = 2. That is Eq. 14 on the
                node's energy, (½‖e‖² − 1)², which a right prediction of a wrong label makes 0.
            momentum: The share of each step of relaxation that is carried into the next.
            tolerance: The gradient below which relaxation stops, as in `relax`.
            method: Whether relaxation descends on the `values` or on the `errors`, as in `relax`.

        Returns:
            The rows' mean of ½ Σ π e², plus any cross-entropy, at the last update.

        Example:
            >>> x = torch.linspace(-1, 1, 20)
            >>> optimizer = torch.optim.SGD(graph.parameters(), lr=1.0)
            >>> for _ in range(30):
            ...     error = graph.learn(optimizer, given={"y": -3 * x}, do={"x": x})
            >>> round(graph.weight("x", "y").item(), 2)
            -3.0
        """
        check_count("sweeps", sweeps)
        dynamics = Dynamics(
            steps=(8 if tolerance is None else MAX_STEPS) if steps is None else steps,
            rate=rate,
            momentum=momentum,
            tolerance=tolerance,
            method=method,
            sweeps=sweeps,
            incremental=incremental,
            learns=True,
            aim_weight=aim_weight,
        )
        given, do = given or {}, do or {}
        with self._batch(learns=True) as parameters:
            relaxation, descent = self._solver.relax(
                parameters, dynamics, given, do, free or {}, start, aims=aims
            )
            cut = weights_into(self._solver.edges, named_in(do).difference(free or ()))
            for update in range(dynamics.steps if incremental else 1):
                if update:
                    descent = relaxation.relax()
                check_descent(descent, dynamics, relaxation.state, {**given, **do}, self)
                self._update(optimizer, relaxation.learn, cut)
        return descent.error

    @contextmanager
    def _batch(self, learns: bool) -> Iterator[Parameters]:
        """Under `inference_mode`, autograd would send no error back through a module."""
        with (
            self._solver.lock,
            torch.inference_mode(False),
            torch.no_grad(),
            replayed(self._solver.edges, learns) as replays,
        ):
            yield self._parts(replays)

    def _update(
        self, optimizer: Optimizer, learn: Callable[[Optimizer], bool], cut: set[Tensor]
    ) -> None:
        """The `cut` weights have a gradient of 0. It is left out only if it would move nothing."""
        for group in optimizer.param_groups:  # `zero_grad`, without its profiler's overhead.
            for weight in group["params"]:
                coasts = (
                    cut
                    and weight in cut
                    and (group.get("weight_decay") or weight in optimizer.state)
                )
                weight.grad = torch.zeros_like(weight) if coasts else None
        stepped = learn(optimizer)
        if self.prior is not None and self.adjacency is not None:
            add_gradient(self.adjacency, self.prior.gradient(self.adjacency) * self._edge_mask)
        if not (stepped and _has_nothing_left(optimizer)):
            optimizer.step()

    def _edge_list(self) -> list[Edge]:
        return cast(list[Edge], list(self._edges))

    def _whole_state(self, values: Values) -> Tensor:
        state = self._nodes.join(values.items(), self._bias)
        if missing := [node for node in self._nodes.columns if node not in named_in(values)]:
            raise InputError(f"Every node needs a value. Add {listed(missing)}, or call relax.")
        return state

    def _predict(self, state: Tensor) -> Tensor:
        prediction = self._bias.detach().lerp(self._bias, self._bias_mask).repeat(len(state), 1)
        with self._solver.lock:
            for edge in self._edge_list():
                prediction[:, edge.targets] += edge(state, self.adjacency)
        return prediction

    def _parts(self, replays: Mapping[ModuleEdge, Replay]) -> Parameters:
        if self._bfloat16 and not has_bfloat16(self._bias):
            self._bfloat16 = False
            warnings.warn(
                f"Products stay in {self._bias.dtype}: bfloat16 needs float32 weights, and a "
                "processor with AVX-512 BF16 or a GPU that has the type.",
                stacklevel=5,
            )
        return Parameters(
            ACTIVATIONS[self._activation],
            self._bias,
            self._bias_mask,
            self._log_precision,
            self.adjacency,
            self._value_decay,
            self._bfloat16,
            replays,
        )

    def _structure(self) -> dict[str, Any]:
        """What the weights' meaning depends on, besides their names and shapes."""
        return {
            "the list of nodes": list(self._nodes.shapes.items()),
            "the activation": self._activation,
            "the list of unactivated nodes": sorted(self._unactivated),
            "the list of softmax nodes": self._nodes.softmax,
        } | storage.activations_of(self._edge_list())

    def _tensors(self) -> dict[str, Tensor]:
        own = {name.lstrip("_"): value for name, value in self.named_parameters(recurse=False)}
        return own | storage.tensors_of(self._edge_list())


def _has_nothing_left(optimizer: Optimizer) -> bool:
    """An empty step is a tenth of a small update. A scheduler wraps `step`, and must see it."""
    parameters = (parameter for group in optimizer.param_groups for parameter in group["params"])
    return "step" not in vars(optimizer) and all(p.grad is None for p in parameters)
