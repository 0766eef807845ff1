"""Relaxation over the errors in place of the values."""

import torch
from torch import Tensor

from ..errors import InputError, listed
from . import softmax
from .activations import ACTIVATIONS
from .links import LinearLink
from .nodes import within
from .relaxation import Link, Relaxation


class ErrorRelaxation(Relaxation):
    r"""Gradient descent on F over the free errors e, where x = μ(parents) + e, parents first.

    Goemaere et al. (2025), "error-based predictive coding". On a DAG the errors and the values
    determine each other, so F has the same minima. A step on the values carries a signal across one
    edge and shrinks it by γ. A step on the errors carries it across the whole graph, as
    back-propagation does. The weights still learn from their own edge's errors alone.

    A softmax node's e is added to its logits.
    """

    def _start(self) -> None:
        query = self.query
        if query.cycle:
            raise InputError(
                f"method='errors' needs the free nodes to form no cycle, and {listed(query.cycle)} "
                "do. Clamp one of them, or use method='values'."
            )
        self._own = torch.zeros_like(self._free)
        self._gaussian = (query.is_free * query.gaussian[query.free_span]).bool()
        if self.dynamics.sweeps:  # At its prediction a node has no error.
            return
        super()._start()
        for nodes in query.generations:
            values = self.state[:, nodes.span].clone()
            for columns in nodes.softmax:
                values[:, within(columns, nodes.span)] = softmax.logarithm(self.state[:, columns])
            errors = (values - self._prediction(nodes)[0]) * nodes.mask
            self._own[:, within(nodes.span, query.free_span)] += errors

    def _subtract_predictions(self) -> None:
        free_span = self.query.free_span
        self._sweep: list[list[Link]] = []
        for nodes in self.query.generations:
            prediction, links = self._prediction(nodes, feeds_back=True)
            self._set(nodes, prediction.add_(self._own[:, within(nodes.span, free_span)]))
            self._sweep.append(links)
        super()._subtract_predictions()
        # Far from the data an error is too small to survive in x − μ.
        errors = self.errors[:, self._in_errors(free_span)]
        errors.copy_(torch.where(self._gaussian, self._own, errors))

    def _update_force(self) -> None:
        """Compute −∂F/∂e: a node's own force, and that on every free node that it moves."""
        super()._update_force()
        force, free_span = self._force, self.query.free_span
        for nodes, links in reversed(list(zip(self.query.generations, self._sweep, strict=True))):
            self._on_logits(force, nodes.softmax)
            own = force[:, within(nodes.span, free_span)] * nodes.mask
            for link in links:
                if not isinstance(link, LinearLink):
                    link.feed_back(own[:, within(link.edge.targets, nodes.span)], force, free_span)
                    continue
                feedback = torch.zeros_like(values := self.state[:, link.route.sources])
                link.feed_back(own[:, within(link.route.targets, nodes.span)], feedback)
                feedback = ACTIVATIONS[link.block.activation].backward(feedback.T, values.T).T
                force[:, within(link.route.sources, free_span)] += feedback
        self._hold_clamped()

    def _gradient(self) -> Tensor:
        return self._force

    def _move(self) -> None:
        self._own.add_(self._direction(), alpha=self.dynamics.rate)
        self._moved = True
