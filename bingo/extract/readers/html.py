"""HTML: the title, the main text, and the links with their context."""

import re
from collections.abc import Iterable
from itertools import accumulate, chain, islice

from lxml import etree

from bingo.extract.barriers import barrier
from bingo.extract.head import read_head
from bingo.extract.markup import LONGEST_TITLE, MAX_CHARACTERS, MAX_LINKS, one_line, parse
from bingo.extract.outline import (
    BOILERPLATE,
    END,
    HEADING,
    LINK,
    LINK_END,
    MAIN,
    REGIONS,
    SUSPECT,
    Outline,
    outline,
)
from bingo.extract.readers import Reader
from bingo.extract.readers.text import decode_text
from bingo.model.directives import NOFOLLOW
from bingo.model.document import Link, ParsedDocument
from bingo.model.urls import resolver
from portal_wrapping.forms import fingerprints
from portal_wrapping.opensearch import description_links

_CONTEXT_WORDS = 8
_CONTEXT_CHARACTERS = 120
_LONGEST_ANCHOR = 200
_MAX_PARTS = 20  # elements searched for an alt or title, in a link without text
_MIN_WORDS = 40  # that a suspect region needs to count as content
_ANY_TITLE = etree.XPath("string(/descendant::title[not(ancestor::svg)][1])")
_WORDS = re.compile(f"[^\n{REGIONS}]+")


class HtmlReader(Reader):
    name, label = "html", "HTML"
    media_types = ("text/html", "application/xhtml+xml")
    extensions = (".html", ".htm", ".xhtml")

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        encoding, markup = decode_text(data, content_type)
        return read_html(url, markup, encoding)


def read_html(url: str, markup: str, encoding: str) -> ParsedDocument:
    tree = parse(markup, styling=False)
    title = one_line(tree.findtext("head/title") or str(_ANY_TITLE(tree)))
    head, forms, descriptions = read_head(url, tree), fingerprints(tree), description_links(tree, url)
    page = _Page(outline(tree))
    text = page.main_text()[:MAX_CHARACTERS]
    title = (title or text.partition("\n")[0])[:LONGEST_TITLE]
    return ParsedDocument(
        *(url, "text/html", title, text, page.links(head.base, head.links)),
        barrier=barrier(title, text, page.text, tree),
        markup=markup,
        forms=forms,
        search_descriptions=tuple(descriptions),
        encoding=encoding,
        directives=head.directives,
        canonical=head.canonical,
    )


class _Page:
    """For "See <a>owls</a> now", `text` is "See owls now", `_unlinked` "See  now", and `_ends` 4, 8, 12.

    `_lines` is `text` with the marks of regions still in it, and has the same lines as `_unlinked`.
    """

    def __init__(self, page: Outline) -> None:
        self._anchors, self._references = page.anchors, page.references
        first, *rest = page.marked.split(LINK)
        pieces = [first, *chain.from_iterable([piece.partition(LINK_END)[::2] for piece in rest])]
        self._ends = list(accumulate(map(len, pieces)))  # plain text and anchors alternate
        self._lines = "".join(pieces)
        pieces[1::2] = [_WORDS.sub("", anchor) if "\n" in anchor else "" for anchor in pieces[1::2]]
        self._unlinked = "".join(pieces)
        self.text = self._lines
        for mark in REGIONS + LINK_END:  # a LINK_END is left over where links were nested
            self.text = self.text.replace(mark, " ")

    def main_text(self) -> str:
        """The lines that are neither boilerplate nor mostly links."""
        kept: list[str] = []
        regions = _Regions()
        for line, unlinked in zip(self._lines.split("\n"), self._unlinked.split("\n"), strict=True):
            if len(line) == 1 and line in REGIONS:
                regions.handle(line, len(kept))
            elif regions.boilerplate or not (line := line.strip()):
                continue
            elif regions.headings or 4 * len(unlinked.strip()) > len(line):
                kept.append(line if line.isprintable() and "  " not in line else one_line(line))
        return "\n".join(filter(None, _drop_suspect(regions.suspect, kept)))

    def links(self, base: str, implied: Iterable[Link]) -> tuple[Link, ...]:
        """One link for each target: the first that has anchor text and may be followed."""
        links = {link.url: link for link in implied}
        resolve, done = resolver(base), {""}
        for written, element, start, end in zip(
            self._references, self._anchors, self._ends[::2], self._ends[1::2], strict=False
        ):
            reference = written.partition("#")[0]
            if reference in done:
                continue
            url = resolve(reference)
            known = links.get(url or "")
            if url and not (known and (known.is_listing or (known.anchor and not known.nofollow))):
                nofollow = NOFOLLOW in element.get("rel", "").lower()
                if not (known and nofollow):
                    links[url] = Link(
                        url, self._anchor(start, end, element), self._context(start, end), nofollow
                    )
                    if links[url].anchor and not nofollow:
                        done.add(reference)
            else:
                done.add(reference)
            if len(links) == MAX_LINKS:
                break
        return tuple(links.values())

    def _anchor(self, start: int, end: int, element: etree._Element) -> str:
        if words := one_line(self.text[start : min(end, start + 5 * _LONGEST_ANCHOR)]):
            return words[:_LONGEST_ANCHOR]
        described = (part.get("alt") or part.get("title") for part in islice(element.iter(), _MAX_PARTS))
        return one_line(next(filter(None, described), ""))[:_LONGEST_ANCHOR]

    def _context(self, start: int, end: int) -> str:
        before = self.text[max(start - _CONTEXT_CHARACTERS, 0) : start].rsplit(None, _CONTEXT_WORDS)
        after = self.text[end : end + _CONTEXT_CHARACTERS].split(None, _CONTEXT_WORDS)
        words = " ".join(before[-_CONTEXT_WORDS:] + after[:_CONTEXT_WORDS])
        return words if words.isprintable() else one_line(words)


class _Regions:
    """Tracks the nested regions that are open. Positions count the lines that were kept."""

    def __init__(self) -> None:
        self.boilerplate = self.headings = 0  # how many of each are open
        self.suspect: list[tuple[int, int]] = []  # the closed ones that held no main element
        self._open: list[tuple[str, int, int]] = []
        self._mains = 0

    def handle(self, mark: str, position: int) -> None:
        step = 1
        if mark != END:
            self._open.append((mark, position, self._mains))
            self._mains += mark == MAIN
        elif self._open:
            (mark, start, mains), step = self._open.pop(), -1
            if mark == SUSPECT and mains == self._mains and start < position:
                self.suspect.append((start, position))
        self.boilerplate += step * (mark == BOILERPLATE)
        self.headings += step * (mark == HEADING)


def _drop_suspect(suspect: list[tuple[int, int]], lines: list[str]) -> list[str]:
    """Remove the lines of each suspect region, unless it holds most of the page's text."""
    if not suspect:
        return lines
    before = [0, *accumulate(line.count(" ") + 1 for line in lines)]
    enough = max(before[-1] / 2, _MIN_WORDS)
    kept, done = [], 0
    for start, end in sorted(suspect):
        if before[end] - before[start] < enough:
            kept += lines[done:start]
            done = max(done, end)
    return kept + lines[done:]
