"""HTML: one parse and one walk give the title, the main text, and the links with their context."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree

from bingo.documents.barriers import barrier
from bingo.documents.directives import NOFOLLOW
from bingo.documents.document import LONGEST_TITLE, MOST_CHARACTERS, MOST_LINKS, Document, Link, one_line
from bingo.documents.head import read_head
from bingo.urls import resolve

_CONTEXT_WORDS = 8
_CONTEXT_CHARACTERS = 120
_LONGEST_ANCHOR = 200
_FEWEST_WORDS = 40  # that make an element content, in spite of its name

_UNSEEN = frozenset("title script style template svg select textarea button".split())
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hr li main nav noscript ol p pre section summary table td th tr ul".split()
)
_FURNITURE_TAGS = frozenset("nav footer aside dialog".split())
_FURNITURE_ROLES = frozenset("navigation banner contentinfo complementary dialog alertdialog search".split())
_FURNITURE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navi|navbar|navigation|navheader|navfooter|menu|footer|sidebar|breadcrumbs?"
    r"|(?:cookies?|consent)[_-]?(?:banner|bar|notice|hinweis))(?:$|[\s_-])",
    re.IGNORECASE,
)
_WORD = re.compile(r"\S+")
_ENDS = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)  # browsers show what follows them; lxml drops it


def read_html(url: str, markup: str, encoding: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    tree = etree.fromstring(_ENDS.sub("", markup).encode(errors="replace"), parser)
    if tree is None:
        tree = etree.Element("html")
    page = _Walk(tree)
    text = page.main_text()[:MOST_CHARACTERS]
    title = one_line(str(tree.xpath("string(//title[not(ancestor::svg)])"))) or text.partition("\n")[0]
    head = read_head(url, tree)
    links = page.links(head.base, head.links)
    in_the_way = barrier(title, text, page.text, tree)
    return Document(
        url,
        "text/html",
        title[:LONGEST_TITLE],
        text,
        links,
        in_the_way,
        tree,
        encoding,
        head.directives,
        head.canonical,
    )


@dataclass(frozen=True, slots=True)
class _Span:
    """An element, and where its text lies in the page's."""

    element: etree._Element
    start: int
    end: int


class _Walk:
    """The visible text of a page with a line for each block, and where its links and furniture lie."""

    def __init__(self, tree: etree._Element) -> None:
        self._tree = tree
        self._anchors: list[_Span] = []
        self._furniture: list[_Span] = []
        self._doubtful: list[_Span] = []
        self._main: _Span | None = None
        self._headings: list[_Span] = []
        pieces: list[str] = []
        starts: list[int] = []
        length = 0
        walker = etree.iterwalk(tree, events=("start", "end"))
        for event, element in walker:
            tag = element.tag
            if event == "end":
                self._note(element, starts.pop(), length)
                piece = element.tail
            else:
                starts.append(length)
                piece = None if tag in _UNSEEN else element.text
                if tag in _UNSEEN:
                    walker.skip_subtree()
            piece = piece.replace("\n", " ") if piece else ""
            pieces.append(f"\n{piece}" if tag in _BLOCKS else piece)
            length += len(pieces[-1])
        self.text = "".join(pieces)

    def _note(self, element: etree._Element, start: int, end: int) -> None:
        tag = element.tag
        if tag in ("a", "area", "frame", "iframe"):
            if element.get("href") or element.get("src"):
                self._anchors.append(_Span(element, start, end))
        elif tag in _HEADINGS:
            self._headings.append(_Span(element, start, end))
        elif tag in _BLOCKS and _is_furniture(element):
            self._furniture.append(_Span(element, start, end))
        elif tag == "main" or element.get("role") == "main":
            self._main = _Span(element, start, end)
        elif tag in _BLOCKS and _may_be_furniture(element):
            self._doubtful.append(_Span(element, start, end))

    def main_text(self) -> str:
        """The lines that are neither in the page's furniture nor mere links."""
        linked = self._mask(self._anchors)
        dropped = self._mask([*self._furniture, *self._beside_content()])
        headed = self._mask(self._headings)
        lines, start = [], 0
        for line in self.text.split("\n"):
            end = start + len(line)
            if not line.isspace() and line and not dropped[start]:
                letters_outside_links = len(line.strip()) - linked.count(1, start, end)
                if headed[start] or letters_outside_links > 0.25 * len(line.strip()):
                    lines.append(one_line(line))
            start = end + 1
        return "\n".join(filter(None, lines))

    def _beside_content(self) -> list[_Span]:
        """The doubtful elements that hold neither the main element nor most of the page's prose."""
        if not self._doubtful:
            return []
        other = self._mask([*self._furniture, *self._anchors])
        prose = [word.start() for word in _WORD.finditer(self.text) if not other[word.start()]]
        enough, main = max(len(prose) / 2, _FEWEST_WORDS), self._main
        return [
            span
            for span in self._doubtful
            if bisect_left(prose, span.end) - bisect_left(prose, span.start) < enough
            and not (main and span.start <= main.start and main.end <= span.end)
        ]

    def _mask(self, spans: list[_Span]) -> bytearray:
        mask, done = bytearray(len(self.text) + 1), 0
        for span in sorted(spans, key=lambda span: span.start):
            start = max(span.start, done)
            if span.end > start:
                mask[start : span.end] = b"\1" * (span.end - start)
                done = span.end
        return mask

    def links(self, base: str, implied: Iterable[Link]) -> tuple[Link, ...]:
        """One link for each target: the first that has words and may be followed."""
        links = {link.url: link for link in implied}
        resolved: dict[str, str | None] = {"": None}
        for span in self._anchors:
            reference = (span.element.get("href") or span.element.get("src", "")).partition("#")[0]
            if reference not in resolved:
                resolved[reference] = resolve(base, reference)
            url = resolved[reference]
            known = links.get(url or "")
            if url and not (known and (known.is_listing or (known.anchor and not known.nofollow))):
                nofollow = NOFOLLOW in span.element.get("rel", "").lower()
                if not (known and nofollow):
                    links[url] = Link(url, self._anchor(span), self._context(span), nofollow)
            if len(links) == MOST_LINKS:
                break
        return tuple(links.values())

    def _anchor(self, span: _Span) -> str:
        if words := one_line(self.text[span.start : min(span.end, span.start + 5 * _LONGEST_ANCHOR)]):
            return words[:_LONGEST_ANCHOR]
        described = (part.get("alt") or part.get("title") for part in span.element.iter())
        return one_line(next(filter(None, described), ""))[:_LONGEST_ANCHOR]

    def _context(self, span: _Span) -> str:
        before = self.text[max(span.start - _CONTEXT_CHARACTERS, 0) : span.start].split()
        after = self.text[span.end : span.end + _CONTEXT_CHARACTERS].split()
        return one_line(" ".join(before[-_CONTEXT_WORDS:] + after[:_CONTEXT_WORDS]))


def _is_furniture(element: etree._Element) -> bool:
    """By the meaning of its tag or role."""
    if element.tag == "header":
        return next(element.iterancestors("article", "main", "section"), None) is None
    return element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES


def _may_be_furniture(element: etree._Element) -> bool:
    """A class such as "with-sidebar" may also name the wrapper of the content, as a forum's <noscript> is."""
    names = f"{element.get('id', '')} {element.get('class', '')}"
    return element.tag == "noscript" or (element.tag != "body" and bool(_FURNITURE_NAMES.search(names)))
