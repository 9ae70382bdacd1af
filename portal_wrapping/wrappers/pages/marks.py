"""Marks: labelled values with their positions. Learners read them, and transducers produce them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from portal_wrapping.wrappers.pages.clues import Context
from portal_wrapping.wrappers.pages.page import Page, Slot


class Mark(NamedTuple):
    label: str
    slot: Slot
    value: str
    score: int = 0  # points above the rule's threshold; a mark below it can only fill a gap in a record
    rule: int = 0  # the number of the rule that made it


@dataclass(frozen=True)
class MarkedPage:
    page: Page
    records: list[list[Mark]]
    partial: bool = False  # whether the page may have further records
    occurrences: dict[str, list[Slot]] = field(default_factory=dict)  # by value, on a one-record page
    guessed: frozenset[Slot] = frozenset()  # the slots of the records that a draft wrapper has added
    sparse: bool = False  # whether the given records may have further fields

    @cached_property
    def context(self) -> Context:
        return Context(self.page)

    def given(self) -> list[list[Mark]]:
        """The records that are not guessed."""
        return [record for record in self.records if any(mark.slot not in self.guessed for mark in record)]

    def marks(self, label: str | None = None) -> Iterator[Mark]:
        return (mark for record in self.records for mark in record if label in (None, mark.label))
