"""Comparing a page's records with the stored ones. Where many disagree, the page may be misread."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import StatisticsError, correlation, median

from bingo.model.records import Fields, field_text
from portal_wrapping.field_names import by_kind, is_passing

MIN_RECORDS = 3

_MIN_SHARE = 0.6
_MIN_CORRELATION = 0.8
_FEW_VALUES = 3  # as a status has
_NUMBER = re.compile(r"\W{0,2}(\d[\d.,]{0,20})\W{0,2}")

Pair = tuple[Fields, Fields]
"""A record as it is stored, and as it is read now."""


@dataclass(frozen=True)
class Disagreement:
    name: str
    pairs: Sequence[Pair]  # in which this field differs
    compared: int

    def __str__(self) -> str:
        old, new = (field_text(record.get(self.name))[:40] for record in self.pairs[0])
        share = f"{len(self.pairs)} of {self.compared} known records"
        return f'{self.name} differs in {share}, as "{new}" for "{old}"'

    @property
    def has_moved(self) -> bool:
        """Whether its values have changed places with those of another field."""
        is_varied = any(2 * len(set(texts)) > len(texts) for texts in self._texts())
        return is_varied and 2 * sum(_is_swapped(self.name, *pair) for pair in self.pairs) > len(self.pairs)

    @property
    def looks_edited(self) -> bool:
        """Whether the portal may well have changed them all, as it does with prices or counts."""
        old, new = self._texts()
        if not any(new):
            return True
        kinds = by_kind(old), by_kind(list(filter(None, new)))
        if any(kinds):
            return kinds[0] == kinds[1]
        numbers = [(_number(before), _number(after)) for before, after in zip(old, new, strict=True)]
        if any(number is not None for pair in numbers for number in pair):
            return median(_is_near(*pair) for pair in numbers) > 0.5 or _grow_together(numbers)
        likeness = (SequenceMatcher(None, a[:200], b[:200]).ratio() for a, b in zip(old, new, strict=True))
        is_status = max(len(set(old)), len(set(new))) <= min(_FEW_VALUES, len(old) / 2)
        return is_status or median(likeness) >= 0.6

    def _texts(self) -> tuple[list[str], list[str]]:
        old, new = ([field_text(pair[side].get(self.name)) for pair in self.pairs] for side in (0, 1))
        return old, new


def disagreements(
    pairs: Sequence[Pair], ignored: Collection[str] = (), share: float = _MIN_SHARE
) -> list[Disagreement]:
    """The stored fields that are read otherwise in many records."""
    found = []
    for name in dict.fromkeys(
        name for old, _ in pairs for name in old if name != "url" and name not in ignored
    ):
        having = [(old, new) for old, new in pairs if name in old and not _passes(name, old, new)]
        differing = [(old, new) for old, new in having if field_text(old[name]) != field_text(new.get(name))]
        if len(differing) >= max(MIN_RECORDS, share * len(having)):
            found.append(Disagreement(name, differing, len(having)))
    return found


def _passes(name: str, *readings: Fields) -> bool:
    return all(is_passing(name, field_text(fields.get(name))) for fields in readings)


def _is_swapped(name: str, old: Fields, new: Fields) -> bool:
    others = (other for other in old if other != name and old[other] != old[name])
    return any(old[other] == new.get(name) or old[name] == new.get(other) for other in others)


def _number(text: str) -> float | None:
    match = _NUMBER.fullmatch(text)
    return float(re.sub(r"\D", "", match[1])) if match else None


def _grow_together(pairs: Sequence[tuple[float | None, float | None]]) -> bool:
    """As counts of views do. Another column's numbers would have nothing to do with the old ones."""
    grown = [(old, new) for old, new in pairs if old is not None and new is not None and new > old]
    with suppress(StatisticsError):
        return len(grown) == len(pairs) and correlation(*zip(*grown, strict=True)) >= _MIN_CORRELATION
    return False


def _is_near(old: float | None, new: float | None) -> bool:
    return old is not None and new is not None and abs(old - new) <= max(10, old / 2)
