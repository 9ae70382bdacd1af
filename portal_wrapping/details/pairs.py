"""What a page shows as keys and values: rows, definitions, labelled lines, and elements named by class."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, takewhile

from portal_wrapping.field_names import as_name, by_class
from portal_wrapping.wrappers.pages.dom import own_texts, role
from portal_wrapping.wrappers.pages.page import BLOCKS, HEADINGS, Element, Page, Slot, slots_of, tag

MAX_VALUE = 5000  # characters
MAX_ELEMENTS = 20_000

_MAX_KEY = 40
_MAX_NODES = 300  # texts in one value
_KEY = r"[^\W\d][\w.()/'#-]{0,24}(?: [\w.()/'#&-]{1,24}){0,3}"
_LABEL = re.compile(rf"({_KEY}) ?:?")
_LINE = re.compile(rf"({_KEY}) ?: (.+)")
_FILLER = re.compile(r"(?:\W|\b(?:and|und)\b)*")
_AROUND = ("nav", "footer", "aside", "select", "button", "noscript", "head", "dialog")
_AROUND_ROLES = ("navigation", "contentinfo", "complementary", "banner", "dialog")


class Evidence(StrEnum):
    """What makes it a pair, the surest first."""

    ROW = "row"
    LABEL = "label"
    GUESS = "guess"  # two neighbours, of which the first may be a key
    CLASS = "class"
    META = "meta"


@dataclass(frozen=True)
class Pair:
    evidence: Evidence
    name: str
    values: tuple[str, ...]
    place: str = ""  # the tags around it

    @property
    def key(self) -> str:
        return f"{self.evidence} {self.name}"


def visible_pairs(page: Page) -> Iterator[Pair]:
    """Outside the navigation. An element gives a pair only if no surer one lies in it or around it."""
    around = {e for e in page.order if e.tag in _AROUND or e.get("role") in _AROUND_ROLES}
    outside = {
        inner for element in around if around.isdisjoint(element.iterancestors()) for inner in element.iter()
    }
    elements = [
        e for e in islice(page.order, MAX_ELEMENTS) if e not in outside and page.starts[e] < page.ends[e]
    ]
    used: set[int] = set()  # text nodes
    for evidence, find in _FINDERS:
        for element in elements:
            for key, slots in find(page, element):
                spans = [range(*page.span(slot)) for slot in slots]
                if sum(map(len, spans)) <= _MAX_NODES and all(map(used.isdisjoint, spans)):
                    values = tuple(dict.fromkeys(item for slot in slots for item in _items(slot, key)))
                    if values and as_name(key):
                        used.update(*spans if evidence is not Evidence.GUESS else ())
                        yield Pair(evidence, as_name(key), values, _place(element))


_Found = Iterator[tuple[str, Sequence[Slot]]]


def _rows(page: Page, element: Element) -> _Found:
    """A heading cell and the next, a term and its definitions, or the columns of a table with one row."""
    if element.tag == "dt" and (key := _key(page, element)):
        yield key, [Slot(each) for each in takewhile(lambda e: e.tag == "dd", element.itersiblings())]
    elif element.tag in ("th", "td") and (after := element.getnext()) is not None and after.tag == "td":
        if (key := _key(page, element)) and (element.tag == "th" or Slot(element).text().endswith(":")):
            yield key, [Slot(after)]
    elif element.tag == "table":
        rows = list(islice(element.iter("tr"), 3))
        if len(rows) == 2 and len(rows[0]) == len(rows[1]) and all(cell.tag == "th" for cell in rows[0]):
            yield from ((_key(page, key), [Slot(cell)]) for key, cell in zip(*rows, strict=True))


def _labelled(page: Page, element: Element) -> _Found:
    """What follows an element such as <b>Pages:</b>, up to the next such element or the line's end."""
    parent = element.getparent()
    if parent is None or not _is_label(page, element):
        return
    until = next((e for e in element.itersiblings() if e.tag in BLOCKS or _is_label(page, e)), None)
    rest = Slot(parent, "line", element, until)
    if rest.text().strip(": "):
        yield _key(page, element), [rest]
    elif until is not None and not _is_label(page, until):
        alike = takewhile(
            lambda e: e.tag == until.tag == "p" and element.tag in HEADINGS, until.itersiblings()
        )
        yield _key(page, element), [Slot(until), *map(Slot, islice(alike, 20))]


def _lines(page: Page, element: Element) -> _Found:
    if element.tag in BLOCKS and element.tag not in HEADINGS:
        for line in slots_of(element, "line"):
            if 0 < len(range(*page.span(line))) <= _MAX_NODES and (match := _LINE.match(line.text())):
                yield match[1], [line]


def _neighbours(page: Page, element: Element) -> _Found:
    """A key is no link, as the site's name is, and a value has no heading, as the page's content has."""
    if len(element) == 2 and not next(own_texts(element), None) and (key := _key(page, element[0])):
        is_link = any(anchor.get("href") for anchor in element[0].iter("a"))
        if not is_link and next(element[1].iter("main", "h1", "h2"), None) is None:
            yield key, [Slot(element[1])]


def _classed(page: Page, element: Element) -> _Found:
    """The first of its kind, with the neighbours that are like it."""
    name = element.get("itemprop") or by_class(element.get("class", ""))
    if (
        name
        and element.tag not in ("html", "body", "main", "article")
        and page.ends[element] - page.starts[element] < 30
    ):
        alike = (
            e for e in islice(element.itersiblings(), 60) if (e.tag, role(e)) == (element.tag, role(element))
        )
        yield re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name), [Slot(element), *map(Slot, alike)]


_FINDERS = (
    (Evidence.ROW, _rows),
    (Evidence.LABEL, _labelled),
    (Evidence.LABEL, _lines),
    (Evidence.GUESS, _neighbours),
    (Evidence.CLASS, _classed),
)


def _key(page: Page, element: Element) -> str:
    text = Slot(element).text() if page.ends[element] - page.starts[element] <= 3 else ""
    match = _LABEL.fullmatch(text) if len(text) <= _MAX_KEY else None
    return match[1] if match else ""


def _is_label(page: Page, element: Element) -> bool:
    if not _key(page, element):
        return False
    return Slot(element).text().endswith(":") or (element.tail or "").lstrip().startswith(":")


def _items(slot: Slot, key: str) -> list[str]:
    """The links or list items that make up a value, or else its text. Without the key before it."""
    text = re.sub(rf"^(?:{re.escape(key)})? ?: ?", "", slot.text())[:MAX_VALUE]
    for name in ("li", "a", "span"):
        parts = [Slot(e).text() for child in slot.children() for e in child.iter(name)]
        parts = [part for part in parts[:100] if any(map(str.isalpha, part)) and part != key]
        rest = text
        for part in parts:
            rest = rest.replace(part, "", 1)
        if len(parts) > 1 and _FILLER.fullmatch(rest) and (name != "span" or rest.strip()):
            return [part.strip(" ,;") for part in parts]
    return [text] if text else []


def _place(element: Element) -> str:
    return " ".join(
        f"{tag(e)}.{role(e) * (at > 1)}"
        for at, e in enumerate([element, *islice(element.iterancestors(), 3)])
    )
