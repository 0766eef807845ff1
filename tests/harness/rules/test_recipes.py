"""A recipe's rows are true of the code that runs."""

import inspect
import sys
from dataclasses import asdict

import pandas as pd
import pytest

from benchmarks.chapters.architecture import stated as architecture
from benchmarks.chapters.classification.stated import CLASSIFIER
from benchmarks.chapters.coloured.stated import PAINTER
from benchmarks.chapters.discovery.stated import SEARCH
from benchmarks.chapters.injection_synthetic.stated import FIELDS as NETWORK
from benchmarks.chapters.queries.stated import FITTING
from benchmarks.harness import sources
from benchmarks.harness.claims import claims_of
from benchmarks.harness.results import Results
from benchmarks.harness.workspace import Workspace
from benchmarks.methods import castle_recipe, painters, pc_classifier, pc_graph, pc_painter
from benchmarks.methods.image_graph import Dynamics, Structure
from pc_engine.discovery.gradient import WEIGHT_DECAY, GradientSearch
from pc_engine.scm.solvers.predictive_coding.recipes import Training

CLAIMS = {
    claim.id: (chapter, claim)
    for chapter in Workspace("full").chapters
    for published in claims_of(chapter)
    for claim in filter(None, [published, published.fair])
}


def defaults(*functions, prefix=""):
    parameters = (p for own in functions for p in inspect.signature(own).parameters.values())
    return {prefix + p.name: p.default for p in parameters if p.default is not p.empty}


def recipe(name, profile="full"):
    chapter, claim = CLAIMS[name]
    return claim.recipe(Results(pd.DataFrame(), Workspace(profile).settings(chapter).stored()))


TRAINING = asdict(Training.of("paper", "mlp", None, "cpu"))
CLASSIFYING = defaults(Dynamics, pc_classifier.classify) | defaults(Structure, prefix="structure.")
PAINTING = defaults(pc_painter.fit) | defaults(painters.encoder_decoder, prefix="edge.")
FITTING_CASTLE = defaults(castle_recipe.Recipe) | {"batch": castle_recipe.BATCH}
# A paper's fields, the code's defaults, and the fields that tell in words what the code does.
DEFAULTS = {
    "queries": (FITTING, TRAINING | {"hidden": list(TRAINING["hidden"])}, {"start", "values"}),
    "discovery": (
        SEARCH,
        defaults(GradientSearch, pc_graph.discover) | {"decay": WEIGHT_DECAY},
        {"relaxation", "centred", "diagonal", "half"},
    ),
    "classification": (CLASSIFIER, CLASSIFYING, {"descended"}),
    "architecture": (
        architecture._paper("Acyclic prior", "mnist", "main"),
        # The code has no default for the first four, so the recipe's is never shown.
        dict.fromkeys(list(architecture.NAMES)[:4], 0) | CLASSIFYING,
        {"gaussian prior"},
    ),
    "coloured": (
        PAINTER,
        PAINTING
        | {"weight_decay": pc_painter.WEIGHT_DECAY, "outcome": painters.CHANNELS * painters.PIXELS},
        {"start", "scored", "train", "layers", "activation", "optimisers"}
        | {"output", "descended", "prior", "first weights", "epoch"},
    ),
    "injection": (
        NETWORK,
        FITTING_CASTLE | {"loss": castle_recipe.LOSS["sparsity"] * castle_recipe.BATCH},
        {"order", "epsilon", "draw", "graphs", "noise"},
    ),
}


@pytest.mark.parametrize(("fields", "code", "in_words"), DEFAULTS.values(), ids=DEFAULTS)
def test_a_declared_default_is_the_codes(fields, code, in_words):
    declared = {key: own.default for key, own in fields.items() if own.default is not None}
    assert in_words <= declared.keys()
    checked = declared.keys() - in_words
    assert {key: declared[key] for key in checked} == {key: code[key] for key in checked}


@pytest.mark.parametrize("profile", ["full", "paper"])
def test_every_option_of_a_judged_recipe_has_a_named_field(monkeypatch, profile):
    compare, unnamed = sources.compare, set()

    def watched(options, paper):
        settings = compare(options, paper)
        unnamed.update({own.name for own in settings} - {own.name for own in paper.values()})
        return settings

    for name, module in list(sys.modules.items()):
        if name.startswith("benchmarks.chapters") and vars(module).get("compare") is compare:
            monkeypatch.setattr(module, "compare", watched)
    assert all(recipe(name, profile) for name in CLAIMS) and not unnamed
    settings = Workspace(profile).settings("discovery").stored()
    settings["rerun"]["PC graph"]["options"]["new"] = 1
    CLAIMS["pc-discovery"][1].recipe(Results(pd.DataFrame(), settings))
    assert unnamed == {"new"}


def test_no_recipe_of_the_profile_paper_is_smaller_than_the_papers():
    assert not [(name, own) for name in CLAIMS for own in recipe(name, "paper") if own.smaller]
    assert not any(Workspace("paper").settings(own).reduced for own, _ in CLAIMS.values())


@pytest.mark.parametrize(
    ("name", "setting", "sources"),
    [
        # §5.1: "5-fold nested cross validation". Ours has five partitions, and no inner folds.
        ("inj-partial", "splits", {"changed"}),
        # Table 1 has 10,000 rows of HELOC. Only the script has 8,000.
        ("inj-real", "largest N", {"stated", "code"}),
    ],
)
def test_a_setting_that_the_second_paper_states_has_its_source(name, setting, sources):
    assert {own.source for own in recipe(name) if own.name == setting} == sources
