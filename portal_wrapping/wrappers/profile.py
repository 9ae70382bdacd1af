"""What a wrapper's samples looked like, so that it can notice when its site has changed."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mean, median

from portal_wrapping.wrappers.pages.dom import own_texts, role
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import Element, Page, Slot, tag
from portal_wrapping.wrappers.unlabelled.discovery import find_records

_MAX_FINGERPRINTS = 1000
_MIN_RECORDS = 3  # fewer records than this prove nothing
_MIN_RECORD_LENGTH = 20  # characters in a record; suggestions and page numbers have fewer


@dataclass(frozen=True)
class FieldProfile:
    filled: int  # records that had the field
    shortest: int
    longest: int
    letters: float  # the mean share of letters in a value
    variety: float  # the share of values that are distinct


@dataclass(frozen=True)
class Profile:
    records: int
    fullest: int  # the most records on one page
    fields: dict[str, FieldProfile]
    template: str  # hashes of the texts around the records, and of their tag paths

    def __post_init__(self) -> None:
        if not all(0 <= field.filled <= self.records for field in self.fields.values()):
            raise ValueError("a field cannot be filled in fewer records than none, or more than all")

    def drift(self, page: Page, records: Sequence[Sequence[Mark]]) -> str | None:
        values = _values(records)
        reasons = (self._change(label, values[label], len(records)) for label in self.fields)
        return next(filter(None, reasons), None) or self._missed(page, records)

    def renamed(self, names: Mapping[str, str]) -> "Profile":
        return replace(self, fields={names[label]: field for label, field in self.fields.items()})

    def _change(self, label: str, values: Sequence[str], records: int) -> str | None:
        usual = self.fields[label]
        lacking = records - len(values)
        chance = (self.records - usual.filled + 1) / (self.records + 2)
        if chance < 0.15 and lacking >= max(0.8 * records, 2) and chance**lacking < 1e-3:
            return f"{label} is empty in {lacking} of {records} records, and nearly never was"
        if min(len(values), usual.filled) < _MIN_RECORDS:
            return None
        length = median(map(len, values))
        if not usual.shortest / 3 - 2 <= length <= usual.longest * 3 + 20:
            return f"{label} has about {length:.0f} characters, and had {usual.shortest} to {usual.longest}"
        if abs((letters := _letters(values)) - usual.letters) > 0.65:
            return f"{label} is {letters:.0%} letters, and was {usual.letters:.0%}"
        if usual.variety > 0.9 and len(values) >= 2 * _MIN_RECORDS and len(set(values)) == 1:
            return f"{label} is the same in all {len(values)} records"
        return None

    def _missed(self, page: Page, records: Sequence[Sequence[Mark]]) -> str | None:
        """Few records mean drift only if the page has a list that is neither extracted nor template."""
        if 2 * len(records) > self.fullest:
            return None
        known = set(self.template.split())

        def is_fixed(element: Element, text: str) -> bool:
            return _fingerprint(text) in known or _place(element) in known

        marked = {mark.slot.element for record in records for mark in record}
        missed = [
            region
            for region in find_records([page], is_fixed)
            if not any(element in marked for top in region.elements for element in top.iter())
            and sum(len(Slot(top).text()) for top in region.elements) >= _MIN_RECORD_LENGTH
        ]
        if len(missed) < max(_MIN_RECORDS, 2 * len(records)):
            return None
        return f"the wrapper finds {len(records)} records on a page that seems to list {len(missed)} more"


def learn_profile(pages: Sequence[MarkedPage]) -> Profile:
    records = [record for page in pages for record in page.records]
    fields = {label: _field(values) for label, values in _values(records).items()}
    # The empty page goes first, so that the limit never cuts it: drift detection must recognise it.
    around = (_surroundings(page) for page in sorted(pages, key=lambda page: len(page.records)))
    template = dict.fromkeys(fingerprint for fingerprints in around for fingerprint in fingerprints)
    fullest = max(len(page.records) for page in pages)
    return Profile(len(records), fullest, fields, " ".join(sorted(islice(template, _MAX_FINGERPRINTS))))


def _field(values: Sequence[str]) -> FieldProfile:
    lengths = [len(value) for value in values]
    variety = round(len(set(values)) / len(values), 2)
    return FieldProfile(len(values), min(lengths), max(lengths), round(_letters(values), 2), variety)


def _values(records: Iterable[Sequence[Mark]]) -> defaultdict[str, list[str]]:
    """For each label, one value from each record that has it."""
    values = defaultdict[str, list[str]](list)
    for record in records:
        for label, value in {mark.label: mark.value for mark in record}.items():
            values[label].append(value)
    return values


def _letters(values: Sequence[str]) -> float:
    return mean(sum(map(str.isalpha, value)) / len(value) for value in values)


def _surroundings(page: MarkedPage) -> Iterator[str]:
    if page.partial and not page.records:
        return
    marked = [page.page.order[mark.slot.element] for mark in page.marks()]
    inside = range(min(marked), max(marked) + 1) if marked else range(0)
    own = {_place(element) for element in islice(page.page.order, inside.start, inside.stop)}
    outside = [e for e in page.page.order if next(own_texts(e), None) and _place(e) not in own]
    yield from map(_place, outside)
    yield from (_fingerprint(text) for element in outside for text in own_texts(element))


def _place(element: Element) -> str:
    around = [element, *islice(element.iterancestors(), 4)]
    return _fingerprint("<".join(f"{tag(e)}.{role(e)}" for e in around))


def _fingerprint(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
