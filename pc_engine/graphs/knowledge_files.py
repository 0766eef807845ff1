"""Knowledge files: our YAML, and Tetrad's format."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import permutations, product
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError, check_names
from ..files import decoded, write_text

FORMAT = 1
MAX_BYTES = 2**20
KEYS = ("format", "tiers", "forbid", "require", "no_causes", "no_effects", "complete")
ARROW = re.compile(r"\s*(?:-+>|→)\s*")
SECTIONS = {
    "addtemporal": "tiers",
    **dict.fromkeys(["forbiddirect", "forbiddengroup"], "forbid"),
    **dict.fromkeys(["requiredirect", "requiredgroup"], "require"),
}


def read_arguments(path: str | PathLike[str]) -> dict[str, Any]:
    """Return the arguments of the `Knowledge` that a file holds."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"A knowledge file may have at most {MAX_BYTES:,} bytes.")
        text = decoded(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    lines = [line.strip() for line in text.splitlines()]
    if starts := [i for i, line in enumerate(lines) if line.lower() in ("/knowledge", *SECTIONS)]:
        return _from_tetrad(list(enumerate(lines, 1))[starts[0] :])
    # A title above the first key is no part of the YAML.
    return _from_yaml(re.sub(r"\A([^:\n\[{]*\n)+", "", text).expandtabs(2))


def write_arguments(path: str | PathLike[str], arguments: Mapping[str, Any]) -> None:
    content = {"format": FORMAT} | {name: value for name, value in arguments.items() if value}
    write_text(
        path, yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None)
    )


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
    check_names(keys, KEYS, "key")
    if twice := [key for key in KEYS if keys.count(key) > 1]:
        raise InputError(f"The key {twice[0]!r} is there twice. Join the two lists.")
    arguments = {key: value for key, value in zip(keys, content.values(), strict=True) if value}
    if (version := arguments.pop("format", str(FORMAT))) != str(FORMAT):
        raise InputError(f"It has format {version}, but this version reads {FORMAT}. Upgrade.")
    complete = str(arguments.get("complete", "false")).lower()
    check_names([complete], ("true", "yes", "false", "no"), "answer for `complete`")
    for key in arguments.keys() & {"forbid", "require"}:
        edges = arguments[key] if isinstance(arguments[key], list) else [arguments[key]]
        arguments[key] = [ARROW.split(edge) if isinstance(edge, str) else edge for edge in edges]
    return arguments | {"complete": complete in ("true", "yes")}


def _from_tetrad(lines: list[tuple[int, str]]) -> dict[str, Any]:
    """A tier marked * has no edges inside it. One marked - causes only the next tier."""
    edges: dict[str, list[Any]] = {"forbid": [], "require": []}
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
            edges[SECTIONS[section]].append(words)
        elif section.endswith("group"):  # A line of sources, then one of targets.
            edges[SECTIONS[section]] += product(sources or [], words)
            sources = None if sources else words
        else:
            raise InputError(
                f"Line {number}, {line!r}, is not a section ({', '.join(SECTIONS)}), a tier's "
                "number and names, or an edge's two names."
            )
    if sources:
        raise InputError(f"The group {' '.join(sources)!r} has no line of targets after it.")
    ranks = sorted(tiers)
    for place, rank in enumerate(ranks):
        if "*" in marks[rank]:
            edges["forbid"] += permutations(tiers[rank], 2)
        if "-" in marks[rank]:
            edges["forbid"] += product(
                tiers[rank], (n for r in ranks[place + 2 :] for n in tiers[r])
            )
    return edges | {"tiers": [tiers[rank] for rank in ranks]}
