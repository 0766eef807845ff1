"""What every built page gets: terms explained before their use, and its details folded."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from html import escape

from bs4 import BeautifulSoup, NavigableString, Tag

# With more terms than this, a note shows only their names until it is opened.
MANY_TERMS = 4
SILENT = {"pre", "code", "script", "style", "summary", "svg", "h1", "h2", "h3", "h4"}
SYMBOLS = {r"\omega": "ω", r"\tau": "τ"}


def finish(page: str, terms: Mapping[str, str]) -> str:
    """Return a page of the book with its article finished."""
    if not (found := re.search(r'<article class="bd-article">.*</article>', page, re.DOTALL)):
        return page
    article = _parsed(found[0])
    _fold_details(article)
    _explain(article, terms)
    return page[: found.start()] + str(article) + page[found.end() :]


def _parsed(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "html.parser")


def _fold_details(article: BeautifulSoup) -> None:
    for heading in article.select("section#details > section > h3"):
        fold, summary = article.new_tag("details"), article.new_tag("summary")
        fold["class"] = "detail"
        rest = list(heading.next_siblings)
        heading.wrap(summary).wrap(fold).extend(rest)


def _explain(article: BeautifulSoup, terms: Mapping[str, str]) -> None:
    """A term that is explained inside a fold stays unknown outside it."""
    if not terms:
        return
    spellings = {
        term[0].upper() + term[1:]: term for term in terms if " " in term or term.islower()
    }
    spellings = {name: term for name, term in spellings.items() if name.isascii()}
    spellings |= {term: term for term in terms}
    pattern = re.compile(rf"(?<!\w)(?=({'|'.join(map(re.escape, spellings))})(?:s|es|\d+)?(?!\w))")
    known: dict[int, set[str]] = defaultdict(set)
    notes: dict[int, tuple[Tag, list[str]]] = {}
    for holder, text in _texts(article):
        for term in (spellings[match[1]] for match in pattern.finditer(text)):
            folds = [id(parent) for parent in holder.parents if parent.name == "details"]
            if any(term in known[scope] for scope in [*folds, 0]):
                continue
            known[folds[0] if folds else 0].add(term)
            if holder.name not in ("em", "dfn") or spellings.get(text.strip()) != term:
                block = _block(holder)
                notes.setdefault(id(block), (block, []))[1].append(term)
    for block, names in notes.values():
        block.insert_before(_parsed(_note({name: terms[name] for name in names})))


def _texts(node: Tag) -> Iterator[tuple[Tag, str]]:
    """Yield what a reader reads, in order, each piece with the element that holds it."""
    if words := node.get("data-words"):
        yield node, str(words)
    for child in node.children:
        if isinstance(child, Tag) and child.name not in SILENT:
            yield from _texts(child)
        elif type(child) is NavigableString:
            text = " ".join(child.split())
            for command, symbol in SYMBOLS.items():
                text = text.replace(command, f" {symbol} ")
            yield node, text


def _block(inner: Tag) -> Tag:
    """Return the paragraph, list, figure or box that an element is in."""
    while (outer := inner.parent) and outer.name not in ("section", "details", "article"):
        if {"cell_output", "output"} & set(outer.get_attribute_list("class")):
            break
        inner = outer
    return inner


def _note(terms: Mapping[str, str]) -> str:
    lines = "".join(f"<p><dfn>{escape(n)}</dfn>: {escape(text)}</p>" for n, text in terms.items())
    if len(terms) > MANY_TERMS:
        names = escape(", ".join(terms))
        lines = f"<details><summary>What these mean: {names}</summary>{lines}</details>"
    return f'<aside class="terms">{lines}</aside>'
