"""The model code of dagitty (Textor et al. 2016): `dag { u [latent]  x -> {y z}  y <-> z }`."""

import re
from collections import defaultdict
from collections.abc import Hashable
from itertools import product

from ...errors import InputError
from ..graph import CausalGraph, Edge, Kind, flag
from .common import MARKS, check_size, marked_edge, refuse_selection, remarks

SUFFIXES = (".dagitty", ".dag")
SIGNATURE = re.compile(
    r"^[ \t]*(?:strict +)?(p?dag|mag|pag|(?:di)?graph)\b\s*\w*\s*\{", re.I | re.M
)

TOKEN = re.compile(
    r'[\s;,]+|(?:#|//)[^\n]*|("(?:\\"|[^"])*"|[<@-]-[>@]?|-[>@]|[{}\[\]=]|-?[\w.]+|.)', re.S
)
LATENT, SELECTED = {"latent", "l", "unobserved", "u"}, {"selected", "s"}
# dagitty allows these as a node's label, but not as its name.
KEYWORDS = ("graph", "node")


def read(text: str) -> CausalGraph:
    if opening := SIGNATURE.search(text):
        if opening[1].lower() in ("mag", "pag"):
            raise InputError(
                f"In a {opening[1].upper()}, an arrow may hide a common cause. Write a `dag`."
            )
        parser = _Parser(text, opening.end())
    else:  # dagitty takes bare statements too.
        parser = _Parser(text + "\n}", 0)
    parser.statements()
    if parser.tokens:
        raise parser.error("the end of the file")
    nodes = parser.nodes
    refuse_selection([name for name in nodes if SELECTED & nodes[name].keys()])
    latent = [name for name in nodes if LATENT & nodes[name].keys()]
    labelled = {own.get("label", ""): name for name, own in nodes.items()}
    names: dict[Hashable, Hashable] = {
        labelled[word]: word for word in KEYWORDS if word in labelled and word not in nodes
    }
    return CausalGraph.of(nodes, parser.edges, latent, flag(parser.options, "found")).renamed(names)


def write(graph: CausalGraph) -> str:
    lines = ["found=true"] if graph.found else []  # dagitty ignores an option that is not its own.
    names = {node: _quoted(_allowed(node, graph)) for node in graph.nodes}
    for node, name in names.items():
        options = ["latent"] if node in graph.latent else []
        if node in KEYWORDS:
            options.append(f"label={_quoted(node)}")
        lines.append(f"{name} [{','.join(options)}]" if options else name)
    for edge in graph.edges:
        own = ",".join(f"{name}={_quoted(text)}" for name, text in remarks(graph, edge).items())
        line = f"{names[edge.source]} {edge.kind} {names[edge.target]}"
        lines.append(f"{line} [{own}]" if own else line)
    kind = "pdag" if graph.pairs(Kind.UNDIRECTED) else "dag"
    return f"{kind} {{\n" + "".join(f"{line}\n" for line in lines) + "}\n"


def _allowed(node: Hashable, graph: CausalGraph) -> Hashable:
    name = node
    while node in KEYWORDS and name in graph.nodes:
        name = f"{name}_"
    return name


def _quoted(name: Hashable) -> str:
    if re.search(r"[\x00-\x1f\x7f]", text := str(name)):
        raise InputError(f"dagitty cannot hold the name {text!r}. Choose another format.")
    # A last backslash would escape the quote mark, so a continued line comes between them.
    return '"' + text.replace('"', '\\"') + "\\\n" * text.endswith("\\") + '"'


class _Parser:
    """Recursive descent. It collects the `nodes`, the `edges` and the graph's `options`."""

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.tokens = [(m[1], m.start()) for m in TOKEN.finditer(text, start) if m[1]][::-1]
        self.nodes: dict[str, dict[str, str]] = defaultdict(dict)
        self.edges: list[Edge] = []
        self.options: dict[str, str] = {}

    def statements(self) -> list[str]:
        """Read up to the closing brace, and return the nodes that were named."""
        named: list[str] = []
        while not self._take("}"):
            if self._peek(2) == "=":
                self.options.update([self._attribute()])
                continue
            if self._peek(2) == "[" and self._take("graph"):
                self.options |= self._attributes()
                continue
            groups, marks = [self._group()], []
            while self._peek() in MARKS:
                marks.append(self.tokens.pop()[0])
                groups.append(self._group())
            attributes = self._attributes()
            for name in (name for group in groups for name in group):
                self.nodes[name].update({} if marks else attributes)
                named.append(name)
            for left, mark, right in zip(groups, marks, groups[1:], strict=False):
                check_size(len(self.nodes), len(self.edges) + len(left) * len(right))
                self.edges += [marked_edge(a, mark, b, attributes) for a, b in product(left, right)]
        return list(dict.fromkeys(named))

    def error(self, expected: str) -> InputError:
        if not self.tokens:
            return InputError("It ends before its closing brace.")
        token, position = self.tokens[-1]
        line = self.text.count("\n", 0, position) + 1
        return InputError(f"Line {line} has {token!r} where dagitty expects {expected}.")

    def _group(self) -> list[str]:
        return self.statements() if self._take("{") else [self._name()]

    def _attributes(self) -> dict[str, str]:
        attributes: dict[str, str] = {}
        if self._take("["):
            while not self._take("]"):
                attributes.update([self._attribute()])
        return attributes

    def _attribute(self) -> tuple[str, str]:
        return self._name().lower(), self._name() if self._take("=") else ""

    def _name(self) -> str:
        if not re.fullmatch(r'".*"|-?[\w.]+', token := self._peek(), re.S):
            raise self.error("a name")
        self.tokens.pop()
        if not token.startswith('"'):
            return token
        return re.sub(r'\\(")|\\[\r\n]+', r"\1", token[1:-1])

    def _peek(self, ahead: int = 1) -> str:
        return self.tokens[-ahead][0] if len(self.tokens) >= ahead else ""

    def _take(self, token: str) -> bool:
        return self._peek() == token and bool(self.tokens.pop())
