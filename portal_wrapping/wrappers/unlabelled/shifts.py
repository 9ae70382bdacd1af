"""Where a record lacks a part, the next moves into its place. Its key or its kind still tells them apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from portal_wrapping.field_names import by_kind
from portal_wrapping.wrappers.pages.lines import KEYED
from portal_wrapping.wrappers.pages.page import WHOLE, Slot
from portal_wrapping.wrappers.pages.tables import CELLS

Path = tuple[tuple[str, int], ...]
"""From a record's top to a slot: each element's tag, and its number among the siblings with that tag."""

Placed = Sequence[tuple[Path, Slot]]

_KEY = re.compile(r"([^\W\d][\w ]{0,24}?) ?:$|\b([Bb]y|[Vv]on)$")
_KINDS = {"date": "date", "age": "date", "year": "year", "price": "price"}
_MAX_FACT = 45  # characters
_MIN_SHARE = 0.15  # of the records that have a key or a kind

_Sibling = tuple[int, Path, Slot, str]  # its record's number, and its sign


def key_before(slot: Slot) -> str:
    """The words before a colon, or the "by", that introduce the slot."""
    match = _KEY.search(_introduction(slot)[-30:])
    return match[1] or match[2] if match else ""


def signs(records: Sequence[Placed]) -> dict[Slot, tuple[Hashable, str]]:
    """For the slots whose place is unreliable: their place among those with the same sign, and the sign."""
    families = defaultdict[Hashable, list[_Sibling]](list)
    for number, placed in enumerate(records):
        for path, slot in placed:
            families[_family(path)].append((number, path, slot, _sign(slot)))
    found: dict[Slot, tuple[Hashable, str]] = {}
    for family, every in families.items():
        if _is_shifted(siblings := list(_without_rare_signs(every, len(records)))):
            counts = Counter[tuple[int, str]]()
            for number, _, slot, sign in siblings:
                counts[number, sign] += 1
                found[slot] = (family, counts[number, sign]), sign
    return found


def _family(path: Path) -> Hashable:
    """A cell keeps its column."""
    return tuple(step if step[0] in CELLS else step[0] for step in path)


def _sign(slot: Slot) -> str:
    """A key with its colon, a kind, or ""."""
    text = slot.text()
    if key := key_before(slot) or (keyed[1] if (keyed := KEYED.match(text[:_MAX_FACT])) else ""):
        return f"{key}:"
    return _KINDS.get(by_kind([text]), "") if len(text) <= _MAX_FACT else ""


def _without_rare_signs(siblings: Sequence[_Sibling], records: int) -> Iterator[_Sibling]:
    counts = Counter(sign for *_, sign in siblings)
    for number, path, slot, sign in siblings:
        yield number, path, slot, sign if counts[sign] >= max(2, _MIN_SHARE * records) else ""


def _is_shifted(siblings: Sequence[_Sibling]) -> bool:
    """Whether one place has several signs, and not just since some dates say "yesterday"."""
    by_place = defaultdict[Path, set[str]](set)
    for _, path, _, sign in siblings:
        by_place[path].add(sign)
    unkeyed = [(number, sign) for number, _, _, sign in siblings if not sign.endswith(":")]
    places = max(Counter(number for number, _ in unkeyed).values(), default=0)
    return any(len(seen) > 1 for seen in by_place.values()) and _columns(Counter(unkeyed)) <= places


def _columns(counts: Mapping[tuple[int, str], int]) -> int:
    """How many it takes to give each sign its own. `counts` are by record and sign."""
    return len({(sign, nth) for (_, sign), count in counts.items() for nth in range(count)})


def _introduction(slot: Slot) -> str:
    if slot.kind != WHOLE:
        return "" if slot.after is None else Slot(slot.after).text()
    parent = slot.element.getparent()
    if parent is None:
        return ""
    before = slot.element.getprevious()
    if slot.element.tag == "dd" and before is not None and before.tag == "dt":
        return f"{Slot(before).text().rstrip(':')}:"
    return Slot(parent, "line", None, slot.element).text()
