"""One batch under one query: its errors, the step that lowers them, and what they teach."""

from typing import NamedTuple

import torch
from torch import Tensor

from .activations import ACTIVATIONS, Activation
from .edges import LinearBlock
from .links import LinearLink, ModuleLink, Route, add_gradient
from .nodes import width, within
from .query import Query


class Parameters(NamedTuple):
    """What a graph holds apart from its edges. `None` is a part that it does not have."""

    activation: Activation
    bias: Tensor
    bias_mask: Tensor
    log_precision: Tensor | None
    adjacency: Tensor | None
    value_decay: float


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
        state: The values x of all nodes, (rows, size).
        aims: The columns of each node whose π‖e‖² becomes (π‖e‖² − k)², with its k (Eq. 14).
        learns: Whether `learn` will be called, so that modules must keep their activations.
    """

    def __init__(
        self,
        query: Query,
        parameters: Parameters,
        state: Tensor,
        aims: list[tuple[slice, Tensor]],
        learns: bool,
    ) -> None:
        self.query, self.parameters, self.state, self.learns = query, parameters, state, learns
        self._aims = [(self._in_errors(span), aim) for span, aim in aims]
        self._predicted, self._free = state[:, query.predicted_span], state[:, query.free_span]
        clamped = query.clamped_in_span
        self._clamped_values = self._free[:, clamped] if len(clamped) else None
        self.errors = self.weighted = torch.empty_like(self._predicted)
        if aims or query.kept is not None or parameters.log_precision is not None:
            self.weighted = torch.empty_like(self.errors)
        self._free_errors = self.weighted[:, self._in_errors(query.free_span)]
        self._feedback = torch.empty_like(self._free)  # Σ ε Wᵀ, before the slope f'(x).
        self._moved = self._all_zero = False

    def read_weights(self) -> None:
        """Compute all that stays the same until the weights change."""
        query, parameters = self.query, self.parameters
        self._precision = query.kept
        if parameters.log_precision is not None:
            learned = parameters.log_precision[query.predicted_span].exp()
            self._precision = learned if query.kept is None else learned * query.kept
        self._offset = torch.empty_like(self.errors).copy_(-parameters.bias[query.predicted_span])
        self._fixed_links = [
            self._predict(route, self._offset[:, self._in_errors(route.targets)], self.learns)
            for route in query.fixed_routes
        ]
        self._free_links: list[FreeLink] = []
        self._modules: list[ModuleLink] = []
        for route in query.free_routes:
            if isinstance(route.edge, LinearBlock):
                self._free_links.append(self._free_link(route.edge, route))
            else:
                self._modules.append(
                    ModuleLink(route.edge, parameters.adjacency, True, self.learns)
                )
        self._has_activation = any(free.columns is not None for free in self._free_links)

    def start_by_prediction(self) -> None:
        """Set each free node to its prediction, parents first."""
        for span, mask, routes in self.query.generations:
            negated = self._offset[:, self._in_errors(span)].clone()
            for route in routes:
                self._predict(route, negated[:, within(route.targets, span)], learns=False)
            self.state[:, span] = torch.where(mask, negated.neg_(), self.state[:, span])

    def update_errors(self) -> None:
        """Compute the errors e, and the weighted errors ε = π e, which are 0 where dropped."""
        torch.add(self._predicted, self._offset, out=self.errors)
        if self._has_activation:  # Once for all links. Torch's best kernels want the transpose.
            activity = self.parameters.activation.apply(self._free.T).T
            # From a start at zero the first predictions are zero, and need no product.
            self._all_zero = not self._moved and not self._free.count_nonzero()
        for link, columns, errors, _, _ in self._free_links:
            if columns is not None:
                link.activity = activity[:, columns]
            if columns is None or not self._all_zero:
                link.predict(errors)
        for module in self._modules:
            module.predict(self.state, self.errors[:, self._in_errors(module.edge.targets)])
        if self._precision is not None:
            torch.mul(self.errors, self._precision, out=self.weighted)
        elif self._aims:
            self.weighted.copy_(self.errors)
        for columns, aim in self._aims:
            excess = (self.weighted[:, columns] * self.errors[:, columns]).sum(dim=1) - aim
            self.weighted[:, columns] *= 2 * excess[:, None]

    def descend(self, rate: float) -> None:
        """Move the free values: x ← x + γ (f'(x) ∘ Σ ε_child Wᵀ − ε − λx)."""
        activation, decay = self.parameters.activation, self.parameters.value_decay
        decayed = self._free * decay if decay else None
        if self._has_activation and not (self._all_zero and activation.flat_at_zero):
            self._feedback.zero_()
            for link, columns, _, weighted, feedback in self._free_links:
                if columns is not None:
                    link.feed_back(weighted, feedback, rate)
            self._free.add_(activation.backward(self._feedback.T, self._free.T).T)
        for link, columns, _, weighted, feedback in self._free_links:
            if columns is None:
                link.feed_back(weighted, feedback, rate)
        for module in self._modules:
            weighted = self.weighted[:, self._in_errors(module.edge.targets)]
            module.feed_back(weighted, self.state, self.query.free_span, rate)
        self._free.sub_(self._free_errors, alpha=rate)
        if decayed is not None:
            self._free.sub_(decayed, alpha=rate)
        if self._clamped_values is not None:
            self._free.index_copy_(1, self.query.clamped_in_span, self._clamped_values)
        self._moved = True

    def learn(self) -> None:
        """Set each parameter's `grad` to the gradient of the rows' mean energy."""
        query, (_, bias, bias_mask, log_precision, *_) = self.query, self.parameters
        gradient = self.weighted * (-1 / len(self.state))  # ∂F/∂μ
        add_gradient(bias, self._padded(gradient.sum(dim=0)).mul_(bias_mask))
        if log_precision is not None:
            excess = (self.weighted * self.errors).mean(dim=0) - (
                1 if query.kept is None else query.kept
            )
            add_gradient(log_precision, self._padded(excess / 2))
        predictions, gradients = [], []
        for link in [*self._fixed_links, *self._modules, *(free.link for free in self._free_links)]:
            if isinstance(link, LinearLink):
                targets = self._in_errors(link.route.targets)
                link.learn(gradient[:, targets], query.gradient(link.block))
            elif link.prediction.requires_grad:
                predictions.append(link.prediction)
                gradients.append(gradient[:, self._in_errors(link.edge.targets)])
        if predictions:  # Each module's graph ends at its own inputs: one call, still local.
            torch.autograd.backward(predictions, gradients, retain_graph=bool(self._modules))

    def squared_error(self) -> float:
        """Return ½ Σ π e², averaged over the rows."""
        weighted = self.weighted
        if self._aims:
            weighted = self.errors if self._precision is None else self.errors * self._precision
        return weighted.T.flatten().dot(self.errors.T.flatten()).item() / (2 * len(self.state))

    def _in_errors(self, columns: slice) -> slice:
        """Translate columns of the state into columns of the errors."""
        return within(columns, self.query.predicted_span) if width(columns) else columns

    def _padded(self, values: Tensor) -> Tensor:
        padded = values.new_zeros(self.state.shape[1])
        padded[self.query.predicted_span] = values
        return padded

    def _predict(self, route: Route, errors: Tensor, learns: bool) -> LinearLink | ModuleLink:
        """Subtract a route's prediction from `errors`, once."""
        edge, adjacency = route.edge, self.parameters.adjacency
        if isinstance(edge, LinearBlock):
            link = LinearLink(edge, route, adjacency)
            link.activity = ACTIVATIONS[edge.activation].apply(self.state[:, route.sources].T).T
            link.predict(errors)
            return link
        module = ModuleLink(edge, adjacency, False, learns)
        module.predict(self.state, errors)
        return module

    def _free_link(self, block: LinearBlock, route: Route) -> FreeLink:
        link = LinearLink(block, route, self.parameters.adjacency)
        targets = self._in_errors(route.targets)
        views = self.errors[:, targets], self.weighted[:, targets]
        if block.activation == "identity":
            link.activity = self.state[:, route.sources]
            return FreeLink(link, None, *views, link.activity)
        columns = within(route.sources, self.query.free_span)
        return FreeLink(link, columns, *views, self._feedback[:, columns])
