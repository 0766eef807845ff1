"""Relaxation to the minimum, by steps that it chooses itself."""

import torch
from torch import Tensor

from . import lbfgs, softmax
from .dynamics import Descent, Dynamics
from .edges import LinearBlock
from .links import LinearLink, Route
from .nodes import within
from .query import Query
from .relaxation import Aims, Link, Parameters, Relaxation

# The rounding of a prediction, in units of its last place.
ROUNDING = 4


class Minimisation(Relaxation):
    """L-BFGS on each row's F.

    A softmax node has the coordinates z, where x = z² / Σ z². In its logits, F would be flat
    wherever one class is nearly certain, and the search would end there.

    Weights in the thousands make a valley too narrow to follow in float32. So the search is in
    float64, unless a module or the device needs the graph's own type.
    """

    def __init__(
        self, query: Query, parameters: Parameters, dynamics: Dynamics, state: Tensor, aims: Aims
    ) -> None:
        self._answer, self._eps = state, torch.finfo(state.dtype).eps
        self._classes = [within(span, query.free_span) for span in query.free_softmax]
        routes = [*query.fixed_routes, *query.free_routes]
        if not state.is_mps and all(isinstance(route.edge, LinearBlock) for route in routes):
            state = state.double()
        super().__init__(query, parameters, dynamics, state, aims)

    def relax(self) -> Descent:
        self._read_weights()
        self._start()
        self._update_errors()
        before, _ = self._energies()
        start = self._free.clone()
        for span in self._classes:  # At exactly 0 a class would have no gradient.
            start[:, span] = start[:, span].sqrt().clamp(min=self._eps)
        minimum, reached = lbfgs.minimise(self._objective, start, self._eps, self.dynamics.steps)
        self._write(minimum)
        descent = Descent(before, *self._energies(), unsettled=int((~reached).sum()))
        self.state = self._answer.copy_(self.state)
        return descent

    def _write(self, coordinates: Tensor) -> None:
        self._free.copy_(coordinates)
        for span in self._classes:
            squares = coordinates[:, span].square()
            self._free[:, span] = squares / squares.sum(dim=1, keepdim=True)
        self._update_errors()

    def _objective(self, coordinates: Tensor) -> lbfgs.Evaluation:
        eps, query = torch.finfo(coordinates.dtype).eps, self.query
        # Just right of 0, where a ReLU has a slope: a cause with no parents starts on the kink.
        self._write(coordinates + eps**2 * query.is_free)
        self._update_force()
        gradient = -self._force
        for span in self._classes:
            z, by_x = coordinates[:, span], gradient[:, span]
            mean = (self._free[:, span] * by_x).sum(dim=1, keepdim=True)
            gradient[:, span] = 2 * z * (by_x - mean) / z.square().sum(dim=1, keepdim=True)
        terms = self.weighted * self.errors / 2
        sizes = self.weighted.abs() * (self._predicted.abs() + self.errors.abs())
        for span, log_p in self._log_p:
            x, columns = self.state[:, span], self._in_errors(span)
            terms[:, columns] = x * (softmax.logarithm(x) - log_p)
            sizes[:, columns] = x * (1 - log_p)
        if decay := self.parameters.value_decay:
            for total in (terms, sizes):
                total[:, self._in_errors(query.free_span)] += decay * self._free.square() / 2
        return lbfgs.Evaluation(
            terms * query.varies, ROUNDING * eps * sizes * query.varies, gradient
        )

    def _link(self, route: Route, feeds_back: bool, learns: bool) -> Link:
        link = super()._link(route, feeds_back, learns)
        if isinstance(link, LinearLink):
            link.weight = link.weight.to(self.state.dtype)
        return link
