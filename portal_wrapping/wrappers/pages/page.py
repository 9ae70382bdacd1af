"""A parsed page, and the slots in it that can hold a value."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count
from typing import NamedTuple, TypeAlias

from lxml import etree

from portal_wrapping.wrappers.pages.parsing import check_sample_size, parse

Element: TypeAlias = etree._Element

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | frozenset(
    {"address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div"}
    | {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "head", "header", "hr", "legend"}
    | {"li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "tbody", "td"}
    | {"tfoot", "th", "thead", "title", "tr", "ul"}
)

WHOLE = "element"
# A run is a stretch of an element's content. For each kind of run: which child tags end it.
RUNS: dict[str, Callable[[object], bool]] = {
    "phrase": (BLOCKS | {"a", "button", "img", "input", "select"}).__contains__,
    "text": lambda _: True,
    "line": BLOCKS.__contains__,
}


class Slot(NamedTuple):
    """All of an element's text, one of its attributes ("@href"), or a run between two of its children."""

    element: Element
    kind: str = WHOLE
    after: Element | None = None
    until: Element | None = None

    @property
    def source(self) -> tuple[str, str]:
        return tag(self.element), self.kind

    @property
    def is_attribute(self) -> bool:
        return self.kind[0] == "@"

    def children(self) -> Iterator[Element]:
        for child in self.element if self.after is None else self.after.itersiblings():
            if child is self.until:
                return
            yield child

    def pieces(self) -> Iterator[str]:
        if self.is_attribute:
            yield self.element.attrib[self.kind[1:]]
            return
        yield (self.element.text if self.after is None else self.after.tail) or ""
        for child in self.children():
            for event, element in etree.iterwalk(child, events=("start", "end")):
                text = (element.text if event == "start" else element.tail) or ""
                yield f" {text}" if element.tag in BLOCKS else text

    def text(self) -> str:
        if self.kind == WHOLE and not len(self.element):
            return tidy(self.element.text or "")
        return tidy("".join(self.pieces()))


class Page:
    def __init__(self, html: str) -> None:
        self.root = parse(html)
        self.texts: list[str] = []  # the text nodes that are not blank
        self.starts: dict[Element, int] = {}  # how many of them precede an element's opening tag
        self.ends: dict[Element, int] = {}  # and its closing tag
        texts, starts, ends = self.texts, self.starts, self.ends
        for event, element in etree.iterwalk(self.root, events=("start", "end")):
            if event == "start":
                starts[element], text = len(texts), element.text
            else:
                ends[element], text = len(texts), element.tail
            if text and not text.isspace():
                texts.append(text)
        self.order = dict(zip(starts, count()))
        self._by_source: dict[tuple[str, str], list[Slot]] = {}

    def slots(self, sources: Iterable[tuple[str, str]]) -> list[Slot]:
        """The slots of the given tags and kinds that are not blank."""
        found: list[Slot] = []
        for source in sources:
            if source not in self._by_source:
                self._by_source[source] = self._slots(*source)
            found += self._by_source[source]
        return found

    def _slots(self, name: str, kind: str) -> list[Slot]:
        # To lxml, a brace or a star in a name is a pattern.
        elements = self.root.iter(name) if name.isalnum() else (e for e in self.order if e.tag == name)
        if kind[0] == "@":
            return [slot for element in elements for slot in slots_of(element, kind) if slot.text()]
        starts, ends = self.starts, self.ends
        filled = [element for element in elements if starts[element] < ends[element]]
        if kind == WHOLE:
            return list(map(Slot, filled))
        return [slot for element in filled for slot in slots_of(element, kind) if range(*self.span(slot))]

    def beginnings(self, slots: Iterable[Slot]) -> list[int]:
        """The number of each slot's first text node."""
        return [self.starts[slot.element] if slot.after is None else self.ends[slot.after] for slot in slots]

    def span(self, slot: Slot) -> tuple[int, int]:
        """The numbers of the slot's first text node, and of the first after it."""
        start = self.starts[slot.element] if slot.after is None else self.ends[slot.after]
        return start, self.ends[slot.element] if slot.until is None else self.starts[slot.until]

    def position(self, slot: Slot) -> tuple[int, int]:
        """A key that sorts slots by where they begin."""
        if slot.after is None:
            return self.order[slot.element], -1 if slot.is_attribute else 0
        last, depth = slot.after, 1
        while (child := next(reversed(last), None)) is not None:
            last, depth = child, depth + 1
        return self.order[last], depth


def parse_all(pages: Collection[str]) -> list[Page]:
    check_sample_size(pages)
    return [Page(html) for html in pages]


def slots_of(element: Element, kind: str) -> Iterator[Slot]:
    if kind == WHOLE:
        yield Slot(element)
    elif kind in RUNS:
        after = None
        for child in element:
            if RUNS[kind](child.tag):
                yield Slot(element, kind, after, child)
                after = child
        yield Slot(element, kind, after)
    elif kind[1:] in element.keys():  # noqa: SIM118 - `in element` looks among the children
        yield Slot(element, kind)


def tag(element: Element) -> str:
    return str(element.tag)


def tidy(text: str) -> str:
    return " ".join(text.split())


def squeeze(text: str) -> str:
    """Normalize a value for comparison, ignoring white space and Unicode composition."""
    return "".join(unicodedata.normalize("NFKD", text).split())
