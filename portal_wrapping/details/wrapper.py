"""The wrapper that is induced from records' own pages: which of their pairs are the record's."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from portal_wrapping.details.metadata import declared_pairs
from portal_wrapping.details.pairs import Evidence, Pair, visible_pairs
from portal_wrapping.field_names import by_class
from portal_wrapping.wrappers import Record, WrapperError
from portal_wrapping.wrappers.pages.page import Page

FORMAT = 1
MAX_FIELDS = 60

_MIN_SHARE = 0.3  # of the pages that have a key
_MIN_PLACE_SHARE = 0.7
_MAX_CONSTANT_WORDS = 4  # a longer text that all pages share is the site's
_KEYED = (Evidence.ROW, Evidence.LABEL)


@dataclass(frozen=True)
class PairWrapper:
    keys: tuple[str, ...]
    places: tuple[str, ...] = ()  # where any pair is the record's, such as a row that the samples lacked
    fixed: tuple[str, ...] = ()  # keys of the site's template

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key.partition(" ")[2] for key in self.keys))

    def apply(self, html: str) -> list[Record]:
        """One record, or none."""
        found: dict[str, tuple[str, ...]] = {}
        rows: set[str] = set()
        for pair in filter(self._takes, _pairs(html)):
            if pair.name in rows and pair.evidence is Evidence.ROW:  # a row for each author
                found[pair.name] = tuple(dict.fromkeys(found[pair.name] + pair.values))
            elif len(found) < MAX_FIELDS and (pair.evidence in _KEYED or pair.values not in found.values()):
                found.setdefault(pair.name, pair.values)
                rows |= {pair.name} if pair.evidence is Evidence.ROW else set()
        record = {name: list(values) if len(values) > 1 else values[0] for name, values in found.items()}
        return [record] if record else []

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if data.get("format") != FORMAT:
            raise WrapperError(f"The wrapper has format {data.get('format')!r}; this version reads {FORMAT}.")
        return cls(tuple(data["keys"]), tuple(data["places"]), tuple(data["fixed"]))

    def _takes(self, pair: Pair) -> bool:
        if pair.key in self.keys:
            return True
        is_usual = pair.evidence in _KEYED and by_class(pair.name) == pair.name
        return pair.key not in self.fixed and (is_usual or f"{pair.evidence} {pair.place}" in self.places)


def induce_details(pages: Sequence[str], other: str | None = None) -> PairWrapper:
    """From the pages of a few records. `other` is a page of the site that shows none."""
    template = set(map(_outline, _pairs(other or "")))
    found = [_pairs(html) for html in pages]
    by_key: defaultdict[str, dict[int, Pair]] = defaultdict(dict)
    for number, pairs in enumerate(found):
        for pair in pairs:
            by_key[pair.key].setdefault(number, pair)
    fixed = [key for key, own in by_key.items() if template.issuperset(map(_outline, own.values()))]
    keys = [key for key, own in by_key.items() if key not in fixed and _is_field([*own.values()], len(pages))]
    places = defaultdict[str, Counter[str]](Counter)
    for pair in (
        pair for pairs in found for pair in pairs if pair.place and pair.evidence is not Evidence.CLASS
    ):
        places[f"{pair.evidence} {pair.place}"][pair.key] += 1
    tables = [place for place, counts in places.items() if _is_table(counts, keys)]
    return PairWrapper(tuple(sorted(keys)), tuple(sorted(tables)), tuple(sorted(fixed)))


def _outline(pair: Pair) -> tuple[str, str]:
    """Without its numbers, since the site's own pairs may count visitors or tell the time."""
    return pair.key, re.sub(r"\d+", "0", " ".join(pair.values))


def _is_field(pairs: Sequence[Pair], pages: int) -> bool:
    """A key recurs. What the page does not present as a key must also have values that differ."""
    evidence, is_varied = pairs[0].evidence, len({pair.values for pair in pairs}) > 1
    is_notice = not is_varied and len(pairs) > 1 and len(pairs[0].values[0].split()) > _MAX_CONSTANT_WORDS
    if evidence in _KEYED and not is_notice:
        return len(pairs) >= max(_MIN_SHARE * pages, min(2, pages))
    return is_varied and len(pairs) >= (2 * _MIN_SHARE if evidence is Evidence.GUESS else _MIN_SHARE) * pages


def _is_table(counts: Counter[str], keys: Sequence[str]) -> bool:
    known = [count for key, count in counts.items() if key in keys]
    return len(known) > 1 and sum(known) >= _MIN_PLACE_SHARE * counts.total()


def _pairs(html: str) -> list[Pair]:
    try:
        page = Page(html)
    except WrapperError:
        return []
    return [*visible_pairs(page), *declared_pairs(page, html)]
