"""One batch under one query: its errors, the step that lowers them, and what they teach."""

from typing import NamedTuple

import torch
from torch import Tensor

from .links import LinearLink, Link, ModuleLink, Route, add_gradient, open_link
from .query import Query


class Parameters(NamedTuple):
    """What a graph holds apart from its edges. `None` is a part that it does not have."""

    bias: Tensor
    bias_mask: Tensor
    log_precision: Tensor | None
    adjacency: Tensor | None


class Relaxation:
    r"""Gradient descent on F = ½ Σ (π e² − log π), e = x − μ, over the free values x.

    Salvatori et al. (2024), §2.1 and App. A. Use it with gradients off. It changes `state`.

    Arguments:
        state: The values x of all nodes, (rows, size).
        learns: Whether `learn` will be called, so that modules must keep their activations.
    """

    def __init__(self, query: Query, parameters: Parameters, state: Tensor, learns: bool) -> None:
        self.query, self.parameters, self.state, self.learns = query, parameters, state, learns
        kept, free = query.kept_span, query.free_span
        self._errors, self._weighted, self._gradient = state.new_zeros(3, *state.shape)
        self.errors, self.weighted = self._errors[:, kept], self._weighted[:, kept]
        self._kept_values, self._free_values = state[:, kept], state[:, free]
        self._own_pull, self._free_gradient = self._weighted[:, free], self._gradient[:, free]

    def start_by_prediction(self) -> None:
        """Set each free node to its prediction, parents first."""
        for span, mask, routes in self.query.generations:
            negated = torch.neg(self.parameters.bias[span].expand(len(self.state), -1))
            for route in routes:
                start, stop = route.targets.start - span.start, route.targets.stop - span.start
                open_link(route, self.state, self.parameters.adjacency).predict(
                    negated[:, start:stop]
                )
            self.state[:, span] = torch.where(mask, negated.neg_(), self.state[:, span])

    def read_weights(self) -> None:
        """Compute all that stays the same until the weights change."""
        query, (bias, _, log_precision, _) = self.query, self.parameters
        self.precision = query.kept_mask
        if log_precision is not None:
            self.precision = self.precision * log_precision[query.kept_span].exp()
        self._still = [self._open(route, feeds_back=False) for route in query.still]
        self.errors.copy_(bias[query.kept_span]).neg_()
        for link in self._still:
            link.predict(self._errors[:, link.route.targets])
        self._offset = self.errors.clone()
        self._moving = [
            (
                self._open(route, feeds_back=True),
                self._errors[:, route.targets],
                self._weighted[:, route.targets],
                self._gradient[:, route.sources],
            )
            for route in query.moving
        ]

    def measure(self) -> None:
        """Compute the errors e, and the weighted errors ε = π e, which are 0 where dropped."""
        torch.add(self._kept_values, self._offset, out=self.errors)
        for link, errors, _, _ in self._moving:
            link.predict(errors)
        torch.mul(self.errors, self.precision, out=self.weighted)

    def descend(self, rate: float) -> None:
        """Move the free values: x ← x − γ (ε − f'(x) ∘ Σ ε_child Wᵀ)."""
        self._free_gradient.copy_(self._own_pull)
        for link, _, weighted, gradient in self._moving:
            link.feed_back(weighted, gradient)
        self._free_values.addcmul_(self._free_gradient, self.query.free_mask, value=-rate)

    def learn(self) -> None:
        """Add the gradient of the rows' mean energy to each parameter's `grad`."""
        query, (bias, bias_mask, log_precision, _) = self.query, self.parameters
        pull = self._weighted * (-1 / len(self.state))  # ∂F/∂μ, (rows, size)
        add_gradient(bias, pull.sum(dim=0).mul_(bias_mask))
        if log_precision is not None:
            gradient = torch.zeros_like(log_precision)
            gradient[query.kept_span] = (
                (self.weighted * self.errors).mean(0) - query.kept_mask
            ) / 2
            add_gradient(log_precision, gradient)
        predictions, pulls = [], []
        for link in self._still + [link for link, *_ in self._moving]:
            if isinstance(link, LinearLink):
                link.learn(pull[:, link.route.targets])
            elif link.prediction.requires_grad:
                predictions.append(link.prediction)
                pulls.append(pull[:, link.route.targets])
        if predictions:  # Each module's graph ends at its own inputs: one call, still local.
            torch.autograd.backward(predictions, pulls, retain_graph=bool(self._moving))

    def squared_error(self) -> float:
        """Return ½ Σ π e², averaged over the rows."""
        return (self.weighted * self.errors).sum().item() / (2 * len(self.state))

    def _open(self, route: Route, feeds_back: bool) -> Link:
        link = open_link(route, self.state, self.parameters.adjacency)
        if isinstance(link, ModuleLink):
            link.feeds_back, link.learns = feeds_back, self.learns
        return link
