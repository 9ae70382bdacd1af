"""Facts about a page's elements and texts, computed only when a probe asks for them.

A template repeats itself, so each fact is cached both by element and by the inputs it is computed from.
"""

import re
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any, TypeVar

from portal_wrapping.wrappers.pages.page import Element, Page, tag, tidy
from portal_wrapping.wrappers.pages.tables import Tables

Seen = tuple[str, ...] | frozenset[str]
Fact = TypeVar("Fact")
_AsCss = Callable[[tuple[str, str]], tuple[str, ...]]

NOTHING = ("nothing",)
DIGITS = re.compile(r"\d+")
MAX_FIXED_TEXT = 40  # characters; longer text is content, not a heading
MAX_ITEMS = 40

_WORDS = re.compile(r"\w+")
_NAMING_ATTRIBUTES = frozenset({"itemprop", "role", "property", "name", "rel", "data-testid", "headers"})
_MAX_NAMES = 150
_MAX_ANCESTORS = 7


class PageFacts:
    def __init__(self, page: Page) -> None:
        self.page = page
        attributes = cache(_as_css)
        self.traits = cache(partial(_traits, attributes))
        self.names = cache(partial(_names, attributes))
        self.inherited_traits = _Inherited(frozenset[str](), self.traits, _inherit_traits).__getitem__
        self.tags = _Inherited("", tag, _tags).__getitem__
        self.paths = cache(_paths)
        self.number = _Numbers({None: ()}).__getitem__
        self.fixed_text = cache(partial(fixed_text, page.texts))
        tables = Tables()
        self.column = cache(partial(_column, tables))
        self.column_heading = cache(partial(_column_heading, tables))


class _Inherited(dict[Element | None, Fact]):
    """A cache of facts that are computed from the parent's fact and a property of the element itself."""

    def __init__(
        self, outermost: Fact, own: Callable[[Element], Hashable], extend: Callable[[Fact, Any], Fact]
    ) -> None:
        self[None] = outermost
        self._own, self._extend = own, cache(extend)

    def __missing__(self, element: Element) -> Fact:
        unknown = [element]
        while (parent := unknown[-1].getparent()) is not None and parent not in self:
            unknown.append(parent)
        fact = self[parent]
        for each in reversed(unknown):
            fact = self[each] = self._extend(fact, self._own(each))
        return fact


class _Numbers(dict[Element | None, Seen]):
    """An element's tag, and its number among the siblings that share it."""

    def __missing__(self, element: Element) -> Seen:
        parent = element.getparent()
        counts: dict[object, int] = {}
        for sibling in [element] if parent is None else parent:
            name = sibling.tag
            counts[name] = number = counts.get(name, 0) + 1
            self[sibling] = (f"{name!s} {number}",)
        return self[element]


def _column(tables: Tables, cell: Element | None) -> Seen:
    return () if cell is None else (str(tables.column(cell)),)


def _column_heading(tables: Tables, cell: Element | None) -> Seen:
    """Only the words count, since the sorted column often has an arrow."""
    words = [] if cell is None else _WORDS.findall(tables.heading(cell)[:MAX_FIXED_TEXT])
    return (" ".join(words),) if words else ()


def _traits(as_css: _AsCss, element: Element | None) -> tuple[str, ...]:
    """An element's tag, classes, id and attributes."""
    return () if element is None else sum(map(as_css, element.items()[:MAX_ITEMS]), (tag(element),))


def _names(as_css: _AsCss, element: Element | None) -> tuple[str, ...]:
    """An element's tag, classes and id."""
    if element is None:
        return NOTHING
    pairs = element.items()[:MAX_ITEMS]
    return sum([as_css(pair) for pair in pairs if pair[0] in ("class", "id")], (tag(element),))


def _as_css(attribute: tuple[str, str]) -> tuple[str, ...]:
    name, value = attribute
    if name == "class":
        return tuple([f".{word}" for word in value.split()[:MAX_ITEMS]])
    if name == "id":
        return (f"#{DIGITS.sub('0', value)}",)
    return (f"[{name}={value}]" if name in _NAMING_ATTRIBUTES else f"[{name}]",)


def _tags(outer: str, own: str) -> str:
    """The nearest tags, from the inside out."""
    return " ".join([own, *outer.split()[: _MAX_ANCESTORS - 1]])


def _paths(outer: str, path: str) -> Seen:
    return tuple([path := f"{name} > {path}" for name in outer.split()])


def _inherit_traits(outer: frozenset[str], traits: Seen) -> frozenset[str]:
    """The tags and names of an element and its ancestors, outermost first up to a limit."""
    if len(outer) >= _MAX_NAMES:
        return outer
    return outer.union([trait for trait in traits if trait[0] != "[" or "=" in trait])


def fixed_text(texts: list[str], index: int) -> tuple[str, ...]:
    """The text node at `index` with its numbers masked, if it is short enough to be template text."""
    text = tidy(texts[index]) if 0 <= index < len(texts) else ""
    return (DIGITS.sub("0", text),) if 0 < len(text) <= MAX_FIXED_TEXT else ()
