"""Decides which columns of discovered records are fields, and what they are called."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from statistics import mean

from portal_wrapping.wrappers.pages.dom import ancestry, link, own_texts
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import BLOCKS, HEADINGS, WHOLE, Element, Slot, tag
from portal_wrapping.wrappers.unlabelled.columns import ADDRESS, Column, find_columns
from portal_wrapping.wrappers.unlabelled.regions import Region

STANDARD = ("title", "url", "snippet")

_MAX_EXTRA_FIELDS = 20
_TITLE = re.compile(r"title|titel|headline|subject|name", re.IGNORECASE)
_SNIPPET = re.compile(r"snippet|descr|abstract|summary|excerpt|teaser", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|\d\d?\.? \w{3,9} \d{4}|\w{3,9} \d\d?, \d{4}")
_YEAR = re.compile(r"\(?(1[5-9]|20)\d\d\)?")
_KEY = re.compile(r"([^\W\d][\w ]{0,24}?) ?:$")


def name_fields(regions: Sequence[Region]) -> list[list[Mark]]:
    """For each region its marks: title, url and snippet as far as it has them, then further fields."""
    columns = find_columns(regions)
    if not columns:
        return [[] for _ in regions]
    title = max(columns, key=lambda column: _title_score(column, regions))
    named = {"title": title.slots, "url": _links(title, regions)}
    rest = [column for column in columns if not column.overlaps(title)]
    if (snippet := max(rest, key=_snippet_score, default=None)) and _snippet_score(snippet):
        named["snippet"] = snippet.slots
        rest = [column for column in rest if not column.overlaps(snippet)]
    for column in _extra_fields(rest, len(regions)):
        name = _name(column)
        choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
        named[next(choice for choice in choices if choice not in (*named, *STANDARD))] = column.slots
    marks: list[list[Mark]] = [[] for _ in regions]
    for n in title.slots:
        marks[n] = [Mark(label, slots[n], slots[n].text()) for label, slots in named.items() if n in slots]
    return marks


def _title_score(column: Column, regions: Sequence[Region]) -> float:
    """A title is in every record, comes early, is a few words long, and is often a link or a heading."""
    offset = mean(
        max(0, regions[n].page.position(slot)[0] - regions[n].page.order[regions[n].elements[0]])
        for n, slot in islice(column.slots.items(), 20)
    )
    signs = (
        1
        + 1.5 * mean(map(_link_score, column.sample))
        + 1.5 * _share(column, 3, lambda element: element.tag in HEADINGS)
        + _called(column, _TITLE)
        + 1 / (1 + offset / 5)
    )
    size = min(1, column.length / 15) ** 0.3 * min(1, 120 / column.length) ** 2
    parents = Counter(tuple(map(tag, ancestry(slot.element)[:2])) for slot in column.sample)
    purity = max(parents.values()) / parents.total()
    coverage = len(column.slots) / len(regions)
    letters = min(1, 0.05 + 2 * column.letter_share)
    return float(signs * size * purity * coverage**2 * column.variety**0.5 * letters)


def _link_score(slot: Slot) -> float:
    """1 for all of a link's text, and less for a part of it or for more than it."""
    anchor = link(slot.element)
    if anchor is None:
        return 0
    text, linked = slot.text(), Slot(anchor).text()
    if anchor in ancestry(slot.element):
        # Highlighted words are a part of a title; a link around a whole record has the title as its part.
        is_fragment = text != linked and next(own_texts(anchor), None)
        return 0.3 if is_fragment else 1 if slot.element is anchor else 0.95
    return 0.9 if text == linked else 0


def _snippet_score(column: Column) -> float:
    called = _called(column, _SNIPPET)
    if column.length < 25 and not called:
        return 0
    # Where lines with links follow the prose in one element, the prose alone is the snippet.
    mixed = mean(
        {"a", "br"} <= {e.tag for child in slot.children() for e in child.iter()} for slot in column.sample
    )
    prose = min(column.length, 200) * column.letter_share * column.variety * (1 - mixed / 2)
    return prose * len(column.slots) * (1 + called)


def _called(column: Column, words: re.Pattern[str]) -> float:
    by_class = _share(column, 2, lambda element: words.search(element.get("class", "")))
    return 1 if words.search(column.heading) else by_class


def _share(column: Column, levels: int, test: Callable[[Element], object]) -> float:
    """The share of slots whose element or a near ancestor passes the test."""
    return mean(any(map(test, ancestry(slot.element)[:levels])) for slot in column.sample)


def _links(title: Column, regions: Sequence[Region]) -> dict[int, Slot]:
    """The title's link or, where titles are plain text, the record's first."""
    anchors = {number: link(slot.element) for number, slot in title.slots.items()}
    if 2 * sum(anchor is not None for anchor in anchors.values()) < len(anchors):
        anchors = {number: next(_anchors(regions[number]), None) for number in anchors}
    return {number: Slot(anchor, "@href") for number, anchor in anchors.items() if anchor is not None}


def _anchors(region: Region) -> Iterator[Element]:
    return (a for element in region.elements for a in element.iter("a") if link(a) is a)


def _extra_fields(columns: Sequence[Column], records: int) -> list[Column]:
    """The columns that hold values, in page order. Of nested columns, only the innermost is kept."""
    chosen: list[Column] = []
    useful = [column for column in columns if len(column.slots) >= records / 2 and _is_value(column)]
    for column in sorted(useful, key=lambda column: (-len(column.slots), column.length)):
        if len(chosen) < _MAX_EXTRA_FIELDS and not any(map(column.overlaps, chosen)):
            chosen.append(column)
    return [column for column in columns if column in chosen]


def _is_value(column: Column) -> bool:
    if column.heading:
        return column.sample[0].source in (("td", WHOLE), ("th", WHOLE))
    texts = column.texts
    is_fixed = len(texts) > 1 and len(set(texts)) == 1 and not _key(column)
    is_address = all(ADDRESS.match(text[:300]) for text in texts)
    is_key = all(
        text.endswith(":") or (slot.element.tail or "").startswith(":")
        for text, slot in zip(texts, column.sample, strict=True)
    )
    has_text = any(map(str.isalnum, "".join(texts)))
    return has_text and not (is_fixed or is_address or is_key or _is_fragment(column))


def _is_fragment(column: Column) -> bool:
    """Whether the slots are highlighted words in a text that varies."""
    inline = [s.element for s in column.sample if s.kind == WHOLE and s.element.tag not in {"a", *BLOCKS}]
    around = {tuple(own_texts(parent)) for element in inline for parent in ancestry(element)[1:2]}
    return len(around) > max(2, len(column.sample) / 4)


def _key(column: Column) -> str:
    """The words before a colon that introduce every value."""
    keys = {match[1] if (match := _KEY.search(_introduction(slot)[-30:])) else "" for slot in column.sample}
    return keys.pop() if len(keys) == 1 else ""


def _introduction(slot: Slot) -> str:
    if slot.kind != WHOLE:
        return "" if slot.after is None else Slot(slot.after).text()
    parent = slot.element.getparent()
    return "" if parent is None else Slot(parent, "line", None, slot.element).text()


def _name(column: Column) -> str:
    element = column.sample[0].element
    own = element.get("itemprop") or next(iter(element.get("class", "").split()), "")
    if words := re.findall(r"[^\W_]+", (column.heading or _key(column) or own).lower()):
        return "_".join(words)[:40]
    if all(map(_YEAR.fullmatch, column.texts)):
        return "year"
    return "date" if all(map(_DATE.search, column.texts)) else "field"
