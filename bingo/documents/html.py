"""HTML: one parse and one walk give the title, the main text, and the links with their context."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from typing import Any

from lxml import etree

from bingo.documents.barriers import barrier
from bingo.documents.directives import NOFOLLOW
from bingo.documents.document import (
    LONGEST_TITLE,
    MOST_CHARACTERS,
    MOST_LINKS,
    Document,
    Link,
    one_line,
    parse,
    printable,
)
from bingo.documents.head import read_head
from bingo.urls import resolve
from portal_wrapping.forms import fingerprints
from portal_wrapping.opensearch import description_links

_CONTEXT_WORDS = 8
_CONTEXT_CHARACTERS = 120
_LONGEST_ANCHOR = 200
_FEWEST_WORDS = 40  # that make an element content, in spite of its name

_UNSEEN = frozenset("title script style template svg select textarea button".split())
_INLINE = "abbr acronym b cite code em font i kbd mark samp small span strong sub sup tt u var".split()
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hr li main nav noscript ol p pre section summary table td th tr ul".split()
)
_FURNITURE_TAGS = frozenset("nav footer aside dialog".split())
_LINKING = frozenset("a area frame iframe".split())
_TELLING = _HEADINGS | _FURNITURE_TAGS | {"header", "main", "noscript"}  # even without attributes
_FURNITURE_ROLES = frozenset("navigation banner contentinfo complementary dialog alertdialog search".split())
_HINTS = _FURNITURE_ROLES | {"main"}
_FURNITURE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navi|navbar|navigation|navheader|navfooter|menu|footer|sidebar|breadcrumbs?"
    r"|(?:cookies?|consent)[_-]?(?:banner|bar|notice|hinweis))(?:$|[\s_-])",
    re.IGNORECASE,
)
_LINE = re.compile(r"\S.*")


def read_html(url: str, markup: str, encoding: str) -> Document:
    outline = parse(markup)
    etree.strip_tags(outline, *_INLINE)  # two in three elements, which the walk then need not visit
    page = _Walk(outline)
    text = page.main_text()[:MOST_CHARACTERS]
    titles = (tag for tag in outline.iter("title") if next(tag.iterancestors("svg"), None) is None)
    title = (one_line(next((tag.text or "" for tag in titles), "")) or text.partition("\n")[0])[
        :LONGEST_TITLE
    ]
    head = read_head(url, outline)
    return Document(
        *(url, "text/html", title, text, page.links(head.base, head.links)),
        barrier=barrier(title, text, page.text, outline),
        markup=markup,
        forms=fingerprints(outline),
        search_descriptions=tuple(description_links(outline, url)),
        encoding=encoding,
        directives=head.directives,
        canonical=head.canonical,
    )


_Span = tuple[int, int, etree._Element]  # where an element's text lies in the page's


class _Walk:
    """The visible text of a page with a line for each block, and where its links and furniture lie."""

    def __init__(self, tree: etree._Element) -> None:
        self._anchors: list[_Span] = []
        self._references: list[str] = []
        self._furniture: list[_Span] = []
        self._doubtful: list[_Span] = []
        self._main: _Span | None = None
        self._headings: list[_Span] = []
        pieces: list[str] = []
        opened: list[tuple[Any, int]] = []
        length = 0
        walker = etree.iterwalk(tree, events=("start", "end"))
        for event, element in walker:
            if event == "start":
                tag, piece = element.tag, element.text
                opened.append((tag, length))
                if tag in _UNSEEN:
                    walker.skip_subtree()
                    continue
            else:
                (tag, start), piece = opened.pop(), element.tail
                if tag in _LINKING:
                    if reference := element.get("href") or element.get("src"):
                        self._anchors.append((start, length, element))
                        self._references.append(reference)
                elif tag in _TELLING or ((values := element.values()) and _is_hint(*values)):
                    self._note(tag, (start, length, element))
            if tag in _BLOCKS:
                pieces.append("\0")  # the parser leaves none in the text
                length += 1
            if piece:
                pieces.append(piece)
                length += len(piece)
        self.text = "".join(pieces).replace("\n", " ").replace("\0", "\n")

    def _note(self, tag: str, span: _Span) -> None:
        element = span[2]
        role = element.get("role")
        if tag in _HEADINGS:
            self._headings.append(span)
        elif tag in _BLOCKS and _is_furniture(element, tag, role):
            self._furniture.append(span)
        elif tag == "main" or role == "main":
            self._main = span
        elif tag in _BLOCKS and _may_be_furniture(tag, element.get("id"), element.get("class")):
            self._doubtful.append(span)

    def main_text(self) -> str:
        """The lines that are neither in the page's furniture nor mere links."""
        linked, dropped, headed = map(self._mask, (self._anchors, self._furniture, self._headings))
        lines = {}
        for match in _LINE.finditer(self.text):
            start, end = match.span()
            if not dropped[start]:
                words = match[0].split()
                letters = len(match[0].rstrip())
                if headed[start] or letters - linked.count(1, start, end) > 0.25 * letters:
                    lines[start] = words
        dropped = self._mask(self._beside_content(lines))
        return printable("\n".join(" ".join(words) for start, words in lines.items() if not dropped[start]))

    def _beside_content(self, lines: dict[int, list[str]]) -> list[_Span]:
        """The doubtful elements that hold neither the main element nor most of the page's prose."""
        starts, before = list(lines), [0, *accumulate(map(len, lines.values()))]
        enough, main = max(before[-1] / 2, _FEWEST_WORDS), self._main
        return [
            (start, end, element)
            for start, end, element in self._doubtful
            if before[bisect_left(starts, end)] - before[bisect_left(starts, start)] < enough
            and not (main and start <= main[0] and main[1] <= end)
        ]

    def _mask(self, spans: list[_Span]) -> bytearray:
        mask, done = bytearray(len(self.text) + 1), 0
        for start, end, _ in sorted(spans, key=itemgetter(0)):
            if end > done:
                start = start if start > done else done
                mask[start:end] = b"\1" * (end - start)
                done = end
        return mask

    def links(self, base: str, implied: Iterable[Link]) -> tuple[Link, ...]:
        """One link for each target: the first that has words and may be followed."""
        links = {link.url: link for link in implied}
        resolved: dict[str, str | None] = {}
        done = {""}
        for written, (start, end, element) in zip(self._references, self._anchors, strict=True):
            reference = written.partition("#")[0]
            if reference in done:
                continue
            if reference not in resolved:
                resolved[reference] = resolve(base, reference)
            url = resolved[reference]
            known = links.get(url or "")
            if url and not (known and (known.is_listing or (known.anchor and not known.nofollow))):
                nofollow = NOFOLLOW in element.get("rel", "").lower()
                if not (known and nofollow):
                    links[url] = Link(
                        url, self._anchor(start, end, element), self._context(start, end), nofollow
                    )
            else:
                done.add(reference)
            if len(links) == MOST_LINKS:
                break
        return tuple(links.values())

    def _anchor(self, start: int, end: int, element: etree._Element) -> str:
        if words := one_line(self.text[start : min(end, start + 5 * _LONGEST_ANCHOR)]):
            return words[:_LONGEST_ANCHOR]
        described = (part.get("alt") or part.get("title") for part in element.iter())
        return one_line(next(filter(None, described), ""))[:_LONGEST_ANCHOR]

    def _context(self, start: int, end: int) -> str:
        before = self.text[max(start - _CONTEXT_CHARACTERS, 0) : start].split()
        after = self.text[end : end + _CONTEXT_CHARACTERS].split()
        return one_line(" ".join(before[-_CONTEXT_WORDS:] + after[:_CONTEXT_WORDS]))


def _is_furniture(element: etree._Element, tag: str, role: str | None) -> bool:
    """By the meaning of its tag or role."""
    if tag == "header":
        return next(element.iterancestors("article", "main", "section"), None) is None
    return tag in _FURNITURE_TAGS or role in _FURNITURE_ROLES


@lru_cache(maxsize=2000)
def _is_hint(*attributes: str) -> bool:
    """A quick test that spares most elements a closer look."""
    return bool(_HINTS.intersection(attributes) or _FURNITURE_NAMES.search(" ".join(attributes)))


def _may_be_furniture(tag: str, id_: str | None, classes: str | None) -> bool:
    """A class such as "with-sidebar" may also name the wrapper of the content, as a forum's <noscript> is."""
    return tag == "noscript" or (tag != "body" and bool(_FURNITURE_NAMES.search(f"{id_} {classes}")))
