"""What can be said about a slot's surroundings. A clue is one such fact: a probe and what it saw.

Every probe looks at a bounded number of nodes, which keeps applying a wrapper linear in the page.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from itertools import islice, takewhile

from portal_wrapping.wrappers.page import RUNS, Element, Page, Slot, tag, tidy

Clue = tuple[str, str]

_NOTHING = ("nothing",)
_NAMING_ATTRIBUTES = frozenset({"itemprop", "role", "property", "name", "rel", "data-testid", "headers"})
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")
_FIXED_TEXT = 40  # characters; longer text is content, not a heading
_HORIZON = 40
_MAX_NAMES = 150


class Context:
    """Probes one page, and remembers what many slots have in common."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._traits: dict[Element, list[str]] = {}
        self._inside: dict[Element | None, frozenset[str]] = {None: frozenset()}
        self._numbers: dict[Element, int] = {}
        self._texts: dict[int, list[str]] = {}
        self._clues: dict[Slot, frozenset[Clue]] = {}

    def clues(self, slot: Slot) -> frozenset[Clue]:
        if slot not in self._clues:
            seen = ((name, value) for name, probe in PROBES.items() for value in probe(self, slot))
            self._clues[slot] = frozenset(seen)
        return self._clues[slot]

    def traits(self, element: Element) -> list[str]:
        """An element's tag, classes, id and attributes, written as in CSS."""
        if (traits := self._traits.get(element)) is None:
            traits = self._traits[element] = [tag(element)]
            for name, value in element.items()[:_HORIZON]:
                if name == "class":
                    traits += [f".{word}" for word in value.split()[:_HORIZON]]
                elif name == "id":
                    traits.append(f"#{_DIGITS.sub('0', value)}")
                else:
                    traits.append(f"[{name}={value}]" if name in _NAMING_ATTRIBUTES else f"[{name}]")
        return traits

    def inside(self, element: Element) -> frozenset[str]:
        """The tags and names of an element's ancestors, outermost first up to a limit."""
        unknown = list(takewhile(lambda ancestor: ancestor not in self._inside, element.iterancestors()))
        for ancestor in reversed(unknown):
            outer = self._inside[ancestor.getparent()]
            names = [trait for trait in self.traits(ancestor) if trait[0] != "[" or "=" in trait]
            self._inside[ancestor] = outer.union(names) if len(outer) < _MAX_NAMES else outer
        return self._inside[element.getparent()]

    def number(self, element: Element) -> int:
        """The element's number among its siblings of the same tag."""
        if element not in self._numbers:
            parent = element.getparent()
            counts = Counter[object]()
            for sibling in [element] if parent is None else parent:
                counts[sibling.tag] += 1
                self._numbers[sibling] = counts[sibling.tag]
        return self._numbers[element]

    def fixed_text(self, index: int) -> list[str]:
        """The page's text node of this number, if it is short enough to be the template's."""
        if (found := self._texts.get(index)) is None:
            text = tidy(self.page.texts[index]) if 0 <= index < len(self.page.texts) else ""
            found = self._texts[index] = [_DIGITS.sub("0", text)] if 0 < len(text) <= _FIXED_TEXT else []
        return found


def _ancestor(slot: Slot, height: int) -> Element | None:
    element: Element | None = slot.element
    while height and element is not None:
        element, height = element.getparent(), height - 1
    return element


def _is(height: int, context: Context, slot: Slot) -> Collection[str]:
    element = _ancestor(slot, height)
    return () if element is None else context.traits(element)


def _follows(height: int, context: Context, slot: Slot) -> Collection[str]:
    element = _ancestor(slot, height)
    return _neighbour(context, None if element is None else element.getprevious())


def _precedes(height: int, context: Context, slot: Slot) -> Collection[str]:
    element = _ancestor(slot, height)
    return _neighbour(context, None if element is None else element.getnext())


def _neighbour(context: Context, element: Element | None) -> Collection[str]:
    return _NOTHING if element is None else [trait for trait in context.traits(element) if trait[0] != "["]


def _number(height: int, context: Context, slot: Slot) -> Collection[str]:
    element = _ancestor(slot, height)
    return () if element is None else [f"{tag(element)} {context.number(element)}"]


def _runs(context: Context, slot: Slot) -> Collection[str]:
    if slot.kind not in RUNS:
        return ()
    after, until = _neighbour(context, slot.after), _neighbour(context, slot.until)
    return [*(f"after {trait}" for trait in after), *(f"until {trait}" for trait in until)]


def _path(_: Context, slot: Slot) -> Collection[str]:
    paths = [tag(slot.element)]
    for ancestor in islice(slot.element.iterancestors(), 7):
        paths.append(f"{tag(ancestor)} > {paths[-1]}")
    return paths[1:]


def _inside(context: Context, slot: Slot) -> Collection[str]:
    return context.inside(slot.element)


def _holds(context: Context, slot: Slot) -> Collection[str]:
    children = islice(slot.children(), 4)
    return {trait for child in children for trait in _neighbour(context, child)} or _NOTHING


def _text_before(distance: int, context: Context, slot: Slot) -> Collection[str]:
    return context.fixed_text(context.page.span(slot)[0] - distance)


def _text_after(context: Context, slot: Slot) -> Collection[str]:
    return context.fixed_text(context.page.span(slot)[1])


def _heading(context: Context, slot: Slot) -> Collection[str]:
    """The texts that open the enclosing elements: a row's key, a section's heading."""
    own = context.page.span(slot)[0]
    starts = {context.page.starts[e] for e in (slot.element, *islice(slot.element.iterancestors(), 3))}
    return [text for start in starts if start < own for text in context.fixed_text(start)]


def _looks(_: Context, slot: Slot) -> Collection[str]:
    text = tidy("".join(islice(slot.pieces(), _HORIZON))[:1000])
    form = _LETTERS.sub("a", _DIGITS.sub("0", text[:_FIXED_TEXT]))
    length = "short" if len(text) < 20 else "medium" if len(text) < 90 else "long"
    return [length, f"{form[:1]}...", f"{form[:3]}...", *([form] if len(text) <= _FIXED_TEXT else [])]


def _starts(context: Context, slot: Slot) -> Collection[str]:
    texts = () if slot.is_attribute else context.fixed_text(context.page.span(slot)[0])
    return [text.partition(" ")[0] for text in texts]


_LEVELS = ("element", "parent", "ancestor 2", "ancestor 3", "ancestor 4")

Probe = Callable[[Context, Slot], Collection[str]]

TEXT_PROBES: dict[str, Probe] = {
    "text before is": partial(_text_before, 1),
    "second text before is": partial(_text_before, 2),
    "text after is": _text_after,
    "heading is": _heading,
    "value starts with": _starts,
}
PROBES: dict[str, Probe] = {
    **{f"{level} is": partial(_is, height) for height, level in enumerate(_LEVELS)},
    **{f"{level} follows": partial(_follows, height) for height, level in enumerate(_LEVELS[:3])},
    **{f"{level} precedes": partial(_precedes, height) for height, level in enumerate(_LEVELS[:3])},
    **{f"{level} is number": partial(_number, height) for height, level in enumerate(_LEVELS[:3])},
    "runs": _runs,
    "path is": _path,
    "inside": _inside,
    "holds": _holds,
    "value looks": _looks,
    **TEXT_PROBES,
}
COSTLY_PROBES = frozenset({"path is", "value looks", "holds"})
