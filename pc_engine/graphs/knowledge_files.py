"""Knowledge files: our YAML, and Tetrad's format."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations, product
from os import PathLike
from typing import Any

import networkx as nx
import yaml

from ..errors import InputError, check_names
from ..files import write_text
from .files import format_of
from .graph import TRUTH

# Format 2 adds `allow` and `cannot_change`.
FORMATS = ("1", "2")
# YAML is parsed slowly. This holds some 50,000 edges.
MAX_BYTES = 2**20
# Every ordered pair of the 1,000 columns that discovery takes.
MAX_PAIRS = 1000**2
EDGE_LISTS = ("forbid", "require", "allow", "cannot_change")
KEYS = ("format", "tiers", *EDGE_LISTS, "no_causes", "no_effects", "complete")
STYLE: dict[str, Any] = {"allow_unicode": True, "default_flow_style": None}
COMMENT = re.compile(r"^[ \t]*#.*", re.M)
ARROW = re.compile(r"\s*(?:-+>|→)\s*")
SECTIONS = ("addtemporal", "forbiddirect", "forbiddengroup", "requiredirect", "requiredgroup")
KEY_OR_SECTION = re.compile(
    rf"^[^\w\n]*(({'|'.join(KEYS).replace('_', '[_ -]')})\W?\s*:|({'|'.join(SECTIONS)})\s*$)",
    re.I | re.M,
)


def is_graph(text: str, suffix: str) -> bool:
    """Whether a file that was passed as knowledge holds a graph."""
    if suffix.lower() in (".yaml", ".yml") or KEY_OR_SECTION.search(text):
        return False
    return format_of(text, suffix) is not None


def parse_arguments(text: str) -> dict[str, Any]:
    """Return the arguments of the `Knowledge` that a file holds."""
    if len(text.encode()) > MAX_BYTES:
        raise InputError(f"A knowledge file may have at most {MAX_BYTES:,} bytes.")
    lines = [line.strip() for line in text.splitlines()]
    if starts := [i for i, line in enumerate(lines) if line.lower() in ("/knowledge", *SECTIONS)]:
        return _from_tetrad(list(enumerate(lines, 1))[starts[0] :])
    # A title above the first key is no part of the YAML.
    return _from_yaml(re.sub(r"\A([^:\n\[{]*\n)+", "", text).expandtabs(2))


def write_arguments(path: str | PathLike[str], arguments: Mapping[str, Any]) -> None:
    write_text(path, _to_yaml(arguments))


def says_something(text: str) -> bool:
    """Whether a YAML file holds more than comments."""
    return bool(COMMENT.sub("", text).strip())


def with_last_answer(text: str, arguments: Mapping[str, Any]) -> str:
    """Return YAML for `arguments`, which add a last pair of `cannot_change` to those in `text`.

    The pair is put into the text, which keeps its comments. Where the layout does not allow that,
    it is written afresh, below its lines of comment.
    """
    text = text.replace("\r\n", "\n").rstrip() + "\n"
    pair = yaml.safe_dump(arguments["cannot_change"][-1], width=MAX_BYTES, **STYLE).strip()
    with suppress(InputError, yaml.YAMLError):
        before, edited = parse_arguments(text), _inserted(text, pair)
        pairs = [*before.get("cannot_change", []), list(arguments["cannot_change"][-1])]
        if parse_arguments(edited) == before | {"cannot_change": pairs}:
            return edited
    return "".join(f"{line.strip()}\n" for line in COMMENT.findall(text)) + _to_yaml(arguments)


def _inserted(text: str, pair: str) -> str:
    text = re.sub(r"^(format\s*:\s*)1\b", r"\g<1>2", text, flags=re.M)
    tree = yaml.compose(text, yaml.BaseLoader)
    entries = tree.value if isinstance(tree, yaml.MappingNode) else []
    pairs = next((value for key, value in entries if key.value == "cannot_change"), None)
    if not isinstance(pairs, yaml.SequenceNode) or not pairs.value:
        return f"{text}cannot_change:\n- {pair}\n"
    end = pairs.value[-1].end_mark.index
    if pairs.flow_style:
        return f"{text[:end]}, {pair}{text[end:]}"
    end = text.index("\n", end - 1) + 1
    return f"{text[:end]}{' ' * pairs.start_mark.column}- {pair}\n{text[end:]}"


def _to_yaml(arguments: Mapping[str, Any]) -> str:
    content = {"format": 2} | {name: value for name, value in arguments.items() if value}
    return str(yaml.safe_dump(content, sort_keys=False, **STYLE))


def _from_yaml(text: str) -> dict[str, Any]:
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise InputError("Write each list out, and quote a name that starts with *.")
        # The base loader keeps names such as `no` and `007` as they are written.
        tree, content = yaml.compose(text, yaml.BaseLoader), yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"This is neither YAML nor Tetrad's format. {error}") from None
    if not isinstance(tree, yaml.MappingNode):
        raise InputError("It must hold keys such as `tiers:`, or start with Tetrad's /knowledge.")
    keys = [re.sub("[ -]", "_", key.value.lower()) for key, _ in tree.value]
    version = dict(zip(keys, content.values(), strict=False)).get("format") or FORMATS[0]
    if version not in FORMATS:  # Before the keys, of which a later format may have more.
        raise InputError(f"It has format {version}, but this version reads 1 and 2. Upgrade.")
    check_names(keys, KEYS, "key")
    if twice := [key for key in KEYS if keys.count(key) > 1]:
        raise InputError(f"The key {twice[0]!r} is there twice. Join the two lists.")
    arguments = {key: value for key, value in zip(keys, content.values(), strict=True) if value}
    arguments.pop("format", None)
    complete = str(arguments.get("complete", "false")).lower()
    check_names([complete], TRUTH, "answer for `complete`")
    for key in arguments.keys() & set(EDGE_LISTS):
        edges = arguments[key] if isinstance(arguments[key], list) else [arguments[key]]
        arguments[key] = [ARROW.split(edge) if isinstance(edge, str) else edge for edge in edges]
    return arguments | {"complete": TRUTH[complete]}


def _from_tetrad(lines: list[tuple[int, str]]) -> dict[str, Any]:
    """A tier marked * has no edges inside it. One marked - causes only the next tier.

    As in Tetrad, a required edge is an exception to what tiers, marks and groups forbid.
    """
    edges: dict[str, list[tuple[str, str]]] = {name: [] for name in SECTIONS}
    tiers: dict[int, list[str]] = defaultdict(list)
    marks: dict[int, str] = defaultdict(str)
    section, sources = "", None
    for number, line in lines:
        words = [a or b for a, b in re.findall(r'"([^"]+)"|([^\s,;]+)', line)]
        if not words or line.startswith(("//", "#")) or line.lower() == "/knowledge":
            continue
        if line.lower() in SECTIONS and sources is None:
            section = line.lower()
        elif section == "addtemporal" and (tier := re.fullmatch(r"(\d+)([*-]*)", words[0])):
            tiers[int(tier[1])] += words[1:]
            marks[int(tier[1])] += tier[2]
        elif section.endswith("direct") and len(words) == 2:
            edges[section].append((words[0], words[1]))
        elif section.endswith("group"):  # A line of sources, then one of targets.
            _add_pairs(edges[section], sources or [], words)
            sources = None if sources else words
        else:
            raise InputError(
                f"Line {number}, {line!r}, is not a section ({', '.join(SECTIONS)}), a tier's "
                "number and names, or an edge's two names."
            )
    if sources:
        raise InputError(f"The group {' '.join(sources)!r} has no line of targets after it.")
    ranks = sorted(tiers)
    ordered, barred = [tiers[rank] for rank in ranks], edges["forbiddengroup"]
    for place, rank in enumerate(ranks):
        if "*" in marks[rank]:
            _add_pairs(barred, tiers[rank], tiers[rank])
        if "-" in marks[rank]:
            _add_pairs(
                barred, tiers[rank], [name for tier in ordered[place + 2 :] for name in tier]
            )
    required = edges["requiredirect"] + edges["requiredgroup"]
    if _runs_back(required, ordered):  # Our tiers have no exceptions, so write them out as edges.
        for earlier, later in combinations(ordered, 2):
            _add_pairs(barred, later, earlier)
        ordered = []
    exceptions = set(required)
    forbidden = edges["forbiddirect"] + [edge for edge in barred if edge not in exceptions]
    return {"tiers": ordered, "forbid": forbidden, "require": required}


def _add_pairs(
    edges: list[tuple[str, str]], sources: Sequence[str], targets: Sequence[str]
) -> None:
    if len(edges) + len(sources) * len(targets) > MAX_PAIRS:
        raise InputError(f"Its tiers and groups may stand for at most {MAX_PAIRS:,} edges.")
    edges += [(source, target) for source, target in product(sources, targets) if source != target]


def _runs_back(required: list[tuple[str, str]], tiers: list[list[str]]) -> bool:
    """Whether a path of required edges leads into an earlier tier."""
    graph = nx.DiGraph(required)
    rank = {name: place for place, tier in enumerate(tiers) for name in tier if name in graph}
    return any(
        rank.get(n, rank[name]) < rank[name] for name in rank for n in nx.descendants(graph, name)
    )
