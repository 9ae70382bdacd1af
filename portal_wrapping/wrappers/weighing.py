"""Learns the default transducer's rules from marked pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from portal_wrapping.wrappers.cuts import Cut, learn_cut
from portal_wrapping.wrappers.margin import Clues, separate
from portal_wrapping.wrappers.marks import MarkedPage
from portal_wrapping.wrappers.page import Slot, squeeze
from portal_wrapping.wrappers.partial import undecided
from portal_wrapping.wrappers.rules import MARGIN, Rule, RuleTransducer


def learn_rules(pages: Sequence[MarkedPage], labels: Iterable[str]) -> RuleTransducer:
    return RuleTransducer(tuple(_rule(pages, label) for label in labels))


def field_cut(pages: Sequence[MarkedPage], label: str) -> Cut:
    contents = defaultdict[Slot, dict[str, None]](dict)
    for mark in (mark for page in pages for mark in page.marks(label)):
        contents[mark.slot][mark.value] = None
    return learn_cut([(slot.text(), list(values)) for slot, values in contents.items()])


def _rule(pages: Sequence[MarkedPage], label: str) -> Rule:
    sources = tuple(sorted({mark.slot.source for page in pages for mark in page.marks(label)}))
    positives = [page.context.clues(mark.slot) for page in pages for mark in page.marks(label)]
    negatives = [clues for page in pages for clues in _negatives(page, label, sources)]
    weights, threshold = separate(positives, negatives)
    points = defaultdict[str, dict[str, int]](dict)
    for (probe, seen), weight in weights.items():
        if worth := round(MARGIN * weight):
            points[probe][seen] = worth
    return Rule(label, sources, dict(points), round(MARGIN * threshold), field_cut(pages, label))


def _negatives(page: MarkedPage, label: str, sources: Sequence[tuple[str, str]]) -> Iterator[Clues]:
    marked = {mark.slot for mark in page.marks(label)}
    # On a page with one record, another place that shows the same value is as right as the marked one.
    echoes = {squeeze(slot.text()) for slot in marked} if len(page.records) == 1 else set()
    is_undecided = undecided(page, label)
    for slot in page.page.slots(sources):
        if slot in marked or is_undecided(slot) or not any(map(str.strip, slot.pieces())):
            continue
        if not echoes or squeeze(slot.text()) not in echoes:
            yield page.context.clues(slot)
