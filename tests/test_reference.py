"""The reference: each public name has a whole docstring, and its example runs."""

import ast
import doctest
import inspect
import re
import runpy
import warnings
from dataclasses import fields
from functools import cached_property

import networkx as nx
import pytest
import torch

import pc_engine as pce
from benchmarks.harness.workspace import ROOT
from pc_engine.discovery.gradient import GradientSearch
from pc_engine.discovery.order_search import OrderSearch
from pc_engine.effects.expert import Question

PAGE = (ROOT / "book" / "interface.md").read_text("utf-8")
# A `Question` is only ever handed to the user, so the package does not export it.
NAMES = {name: getattr(pce, name) for name in pce.__all__} | {"Question": Question}
CLASSES = [name for name, thing in NAMES.items() if inspect.isclass(thing)]


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith(("pc_engine", __name__))


def members(cls):
    """The public methods and properties that we wrote, and not torch or scikit-learn."""
    found = {n: x for base in cls.__mro__[::-1] if is_ours(base) for n, x in vars(base).items()}
    found = {name: getattr(cls, name) for name in found if not name.startswith("_")}
    return {name: x for name, x in found.items() if is_property(x) or (is_ours(x) and callable(x))}


def is_property(thing):
    return isinstance(thing, property | cached_property)


ENTRIES = NAMES | {f"{c}.{name}": x for c in CLASSES for name, x in members(NAMES[c]).items()}
WITH_EXAMPLES = [name for name, thing in ENTRIES.items() if not is_property(thing)]


def section(thing, title):
    text = inspect.cleandoc(thing.__doc__ or "")
    found = re.search(rf"^{title}:\n((?:    .*\n?|\n)+)", text, re.MULTILINE)
    return found[1] if found else ""


def listed(thing, title):
    return re.findall(r"^    (\S.*?): \S", section(thing, title), re.MULTILINE)


def titles(thing):
    """Those of the sections that list names."""
    return re.findall(r"^ *(Arguments|Attributes|Options of .*):$", thing.__doc__, re.MULTILINE)


def gaps(thing):
    """What a docstring lacks, or has wrong."""
    summary = inspect.cleandoc(thing.__doc__ or "").partition("\n")[0]
    found = [] if summary.endswith((".", "?")) else ["no first sentence"]
    if is_property(thing):
        return found
    if ">>> " not in section(thing, "Example"):
        found.append("no example")
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return found
    signature = inspect.signature(thing)
    arguments = [name for name in signature.parameters if name != "self" and name[0] != "_"]
    described = listed(thing, "Arguments")
    found += [f"no such argument: {name}" for name in described if name not in arguments]
    if inspect.isclass(thing):  # Users do not build a result, so its fields are attributes.
        described = described or listed(thing, "Attributes")
    elif signature.return_annotation is not None and not section(thing, "Returns"):
        found.append("no Returns")
    if ": " in section(thing, "Returns").partition("\n")[0]:
        found.append("a colon in Returns, before which Sphinx reads a type")
    return found + [f"no entry: {name}" for name in arguments if name not in described]


def attribute_gaps(instance):
    cls = type(instance)
    attributes = listed(cls, "Attributes")
    described = {*attributes, *listed(cls, "Arguments"), *vars(torch.nn.Module())}
    public = [name for name in vars(instance) if not name.startswith("_")]
    return [
        *(f"no such attribute: {name}" for name in attributes if not hasattr(instance, name)),
        *(f"no entry: {name}" for name in public if name not in described),
    ]


def names_after_example(name):
    """Run an example as its reader would: after the page's imports, and what it continues."""
    text = section(ENTRIES[name], "Example")
    continued = re.search(r"continues the example of `(\w+)`", text)
    if earlier := continued[1] if continued else name.rpartition(".")[0]:
        names = names_after_example(earlier)
    else:
        exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names := {})
    example, report = doctest.DocTestParser().get_doctest(text, names, name, None, 0), []
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # An answer's notes.
        doctest.DocTestRunner(verbose=False).run(example, out=report.append, clear_globs=False)
    assert not report, "".join(report)
    return example.globs


def test_the_page_lists_every_public_name():
    shown = re.findall(r"^\.\. auto\w+:: pc_engine[\w.]*\.(\w+)", PAGE, re.MULTILINE)
    assert sorted(shown) == sorted(NAMES)


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_is_whole(name):
    assert gaps(ENTRIES[name]) == []


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_an_example_runs_and_a_class_has_the_attributes_that_it_lists(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = names_after_example(name)
    if name in CLASSES and name != "InputError":
        built = [x for x in names.values() if type(x) is NAMES[name]]
        assert built, "The example must give an instance a name."
        assert attribute_gaps(built[-1]) == []


@pytest.mark.parametrize(
    ("method", "search"), [("order search", OrderSearch), ("gradient method", GradientSearch)]
)
def test_each_option_of_discover_has_an_entry(method, search):
    options = [field.name for field in fields(search)]
    assert listed(pce.discover, f"Options of the {method}") == options


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_form_of_given_that_the_entries_spell_out_works():
    table = pce.read_table(ROOT / "examples" / "trial.csv").dropna().head(400)
    graph = nx.DiGraph([("age", "dose"), ("sex", "dose"), ("dose", "recovery")])
    model = pce.CausalModel(graph, mechanism="linear").fit(table)

    def spelt(method):
        found = re.search(r"given: .*?`(\{.*?\})`", method.__doc__, re.DOTALL)
        return ast.literal_eval(found[1])

    for given in spelt(model.effect), {"age": (None, 50)}:
        assert dict(model.effect("dose", "recovery", given=given).given) == given
    assert (model.sample(5, given=spelt(model.sample)).age == 40).all()


def test_the_built_page_spells_each_name_as_the_code_does():
    if not (page := ROOT / "results" / "published" / "book" / "interface.html").exists():
        pytest.skip("The book is not built. `make test` builds it.")
    html = page.read_text("utf-8")
    anchors = re.findall(r'<dt [^>]*id="pc_engine\.(?:effects\.expert\.)?([\w.]+)"', html)
    assert sorted(anchors) == sorted(ENTRIES)
    names = {n for x in ENTRIES.values() for t in titles(x) for n in listed(x, t)}
    assert names - set(re.findall(r"<strong>(\w+)</strong>", html)) == set()


def test_the_commands_page_has_every_command_and_each_flag_has_its_help():
    commands = runpy.run_path(str(ROOT / "book" / "_ext" / "flags.py"))["commands"]()
    page = (ROOT / "book" / "command.md").read_text("utf-8")
    assert sorted(re.findall(r"\{flags\} (\w+)", page)) == sorted(commands)
    assert set(re.findall(r"^pc-engine (\w+)", page, re.MULTILINE)) == set(commands)
    assert [x.dest for own in commands.values() for x in own._actions if not x.help] == []


class Careless:
    """It starts with no whole sentence

    Attributes:
        graph: Its name has lost a mark.

    Example:
        >>> 1 + 1
        3
    """

    def __init__(self):
        self.graph_ = None

    def fit(self, a, b) -> int:
        """Fit it.

        Arguments:
            a, b: Both at once.
        """


def test_each_gap_is_seen(monkeypatch):
    assert gaps(Careless) == ["no first sentence"]
    assert gaps(members(Careless)["fit"]) == [
        "no example",
        "no such argument: a, b",
        "no Returns",
        "no entry: a",
        "no entry: b",
    ]
    assert attribute_gaps(Careless()) == ["no such attribute: graph", "no entry: graph_"]
    monkeypatch.setitem(ENTRIES, "Careless", Careless)
    with pytest.raises(AssertionError, match="Expected"):
        names_after_example("Careless")
