"""Edges at work on one batch. Each link reads only the values and errors at its own two ends.

Links hold views of the batch's buffers and write in place: on small graphs the number of tensor
operations sets the speed. `LinearBlock.forward` and `ModuleEdge.forward` are the plain formulas.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from .activations import ACTIVATIONS
from .edges import Edge, LinearBlock, ModuleEdge
from .nodes import width


class Route(NamedTuple):
    """The part of an edge that a query needs, as columns of the state."""

    edge: Edge
    sources: slice
    targets: slice


def add_gradient(parameter: Tensor, gradient: Tensor) -> None:
    if parameter.requires_grad:
        parameter.grad = gradient if parameter.grad is None else parameter.grad.add_(gradient)


class LinearLink:
    r"""μ = f(x) W,  ∂F/∂x = −f'(x) ∘ ε Wᵀ,  ∂F/∂W = −f(x)ᵀ ε, where ε is the weighted error.

    Salvatori et al. (2024), Eqs. 2, 5 and 6.
    """

    def __init__(
        self, block: LinearBlock, route: Route, state: Tensor, adjacency: Tensor | None
    ) -> None:
        self.block, self.route, self.adjacency = block, route, adjacency
        self.activation = ACTIVATIONS[block.activation]
        self.window = rows, columns = block.within(route.sources, route.targets)
        self.values = state[:, route.sources]
        self.weight = block.weight[self.window]
        if adjacency is not None:
            self.owners = block.source_nodes[rows], block.target_nodes[columns]
            self.gate = adjacency.index_select(0, self.owners[0]).index_select(1, self.owners[1])
            self.weight = self.weight * self.gate

    def predict(self, errors: Tensor) -> None:
        """Subtract the prediction from the targets' `errors`."""
        self.activity = self.activation.apply(self.values)
        errors.addmm_(self.activity, self.weight, alpha=-1)

    def feed_back(self, weighted: Tensor, gradient: Tensor) -> None:
        """Add the targets' pull to the sources' `gradient`."""
        if self.block.activation == "identity":
            gradient.addmm_(weighted, self.weight.T, alpha=-1)
        else:
            gradient.sub_(self.activation.scale(weighted @ self.weight.T, self.values))

    def learn(self, pull: Tensor) -> None:
        """Add to the parameters' gradients; `pull` is ∂F/∂μ for the mean energy of the rows."""
        weight, adjacency = self.block.weight, self.adjacency
        if not weight.requires_grad and adjacency is None:
            return
        hebbian = self.activity.T @ pull  # (sources, targets)
        if adjacency is not None:
            by_source = hebbian.new_zeros(len(adjacency), hebbian.shape[1])
            by_source.index_add_(0, self.owners[0], hebbian * weight[self.window])
            add_gradient(
                adjacency, torch.zeros_like(adjacency).index_add_(1, self.owners[1], by_source)
            )
            hebbian *= self.gate
        if not weight.requires_grad:
            return
        if not self.block.is_dense:
            hebbian *= self.block.mask[self.window]
        if hebbian.shape == weight.shape:
            add_gradient(weight, hebbian)
        else:
            if weight.grad is None:
                weight.grad = torch.zeros_like(weight)
            weight.grad[self.window] += hebbian


class ModuleLink:
    """The same three messages for any module. Autograd runs inside the edge, never across nodes."""

    def __init__(
        self, edge: ModuleEdge, route: Route, state: Tensor, adjacency: Tensor | None
    ) -> None:
        self.edge, self.route, self.state, self.adjacency = edge, route, state, adjacency
        self.feeds_back = self.learns = False

    def predict(self, errors: Tensor) -> None:
        self.inputs = self.edge.gather(self.state).requires_grad_(self.feeds_back)
        with torch.set_grad_enabled(self.feeds_back or self.learns):
            self.prediction = self.edge.predict(self.inputs, self.adjacency)
        errors.sub_(self.prediction)

    def feed_back(self, weighted: Tensor, gradient: Tensor) -> None:
        if not self.prediction.requires_grad:
            return
        (pull,) = torch.autograd.grad(
            self.prediction, self.inputs, weighted, retain_graph=self.learns, materialize_grads=True
        )
        spans, first = self.edge.inputs, self.route.sources.start
        for span, part in zip(spans, pull.split([width(s) for s in spans], dim=1), strict=True):
            gradient[:, span.start - first : span.stop - first] -= part


Link = LinearLink | ModuleLink


def open_link(route: Route, state: Tensor, adjacency: Tensor | None) -> Link:
    if isinstance(route.edge, LinearBlock):
        return LinearLink(route.edge, route, state, adjacency)
    return ModuleLink(route.edge, route, state, adjacency)
