"""The predictive-coding graph."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, cast

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from ..devices import check_device
from ..errors import InputError, check_amount, check_count, check_names, listed
from .activations import ACTIVATIONS
from .edges import Edge, LinearBlock, ModuleEdge, build_edges
from .links import add_gradient
from .nodes import Nodes, Values, as_tuple
from .prior import Prior
from .query import Query
from .relaxation import Parameters, Relaxation

Start = Literal["zeros", "prediction"] | Values

# A stable rate lowers the energy, so a rise by this factor is divergence. The floor is for a
# start with no error at all, which rounding alone can raise by any factor.
DIVERGENCE_FACTOR, DIVERGENCE_FLOOR = 100, 1e-6
# Each plan holds gradient buffers as large as the weights, so their number is bounded.
MAX_CACHED_QUERIES = 32


class PCGraph(nn.Module):
    r"""A graph with the energy F = ½ Σᵢ (πᵢ ‖xᵢ − μᵢ‖² − log πᵢ),  μᵢ = bᵢ + Σₖ aₖᵢ fₖᵢ(xₖ).

    Salvatori et al. (2024), Eqs. 2 and 3, and §4. `relax` lowers F over the values x, and `learn`
    over the parameters. Any topology works, cycles too.

    Arguments:
        nodes: Each node's name and size; or just names, for scalar nodes.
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

    Values are given as `{node: value}`, where a value has shape (rows, size), or (rows,) for a
    scalar node, or is one row or one number for all rows. A tuple of nodes takes their columns
    side by side.
    """

    _bias_mask: Tensor
    _edge_mask: Tensor

    def __init__(
        self,
        nodes: Mapping[str, int] | Iterable[str],
        edges: Iterable[Sequence[Any]],
        *,
        activation: str = "identity",
        unactivated: Collection[str] = (),
        bias: bool | Collection[str] = True,
        learn_precision: bool = False,
        prior: Prior | None = None,
        value_decay: float = 0.0,
    ) -> None:
        super().__init__()
        check_names([activation], ACTIVATIONS, "activation")
        check_amount("value_decay", value_decay)
        self._activation, self._value_decay = activation, value_decay
        self._nodes = layout = Nodes(nodes)
        layout.check(as_tuple(unactivated))
        self._edges = nn.ModuleList(build_edges(layout, edges, activation, as_tuple(unactivated)))
        self._queries: dict[object, Query] = {}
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
        return self._nodes.split(self._predict(self._whole_state(values)))

    def energy(
        self, values: Values, do: Collection[str] = (), aims: Values | None = None
    ) -> Tensor:
        """Return each row's F, by the plain formula. Autograd can follow it.

        Arguments:
            values: Every node's value.
            do: The nodes whose errors are left out.
            aims: As in `learn`.
        """
        state = self._whole_state(values)
        self._nodes.check(as_tuple(do))
        kept = 1 - self._nodes.mask(as_tuple(do), state)
        squares = (state - self._predict(state)).square()
        energy = self._value_decay * state.square().sum(dim=1)
        if self._log_precision is not None:
            squares = squares * self._log_precision.exp()
            energy = energy - self._log_precision @ kept
        for span, aim in self._aims(aims, set(as_tuple(do)), state):
            own = squares[:, span].sum(dim=1)
            energy = energy + (own - aim).square() - own
        return (energy + squares @ kept) / 2

    @torch.no_grad()
    def relax(
        self,
        given: Values | None = None,
        do: Values | None = None,
        *,
        steps: int = 100,
        rate: float = 0.1,
        start: Start = "zeros",
        sweeps: int = 1,
        flat: Collection[str] = (),
    ) -> dict[str, Tensor]:
        """Answer a query: return every node's value, (rows, size), after gradient descent on F.

        Arguments:
            given: Conditions: these nodes are clamped.
            do: Interventions: these nodes are clamped, and their errors are zero (Prop. 3.1).
            steps: The number of steps T.
            rate: The step size γ, for each row's own energy.
            start: Where free nodes start: at `zeros`, at their `prediction` (parents first), or at
                the values of a dictionary.
            sweeps: How often a start by `prediction` goes round. More than 1 matters in a cycle.
            flat: Free nodes whose errors are zero, so that only their children move them.
        """
        relaxation = self._begin(given or {}, do or {}, start, sweeps, as_tuple(flat), False)
        if moves := self._steps_needed(relaxation, steps, rate):
            relaxation.update_errors()
            before = relaxation.squared_error()
            for _ in range(moves):
                relaxation.descend(rate)
                relaxation.update_errors()
            if not relaxation.squared_error() <= DIVERGENCE_FACTOR * before + DIVERGENCE_FLOOR:
                raise self._divergence(relaxation, given, do, rate)
        elif not relaxation.state.isfinite().all():
            raise self._divergence(relaxation, given, do, None)
        return self._nodes.split(relaxation.state)

    @torch.no_grad()
    def learn(
        self,
        optimizer: Optimizer,
        given: Values | None = None,
        do: Values | None = None,
        *,
        steps: int = 8,
        rate: float = 0.1,
        start: Start = "zeros",
        sweeps: int = 1,
        incremental: bool = False,
        aims: Values | None = None,
    ) -> float:
        """Learn from one batch: relax, then step `optimizer` on the local gradients (Algorithm 1).

        Arguments:
            optimizer: Any torch optimizer over the graph's parameters.
            given: Clamped nodes, which are predicted and so teach their incoming edges.
            do: Clamped nodes whose errors are zero, such as inputs.
            steps: The number of steps T of relaxation.
            rate: Their step size γ.
            start: Where free nodes start, as in `relax`.
            sweeps: How often a start by `prediction` goes round.
            incremental: Whether the parameters move at every step, with the values (iPC).
            aims: `{node: k}`, with k a number or (rows,). That node's π‖e‖² becomes (π‖e‖² − k)²,
                so rows with k > 0 are negative samples (Eq. 14).

        Returns the rows' mean of ½ Σ π e² at the last update.
        """
        relaxation = self._begin(given or {}, do or {}, start, sweeps, (), True, aims)
        moves = self._steps_needed(relaxation, steps, rate)
        if incremental:
            check_count("With incremental=True, steps", steps)
        for update in range(steps if incremental else 1):
            if update:
                relaxation.read_weights()
            relaxation.update_errors()
            for _ in range(0 if incremental else moves):
                relaxation.descend(rate)
                relaxation.update_errors()
            if not math.isfinite(error := relaxation.squared_error()):
                raise self._divergence(relaxation, given, do, rate if moves else None)
            self._set_gradients(relaxation, optimizer)
            if incremental:
                relaxation.descend(rate)
            optimizer.step()
        return error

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
        if missing := [node for node in self._nodes.columns if node not in _names(values)]:
            raise InputError(f"Every node needs a value. Add {listed(missing)}, or call relax.")
        return state

    def _predict(self, state: Tensor) -> Tensor:
        prediction = self._bias.detach().lerp(self._bias, self._bias_mask).repeat(len(state), 1)
        for edge in self._edge_list():
            prediction[:, edge.targets] += edge(state, self.adjacency)
        return prediction

    def _aims(self, aims: Values | None, do: set[str], state: Tensor) -> list[tuple[slice, Tensor]]:
        checked = []
        for node, value in (aims or {}).items():
            self._nodes.check([node])
            if node in do:
                raise InputError(f"{node!r} is in `do`, so it has no error to aim. Use `given`.")
            aim = torch.as_tensor(value, dtype=state.dtype, device=state.device)
            if aim.shape not in ((), (len(state),)) or not aim.isfinite().all():
                raise InputError(f"The aim of {node!r} must be one finite number, or one a row.")
            checked.append((self._nodes.columns[node], aim))
        return checked

    def _begin(
        self,
        given: Values,
        do: Values,
        start: Start,
        sweeps: int,
        flat: tuple[str, ...],
        learns: bool,
        aims: Values | None = None,
    ) -> Relaxation:
        check_count("sweeps", sweeps)
        bias = self._bias
        if isinstance(start, str):
            check_names([start], ("zeros", "prediction"), "start")
        starts = () if isinstance(start, str) else start.items()
        state = self._nodes.join([*starts, *given.items(), *do.items()], bias)
        key = tuple(given), tuple(do), flat, bias.dtype, bias.device
        if key not in self._queries:
            self._nodes.check(flat)
            if both := _names(given) & _names(do):
                raise InputError(f"{listed(sorted(both))} cannot be in both `given` and `do`.")
            if len(self._queries) == MAX_CACHED_QUERIES:
                self._queries.clear()
            roles = _names(given), _names(do), set(flat)
            self._queries[key] = Query(self._nodes, self._edge_list(), *roles, bias)
        parameters = Parameters(
            ACTIVATIONS[self._activation],
            bias,
            self._bias_mask,
            self._log_precision,
            self.adjacency,
            self._value_decay,
        )
        aimed = self._aims(aims, _names(do), state)
        relaxation = Relaxation(self._queries[key], parameters, state, aimed, learns)
        relaxation.read_weights()
        for _ in range(sweeps if start == "prediction" else 0):
            relaxation.start_by_prediction()
        return relaxation

    @staticmethod
    def _steps_needed(relaxation: Relaxation, steps: int, rate: float) -> int:
        """Return the steps worth taking: none if every node is clamped."""
        check_count("steps", steps, least=0)
        check_amount("rate", rate)
        return steps if relaxation.query.free else 0

    def _set_gradients(self, relaxation: Relaxation, optimizer: Optimizer) -> None:
        for group in optimizer.param_groups:  # `zero_grad`, without its profiler's overhead.
            for parameter in group["params"]:
                parameter.grad = None
        relaxation.learn()
        if self.prior is not None and self.adjacency is not None:
            add_gradient(self.adjacency, self.prior.gradient(self.adjacency) * self._edge_mask)

    def _divergence(
        self, relaxation: Relaxation, given: Values | None, do: Values | None, rate: float | None
    ) -> InputError:
        for names, value in {**(given or {}), **(do or {})}.items():
            if not torch.as_tensor(value, dtype=relaxation.state.dtype).isfinite().all():
                return InputError(f"The value of {names!r} is not finite in every row.")
        if rate is None or not all(weight.isfinite().all() for weight in self.parameters()):
            return InputError("Training diverged. Lower the optimizer's learning rate.")
        return InputError(
            f"Relaxation diverged. Lower rate={rate:g}; if the weights have grown large, lower the "
            "optimizer's learning rate too."
        )


def _names(values: Values) -> set[str]:
    return {name for key in values for name in as_tuple(key)}
