"""Finds every slot of a page that could be the place of a given value."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import islice

from lxml import etree

from portal_wrapping.wrappers.cuts import splits_word
from portal_wrapping.wrappers.page import RUNS, WHOLE, Element, Page, Slot, common_ancestor, slots_of, squeeze

_MAX_PARTS = 1000


class Locator:
    """Lays the page's visible text end to end, so that each slot is a span of one string."""

    def __init__(self, page: Page, wanted: Collection[str]) -> None:
        self._starts: dict[Element, int] = {}
        self._ends: dict[Element, int] = {}
        self._offsets: list[int] = []
        self._owners: list[Element] = []
        self._text = "".join(self._read(page.root))
        self._attributes = [
            (Slot(element, f"@{name}"), squeeze(value))
            for element in page.order
            for name, value in element.items()
            if name not in ("class", "style")
        ]
        self._exact = self._index(page, {squeeze(value) for value in wanted})

    def exact(self, value: str) -> list[Slot]:
        """The slots that hold the value and nothing else."""
        return self._exact.get(squeeze(value), [])

    def containing(self, value: str) -> list[Slot]:
        """The smallest slots that hold the value among other text."""
        value = squeeze(value)
        spans = islice(self._occurrences(value), _MAX_PARTS)
        slots = list(dict.fromkeys(slot for span in spans for slot in self._around(*span)))
        if not slots:
            return [slot for slot, text in self._attributes if value in text][:_MAX_PARTS]
        return [slot for slot in slots if _holds_words(slot.text(), value)] or slots

    def nearest(self, value: str) -> str | None:
        """The text most like a value that is not there, for the message."""
        spans = ((element, self.span(Slot(element))) for element in self._starts)
        size = len(squeeze(value))
        texts = (Slot(element).text() for element, (start, end) in spans if size / 2 < end - start < 2 * size)
        return next(iter(get_close_matches(value[:300], list(islice(texts, 2000)), n=1, cutoff=0.75)), None)

    def span(self, slot: Slot) -> tuple[int, int]:
        start = self._starts[slot.element] if slot.after is None else self._ends[slot.after]
        return start, self._ends[slot.element] if slot.until is None else self._starts[slot.until]

    def _read(self, root: Element) -> Iterator[str]:
        offset = 0
        for event, element in etree.iterwalk(root, events=("start", "end")):
            opening = event == "start"
            (self._starts if opening else self._ends)[element] = offset
            owner = element if opening else element.getparent()
            if owner is not None and (text := squeeze((element.text if opening else element.tail) or "")):
                self._offsets.append(offset)
                self._owners.append(owner)
                offset += len(text)
                yield text

    def _index(self, page: Page, wanted: set[str]) -> dict[str, list[Slot]]:
        lengths = set(map(len, wanted))
        index = defaultdict(list)
        for slot in (slot for element in page.order for slot in _text_slots(element)):
            start, end = self.span(slot)
            if end - start in lengths and (text := self._text[start:end]) in wanted:
                index[text].append(slot)
        for slot, text in self._attributes:
            if text in wanted:
                index[text].append(slot)
        return index

    def _occurrences(self, value: str) -> Iterator[tuple[int, int]]:
        start = -1
        while (start := self._text.find(value, start + 1)) >= 0:
            yield start, start + len(value)

    def _around(self, start: int, end: int) -> Iterator[Slot]:
        element = common_ancestor(
            self._owners[bisect_right(self._offsets, at) - 1] for at in (start, end - 1)
        )
        for slot in _text_slots(element):
            first, last = self.span(slot)
            if first <= start and end <= last:
                yield slot


def _text_slots(element: Element) -> Iterator[Slot]:
    for kind in (WHOLE, *RUNS) if len(element) else (WHOLE,):
        yield from slots_of(element, kind)


def _holds_words(text: str, value: str) -> bool:
    """Whether the value stands in the text as whole words, as far as white space lets us tell."""
    start = text.find(value)
    return start < 0 or not splits_word(text, start, start + len(value)) or text.count(value) > 1
