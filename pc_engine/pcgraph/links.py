"""Edges at work on one batch. Each link reads only the values and errors at its own two ends.

Links write in place, into views of the batch's buffers. `LinearBlock.forward` and
`ModuleEdge.forward` are the plain formulas.
"""

from contextlib import nullcontext
from typing import NamedTuple

import torch
from torch import Tensor

from .edges import Edge, LinearBlock, ModuleEdge
from .nodes import width, within
from .products import add_product, fast_products
from .replay import Replay


class Route(NamedTuple):
    """The part of an edge that a query needs, as columns of the state."""

    edge: Edge
    sources: slice
    targets: slice


def add_gradient(parameter: Tensor, gradient: Tensor) -> None:
    if parameter.requires_grad:
        parameter.grad = gradient if parameter.grad is None else parameter.grad.add_(gradient)


class LinearLink:
    r"""μ = a W sends ε Wᵀ back, and learns by ∂F/∂W = −aᵀ ε.

    Salvatori et al. (2024), Eqs. 2, 5 and 6: a = f(x) is the sources' activity, and ε the targets'
    weighted error.

    Attributes:
        activity: Set it before `predict` and `learn`.
    """

    activity: Tensor

    def __init__(
        self, block: LinearBlock, route: Route, adjacency: Tensor | None, bfloat16: bool
    ) -> None:
        self.block, self.route, self.adjacency = block, route, adjacency
        self.window = rows, columns = block.within(route.sources, route.targets)
        self.weight = block.weight[self.window]
        if adjacency is not None:
            self.owners = block.source_nodes[rows], block.target_nodes[columns]
            self.gate = adjacency.index_select(1, self.owners[1]).index_select(0, self.owners[0])
            self.weight = self.weight * self.gate
        if bfloat16 and block.learned:  # A fixed weight copies values exactly.
            self.weight = self.weight.bfloat16()

    def predict(self, errors: Tensor) -> None:
        """Subtract the prediction from the targets' `errors`."""
        add_product(errors, self.activity, self.weight, -1)

    def feed_back(self, weighted: Tensor, sources: Tensor) -> None:
        """Add ε Wᵀ to `sources`."""
        add_product(sources, weighted, self.weight.T)

    def learn(self, output_gradient: Tensor, gradient: Tensor) -> None:
        """Write this link's window of the block's `gradient`; `output_gradient` is ∂F/∂μ."""
        weight, adjacency = self.block.weight, self.adjacency
        if not weight.requires_grad and adjacency is None:
            return
        hebbian = gradient[self.window].addmm_(self.activity.T, output_gradient, beta=0)
        if adjacency is not None:
            by_source = hebbian.new_zeros(len(adjacency), hebbian.shape[1])
            by_source.index_add_(0, self.owners[0], hebbian * weight[self.window])
            by_edge = torch.zeros_like(adjacency).index_add_(1, self.owners[1], by_source)
            add_gradient(adjacency, by_edge)
        if weight.requires_grad:
            if adjacency is not None:
                hebbian *= self.gate
            self.block.apply_mask(gradient)
            weight.grad = gradient


class ModuleLink:
    """The same messages for any module. Autograd runs inside the edge, never across nodes."""

    def __init__(
        self,
        edge: ModuleEdge,
        replay: Replay | None,
        adjacency: Tensor | None,
        bfloat16: bool,
        feeds_back: bool,
        learns: bool,
    ) -> None:
        self.edge, self.replay, self.adjacency, self.bfloat16 = edge, replay, adjacency, bfloat16
        self.feeds_back, self.learns = feeds_back, learns

    def predict(self, state: Tensor, errors: Tensor) -> None:
        self.inputs = self.edge.gather(state).requires_grad_(self.feeds_back)
        products = fast_products(state.device, self.bfloat16, self.edge.wide)
        replay = self.replay.run(state.device) if self.replay else nullcontext()
        with torch.set_grad_enabled(self.feeds_back or self.learns), products, replay:
            # A module may work in place, which autograd does not allow on a leaf.
            inputs = self.inputs.clone() if self.feeds_back else self.inputs
            self.prediction = self.edge.predict(inputs, self.adjacency)
        errors.sub_(self.prediction)

    def feed_back(self, weighted: Tensor, force: Tensor, free: slice) -> None:
        """Add ε ∂μ/∂x, for the sources that lie in the `free` columns, to the `force` on those."""
        if self.inputs.grad is not None:  # iPC's learning has just sent back −ε / rows.
            feedback, factor = self.inputs.grad, -len(weighted)
        elif self.prediction.requires_grad:
            options = {"retain_graph": self.learns, "materialize_grads": True}
            (feedback,) = torch.autograd.grad(self.prediction, self.inputs, weighted, **options)
            factor = 1
        else:
            return
        spans = self.edge.inputs
        for span, part in zip(spans, feedback.split([width(s) for s in spans], dim=1), strict=True):
            if free.start <= span.start < free.stop:
                force[:, within(span, free)].add_(part, alpha=factor)
