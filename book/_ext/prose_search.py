"""Index what a reader reads. Sphinx also indexes hidden code, TeX and scraps of markup."""

from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from myst_nb.sphinx_ import HideCodeCellNode
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder


class Builder(StandaloneHTMLBuilder):
    def index_page(self, pagename: str, doctree: nodes.document, title: str) -> None:
        prose = doctree.deepcopy()  # The page is yet to be written from the original.
        for node in list(prose.findall(_is_source)):
            node.parent.remove(node)
        for node in list(prose.findall(nodes.raw)):
            text = BeautifulSoup(node.astext(), "html.parser").get_text(" ")
            node.parent.replace(node, nodes.Text(text))
        super().index_page(pagename, prose, title)


def _is_source(node: nodes.Node) -> bool:
    return isinstance(node, HideCodeCellNode | nodes.math | nodes.math_block)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_builder(Builder, override=True)
    return {"parallel_read_safe": True}
