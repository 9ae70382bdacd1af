"""Learns the default transducer's rules from marked pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from portal_wrapping.wrappers.labelled.partial import undecided
from portal_wrapping.wrappers.pages.clues import TEXT_PROBES
from portal_wrapping.wrappers.pages.cuts import Cut, learn_cut
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Slot, squeeze
from portal_wrapping.wrappers.rules.margin import Clues, separate
from portal_wrapping.wrappers.rules.places import Place, alternatives, places
from portal_wrapping.wrappers.rules.transducer import MARGIN, Rule, RuleTransducer

_LIST_DISCOUNT = 10  # points off the threshold: lists have more layouts than their samples show
_NEAR_MISS = 45
_LIST_NEAR_MISS = 20


def learn_rules(pages: Sequence[MarkedPage], labels: Iterable[str], listing: bool) -> RuleTransducer:
    learn = _list_rules if listing else _detail_rules
    return RuleTransducer(tuple(rule for label in labels for rule in learn(pages, label)))


def field_cut(pages: Sequence[MarkedPage], label: str, slots: set[Slot] | None = None) -> Cut:
    contents = defaultdict[Slot, dict[str, None]](dict)
    for mark in (mark for page in pages for mark in page.marks(label)):
        if slots is None or mark.slot in slots:
            contents[mark.slot][mark.value] = None
    return learn_cut([(slot.text(), list(values)) for slot, values in contents.items()])


def _list_rules(pages: Sequence[MarkedPage], label: str) -> Iterator[Rule]:
    rule = _rule(pages, label, [(page, mark.slot) for page in pages for mark in page.marks(label)])
    yield replace(rule, needs=rule.needs - _LIST_DISCOUNT, doubt=_LIST_NEAR_MISS)


def _detail_rules(pages: Sequence[MarkedPage], label: str) -> Iterator[Rule]:
    found = places(pages, label)
    for place in found:
        others = alternatives(place) if len(found) == 1 else []
        echoes = tuple(_rule(pages, label, other) for other in others)
        yield replace(_rule(pages, label, place), echoes=echoes)


def _rule(pages: Sequence[MarkedPage], label: str, place: Place) -> Rule:
    sources = tuple(sorted({slot.source for _, slot in place}))
    positives = _without_coincidences([page.context.clues(slot) for page, slot in place], pages, sources)
    negatives = [clues for page in pages for clues in _negatives(page, label, sources)]
    weights, threshold = separate(positives, negatives)
    points = defaultdict[str, dict[str, int]](dict)
    for (probe, seen), weight in weights.items():
        if rounded := round(MARGIN * weight):
            points[probe][seen] = rounded
    cut = field_cut(pages, label, {slot for _, slot in place})
    return Rule(label, sources, dict(points), round(MARGIN * threshold), _NEAR_MISS, cut)


def _without_coincidences(
    positives: list[Clues], pages: Sequence[MarkedPage], sources: Sequence[tuple[str, str]]
) -> list[Clues]:
    """If there are unlabelled records, drop text and number clues that only one slot has, as coincidences."""
    if not any(page.partial for page in pages):
        return positives
    every = (clues for page in pages for clues in page.context.all_clues(page.page.slots(sources)))
    seen = Counter(clue for clues in every for clue in clues)
    coincidences = {c for c, n in seen.items() if n == 1 and (c[0] in TEXT_PROBES or c[0].endswith("number"))}
    return [clues - coincidences for clues in positives]


def _negatives(page: MarkedPage, label: str, sources: Sequence[tuple[str, str]]) -> list[Clues]:
    right = {mark.slot for mark in page.marks(label)}
    right |= {other for slot in right for other in page.occurrences.get(squeeze(slot.text()), ())}
    is_undecided = undecided(page, label)
    slots = page.page.slots(sources)
    return page.context.all_clues([slot for slot in slots if slot not in right and not is_undecided(slot)])
