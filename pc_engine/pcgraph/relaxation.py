"""One batch under one query: its errors, the steps that lower them, and what they teach."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim import Optimizer

from . import softmax
from .activations import ACTIVATIONS, Activation
from .dynamics import Descent, Dynamics
from .edges import LinearBlock, ModuleEdge
from .links import LinearLink, ModuleLink, Route, add_gradient
from .nodes import width, within
from .query import Generation, Query
from .replay import Replay

Link = LinearLink | ModuleLink
Aims = list[tuple[slice, Tensor]]


class Parameters(NamedTuple):
    """What a graph holds apart from its edges. `None` is a part that it does not have.

    Attributes:
        bfloat16: Whether the factors of products are rounded to it.
        replays: What keeps each module the same function throughout this batch.
    """

    activation: Activation
    bias: Tensor
    bias_mask: Tensor
    log_precision: Tensor | None
    adjacency: Tensor | None
    value_decay: float
    bfloat16: bool
    replays: Mapping[ModuleEdge, Replay]


class FreeLink(NamedTuple):
    """A linear link from free nodes, with its views: made once, since a step is a few microseconds.

    Attributes:
        columns: Where it reads the shared activity f(x), or `None` if it reads the values x.
        errors: Its targets' errors e.
        weighted: Its targets' weighted errors ε.
        feedback: Where it adds ε Wᵀ.
    """

    link: LinearLink
    columns: slice | None
    errors: Tensor
    weighted: Tensor
    feedback: Tensor


class Relaxation:
    r"""Gradient descent on F = ½ Σ (π e² − log π), e = x − μ, over the free values x.

    Salvatori et al. (2024), §2.1 and App. A. Use it with gradients off. It changes `state`.

    Arguments:
        query: Which nodes are free, and which errors count.
        parameters: The graph's, apart from its edges.
        dynamics: The steps to take.
        state: The values x of all nodes, (rows, size).
        aims: The columns of each node whose π‖e‖² becomes w (π‖e‖² − k)², with its k (Eq. 14).
    """

    def __init__(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> None:
        self.query, self.parameters, self.dynamics, self.state = query, parameters, dynamics, state
        self._aims = [(self._in_errors(span), aim) for span, aim in aims]
        self._predicted, self._free = state[:, query.predicted_span], state[:, query.free_span]
        self.errors = self.weighted = torch.empty_like(self._predicted)
        if aims or query.kept is not None or parameters.log_precision is not None:
            self.weighted = torch.empty_like(self.errors)
        self._free_errors = self.weighted[:, self._in_errors(query.free_span)]
        self._feedback = torch.empty_like(self._free)  # Σ ε Wᵀ, before the slope f'(x).
        self._force = torch.empty_like(self._free)  # −∂F/∂x
        self._velocity = torch.zeros_like(self._free) if dynamics.momentum else None
        self._started = self._moved = self._all_zero = False

    def relax(self) -> Descent:
        """Take the steps, and leave the errors up to date. Under iPC `learn` takes each step."""
        dynamics = self.dynamics
        self._read_weights()
        if not self._started:
            self._start()
            self._started = True
        steps = dynamics.steps if self.query.free and not dynamics.incremental else 0
        if not (steps or dynamics.learns or dynamics.tolerance is not None):
            return Descent(0, 0, 0)
        self._update_errors()
        before, error = self._energies()
        unsettled = 0
        for step in range(steps + (dynamics.tolerance is not None and bool(self.query.free))):
            self._update_force()
            if dynamics.tolerance is not None:
                unsettled = self._count_unsettled(dynamics.tolerance)
                if not unsettled or step == steps:
                    break
            self._move()
            self._update_errors()
        after, error = self._energies() if steps else (before, error)
        return Descent(before, after, error, self._moved, unsettled)

    def learn(self, optimizer: Optimizer | None) -> bool:
        """Set each parameter's `grad` to the gradient of the rows' mean energy.

        Returns whether it took `optimizer`'s step itself for any of them, which it never does.
        """
        query, (_, bias, bias_mask, log_precision, *_) = self.query, self.parameters
        gradient = self.weighted * (-1 / len(self.state))  # ∂F/∂μ
        add_gradient(bias, query.padded(gradient.sum(dim=0)).mul_(bias_mask))
        if log_precision is not None:
            excess = (self.weighted * self.errors).mean(dim=0) - (
                1 if query.kept is None else query.kept
            )
            add_gradient(log_precision, query.padded(excess / 2) * query.gaussian)
        predictions, gradients = [], []
        for link in [*self._fixed_links, *self._modules, *(free.link for free in self._free_links)]:
            if isinstance(link, LinearLink):
                targets = self._in_errors(link.route.targets)
                link.learn(gradient[:, targets], query.gradient(link.block.weight))
            elif link.prediction.requires_grad:
                predictions.append(link.prediction)
                gradients.append(gradient[:, self._in_errors(link.edge.targets)])
        if predictions:  # Each module's graph ends at its own inputs: one call, still local.
            torch.autograd.backward(predictions, gradients, retain_graph=bool(self._modules))
        if self.dynamics.incremental and query.free:
            self._update_force()
            self._move()
        return False

    def _read_weights(self) -> None:
        """Compute all that stays the same until the weights change."""
        query, parameters = self.query, self.parameters
        self._precision = query.kept
        if parameters.log_precision is not None:
            learned = (parameters.log_precision * query.gaussian)[query.predicted_span].exp()
            self._precision = learned if query.kept is None else learned * query.kept
        self._offset = torch.empty_like(self.errors).copy_(-parameters.bias[query.predicted_span])
        learns = self.dynamics.learns
        self._fixed_links = [
            self._predict(route, self._offset[:, self._in_errors(route.targets)], learns=learns)
            for route in query.fixed_routes
        ]
        self._free_links: list[FreeLink] = []
        self._modules: list[ModuleLink] = []
        for route in query.free_routes:
            link = self._link(route, True, learns)
            if isinstance(link, LinearLink):
                self._free_links.append(self._free_link(link))
            else:
                self._modules.append(link)
        self._has_activation = any(free.columns is not None for free in self._free_links)

    def _start(self) -> None:
        for _ in range(self.dynamics.sweeps):
            for generation in self.query.generations:
                self._set(generation, self._prediction(generation)[0])
        for columns in self.query.free_softmax:  # From zeros, that makes all classes equal.
            self.state[:, columns] = softmax.logarithm(self.state[:, columns]).softmax(dim=1)

    def _prediction(self, nodes: Generation, feeds_back: bool = False) -> tuple[Tensor, list[Link]]:
        """Return μ in a generation's span, and the links from free nodes that made it."""
        negated = self._offset[:, self._in_errors(nodes.span)].clone()
        links = [
            self._predict(route, negated[:, within(route.targets, nodes.span)], feeds_back)
            for route in nodes.routes
        ]
        return negated.neg_(), links

    def _set(self, nodes: Generation, values: Tensor) -> None:
        """Write a generation's `values`, which for a softmax node are logits."""
        for columns in nodes.softmax:
            logits = values[:, within(columns, nodes.span)]
            logits.copy_(logits.softmax(dim=1))
        self.state[:, nodes.span] = torch.where(nodes.mask, values, self.state[:, nodes.span])

    def _update_errors(self) -> None:
        """Compute the errors e, and the weighted errors ε = π e, which are 0 where dropped."""
        self._subtract_predictions()
        self._log_p: list[tuple[slice, Tensor]] = []
        for columns in self.query.softmax:
            x, errors = self.state[:, columns], self.errors[:, self._in_errors(columns)]
            self._log_p.append((columns, log_p := (x - errors).log_softmax(dim=1)))
            torch.sub(x, log_p.exp(), out=errors)
        if self._precision is not None:
            torch.mul(self.errors, self._precision, out=self.weighted)
        elif self._aims:
            self.weighted.copy_(self.errors)
        for columns, aim in self._aims:
            excess = (self.weighted[:, columns] * self.errors[:, columns]).sum(dim=1) - aim
            self.weighted[:, columns] *= 2 * self.dynamics.aim_weight * excess[:, None]

    def _subtract_predictions(self) -> None:
        torch.add(self._predicted, self._offset, out=self.errors)
        if self._has_activation:  # Once for all links. Torch's best kernels want the transpose.
            activity = self.parameters.activation.apply(self._free.T).T
            # From a start at zero the first predictions are zero, and need no product. To ask a
            # GPU would cost more than that.
            at_start = not self._moved and self._free.is_cpu
            self._all_zero = at_start and not self._free.count_nonzero()
        for link, columns, errors, _, _ in self._free_links:
            if columns is not None:
                link.activity = activity[:, columns]
            if columns is None or not self._all_zero:
                link.predict(errors)
        for module in self._modules:
            module.predict(self.state, self.errors[:, self._in_errors(module.edge.targets)])

    def _update_force(self) -> None:
        """Compute −∂F/∂x = f'(x) ∘ Σ ε_child Wᵀ − ε − λx."""
        query, activation = self.query, self.parameters.activation
        force = torch.neg(self._free_errors, out=self._force)
        for span, log_p in self._log_p:
            if span in query.free_softmax:
                own = log_p - softmax.logarithm(self.state[:, span])
                force[:, within(span, query.free_span)] = own
        if decay := self.parameters.value_decay:
            force.sub_(self._free, alpha=decay)
        if self._has_activation and not (self._all_zero and activation.flat_at_zero):
            self._feedback.zero_()
            for link, columns, _, weighted, feedback in self._free_links:
                if columns is not None:
                    link.feed_back(weighted, feedback)
            force.add_(activation.backward(self._feedback.T, self._free.T).T)
        for link, columns, _, weighted, feedback in self._free_links:
            if columns is None:
                link.feed_back(weighted, feedback)
        for module in self._modules:
            weighted = self.weighted[:, self._in_errors(module.edge.targets)]
            module.feed_back(weighted, force, query.free_span)
        self._hold_clamped()

    def _hold_clamped(self) -> None:
        if len(self.query.clamped_in_span):
            self._force.index_fill_(1, self.query.clamped_in_span, 0)

    def _direction(self) -> Tensor:
        """Return v ← m v − ∂F, as `torch.optim.SGD` has it."""
        if self._velocity is None:
            return self._force
        return self._velocity.mul_(self.dynamics.momentum).add_(self._force)

    def _move(self) -> None:
        """Take one step, x ← x + γ v."""
        direction, rate, query = self._direction(), self.dynamics.rate, self.query
        classes = [
            softmax.moved(self.state[:, span], rate * direction[:, within(span, query.free_span)])
            for span in query.free_softmax
        ]
        self._free.add_(direction, alpha=rate)
        for span, values in zip(query.free_softmax, classes, strict=True):
            self.state[:, span] = values
        self._moved = True

    def _gradient(self) -> Tensor:
        """Return the force on what is free to move, which vanishes at the minimum."""
        return self._on_logits(self._force.clone(), self.query.free_softmax)

    def _on_logits(self, force: Tensor, nodes: list[slice]) -> Tensor:
        for columns in nodes:
            own = force[:, within(columns, self.query.free_span)]
            own.copy_(softmax.on_logits(self.state[:, columns], own))
        return force

    def _count_unsettled(self, tolerance: float) -> int:
        """Rounding grows with the values, and so does the tolerance. Divergence ends it too."""
        steepest = self._gradient().abs().amax(dim=1)
        scale = (self._free.abs() * self.query.is_free).amax(dim=1).clamp(min=1)
        return int((steepest > tolerance * scale).sum()) if math.isfinite(steepest.sum()) else 0

    def _energies(self) -> tuple[float, float]:
        """Return the rows' means of F, without its constants, and of ½ Σ π e²."""
        weighted = self.weighted
        if self._aims:
            weighted = self.errors if self._precision is None else self.errors * self._precision
        twice = self._read(weighted.T.flatten().dot(self.errors.T.flatten()))
        for columns, log_p in self._log_p:
            twice += 2 * self._read(softmax.divergence(self.state[:, columns], log_p).sum())
            twice -= self._read(self.errors[:, self._in_errors(columns)].square().sum())
        rest = 0.0
        if decay := self.parameters.value_decay:
            rest += decay * self._read(self._free.square().sum())
        for columns, aim in self._aims:
            own = (weighted[:, columns] * self.errors[:, columns]).sum(dim=1)
            rest += self._read((self.dynamics.aim_weight * (own - aim).square() - own).sum())
        return (twice + rest) / (2 * len(self.state)), twice / (2 * len(self.state))

    def _read(self, total: Tensor) -> float:
        return total.item()

    def _in_errors(self, columns: slice) -> slice:
        """Translate columns of the state into columns of the errors."""
        return within(columns, self.query.predicted_span) if width(columns) else columns

    def _link(self, route: Route, feeds_back: bool, learns: bool) -> Link:
        adjacency, bfloat16 = self.parameters.adjacency, self.parameters.bfloat16
        if isinstance(route.edge, LinearBlock):
            return LinearLink(route.edge, route, adjacency, bfloat16)
        replay = self.parameters.replays.get(route.edge)
        return ModuleLink(route.edge, replay, adjacency, bfloat16, feeds_back, learns)

    def _predict(
        self, route: Route, errors: Tensor, feeds_back: bool = False, learns: bool = False
    ) -> Link:
        """Subtract a route's prediction from `errors`, once."""
        link = self._link(route, feeds_back, learns)
        if isinstance(link, LinearLink):
            function = ACTIVATIONS[link.block.activation].apply
            link.activity = function(self.state[:, route.sources].T).T
            link.predict(errors)
        else:
            link.predict(self.state, errors)
        return link

    def _free_link(self, link: LinearLink) -> FreeLink:
        targets = self._in_errors(link.route.targets)
        views = self.errors[:, targets], self.weighted[:, targets]
        columns = within(link.route.sources, self.query.free_span)
        if link.block.activation == "identity":
            link.activity = self.state[:, link.route.sources]
            return FreeLink(link, None, *views, self._force[:, columns])
        return FreeLink(link, columns, *views, self._feedback[:, columns])
