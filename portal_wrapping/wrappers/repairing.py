"""Re-induces a wrapper after its site has changed, using records that it extracted earlier as labels."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median_high

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.induction import from_marks
from portal_wrapping.wrappers.labelled.alignment import Labelled, align
from portal_wrapping.wrappers.labelled.locating import Locator
from portal_wrapping.wrappers.labels import Record, values
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Page, parse_all
from portal_wrapping.wrappers.unlabelled.induction import discover
from portal_wrapping.wrappers.wrapper import Wrapper

_MAX_RECORDS = 100  # on one page; the wrapper finds the others itself
_FAILED = "The wrapper cannot be repaired"


def repair(
    wrapper: Wrapper, pages: Sequence[str], known: Sequence[Record], empty: str | None = None
) -> Wrapper:
    """A wrapper for the changed pages, with the old field names. A field that is gone from them is dropped.

    `known` may hold any number of records: those that the pages show are used.
    """
    key = wrapper.shape.key or wrapper.fields[0]
    records = [[pair for pair in values(record) if pair[0] in wrapper.fields] for record in known]
    parsed, blank = parse_all(dict.fromkeys(pages)), Page(empty or "")
    labelled = [_recognise(page, records, key) for page in parsed]
    if sum(len(page.records) for page in labelled) < (2 if wrapper.shape.listing else 1):
        raise WrapperError(f"{_FAILED}: these pages show too few of the records it knows.")
    marked = [replace(page, partial=wrapper.shape.listing or not page.records) for page in align(labelled)]
    _restore(marked, blank, set(wrapper.fields), key)
    found = {mark.label for page in marked for mark in page.marks()}
    fields = [field for field in wrapper.fields if field in found]
    samples = [*marked, MarkedPage(blank, [])]
    repaired = from_marks(samples, fields, set(wrapper.shape.lists), wrapper.transducer.method)
    _verify(repaired, marked, key)
    return repaired


def _recognise(page: Page, records: Sequence[list[tuple[str, str]]], key: str) -> Labelled:
    """The known records that the page shows, in its order, each with those values that are still there."""
    locator = Locator(page, [text for record in records for _, text in record])
    shown: dict[str, list[tuple[str, str]]] = {}
    for record in records:
        if locator.exact(name := dict(record).get(key, "")):
            kept = [
                (label, text) for label, text in record if locator.exact(text) or locator.containing(text)
            ]
            shown[name] = max(shown.get(name, []), kept, key=len)
    if not shown:
        return Labelled(page, [])

    def position(record: list[tuple[str, str]]) -> tuple[int, int]:
        least_ambiguous = min(filter(None, (locator.exact(text) for _, text in record)), key=len)
        return min(map(page.position, least_ambiguous))

    # A record with fewer values than usual may be another one with the same title, or the repeated query.
    usual = median_high(map(len, shown.values()))
    whole = [record for record in shown.values() if len(record) >= usual]
    return Labelled(page, sorted(whole, key=position)[:_MAX_RECORDS])


def _restore(pages: Sequence[MarkedPage], blank: Page, fields: set[str], key: str) -> None:
    """Rediscover url and snippet if the known values are gone: URLs move, and snippets vary by query."""
    records = [record for page in pages for record in page.records]
    counts = {field: sum(mark.label == field for record in records for mark in record) for field in fields}
    lost = {field for field in fields & {"url", "snippet"} if counts[field] < min(2, len(records))}
    if not lost:
        return
    for page, discovered in zip(pages, discover([page.page for page in pages], blank), strict=True):
        by_title = {m.value: record for record in discovered.records for m in record if m.label == "title"}
        for record in page.records:
            match = by_title.get(next(mark.value for mark in record if mark.label == key), [])
            kept = [mark for mark in record if mark.label not in lost]
            restored = [mark for mark in match if mark.label in lost]
            record[:] = sorted(kept + restored, key=lambda mark: page.page.position(mark.slot))


def _verify(wrapper: Wrapper, pages: Sequence[MarkedPage], key: str) -> None:
    wanted = {mark.value for page in pages for mark in page.marks(key)}
    given = {m.value for p in pages for record in wrapper.mark(p.page) for m in record if m.label == key}
    if len(wanted & given) < 0.8 * len(wanted):
        raise WrapperError(f"{_FAILED}: the records it knows follow no pattern on these pages.")
