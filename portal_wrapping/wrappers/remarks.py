"""Warnings about an induced wrapper, for the person who labelled its samples."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from portal_wrapping.wrappers.induction import mark_samples
from portal_wrapping.wrappers.labels import Record, Sample, values
from portal_wrapping.wrappers.pages.clues import Clue
from portal_wrapping.wrappers.pages.dom import ancestry, common_ancestor
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import Slot, squeeze
from portal_wrapping.wrappers.paper.transducer import PaperTransducer
from portal_wrapping.wrappers.wrapper import Wrapper

_MARKUP = ("path is", "element is", "parent is", "element is number", "column is", "runs")
_MAX_NAMED = 5
_POSITION = (*_MARKUP, "parent is number")


def review(wrapper: Wrapper, samples: Sequence[Sample]) -> Iterator[str]:
    """Remarks on partly labelled pages, on samples that contradict each other, and on values not learned."""
    pages = mark_samples(samples)
    for sample, page in zip(samples, pages, strict=True):
        found = wrapper.mark(page.page)
        yield from _missing(sample, list(map(wrapper.shape.nest, found)))
        remarks = (
            *_contradictions(page, pages),
            *_omissions(page, found),
            *_further(page, found),
            *_skipped(page, found),
        )
        yield from (f"{sample.name}: {remark}" for remark in remarks)
    if isinstance(wrapper.transducer, PaperTransducer):
        yield from _conflicts(wrapper.transducer)


def _conflicts(transducer: PaperTransducer) -> Iterator[str]:
    if transducer.conflicts:
        yield f"No {transducer.method} tells the label of {transducer.conflicts} tokens of the samples."
    if transducer.method == "prefix" and not transducer.deterministic:
        yield "The samples' prefix tree is not deterministic, so no longer prefix would help. A window may."


def unlearned(apply: Callable[[str], Sequence[Record]], samples: Sequence[Sample]) -> Iterator[str]:
    """The labelled values that a wrapper's `apply` does not give back in their records."""
    for sample in samples:
        yield from _missing(sample, apply(sample.html))


def _missing(sample: Sample, found: Sequence[Record]) -> Iterator[str]:
    given = [{(label, squeeze(text)) for label, text in values(record)} for record in found]
    holders = defaultdict[tuple[str, str], list[int]](list)
    for number, pairs in enumerate(given):
        for pair in pairs:
            holders[pair].append(number)
    missed = defaultdict[str, list[str]](list)
    for record in sample.records:
        wanted = {(label, squeeze(text)): text for label, text in values(record)}
        candidates = min(filter(None, map(holders.get, wanted)), key=len, default=[])
        best = max((given[number] for number in candidates), key=lambda c: len(c & wanted.keys()), default=())
        for pair, text in wanted.items():
            if pair not in best:
                missed[pair[0]].append(text)
    for label, texts in missed.items():
        more = f" and {len(texts) - _MAX_NAMED} more" if len(texts) > _MAX_NAMED else ""
        named = ", ".join(repr(text[:80]) for text in texts[:_MAX_NAMED])
        problem = f"the wrapper does not give the {label} {named}{more}"
        yield f"{sample.name}: {problem}. Do other labels contradict it?"


def _further(page: MarkedPage, found: Sequence[Sequence[Mark]]) -> Iterator[str]:
    if len(found) > len(page.records) and not page.sparse:
        yield f"the labels hold {len(page.records)} of the {len(found)} records that the wrapper finds."


def _skipped(page: MarkedPage, found: Sequence[Sequence[Mark]]) -> Iterator[str]:
    """Warn of skipped records: labels that reach the end of a list make the rest of it counterexamples."""
    if len(page.records) < 2 or page.partial:
        return
    model, marked = page.records[0][0], {mark.slot for record in (*page.records, *found) for mark in record}
    others = (slot for slot in page.page.slots([model.slot.source]) if slot not in marked)
    count = sum(_markup(page, slot) == _markup(page, model.slot) for slot in others)
    if count > len(page.records):
        yield (
            f"{count} unlabelled places look like the {model.label} of a record, and are left out, since the "
            "labels reach the end of their list. To have them read, label only the first records."
        )


def _omissions(page: MarkedPage, found: Sequence[Sequence[Mark]]) -> Iterator[str]:
    """Warn of a value left unlabelled in one record. It is a counterexample, and may hide the field."""
    if page.sparse:
        return
    marked = {mark.slot for record in (*page.records, *found) for mark in record}
    for label, model in {mark.label: mark for mark in page.marks()}.items():
        lacking = (record for record in page.records if all(mark.label != label for mark in record))
        items = {common_ancestor(mark.slot.element for mark in record) for record in lacking}
        for slot in page.page.slots([model.slot.source]) if items else ():
            is_inside = slot not in marked and not items.isdisjoint(ancestry(slot.element))
            if is_inside and _markup(page, slot) == _markup(page, model.slot):
                yield f"{slot.text()[:60]!r} looks like the {label} of a record that has none. Label it too?"
                break


def _markup(page: MarkedPage, slot: Slot) -> frozenset[Clue]:
    return frozenset(clue for clue in page.context.clues(slot) if clue[0] in _MARKUP)


def _contradictions(page: MarkedPage, pages: Sequence[MarkedPage]) -> Iterator[str]:
    """Warn of a label whose values are all in places where the other pages only have other labels."""
    elsewhere = defaultdict[frozenset[Clue], set[str]](set)
    for other in (other for other in pages if other is not page):
        for mark in other.marks():
            elsewhere[_position(other, mark)].add(mark.label)
    for label in dict.fromkeys(mark.label for mark in page.marks()):
        marks = list(page.marks(label))
        labels_there = [elsewhere[_position(page, mark)] for mark in marks]
        shared = {other.label for other in page.marks() if other.slot == marks[0].slot}
        if len(marks) > 1 and all(labels_there) and shared.isdisjoint(set().union(*labels_there)):
            yield f"the {label} {marks[0].value!r} stands where other pages have the {min(labels_there[0])}."


def _position(page: MarkedPage, mark: Mark) -> frozenset[Clue]:
    clues = page.context.clues(mark.slot)
    return frozenset(c for c in clues if c[0] in _POSITION or c[1].endswith(":")) | {("", mark.slot.kind)}
