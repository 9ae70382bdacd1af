"""Finds every slot of a page that could be the place of a given value."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import accumulate, islice

from portal_wrapping.wrappers.pages.cuts import splits_word
from portal_wrapping.wrappers.pages.dom import common_ancestor
from portal_wrapping.wrappers.pages.page import RUNS, WHOLE, Element, Page, Slot, slots_of, squeeze

_MAX_PARTS = 1000


class Locator:
    """Concatenates the page's visible text, so that each slot is a span of one string."""

    def __init__(self, page: Page, wanted: Collection[str]) -> None:
        self._page = page
        texts = [squeeze(text) for text in page.texts]
        self._text = "".join(texts)
        self._offsets = [0, *accumulate(map(len, texts))]
        self._owners = dict(_owners(page))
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
        """The page's closest text to a value that was not found, for the error message."""
        spans = ((element, self.span(Slot(element))) for element in self._page.order)
        size = len(squeeze(value))
        texts = (Slot(element).text() for element, (start, end) in spans if size / 2 < end - start < 2 * size)
        return next(iter(get_close_matches(value[:300], list(islice(texts, 2000)), n=1, cutoff=0.75)), None)

    def span(self, slot: Slot) -> tuple[int, int]:
        start, end = self._page.span(slot)
        return self._offsets[start], self._offsets[end]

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
        element = common_ancestor(self._owners[bisect_right(self._offsets, n) - 1] for n in (start, end - 1))
        for slot in _text_slots(element):
            first, last = self.span(slot)
            if first <= start and end <= last:
                yield slot


def _owners(page: Page) -> Iterator[tuple[int, Element]]:
    """Each text node's number, with the element that it belongs to."""
    for element in page.order:
        if (element.text or "").strip():
            yield page.starts[element], element
        yield from ((page.ends[child], element) for child in element if (child.tail or "").strip())


def _text_slots(element: Element) -> Iterator[Slot]:
    for kind in (WHOLE, *RUNS) if len(element) else (WHOLE,):
        yield from slots_of(element, kind)


def _holds_words(text: str, value: str) -> bool:
    """Whether the value occurs as whole words. True if different white space makes that unclear."""
    start = text.find(value)
    return start < 0 or not splits_word(text, start, start + len(value)) or text.count(value) > 1
