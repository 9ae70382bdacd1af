"""Learns the default transducer's rules from marked pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from portal_wrapping.wrappers.labelled.counterexamples import undecided
from portal_wrapping.wrappers.pages.clues import KIND, TEXT_PROBES
from portal_wrapping.wrappers.pages.cuts import Cut, learn_cut
from portal_wrapping.wrappers.pages.likeness import KINDS, kind
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Slot, squeeze
from portal_wrapping.wrappers.rules.margin import Clues, separate
from portal_wrapping.wrappers.rules.places import Place, alternatives, places
from portal_wrapping.wrappers.rules.rivals import rivals
from portal_wrapping.wrappers.rules.transducer import MARGIN, Rule, RuleTransducer

_LIST_DISCOUNT = 10  # points off the threshold: lists have more layouts than their samples show
_OTHER_KIND = 30
_NEAR_MISS = 45
_LIST_NEAR_MISS = 20
_MAX_LIST_RULES = 4  # for one field


def learn_rules(
    pages: Sequence[MarkedPage], labels: Iterable[str], listing: bool, *, draft: bool = False
) -> RuleTransducer:
    """A draft has no rules for exceptions, since too little is known yet to keep those narrow."""
    if not listing:
        return RuleTransducer(tuple(rule for label in labels for rule in _detail_rules(pages, label)))
    limit = 1 if draft else _MAX_LIST_RULES
    rules = tuple(rule for label in labels for rule in islice(_list_rules(pages, label), limit))
    return RuleTransducer(rules, exclusive=exclusive_labels(pages))


def exclusive_labels(pages: Sequence[MarkedPage]) -> tuple[str, ...]:
    """The labels that share no slot with another in the given records."""
    claims = {(m.slot, m.label) for page in pages for record in page.given() for m in record}
    counts = Counter(slot for slot, _ in claims)
    sharing = {label for slot, label in claims if counts[slot] > 1}
    return tuple(sorted({label for _, label in claims} - sharing))


def field_cut(pages: Sequence[MarkedPage], label: str, slots: set[Slot] | None = None) -> Cut:
    contents = defaultdict[Slot, dict[str, None]](dict)
    for mark in (mark for page in pages for mark in page.marks(label)):
        if slots is None or mark.slot in slots:
            contents[mark.slot][mark.value] = None
    return learn_cut([(slot.text(), list(values)) for slot, values in contents.items()])


def _list_rules(pages: Sequence[MarkedPage], label: str) -> Iterator[Rule]:
    """One rule for the usual values, and further ones while some of the given values are not read."""
    place = [(page, mark.slot) for page in pages for mark in page.marks(label)]
    rule = _list_rule(pages, label, _usual(place, label))
    yield (rule := replace(rule, needs=rule.needs - _LIST_DISCOUNT))
    place = _missed(rule, place)
    while place:
        rule = replace(_list_rule(pages, label, place), doubt=0)
        if len(missed := _missed(rule, place)) == len(place):
            return
        yield rule
        place = missed


def _list_rule(pages: Sequence[MarkedPage], label: str, place: Place) -> Rule:
    negatives = _negatives(pages, label, place)
    rule = _rule(pages, label, place, negatives)
    points = rule.points | _against_other_kinds(place)
    return replace(rule, points=points, doubt=_LIST_NEAR_MISS, rivals=rivals(place, negatives))


def _usual(place: Place, label: str) -> Place:
    """Leave out the slots that other fields have too, if they are the exception."""
    pages = {id(page): page for page, _ in place}.values()
    taken = {mark.slot for page in pages for mark in page.marks() if mark.label != label}
    own = [(page, slot) for page, slot in place if slot not in taken]
    return own if 2 * len(own) > len(place) else place


def _against_other_kinds(place: Place) -> dict[str, dict[str, int]]:
    """A date in the place of descriptions is only read if its markup leaves no doubt."""
    seen = {kind(slot.text()) for _, slot in place if not slot.is_attribute}
    unseen = {name: -_OTHER_KIND for name in KINDS if name not in seen}
    return {KIND: unseen} if seen and unseen else {}


def _missed(rule: Rule, place: Place) -> Place:
    """The given slots from which the rule does not read what it was taught."""
    wrong: set[Slot] = set()
    for page in {id(page): page for page, slot in place if slot not in page.guessed}.values():
        read = {(m.slot, squeeze(m.value)) for m in rule.marks(page.context.facts, True) if m.score >= 0}
        wrong |= {m.slot for m in page.marks(rule.label) if (m.slot, squeeze(m.value)) not in read}
    return [(page, slot) for page, slot in place if slot in wrong and slot not in page.guessed]


def _detail_rules(pages: Sequence[MarkedPage], label: str) -> Iterator[Rule]:
    def learn(place: Place) -> Rule:
        return _rule(pages, label, place, _negatives(pages, label, place))

    found = places(pages, label)
    for place in found:
        others = alternatives(place) if len(found) == 1 else []
        yield replace(learn(place), echoes=tuple(map(learn, others)))


def _rule(pages: Sequence[MarkedPage], label: str, place: Place, negatives: Place) -> Rule:
    sources = _sources(place)
    positives = _without_coincidences([page.context.clues(slot) for page, slot in place], pages, sources)
    cut = field_cut(pages, label, {slot for _, slot in place})
    if cut.part:  # markup need not tell the lines that lack this part
        negatives = [(page, slot) for page, slot in negatives if cut.apply(slot.text())]
    weights, threshold = separate(positives, [page.context.clues(slot) for page, slot in negatives])
    points = defaultdict[str, dict[str, int]](dict)
    for (probe, seen), weight in weights.items():
        if rounded := round(MARGIN * weight):
            points[probe][seen] = rounded
    return Rule(label, sources, dict(points), round(MARGIN * threshold), _NEAR_MISS, cut)


def _sources(place: Place) -> tuple[tuple[str, str], ...]:
    return tuple(sorted({slot.source for _, slot in place}))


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


def _negatives(pages: Sequence[MarkedPage], label: str, place: Place) -> Place:
    found: Place = []
    sources = _sources(place)
    for page in pages:
        right = {mark.slot for mark in page.marks(label)}
        right |= {other for slot in right for other in page.occurrences.get(squeeze(slot.text()), ())}
        is_undecided = undecided(page, label, place)
        slots = [slot for slot in page.page.slots(sources) if slot not in right and not is_undecided(slot)]
        page.context.all_clues(slots)  # faster together than one by one
        found += [(page, slot) for slot in slots]
    return found
