"""What can be said about a slot's surroundings. A clue is one such fact: a probe and what it saw."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice

from portal_wrapping.wrappers.page import RUNS, Element, Slot, tag, tidy

Clue = tuple[str, str]

_NOTHING = ("nothing",)
_NAMING_ATTRIBUTES = frozenset({"itemprop", "role", "property", "name", "rel", "data-testid", "headers"})
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")
_FIXED_TEXT = 40  # longer text is content, not a heading
_HORIZON = 40  # every probe looks at a bounded number of nodes, which keeps applying linear


class Context:
    """Probes one page, and remembers what many slots have in common."""

    def __init__(self) -> None:
        self._traits: dict[Element, list[str]] = {}
        self._places: dict[Element, int] = {}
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
            for name, value in element.items():
                if name == "class":
                    traits += [f".{word}" for word in value.split()[:_HORIZON]]
                elif name == "id":
                    traits.append(f"#{_DIGITS.sub('0', value)}")
                else:
                    traits.append(f"[{name}={value}]" if name in _NAMING_ATTRIBUTES else f"[{name}]")
        return traits

    def place(self, element: Element) -> int:
        """The element's number among its siblings of the same tag."""
        if element not in self._places:
            parent = element.getparent()
            counts = Counter[str]()
            for sibling in [element] if parent is None else parent:
                counts[tag(sibling)] += 1
                self._places[sibling] = counts[tag(sibling)]
        return self._places[element]


def _ancestor(slot: Slot, height: int) -> Element | None:
    return next(islice(slot.element.iterancestors(), height - 1, None), None) if height else slot.element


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
    return _NOTHING if element is None else [t for t in context.traits(element) if t[0] != "["]


def _number(height: int, context: Context, slot: Slot) -> Collection[str]:
    element = _ancestor(slot, height)
    return () if element is None else [f"{tag(element)} {context.place(element)}"]


def _run_between(context: Context, slot: Slot) -> Collection[str]:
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
    ancestors = islice(slot.element.iterancestors(), _HORIZON)
    return {trait for a in ancestors for trait in context.traits(a) if trait[0] != "[" or "=" in trait}


def _holds(context: Context, slot: Slot) -> Collection[str]:
    children = islice(slot.children(), 4)
    return {trait for child in children for trait in _neighbour(context, child)} or _NOTHING


def _texts_before(slot: Slot) -> Iterator[str | None]:
    """The page's text nodes, backwards from the slot."""
    element, entering = (slot.element, False) if slot.after is None else (slot.after, True)
    while True:
        if entering:
            while (child := next(reversed(element), None)) is not None:
                yield child.tail
                element = child
            yield element.text
        if (previous := element.getprevious()) is not None:
            yield previous.tail
            element, entering = previous, True
        elif (parent := element.getparent()) is not None:
            yield parent.text
            element, entering = parent, False
        else:
            return


def _texts_after(slot: Slot) -> Iterator[str | None]:
    element, entering = (slot.element, False) if slot.until is None else (slot.until, True)
    while True:
        if entering:
            yield element.text
            while (child := next(iter(element), None)) is not None:
                yield child.text
                element = child
        yield element.tail
        if (following := element.getnext()) is not None:
            element, entering = following, True
        elif (parent := element.getparent()) is not None:
            element, entering = parent, False
        else:
            return


def _nearest(texts: Iterator[str | None], skip: int = 0) -> list[str]:
    """The first text that is not blank, if it is short enough to be part of the template."""
    visible = (text for text in islice(texts, _HORIZON) if text and not text.isspace())
    text = tidy(next(islice(visible, skip, None), "")[: 20 * _FIXED_TEXT])
    return [_DIGITS.sub("0", text)] if 0 < len(text) <= _FIXED_TEXT else []


def _heading(_: Context, slot: Slot) -> Collection[str]:
    """The texts that open the enclosing elements: a row's key, a section's heading."""
    enclosing = [slot.element, *islice(slot.element.iterancestors(), 3)]
    own, *others = (_nearest(pieces) for pieces in [slot.pieces(), *(Slot(e).pieces() for e in enclosing)])
    return {text for first in others if first != own for text in first}


def _looks(_: Context, slot: Slot) -> Collection[str]:
    text = tidy("".join(islice(slot.pieces(), _HORIZON))[:1000])
    form = _LETTERS.sub("a", _DIGITS.sub("0", text[:_FIXED_TEXT]))
    length = "short" if len(text) < 20 else "medium" if len(text) < 90 else "long"
    return [length, f"{form[:1]}...", f"{form[:3]}...", *([form] if len(text) <= _FIXED_TEXT else [])]


def _starts(_: Context, slot: Slot) -> Collection[str]:
    return [word for text in _nearest(slot.pieces()) for word in text.split()[:1]]


_LEVELS = ("element", "parent", "ancestor 2", "ancestor 3", "ancestor 4")

_Probe = Callable[[Context, Slot], Collection[str]]

TEXT_PROBES: dict[str, _Probe] = {
    "text before is": lambda _, slot: _nearest(_texts_before(slot)),
    "second text before is": lambda _, slot: _nearest(_texts_before(slot), skip=1),
    "text after is": lambda _, slot: _nearest(_texts_after(slot)),
    "heading is": _heading,
    "value starts with": _starts,
}
PROBES: dict[str, _Probe] = {
    **{f"{level} is": partial(_is, height) for height, level in enumerate(_LEVELS)},
    **{f"{level} follows": partial(_follows, height) for height, level in enumerate(_LEVELS[:3])},
    **{f"{level} precedes": partial(_precedes, height) for height, level in enumerate(_LEVELS[:3])},
    **{f"{level} is number": partial(_number, height) for height, level in enumerate(_LEVELS[:3])},
    "runs": _run_between,
    "path is": _path,
    "inside": _inside,
    "holds": _holds,
    "value looks": _looks,
    **TEXT_PROBES,
}
