"""From a user's question about an effect to its answer."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx
import numpy as np

from ..errors import InputError, listed
from ..graphs.graph import CausalGraph, Kind
from ..graphs.hidden import projected
from ..graphs.identification import ADJUSTMENT, with_hidden_nodes
from ..scm.fitting import Fit
from . import unsettled
from .alternatives import Doubts
from .contrast import Contrast, Subgroup
from .estimates import Effect, Mediation
from .study import Study

UNRECORDED = (
    "This model's file does not say whether the graph is your own. If `discover` found it, its "
    "arrows may be guesses: fit the model again."
)
FOUND = "A search found this graph. A common cause whose edge it missed would bias both parts."


@dataclass(frozen=True, eq=False)
class Analysis:
    """One `contrast` in a `subgroup`, given a `fit` of `graph`.

    Attributes:
        mechanism: The user's choice of form.
        from_model: Whether the fitted equations answer wherever they can.
    """

    fit: Fit
    graph: CausalGraph
    contrast: Contrast
    subgroup: Subgroup
    mechanism: str
    from_model: bool = False

    def effect(self) -> Effect:
        treatment, outcome = self.contrast.names
        study, dag, notes = self._design
        if self._doubts.rule_out_path(treatment, outcome):
            subject = "Your knowledge allows" if self.graph.found else "The graph has"
            notes = [f"{subject} no directed path from {treatment!r} to {outcome!r}."]
            return study.no_effect(*notes, *[UNRECORDED] * (self.graph.found is None))
        if self.contrast.treatment.low == self.contrast.treatment.high:
            raise InputError(f"{treatment!r} does not vary, so the data say nothing of its effect.")
        if self.contrast.arms[0] == self.contrast.arms[1]:
            return study.no_effect("The two values that are compared are the same.")
        if not self._hidden and (self.graph.found or self._doubts.open_edges):
            effect = unsettled.answer(study, self._doubts.graph)
        else:
            above = nx.ancestors(self._doubts.possible, outcome) if self._doubts.open_edges else ()
            self._require_known(above, "With hidden causes, an effect")
            effect = study.identified(dag)
        return replace(effect, notes=(*effect.notes, *notes))

    def mediation(self, through: Iterable[Hashable]) -> Mediation:
        (treatment, outcome), (study, dag, notes) = self.contrast.names, self._design
        mediators = frozenset(self.fit.schema[name].name for name in through)
        self._require_known({treatment, *mediators}, "Mediation")
        if not mediators or self.contrast.arms[0] == self.contrast.arms[1]:
            raise InputError("Mediation needs a variable in `through`, and two different values.")
        if off := mediators - (self.contrast.between(dag) - {outcome}):
            raise InputError(
                f"{listed(off)} lies on no directed path from {treatment!r} to {outcome!r}, so it "
                "carries none of the effect."
            )
        found = study.mediated(dag, mediators)
        notes = [*notes, *[FOUND] * bool(self.graph.found)]
        parts = {k: replace(e, notes=(*e.notes, *notes)) for k, e in vars(found).items()}
        if not self.graph.found and not nx.has_path(
            dag.subgraph(dag.nodes - mediators), *self.contrast.names
        ):
            note = (
                "In the graph every path runs through the mediators. A direct effect denies that."
            )
            parts["direct"] = replace(parts["direct"], notes=(*parts["direct"].notes, note))
        return Mediation(**parts)

    def by_row(self, effect: Effect, rows: np.ndarray) -> np.ndarray:
        """Return the effect in each of `rows`, a state, given the average `effect`."""
        if effect.means is None:
            return np.zeros(len(rows))
        if effect.method != ADJUSTMENT:
            raise InputError(
                f"Effects for single rows need adjustment, and this one is by the {effect.method}."
            )
        return effect.value + self.study.deviations(effect.adjusted_for, rows)

    @property
    def study(self) -> Study:
        return self._design[0]

    @cached_property
    def _doubts(self) -> Doubts:
        """A node that could not be modelled is as good as hidden."""
        return Doubts(projected(self.graph, self.fit.schema.left_out))

    @property
    def _hidden(self) -> bool:
        """Whether something hidden causes a variable that may come before the outcome."""
        ends = {self.contrast.outcome.name, *self.subgroup.given}
        above = ends.union(*(nx.ancestors(self._doubts.possible, node) for node in ends))
        return any(above.issuperset(pair) for pair in self._doubts.graph.pairs(Kind.BIDIRECTED))

    @cached_property
    def _design(self) -> tuple[Study, nx.DiGraph, list[str]]:
        """Choose the rows, where some are from experiments, and the graph that holds in them."""
        fit, (treatment, outcome) = self.fit, self.contrast.names
        if outcome in self.subgroup.given:
            raise InputError(f"The outcome {outcome!r} cannot also be set or given.")
        dag, notes = with_hidden_nodes(self._doubts.graph), []
        masks = {fit.schema.columns[j].name: mask for j, mask in fit.intervened.items()}
        usable, spoilt = np.ones(len(fit.rows), bool), {outcome, *self.contrast.between(dag)}
        doses = fit.rows[masks.get(treatment, ~usable), self.contrast.treatment.position]
        if self._hidden and len(np.unique(doses[~np.isnan(doses)])) > 1:
            usable = masks[treatment].copy()
            dag.remove_edges_from(list(dag.in_edges(treatment)))
            notes.append(
                f"The estimate is from the {usable.sum():,} rows in which {treatment!r} was set "
                "from outside, since no hidden cause moved it there."
            )
        elif self._hidden:  # Rows under different graphs may need different adjustments.
            spoilt |= nx.ancestors(dag, outcome)
        for name in (name for name in masks if name in spoilt):
            if left := (usable & masks[name]).sum():
                notes.append(f"{left:,} rows in which {name!r} was set from outside are left out.")
            usable &= ~masks[name]
        question = fit, self.contrast, self.subgroup, self.mechanism
        return Study(*question, usable, self.from_model), dag, notes

    def _require_known(self, nodes: Iterable[Hashable], subject: str) -> None:
        nodes = set(nodes)
        if edges := [edge for edge in self._doubts.open_edges if nodes.intersection(edge)]:
            raise InputError(
                f"{subject} needs to know the direction of {listed(edges)}. Give it in your own "
                "graph, or as knowledge."
            )
