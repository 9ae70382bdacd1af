"""The fields that a column holds: mostly one, but a line such as a byline has several."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from portal_wrapping.field_names import UNNAMED, are_people, as_name, by_class, by_kind, by_plain_class
from portal_wrapping.wrappers.pages.dom import ancestry
from portal_wrapping.wrappers.pages.lines import KEYED, is_signed, parts
from portal_wrapping.wrappers.pages.page import WHOLE, Slot
from portal_wrapping.wrappers.unlabelled.columns import Column

_MAX_ITEMS = 50
_MIN_SHARE = 0.9
_MIN_PART_SHARE = 0.3
_LISTED = re.compile(r"author|autor|tag|genre|keyword|categor|subject", re.IGNORECASE)
_JOINT = re.compile(r"\W*(?:(?:and|und)\W*)?")


@dataclass(frozen=True)
class Field:
    name: str
    values: Mapping[int, Sequence[tuple[Slot, str]]]  # by the record's number


def fields_of(column: Column) -> list[Field]:
    if several := _parts(column) or _exact_date(column):
        return several
    keys = {match[1] if (match := KEYED.fullmatch(text)) else "" for text in column.texts}
    if len(keys) == 1 and len(column.texts) > 1 and (key := keys.pop()) and not column.heading:
        texts = {n: (slot, slot.text().partition(": ")[2]) for n, slot in column.slots.items()}
        return [Field(as_name(key), {n: [pair] for n, pair in texts.items() if pair[1]})]
    rows = {n: [(each, each.text()) for each in _with_siblings(slot)] for n, slot in column.slots.items()}
    return [Field(_name(column), rows)]


def is_recognized(column: Column) -> bool:
    """Whether it is no prose, but a date, a byline, or names or a list under a label."""
    is_called = column.label or by_class(column.sample[0].element.get("class", ""))
    words = " ".join(column.texts).split()
    are_items = 2 * sum(word[0].isupper() or word[-1] in ",;" for word in words) > 1.3 * len(words)
    return bool((is_called and are_items) or by_kind(column.texts) or _parts(column))


def _name(column: Column) -> str:
    element, *around = ancestry(column.sample[0].element)[:2]
    wrapping = [parent for parent in around if all(child.tag in (element.tag, "span") for child in parent)]
    classes = element.get("class", "")
    return (
        as_name(column.label or element.get("itemprop", ""))
        or by_class(classes)
        or by_kind(column.texts)
        or next(filter(None, (by_class(parent.get("class", "")) for parent in wrapping)), "")
        or by_plain_class(classes)
        or UNNAMED
    )


def _parts(column: Column) -> list[Field]:
    """The facts of a line. Without a "by", what stands beside a date is an author if it looks like one."""
    sample = [parts(text) for text in column.texts]
    is_split = any(len(one) > 1 for one in sample) or all(map(is_signed, column.texts))
    if column.heading or not is_split or sum(map(bool, sample)) < _MIN_SHARE * len(sample):
        return []
    unsigned = [
        one["author"]
        for one, text in zip(sample, column.texts, strict=True)
        if "author" in one and not is_signed(text) and not KEYED.search(text)
    ]
    if unsigned and not are_people(unsigned):
        return []
    found = {n: (slot, parts(slot.text())) for n, slot in column.slots.items()}
    counts = Counter(name for _, one in found.values() for name in one)
    return [
        Field(name, {n: [(slot, one[name])] for n, (slot, one) in found.items() if name in one})
        for name, count in counts.items()
        if count >= _MIN_PART_SHARE * len(found)
    ]


def _exact_date(column: Column) -> list[Field]:
    """Where the text is "3 days ago" or "Tuesday", an attribute may have the day."""
    for name in ("datetime", "title") if by_kind(column.texts) != "date" and column.length < 40 else ():
        slots = {n: Slot(s.element, f"@{name}") for n, s in column.slots.items() if s.element.get(name)}
        if (
            len(slots) >= _MIN_SHARE * len(column.slots)
            and by_kind([s.text() for s in slots.values()]) == "date"
        ):
            return [Field(as_name(column.label) or "date", {n: [(s, s.text())] for n, s in slots.items()})]
    return []


def _with_siblings(slot: Slot) -> list[Slot]:
    """The slot, and those like it that follow with no more than a comma or an "and" between."""
    element, found = slot.element, [slot]
    if slot.kind != WHOLE or element.tag not in ("a", "span", "li"):
        return found
    kind, between = (element.tag, element.get("class")), element.tail or ""
    for sibling in islice(element.itersiblings(), 2 * _MAX_ITEMS):
        text = Slot(sibling).text()
        if (sibling.tag, sibling.get("class")) != kind or _JOINT.fullmatch(text):
            between += f" {text} {sibling.tail or ''}"
        elif _JOINT.fullmatch(between[:100]) and _is_alike(slot, Slot(sibling)):
            found.append(Slot(sibling))
            between = sibling.tail or ""
        else:
            break
    return found


def _is_alike(first: Slot, other: Slot) -> bool:
    """Links must lead to the same kind of page. Other neighbours need a class that names their content."""
    if first.element.tag != "a":
        classes = (each.get("class", "") for each in ancestry(first.element)[:2])
        return any(map(_LISTED.search, classes))
    return _page_kind(first.element.get("href", "")) == _page_kind(other.element.get("href", ""))


def _page_kind(href: str) -> str:
    """A link without the value that it ends in, or just its first folder."""
    path, _, query = href.partition("?")
    return (
        f"{path}?{query.partition('=')[0]}"
        if query
        else "/".join(path.rstrip("/").split("/")[:-1][: 4 if "//" in path else 2])
    )
