"""The causal model that users fit and query."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from .data.missing import MissingLike, declared_codes
from .data.tables import Table, as_frame
from .data.units import repeated_identifiers
from .effects import design
from .effects.analysis import Analysis
from .effects.contrast import Contrast, Subgroup
from .effects.estimates import Effect, Mediation
from .errors import InputError, check_count, check_names, listed
from .graphs.hidden import described, factorised, projected, without
from .graphs.sources import GraphLike, as_graph
from .progress import showing
from .scm import answers, checks, equations, explaining, fitting, notes, storage
from .scm.declaring import checked_kinds
from .scm.fitting import Fit, Note
from .scm.mechanisms import FORMS
from .scm.schema import Schema, check_size, named_columns
from .scm.solvers.predictive_coding.recipes import RECIPES, Training
from .scm.solvers.regression.queries import OnePass
from .scm.source import Source
from .threads import working

FITTING, ESTIMATING = "Fitting the model", "Estimating the effect"


class CausalModel:
    """A causal graph with a fitted equation for each variable, which answers what-if questions.

    It is the structural causal model xᵢ = gᵢ(fᵢ(parents of xᵢ), uᵢ) of Salvatori et al. (2024),
    §3.1. The mechanism fᵢ predicts a variable from its direct causes, and gᵢ combines that with the
    row's own noise uᵢ. It assumes that the graph is right and shows every hidden common cause, and
    that noise adds to a continuous variable.

    Arguments:
        graph: A networkx graph over the table's columns, a result of `discover`, or the path of a
            dagitty, DOT, GML, GraphML, Tetrad or CSV file, with its latent nodes and ↔ edges.
        hidden: The nodes of the graph that were not measured. A column of that name is not read.
        kinds: A dictionary of the kinds of some variables, such as `{"village": "category"}`. A
            kind is `continuous`, `count`, `bounded`, `skewed`, `mostly zero`, `date`, `binary`,
            `category` or `ordinal`, or a list of an ordinal's labels in their order. The values
            decide the kinds of the others. Only the default recipe takes it.
        missing: The cells that stand for a missing value: `{"age": [999]}`, or one list for all the
            columns. A cell that looks like such a code is refused unless its column has a list,
            which may be empty. Only the default recipe takes it.
        mechanism: The form of each fᵢ: `linear`, `polynomial`, `spline`, `mlp` (a small neural
            network) or `trees`. A polynomial or a spline curves only where the data do. With
            `auto`, held-out rows choose a form for each variable.
        recipe: How the model is fitted. `default` uses regression, and takes any table. `paper`
            (App. C) and `annealed` train and answer by predictive coding. They take complete rows
            of numbers with Gaussian noise, and their mechanism is `linear` or else `mlp`.
        epochs: How many passes over the table that training makes. By default `paper` makes 1,000,
            and `annealed` enough for about 1,000 updates. With no recipe, it selects `annealed`.
        seed: Fixes the fit, and the sequence of samples that follows it.
        device: Where torch does that training, such as `cpu` or `cuda`.

    Example:
        Older patients get higher doses and recover less. A unit of dose adds 3 to recovery.

        >>> rng = np.random.default_rng(0)
        >>> age = rng.uniform(20, 80, 1000)
        >>> dose = age / 20 + rng.normal(size=1000)
        >>> recovery = 50 + 3 * dose - age / 2 + rng.normal(size=1000)
        >>> table = pd.DataFrame({"age": age, "dose": dose, "recovery": recovery})
        >>> graph = nx.DiGraph([("age", "dose"), ("age", "recovery"), ("dose", "recovery")])
        >>> model = pce.CausalModel(graph).fit(table)
        >>> round(model.effect("dose", "recovery", control=2, treated=3).value)
        3
    """

    def __init__(
        self,
        graph: GraphLike,
        *,
        hidden: Iterable[Hashable] = (),
        kinds: Mapping[Any, Any] | None = None,
        missing: MissingLike = None,
        mechanism: str = "auto",
        recipe: str = "default",
        epochs: int | None = None,
        seed: int = 0,
        device: Any = "cpu",
    ) -> None:
        self._graph = projected(as_graph(graph), _names(hidden)).oriented()
        check_names([mechanism], ("auto", *FORMS), "mechanism")
        check_names([recipe], ("default", *RECIPES), "recipe")
        check_count("seed", seed, least=0)
        self._options: dict[str, Any] = {"mechanism": mechanism, "recipe": recipe, "epochs": epochs}
        self._training = Training.of(recipe, mechanism, epochs, device)
        self._kinds, self._missing = checked_kinds(kinds), missing
        if (self._kinds or missing) and self._training is not None:
            raise InputError("Only the default recipe, with no epochs, takes kinds and missing.")
        self._seed = int(seed)
        # Training hands over a function, so that an epoch that nobody queries builds no fit.
        self._result: Fit | Callable[[], Fit] | None = None

    def fit(
        self, table: Table, *, weights: Any = None, cluster: Any = None, interventions: Any = None
    ) -> Self:
        """Learn the mechanisms and the noise. Empty cells are drawn from the rest of their rows.

        Only the default recipe takes `weights`, `cluster` and `interventions`.

        Arguments:
            table: A DataFrame with a row for each case, and a column for each measured node.
            weights: Sampling weights: how much of the population each row stands for. Give a
                column's name, or a number for each row.
            cluster: The groups, such as villages or patients, whose rows are not independent. Give
                a column's name, or a label for each row. By default they are those of a repeated
                identifier, such as `patient_id`. `False` says that all rows are independent.
            interventions: What an experiment set. Give a dictionary from each such variable to the
                rows in which it was set: true or false for each row, or the name of such a column.
                A DataFrame of such columns does the same. Or give the name of one column that
                names what was set in each row.

        Returns:
            The model itself.

        Example:
            >>> wards = table.assign(ward=np.arange(1000) % 50, w=rng.uniform(1, 2, 1000))
            >>> model = pce.CausalModel(graph).fit(wards, weights="w", cluster="ward")
            >>> round(model.effect("dose", "recovery", control=2, treated=3).value)
            3
        """
        if weights is None and cluster is None and interventions is None:
            self.fit_together([self], [table])
            return self
        if self._training is not None:
            raise InputError("Only the default recipe takes weights, cluster or interventions.")
        frame = as_frame(table)
        self._graph = self._graph.named_as(frame.columns)
        clusters, remarks = design.clusters_of(frame, cluster)
        units = [] if is_list_like(cluster) else [cluster]
        with working(FITTING, frame.shape):
            fit = self._fitted_to(
                frame, design.weights_of(frame, weights), clusters, interventions, units
            )
            found = [*notes.notes(self._dag, fit), *map(Note, remarks)]
        source = Source.of({"weights": weights, "cluster": cluster, "interventions": interventions})
        self._set_fit(replace(fit, notes=found, source=source))
        _warn([note.text for note in found])
        return self

    @staticmethod
    def fit_together(
        models: Sequence["CausalModel"],
        tables: Sequence[Table],
        *,
        callback: Callable[[int], object] | None = None,
    ) -> None:
        """Fit each model to its table. Models that are trained are stacked, which suits a GPU.

        Arguments:
            models: Models with the same graph and settings. Their seeds may differ.
            tables: A table for each model. They may differ only in their values.
            callback: A function that is called with the epoch's number, from 1, after each epoch.
                It may query the models. The default recipe has one epoch.

        Example:
            >>> models = [pce.CausalModel(graph, epochs=2, seed=seed) for seed in (0, 1)]
            >>> pce.CausalModel.fit_together(models, [table[:500], table[500:]], callback=print)
            1
            2
        """
        if not models or len(models) != len(tables):
            raise InputError(f"Pass one table for each model, not {len(tables)} for {len(models)}.")
        frames = [as_frame(table) for table in tables]
        for model, frame in zip(models, frames, strict=True):
            model._graph = model._graph.named_as(frame.columns)
        first, seeds = models[0], [model._seed for model in models]
        if len({(model._training, frozenset(model._dag.edges)) for model in models}) > 1:
            raise InputError("Models fitted together need the same graph and settings.")
        # torch keeps its own threads.
        with showing(FITTING) if first._training else working(FITTING, frames[0].shape):
            epochs: Iterable[Any]
            if first._training is None:
                epochs = [
                    [model._fitted_to(frame) for model, frame in zip(models, frames, strict=True)]
                ]
            else:
                from .scm.solvers.predictive_coding.training import train

                named = [named_columns(frame, first._dag) for frame in frames]
                epochs = train(first._dag, named, first._training, seeds)
            for epoch, results in enumerate(epochs, 1):
                for model, result in zip(models, results, strict=True):
                    model._set_fit(result)
                if callback is not None:
                    callback(epoch)
            for model in models:
                model._set_fit(replace(model._fit, notes=notes.notes(model._dag, model._fit)))
        for model in models:
            _warn([note.text for note in model._fit.notes if model._training is None], depth=4)

    def sample(
        self,
        rows: int,
        *,
        given: Mapping[Any, Any] | None = None,
        do: Mapping[Any, Any] | None = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Draw rows from the world in which `do` was done, among those in which `given` holds.

        Arguments:
            rows: How many rows to draw.
            given: A dictionary of what is observed, with one value for each variable, such as
                `{"age": 40}`. It tells of a variable's causes as well as of its effects.
            do: A dictionary of what is set from outside, such as `{"dose": 2}`. It changes only a
                variable's effects. Without `given`, a value may be a list with one for each row.
            seed: Fixes the draws. Without it, each call draws new rows.

        Returns:
            A DataFrame with a column for each variable, in the table's own labels and units. A
            label that may be one person's appears under an alias, such as `unnamed 1`.

        Example:
            Patients who got a high dose are old. Those who are given one are of any age.

            >>> round(model.sample(2000, given={"dose": 4}).age.mean(), -1).item()
            60.0
            >>> round(model.sample(2000, do={"dose": 4}).age.mean(), -1).item()
            50.0
        """
        schema = self._fit.schema
        check_count("rows", rows)
        check_size(rows, len(schema.columns))
        seen = schema.settings(given, "given")
        done = schema.settings(do, "do", None if seen else pd.RangeIndex(rows))
        if both := seen.keys() & done.keys():
            raise InputError(f"{listed(schema.names[list(both)])} cannot be both given and set.")
        self._refuse_hidden("rows under `do`", schema.names[list(done)])
        checks.refuse_fixed(self._fit, done, "rows under `do`")
        checks.refuse_lookups(self._fit, "a sample")
        _warn(schema.cautions(seen | done))
        _warn(notes.on_aliases(schema, seen | done))
        with self._working("Drawing rows", rows):
            state = self._solver().sample(rows, seen, done, self._generator(seed))
        return answers.drawn_table(schema, state, seen | done)

    def counterfactual(
        self, table: Table, do: Mapping[Any, Any], *, seed: int | None = None
    ) -> pd.DataFrame:
        """Return what each row would have been under `do`, with its own noise kept.

        A row does not determine the noise of a label, a whole number or a value at a bound, so
        their answers are draws.

        Arguments:
            table: The rows as they really were, with a column for each variable.
            do: A dictionary of what is set, such as `{"dose": 0}`. A value is one for all rows, or
                a list with one for each.
            seed: Fixes those draws. By default it is the model's seed.

        Returns:
            A DataFrame with the rows' index, and those of their columns that are in the graph.

        Example:
            >>> rows = table.head(3)
            >>> more = model.counterfactual(rows, do={"dose": rows.dose + 1})
            >>> (more.recovery - rows.recovery).round().tolist()
            [3.0, 3.0, 3.0]
        """
        frame, fit = self._frame(table), self._fit
        facts, done = fit.schema.encode(frame), fit.schema.settings(do, "do", frame.index)
        reached = [*done, *equations.descendants(fit.equations, done, done)]
        self._refuse_hidden("counterfactuals", fit.schema.names[reached])
        checks.refuse_fixed(fit, done, "counterfactuals")
        _warn(fit.schema.cautions(done))
        rng = self._generator(self._seed if seed is None else seed)
        completed = self._completed(facts, rng)
        with self._working("Changing the rows", len(facts)):
            state = self._solver().counterfactual(completed, done, rng)
        return answers.changed_table(fit.schema, frame, facts, state)

    def explain(self, table: Table, target: Hashable, *, seed: int | None = None) -> pd.DataFrame:
        """Share out why `target` is unusual in each row, among it and the variables that cause it.

        The share of `target` itself is what its causes leave unexplained. A cause that only passed
        on what reached it gets nothing, and nor does one that pushed the other way.

        Arguments:
            table: The rows to explain, with a column for each variable.
            target: The variable whose value, or label, is in question.
            seed: Fixes the draws behind the shares. By default it is the model's seed.

        Returns:
            A DataFrame with the rows' index, and a column for `target` and for each of its direct
            and indirect causes. Each row sums to 1.

        Example:
            >>> overdose = pd.DataFrame({"age": [50], "dose": [5.5], "recovery": [41.5]})
            >>> model.explain(overdose, "recovery").idxmax(axis=1).tolist()
            ['dose']
        """
        fit, frame, column = self._fit, as_frame(table), self._fit.schema[target]
        self._refuse_hidden("explanations", {target, *nx.ancestors(self._dag, target)})
        rng = self._generator(self._seed if seed is None else seed)
        facts = self._completed(fit.schema.encode(frame), rng)
        with self._working("Explaining the rows", len(facts) * explaining.DRAWS):
            shares = explaining.shares(fit.equations, facts, column.position, rng)
        return pd.DataFrame({fit.schema.names[j]: shares[j] for j in sorted(shares)}, frame.index)

    def effect(
        self,
        treatment: Hashable,
        outcome: Hashable,
        *,
        control: Any = None,
        treated: Any = None,
        given: Mapping[Any, Any] | None = None,
        label: Any = None,
        scale: str = "difference",
    ) -> Effect:
        """Estimate the average effect of `treatment` on `outcome`, with its 95% interval.

        It adjusts for their common causes if the graph allows that. Otherwise it uses an instrument
        (a cause of the treatment alone) or the front door (mediators that carry the whole effect).
        If none will do, it raises `InputError`. On a found graph, look at `settled` first.

        Arguments:
            treatment: The variable that is set.
            outcome: The variable that responds.
            control: The treatment's baseline. By default it is a label such as `placebo` or `no`,
                the first of its two commonest labels, or about its lower quartile.
            treated: The value that is compared with the baseline. By default it is the other
                label, or the upper quartile. If most rows share one number, that is compared with
                the median of the rest.
            given: A dictionary that picks a subgroup by what its rows really had, such as
                `{"sex": "female", "age": (40, 60)}`. Each condition is one value, or a tuple of the
                least and the greatest, in which `None` is no limit.
            label: For an outcome with labels, the one whose chance is compared. By default it is
                the last in their natural order, in which `not cured` comes before `cured`.
            scale: How the two means are compared: as a `difference`, as a `ratio`, or for an
                outcome with labels, as the ratio of their `odds`.

        Returns:
            An `Effect`. Print it to see what was compared, how, and every doubt.

        Example:
            >>> effect = model.effect(
            ...     "dose", "recovery", control=1, treated=3, given={"age": (40, 60)}
            ... )
            >>> round(effect.value), effect.method, effect.adjusted_for
            (6, 'adjustment', ('age',))
        """
        question = (treatment, outcome), (control, treated), label, scale
        with self._working(ESTIMATING):
            effect = self._analysis("effect", question, given).effect()
        _warn(effect.notes if effect.means else ())
        return effect

    def mediation(
        self,
        treatment: Hashable,
        outcome: Hashable,
        *,
        through: Iterable[Hashable],
        control: Any = None,
        treated: Any = None,
        given: Mapping[Any, Any] | None = None,
        label: Any = None,
        scale: str = "difference",
    ) -> Mediation:
        """Split an effect into the part that runs through some mediators, and the rest.

        These are the natural indirect and direct effects.

        Arguments:
            treatment: The variable that is set.
            outcome: The variable that responds.
            through: The mediators: variables on a directed path from the treatment to the outcome.
            control: The treatment's baseline, with the default that it has in `effect`.
            treated: The value that is compared with the baseline, with the default of `effect`.
            given: A dictionary that picks a subgroup, as in `effect`, but only by variables that
                the treatment does not change.
            label: For an outcome with labels, the one whose chance is compared.
            scale: How the means are compared: `difference`, `ratio` or `odds`.

        Returns:
            A `Mediation`, whose `direct`, `indirect` and `total` are each an `Effect`.

        Example:
            Twenty more years cost 10 points of recovery, and their higher dose gives 3 back.

            >>> parts = model.mediation("age", "recovery", through=["dose"], control=40, treated=60)
            >>> round(parts.direct.value), round(parts.indirect.value)
            (-10, 3)
        """
        question = (treatment, outcome), (control, treated), label, scale
        with self._working(ESTIMATING):
            parts = self._analysis("mediation", question, given).mediation(_names(through))
        _warn(parts.direct.notes)
        return parts

    def effect_by_row(
        self,
        table: Table,
        treatment: Hashable,
        outcome: Hashable,
        *,
        control: Any = None,
        treated: Any = None,
        label: Any = None,
    ) -> pd.Series:
        """Predict each row's effect, from its values of the variables that `effect` adjusts for.

        The predictions have no interval. To test one, ask `effect` for its subgroup.

        Arguments:
            table: Any rows with those columns. They need neither treatment nor outcome.
            treatment: The variable that is set.
            outcome: The variable that responds.
            control: The treatment's baseline, with the default that it has in `effect`.
            treated: The value that is compared with the baseline, with the default of `effect`.
            label: For an outcome with labels, the one whose chance is compared.

        Returns:
            A Series with the rows' index, which holds each row's expected difference.

        Example:
            >>> patients = pd.DataFrame({"age": [30, 70]})
            >>> gain = model.effect_by_row(patients, "dose", "recovery", control=2, treated=3)
            >>> gain.round().tolist()
            [3.0, 3.0]
        """
        question = (treatment, outcome), (control, treated), label, "difference"
        analysis, frame = self._analysis("effect_by_row", question, None), as_frame(table)
        with self._working(ESTIMATING):
            effect = analysis.effect()
        _warn(effect.notes)
        schema, needed = self._fit.schema, list(effect.adjusted_for)
        check_names(needed, frame.columns, "column")
        rows = schema.encode(frame.loc[:, frame.columns.isin(needed)].reindex(columns=schema.names))
        if np.isnan(rows[:, schema.names.isin(needed)]).any():
            _warn(["Empty cells of the covariates were drawn from the rest of their rows."])
            rows = self._guessed(rows, 1, self._generator(self._seed))
        with self._working(ESTIMATING):
            return pd.Series(analysis.by_row(effect, rows), frame.index, name="effect")

    def fill(self, table: Table, *, draws: int = 1, seed: int | None = None) -> pd.DataFrame:
        """Draw each empty cell, given the rest of its row.

        Arguments:
            table: Rows with a column for each variable.
            draws: How often each cell is drawn. With several, it gets their mean or commonest
                label: a better guess, but one that understates the spread.
            seed: Fixes the draws. By default it is the model's seed.

        Returns:
            A copy of the table, in which the model's variables have no empty cell.

        Example:
            >>> row = pd.DataFrame({"age": [40], "dose": [np.nan], "recovery": [36]})
            >>> model.fill(row, draws=50).dose.round().tolist()
            [2.0]
        """
        check_count("draws", draws)
        fit, rng = self._fit, self._generator(self._seed if seed is None else seed)
        facts = fit.schema.encode(frame := as_frame(table))
        return answers.changed_table(fit.schema, frame, facts, self._guessed(facts, draws, rng))

    def check(self) -> checks.Checks:
        """Test the model against its table. That can show that it is wrong, never that it is right.

        Returns:
            A `Checks`, with each mechanism's fit on held-out rows, and the independences that the
            graph implies and the data deny.

        Example:
            >>> model.check().mechanisms.kind.tolist()
            ['continuous', 'continuous', 'continuous']
        """
        with self._working("Checking the model"):
            return checks.check(self._fit, self._seed)

    def abduce(self, table: Table) -> pd.DataFrame:
        """Recover each row's own noise u: exactly for a line, and up to a constant for a curve.

        A line's constant counts as part of the noise. For a skewed amount the noise is on the scale
        of logarithms. Where noise does not add, as for a label or a count, it is the error of the
        prediction.

        Arguments:
            table: Rows with a column for each variable.

        Returns:
            A DataFrame with the rows' index, and a column for each variable.

        Example:
            >>> rows = pd.DataFrame({"age": [40, 40], "dose": [2, 2], "recovery": [36, 38]})
            >>> model.abduce(rows).recovery.round().tolist()
            [50.0, 52.0]
        """
        fit, frame = self._fit, as_frame(table)
        facts = self._completed(fit.schema.encode(frame), self._generator(self._seed))
        return pd.DataFrame(self._solver().noise(facts), frame.index, fit.schema.names)

    def energy(self, table: Table) -> pd.Series:
        """Measure each variable's energy, which is high where its causes fail to explain it.

        For a number it is ½ error², in deviations of its noise, and for a label or a count −log p.
        A trained model keeps the units of its training.

        Arguments:
            table: Rows with a column for each variable.

        Returns:
            A Series with each variable's mean energy over those rows.

        Example:
            >>> model.energy(table.assign(recovery=table.recovery + 5)).idxmax()
            'recovery'
        """
        fit = self._fit
        facts = self._completed(fit.schema.encode(table), self._generator(self._seed))
        return pd.DataFrame(self._solver().energy(facts), columns=fit.schema.names).mean()

    @property
    def noise_(self) -> pd.DataFrame:
        """A DataFrame with the `mean` and `sd` of each variable's noise in the training rows."""
        return checks.noise(self._fit)

    def save(self, path: str | PathLike[str], *, rows: bool = False) -> None:
        """Write the model to a file that `load` opens.

        Arguments:
            path: The file to write.
            rows: Whether it holds the table's rows. By default it holds no value that belongs to
                one row, and `load` takes the table again for effects, `check` and `noise_`.

        Example:
            >>> model.save("clinic.pce")
            >>> pce.load("clinic.pce").sample(5).shape
            (5, 3)
        """
        options = self._options | {"seed": self._seed, "kinds": self._kinds}
        with self._working("Saving the model"):
            storage.write(path, self._fit, self._graph, options, rows)

    @property
    def _fit(self) -> Fit:
        if self._result is None:
            raise InputError("The model is not fitted yet. Call fit(table) first.")
        if callable(self._result):
            self._result = self._result()
        return self._result

    @property
    def _dag(self) -> nx.DiGraph:
        return factorised(self._graph)

    @property
    def _mechanism(self) -> str:
        return str(self._options["mechanism"])

    def _set_fit(self, result: Fit | Callable[[], Fit]) -> None:
        self._result, self._rng = result, np.random.default_rng(self._seed)
        self._relaxation: OnePass | None = None

    def _solver(self) -> OnePass:
        """A model that was trained by relaxation answers by relaxation, and only it loads torch."""
        if self._training is None:
            return OnePass(self._fit)
        from .scm.solvers.predictive_coding.queries import Relaxation

        fit = self._fit
        self._relaxation = self._relaxation or Relaxation(fit)
        return self._relaxation

    def _fitted_to(
        self,
        table: pd.DataFrame,
        weights: np.ndarray | None = None,
        clusters: np.ndarray | None = None,
        interventions: Any = None,
        units: Sequence[Hashable] = (),
    ) -> Fit:
        named = named_columns(table, self._dag)
        codes = declared_codes(self._missing, list(table))
        codes = {name: own for name, own in codes.items() if name in named}
        identifiers = repeated_identifiers(table) if clusters is None else {}
        schema = Schema.of(named, self._dag, self._kinds, codes, [*identifiers, *units])
        masks = design.interventions_of(table, interventions, schema)
        bare = Fit(schema, [], schema.encode(table), weights=weights, clusters=clusters)
        bare = replace(bare, intervened=masks, identifiers=identifiers)
        return fitting.fit(self._measured_dag(schema), bare, self._mechanism, self._seed)

    def _measured_dag(self, schema: Schema) -> nx.DiGraph:
        return factorised(without(self._graph, schema.left_out))

    def _analysis(
        self, purpose: str, question: tuple[Any, Any, Any, str], given: Mapping[Any, Any] | None
    ) -> Analysis:
        (fit := self._fit).require_rows(purpose)
        asked = Contrast.of(fit, *question, self._seed), Subgroup.of(fit, given, self._seed)
        # A trained model answers for itself, and a file of format 1 answers as it used to.
        from_model = self._training is not None or self._graph.found is None
        return Analysis(fit, self._graph, *asked, self._mechanism, from_model)

    def _refuse_hidden(self, answers: str, names: Iterable[Hashable]) -> None:
        reasons = self._fit.schema.reasons
        if causes := described(without(self._graph, reasons), names):
            why = [
                f" {n!r} was left out. {why}"
                for n, why in reasons.items()
                if f"{str(n)!r}" in causes
            ]
            raise InputError(
                f"A hidden cause leaves these {answers} undetermined: {causes}. `effect` may still "
                f"give the average effect.{''.join(why)}"
            )

    def _generator(self, seed: int | None) -> np.random.Generator:
        if seed is None:
            return self._rng
        check_count("seed", seed, least=0)
        return np.random.default_rng(seed)

    def _frame(self, table: Table) -> pd.DataFrame:
        frame = as_frame(table)
        check_names(self._fit.schema.names, frame.columns, "column")
        return frame.loc[:, [name in self._dag for name in frame.columns]]

    def _completed(self, facts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if not np.isnan(facts).any():
            return facts
        _warn([self._fit.schema.note_on_empty(facts)], depth=4)
        return self._guessed(facts, 1, rng)

    def _guessed(self, facts: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
        with self._working("Drawing the empty cells", len(facts) * draws):
            return self._fit.guessed(facts, draws, rng)

    def _working(self, what: str, rows: int | None = None) -> AbstractContextManager[None]:
        """By default the work is on the table's own rows."""
        return working(what, (rows or len(self._fit.rows), len(self._fit.equations)))


def _names(names: Any) -> list[Hashable]:
    """One name may stand without a list."""
    return list(names) if is_list_like(names) else [names]


def _warn(notes: Iterable[str], depth: int = 3) -> None:
    """`depth` counts the calls back to the user's own line, which the warning then names."""
    for note in notes:
        warnings.warn(note, stacklevel=depth)
