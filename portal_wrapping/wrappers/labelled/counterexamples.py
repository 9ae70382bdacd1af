"""Which unlabelled slots are counterexamples, and which may be values of records that nobody labelled."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile

from portal_wrapping.wrappers.labelled.markup import full_markup, near_markup, twin_test
from portal_wrapping.wrappers.labelled.partial import extent
from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor, is_advertisement, is_small
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import Slot

_NEIGHBOURS = ("text before is", "element follows", "element precedes", "column is")


def undecided(
    page: MarkedPage, label: str, models: Sequence[tuple[MarkedPage, Slot]]
) -> Callable[[Slot], bool]:
    """A test for slots that may hold the label as the models do, although nobody has said so."""
    if not page.records:
        return lambda _: page.partial
    taken = {mark.slot for mark in page.marks()}
    if not any(page.marks(label)) and (page.partial or page.sparse or len(page.records) > 1):
        is_twin = twin_test(models)  # fields may be labelled on different pages
        return lambda slot: slot not in taken and is_twin(page, slot)
    if not page.partial:
        return lambda _: False
    full, near = ({markup(slot) for _, slot in models} for markup in (full_markup, near_markup))
    takes_advertisements = any(is_advertisement(slot.element) for _, slot in models)
    given = [r for r in page.given() if not page.sparse or any(mark.label == label for mark in r)]
    settled = given + [record for record in page.records if any(mark.label == label for mark in record)]
    labelled = {
        *_without_records(page, given),
        *(number for record in settled for number in extent(page, record)),
    }
    end = max(number for record in given or settled for number in extent(page, record))

    def is_undecided(slot: Slot) -> bool:
        number = page.page.position(slot)[0]
        if number in labelled:
            return False
        is_alike = full_markup(slot) in full or (number > end and near_markup(slot) in near)
        return is_alike and (takes_advertisements or not is_advertisement(slot.element))

    return is_undecided


def _without_records(page: MarkedPage, records: Sequence[Sequence[Mark]]) -> Iterator[int]:
    """The numbers of the elements around, between and before the labelled records, where no other is."""
    labels = [mark.label for mark in records[0]] if records else []
    everywhere = [label for label in labels if all(any(m.label == label for m in r) for r in records)]
    if not everywhere:
        return
    key = "title" if "title" in everywhere else everywhere[0]
    models = [mark.slot for record in records for mark in record if mark.label == key]
    is_twin = twin_test([(page, slot) for slot in models])
    twins = [slot for slot in page.page.slots({slot.source for slot in models}) if is_twin(page, slot)]
    twins.sort(key=page.page.position)
    numbers = [page.page.position(slot)[0] for slot in twins]

    def within(stretch: range) -> list[Slot]:
        return twins[bisect_left(numbers, stretch.start) : bisect_left(numbers, stretch.stop)]

    holders = Counter(
        ancestor for element in {slot.element for slot in twins} for ancestor in ancestry(element)
    )
    for slot in models if len(twins) > len(models) else ():
        alone = list(takewhile(lambda e: holders[e] == 1 and is_small(e), ancestry(slot.element)))
        yield from (page.page.order[element] for top in alone[-1:] for element in top.iter())
    if len(records) == 1:
        return
    gaps = [range(max(a) + 1, min(b)) for a, b in pairwise(extent(page, record) for record in records)]
    are_parts = all(map(within, gaps)) and _differ(page, models, [s for gap in gaps for s in within(gap)])
    yield from (number for gap in gaps if are_parts or not within(gap) for number in gap)
    container = common_ancestor(slot.element for slot in models)
    earlier = within(range(min(extent(page, records[0]))))
    outside = [slot for slot in earlier if container not in ancestry(slot.element)]
    if _differ(page, models, outside):
        yield from (page.page.position(slot)[0] for slot in outside)


def _differ(page: MarkedPage, models: Sequence[Slot], others: Sequence[Slot]) -> bool:
    """Whether all models have a neighbour that none of the others has. Markup without classes needs this."""
    shared = frozenset.intersection(*page.context.all_clues(models))
    telling = {clue for clue in shared if clue[0] in _NEIGHBOURS and clue[1][0] not in ".#"}
    return bool(telling.difference(*page.context.all_clues(others)))
