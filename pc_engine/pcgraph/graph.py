"""The predictive-coding graph."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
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
from .dynamics import MAX_STEPS, Dynamics
from .edges import Edge, LinearBlock, ModuleEdge, build_edges
from .links import add_gradient
from .nodes import Nodes, Sizes, Values, as_tuple, named_in
from .prior import Prior
from .relaxation import Parameters
from .solver import Solver, Start

PRODUCTS = ("float32", "bfloat16")


class PCGraph(nn.Module):
    r"""A graph with the energy F = ½ Σᵢ (πᵢ ‖xᵢ − μᵢ‖² − log πᵢ),  μᵢ = bᵢ + Σₖ aₖᵢ fₖᵢ(xₖ).

    Salvatori et al. (2024), Eqs. 2 and 3, and §4. `relax` lowers F over the values x, and `learn`
    over the parameters. Any topology works, cycles too.

    Arguments:
        nodes: Each node's name and its size or shape; or just names, for scalar nodes.
        edges: The maps fₖᵢ. `(source, target)` is a learned linear map of the activated source.
            `(source, target, 1.0)` multiplies the source by a fixed number.
            `(sources, target, module)` applies a module to the concatenated sources.
        activation: What learned linear edges apply to their sources: `identity`, `relu`,
            `leaky_relu`, `gelu` or `tanh`.
        unactivated: The nodes to which they do not apply it, such as inputs.
        bias: Whether nodes learn a constant b, or the names of those that do.
        learn_precision: Whether each unit learns its precision π. If not, π = 1.
        prior: Makes the adjacency a learnable, (N, N), from 1 on every edge, under this prior.
        value_decay: λ. Adds λ‖x‖²/2 to F, which draws free values towards 0.
        energies: `{node: "softmax"}` makes a node's values the probabilities of classes, and its
            energy their cross-entropy with softmax(μ). Other nodes are `gaussian`.
        products: `bfloat16` rounds the factors of learned edges' products to that type, for speed.
            Values and weights stay as they are.

    Values are given as `{node: value}`. A value has a first axis of rows and then the node's shape,
    or is (rows,) for a scalar node, or is one row or one number for all rows. A softmax node also
    takes each row's class as an integer. A tuple of nodes takes their columns side by side.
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
        value_decay: float = 0.0,
        energies: Mapping[str, str] | None = None,
        products: str = "float32",
    ) -> None:
        super().__init__()
        check_names([activation], ACTIVATIONS, "activation")
        check_amount("value_decay", value_decay)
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
        self.adjacency = None if prior is None else self._learnable_adjacency()

    def weight(self, source: str, target: str) -> Tensor:
        """Return a linear edge's weights, (source size, target size). Writing to them sets them."""
        for edge in self._edges:
            if isinstance(edge, LinearBlock) and (source, target) in edge.pairs:
                return edge.weight.detach()[edge.window(source, target)]
        raise InputError(f"There is no linear edge {source!r} → {target!r}.")

    def bias(self, node: str) -> Tensor:
        """Return a node's constant b, (size,). Writing to it sets it."""
        self._nodes.check([node])
        return self._bias.detach()[self._nodes.columns[node]]

    def precision(self, node: str) -> Tensor:
        """Return a copy of a node's precision π, (size,)."""
        ones = torch.ones_like(self.bias(node))
        if self._log_precision is None:
            return ones
        return self._log_precision.detach()[self._nodes.columns[node]].exp()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the parameters and the modules' buffers to a file, which holds no code."""
        storage.write(path, self._structure(), self._tensors())

    def load(self, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote from a graph with the same nodes and edges. Return this graph."""
        storage.read(path, self._structure(), self._tensors())
        return self

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """Move or cast it as any module. A device that this machine lacks is an `InputError`."""
        device = args[0] if args else kwargs.get("device")
        # `meta` cannot compute, but torch moves modules there to free their memory.
        if isinstance(device, str | int | torch.device) and str(device) != "meta":
            check_device(device)
        return super().to(*args, **kwargs)

    def cuda(self, device: int | torch.device | None = None) -> Self:
        check_device(f"cuda:{device}" if isinstance(device, int) else device or "cuda")
        return super().cuda(device)

    def forward(self, values: Values) -> dict[str, Tensor]:
        """Return every node's prediction μ from every node's value, by the plain formula."""
        predictions = self._nodes.split(self._predict(self._whole_state(values)))
        return predictions | {name: predictions[name].softmax(1) for name in self._nodes.softmax}

    def energy(
        self, values: Values, do: Collection[str] = (), aims: Values | None = None
    ) -> Tensor:
        """Return each row's F, by the plain formula. Autograd can follow it.

        Arguments:
            values: Every node's value.
            do: The nodes whose errors are left out.
            aims: As in `learn`.
        """
        nodes, state, dropped = self._nodes, self._whole_state(values), frozenset(as_tuple(do))
        nodes.check(dropped)
        kept = 1 - nodes.mask([*dropped, *nodes.softmax], state)
        prediction = self._predict(state)
        squares = (state - prediction).square()
        energy = self._value_decay * state.square().sum(dim=1)
        if self._log_precision is not None:
            squares = squares * self._log_precision.exp()
            energy = energy - self._log_precision @ kept
        for span, aim in self._solver.aims(aims, dropped, state):
            own = squares[:, span].sum(dim=1)
            energy = energy + (own - aim).square() - own
        for span in (nodes.columns[name] for name in nodes.softmax if name not in dropped):
            log_p = prediction[:, span].log_softmax(dim=1)
            energy = energy + 2 * softmax.divergence(state[:, span], log_p)
        return (energy + squares @ kept) / 2

    @torch.no_grad()
    def relax(
        self,
        given: Values | None = None,
        do: Values | None = None,
        *,
        steps: int | None = None,
        rate: float = 0.1,
        start: Start | None = None,
        sweeps: int = 1,
        flat: Collection[str] = (),
        momentum: float = 0.0,
        tolerance: float | None = None,
        method: str = "values",
    ) -> dict[str, Tensor]:
        """Answer a query: return every node's value in each row, after gradient descent on F.

        Arguments:
            given: Conditions: these nodes are clamped.
            do: Interventions: these nodes are clamped, and their errors are zero (Prop. 3.1).
            steps: The number of steps T, by default 100. With a `tolerance` it is the most that
                are taken, by default 10,000.
            rate: The step size γ, for each row's own energy. With learned precisions it is lowered
                as far as stability needs.
            start: Where free nodes start: at `zeros`, the default; at their `prediction`, parents
                first; by a `forward` sweep, which takes the nodes in their order and clamps later
                `given` ones after it; or at the values of a dictionary.
            sweeps: How often a start by sweeps goes round. More than 1 matters in a cycle.
            flat: Free nodes whose errors are zero, so that only their children move them.
            momentum: The share of each step that is carried into the next.
            tolerance: Stop when no row has a gradient above this, times the row's largest free
                value if that is over 1. If the steps run out first, it warns.
            method: Descend on the `values`, or on the `errors`, which is far faster in a deep
                graph. That needs free nodes with no cycle, and starts at their predictions.
        """
        check_count("sweeps", sweeps)
        dynamics = Dynamics(
            steps=(100 if tolerance is None else MAX_STEPS) if steps is None else steps,
            rate=rate,
            momentum=momentum,
            tolerance=tolerance,
            method=method,
            sweeps=sweeps,
        )
        given, do = given or {}, do or {}
        relaxation, descent = self._solver.relax(
            self._parts(), dynamics, given, do, start, flat=as_tuple(flat)
        )
        check_descent(descent, dynamics, relaxation.state, {**given, **do}, self)
        return self._nodes.split(relaxation.state)

    @torch.no_grad()
    def learn(
        self,
        optimizer: Optimizer,
        given: Values | None = None,
        do: Values | None = None,
        *,
        steps: int | None = None,
        rate: float = 0.1,
        start: Start | None = None,
        sweeps: int = 1,
        incremental: bool = False,
        aims: Values | None = None,
        momentum: float = 0.0,
        tolerance: float | None = None,
        method: str = "values",
    ) -> float:
        """Learn from one batch: relax, then step `optimizer` on the local gradients (Algorithm 1).

        Arguments:
            optimizer: Any torch optimizer over the graph's parameters.
            given: Clamped nodes, which are predicted and so teach their incoming edges.
            do: Clamped nodes whose errors are zero, such as inputs.
            steps: The number of steps T of relaxation, by default 8. A `tolerance` makes it a cap.
            rate: Their step size γ.
            start: Where free nodes start, as in `relax`. Layers learn best from their `prediction`.
            sweeps: How often a start by sweeps goes round.
            incremental: Whether the parameters move at every step, with the values (iPC).
            aims: `{node: k}`, with k a number or (rows,). That node's π‖e‖² becomes (π‖e‖² − k)²,
                so rows with k > 0 are negative samples (Eq. 14).
            momentum: As in `relax`.
            tolerance: As in `relax`.
            method: As in `relax`.

        Returns the rows' mean of ½ Σ π e², plus any cross-entropy, at the last update.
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
        )
        given, do = given or {}, do or {}
        relaxation, descent = self._solver.relax(
            self._parts(), dynamics, given, do, start, aims=aims
        )
        for update in range(dynamics.steps if incremental else 1):
            if update:
                descent = relaxation.relax()
            check_descent(descent, dynamics, relaxation.state, {**given, **do}, self)
            for group in optimizer.param_groups:  # `zero_grad`, without its profiler's overhead.
                for parameter in group["params"]:
                    parameter.grad = None
            stepped = relaxation.learn(optimizer)
            if self.prior is not None and self.adjacency is not None:
                add_gradient(self.adjacency, self.prior.gradient(self.adjacency) * self._edge_mask)
            if not (stepped and _has_nothing_left(optimizer)):
                optimizer.step()
            for weight, gradient in stepped.items():
                weight.grad = gradient
        return descent.error

    def _learnable_adjacency(self) -> nn.Parameter:
        index = self._nodes.index
        mask = torch.zeros(len(index), len(index))
        for edge in self._edge_list():
            if isinstance(edge, ModuleEdge) and len(edge.pairs) > 1:
                raise InputError(
                    f"An adjacency weighs one edge at a time, but the module into "
                    f"{edge.pairs[0][1]!r} has several sources. Give each source its own module."
                )
            for source, target in edge.pairs:
                mask[index[source], index[target]] = 1
        self.register_buffer("_edge_mask", mask, persistent=False)
        return nn.Parameter(mask.clone())

    def _edge_list(self) -> list[Edge]:
        return cast(list[Edge], list(self._edges))

    def _whole_state(self, values: Values) -> Tensor:
        state = self._nodes.join(values.items(), self._bias)
        if missing := [node for node in self._nodes.columns if node not in named_in(values)]:
            raise InputError(f"Every node needs a value. Add {listed(missing)}, or call relax.")
        return state

    def _predict(self, state: Tensor) -> Tensor:
        prediction = self._bias.detach().lerp(self._bias, self._bias_mask).repeat(len(state), 1)
        for edge in self._edge_list():
            prediction[:, edge.targets] += edge(state, self.adjacency)
        return prediction

    def _parts(self) -> Parameters:
        if self._bfloat16 and not _has_bfloat16(self._bias):
            self._bfloat16 = False
            warnings.warn(
                f"Products stay in {self._bias.dtype}: bfloat16 needs float32 weights, and a "
                "processor with AVX-512 BF16 or a GPU that has the type.",
                stacklevel=4,
            )
        return Parameters(
            ACTIVATIONS[self._activation],
            self._bias,
            self._bias_mask,
            self._log_precision,
            self.adjacency,
            self._value_decay,
            self._bfloat16,
        )

    def _structure(self) -> dict[str, Any]:
        """What the weights' meaning depends on, besides the edges."""
        return {
            "the list of nodes": list(self._nodes.shapes.items()),
            "the activation": self._activation,
            "the list of unactivated nodes": sorted(self._unactivated),
            "the list of softmax nodes": self._nodes.softmax,
        }

    def _tensors(self) -> dict[str, Tensor]:
        own = self.named_parameters(recurse=False)
        tensors: dict[str, Tensor] = {name.lstrip("_"): value for name, value in own}
        for edge in self._edge_list():
            if isinstance(edge, LinearBlock):
                kind, weight = "weight" if edge.learned else "fixed", edge.weight.detach()
                tensors |= {f"{kind} {pair}": weight[edge.window(*pair)] for pair in edge.pairs}
            else:
                tensors |= edge.module.state_dict(prefix=f"module {edge.pairs} ")
        return tensors


def _has_nothing_left(optimizer: Optimizer) -> bool:
    """An empty step is a tenth of a small update. A scheduler wraps `step`, and must see it."""
    parameters = (parameter for group in optimizer.param_groups for parameter in group["params"])
    return "step" not in vars(optimizer) and all(p.grad is None for p in parameters)


def _has_bfloat16(like: Tensor) -> bool:
    if like.dtype != torch.float32:
        return False
    if like.is_cpu:
        from .compiled.products import HAS_BFLOAT16

        return HAS_BFLOAT16
    return like.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
