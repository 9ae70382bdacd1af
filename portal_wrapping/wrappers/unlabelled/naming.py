"""Decides which columns of discovered records are fields, and what they are called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean

from portal_wrapping.field_names import by_class, by_word, free_name
from portal_wrapping.wrappers.pages.dom import ancestry, link, own_texts
from portal_wrapping.wrappers.pages.lines import KEYED
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import BLOCKS, WHOLE, Element, Slot
from portal_wrapping.wrappers.unlabelled.columns import ADDRESS, Column, find_columns
from portal_wrapping.wrappers.unlabelled.fields import Field, fields_of, is_recognized
from portal_wrapping.wrappers.unlabelled.regions import Region
from portal_wrapping.wrappers.unlabelled.titles import title_column

STANDARD = ("title", "url", "snippet")

_MAX_EXTRA_FIELDS = 20
_MIN_OWN_LINKS = 0.8
_SNIPPET = re.compile(r"snippet|descr|abstract|summary|excerpt|teaser", re.IGNORECASE)
_EMPHASES = [(name, WHOLE) for name in ("b", "strong", "mark")]
_SEVERAL = re.compile(r"authors?|autor(?:en)?|tags?|genres?|keywords|categories")


def name_fields(regions: Sequence[Region]) -> list[list[Mark]]:
    """For each region its marks: title, url and snippet as far as it has them, then further fields."""
    columns = find_columns(regions)
    if not columns:
        return [[] for _ in regions]
    title = title_column(columns, regions)
    named = {"title": title.slots, "url": _links(title, regions)}
    prose = [column for column in columns if not column.overlaps(title)]
    rest = [column for column in find_columns(regions, by_content=True) if not column.overlaps(title)]
    if (snippet := max(prose, key=_snippet_score, default=None)) and _snippet_score(snippet):
        named["snippet"] = snippet.slots
        rest = [column.without(snippet) for column in rest if not column.overlaps(snippet)]
    marks: list[list[Mark]] = [[] for _ in regions]
    for n in title.slots:
        marks[n] = [Mark(label, slots[n], slots[n].text()) for label, slots in named.items() if n in slots]
        if title.is_ranked:
            marks[n][0] = marks[n][0]._replace(value=marks[n][0].value.split(" ", 1)[-1])
    fields = list(_distinct_fields(_extra_fields(rest, len(regions))))
    taken, labels = {*STANDARD}, {field.name for field in fields}
    for field in fields:
        is_sender = by_word(field.name) and labels.isdisjoint(("to", "nach", "bis", "author"))
        taken.add(name := free_name(by_word(field.name) if is_sender else field.name, taken))
        for n in title.slots:
            marks[n] += [Mark(name, slot, value) for slot, value in field.values.get(n, ())]
    return marks


def list_fields(records: Sequence[Sequence[Mark]]) -> set[str]:
    """Those that a record has several times, or may well have, such as links to its authors."""
    counts = (Counter(mark.label for mark in record) for record in records)
    linked = {mark.label for record in records for mark in record if mark.slot.source == ("a", WHOLE)}
    repeated = {label for count in counts for label in count if count[label] > 1}
    return repeated | set(filter(_SEVERAL.fullmatch, linked))


def _snippet_score(column: Column) -> float:
    called = column.called(_SNIPPET)
    if not called and (column.length < 25 or (column.length < 120 and is_recognized(column))):
        return 0
    if _has_keyed_lines(column):
        return 0
    # Where lines with links follow the prose in one element, the prose alone is the snippet.
    mixed = mean(
        {"a", "br"} <= {e.tag for child in slot.children() for e in child.iter()} for slot in column.sample
    )
    prose = min(column.length, 200) * column.letter_share * column.variety * (1 - mixed / 2)
    return prose * len(column.slots) * (1 + called)


def _has_keyed_lines(column: Column) -> bool:
    are_lines = mean(any(child.tag == "br" for child in slot.children()) for slot in column.sample) > 0.5
    return are_lines and all(KEYED.match(text[:100]) for text in column.texts)


def _links(title: Column, regions: Sequence[Region]) -> dict[int, Slot]:
    """The title's link or, where titles are plain text, the record's first."""
    anchors = {number: link(slot.element) for number, slot in title.slots.items()}
    if 2 * sum(anchor is not None for anchor in anchors.values()) < len(anchors):
        anchors = _first_links(title, regions)
    return {number: Slot(anchor, "@href") for number, anchor in anchors.items() if anchor is not None}


def _first_links(title: Column, regions: Sequence[Region]) -> dict[int, Element | None]:
    """None of them if they lead to what records share, such as their authors or tags."""
    anchors = {number: next(_anchors(regions[number]), None) for number in title.slots}
    found = {(a.get("href"), title.slots[n].text()): a for n, a in anchors.items() if a is not None}
    is_shared = len({href for href, _ in found}) < _MIN_OWN_LINKS * len(found)
    classes = (" ".join(e.get("class", "") for e in ancestry(a)[:2]) for a in found.values())
    is_named = 2 * sum(bool(_SEVERAL.fullmatch(by_class(each))) for each in classes) > len(found)
    return {} if is_shared or is_named else anchors


def _anchors(region: Region) -> Iterator[Element]:
    return (a for element in region.elements for a in element.iter("a") if link(a) is a)


def _distinct_fields(columns: Sequence[Column]) -> Iterator[Field]:
    """The second items of a list are a column too, but no further field."""
    taken: set[Slot] = set()
    for column in columns:
        if 2 * len(taken.intersection(column.slots.values())) <= len(column.slots):
            yield from (fields := fields_of(column))
            taken.update(slot for field in fields for own in field.values.values() for slot, _ in own)


def _extra_fields(columns: Sequence[Column], records: int) -> list[Column]:
    """The columns that hold values, in page order. Of nested columns, only the innermost is kept."""
    chosen: list[Column] = []
    useful = [column for column in columns if len(column.slots) >= records / 2 and _is_value(column)]
    for column in sorted(useful, key=lambda column: (-len(column.slots), column.length)):
        if len(chosen) < _MAX_EXTRA_FIELDS and not any(map(column.overlaps, chosen)):
            chosen.append(column)
    return [column for column in columns if column in chosen]


def _is_value(column: Column) -> bool:
    if column.is_ranked and not any(" " in text for text in column.texts):
        return False
    if column.heading:
        return column.sample[0].source in (("td", WHOLE), ("th", WHOLE))
    texts = column.texts
    is_fixed = len(texts) > 1 and len(set(texts)) == 1 and not column.key
    is_address = all(ADDRESS.match(text[:300]) for text in texts)
    is_key = all(
        text.endswith(":") or (slot.element.tail or "").startswith(":") or slot.source == ("dt", WHOLE)
        for text, slot in zip(texts, column.sample, strict=True)
    )
    has_text = any(map(str.isalnum, "".join(texts)))
    return has_text and not (
        is_fixed or is_address or is_key or _is_fragment(column) or _is_highlight(column)
    )


def _is_fragment(column: Column) -> bool:
    """Whether the slots are highlighted words in a text that varies."""
    inline = [s.element for s in column.sample if s.kind == WHOLE and s.element.tag not in {"a", *BLOCKS}]
    around = {tuple(own_texts(parent)) for element in inline for parent in ancestry(element)[1:2]}
    return len(around) > max(2, len(column.sample) / 4)


def _is_highlight(column: Column) -> bool:
    """Whether the slots are the query's words, which are the same in most records of a page."""
    if column.label or any(slot.source not in _EMPHASES for slot in column.sample):
        return False
    pages = {slot.element.getroottree().getroot() for slot in column.sample}
    return len({text.casefold()[:4] for text in column.texts}) <= len(pages) <= len(column.sample) / 3
