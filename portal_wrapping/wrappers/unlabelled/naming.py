"""Decides which columns of discovered records are fields, and what they are called."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from statistics import mean

from portal_wrapping.wrappers.pages.dom import ancestry, link, own_texts
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import BLOCKS, WHOLE, Element, Slot
from portal_wrapping.wrappers.unlabelled.columns import ADDRESS, Column, find_columns
from portal_wrapping.wrappers.unlabelled.regions import Region
from portal_wrapping.wrappers.unlabelled.titles import title_column

STANDARD = ("title", "url", "snippet")

_MAX_EXTRA_FIELDS = 20
_SNIPPET = re.compile(r"snippet|descr|abstract|summary|excerpt|teaser", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|\d\d?\.? \w{3,9} \d{4}|\w{3,9} \d\d?, \d{4}")
_YEAR = re.compile(r"\(?(1[5-9]|20)\d\d\)?")
_KEY = re.compile(r"([^\W\d][\w ]{0,24}?) ?:$")


def name_fields(regions: Sequence[Region]) -> list[list[Mark]]:
    """For each region its marks: title, url and snippet as far as it has them, then further fields."""
    columns = find_columns(regions)
    if not columns:
        return [[] for _ in regions]
    title = title_column(columns, regions)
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


def _snippet_score(column: Column) -> float:
    called = column.called(_SNIPPET)
    if column.length < 25 and not called:
        return 0
    # Where lines with links follow the prose in one element, the prose alone is the snippet.
    mixed = mean(
        {"a", "br"} <= {e.tag for child in slot.children() for e in child.iter()} for slot in column.sample
    )
    prose = min(column.length, 200) * column.letter_share * column.variety * (1 - mixed / 2)
    return prose * len(column.slots) * (1 + called)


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
