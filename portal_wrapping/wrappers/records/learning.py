"""Learns from marked pages how marks form records."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.tables import spanning_cell
from portal_wrapping.wrappers.records.shape import Shape, height

_USUAL = 0.8  # of the records


def learn_shape(pages: Sequence[MarkedPage], fields: Sequence[str], lists: set[str], listing: bool) -> Shape:
    counts = [Counter(mark.label for mark in record) for page in pages for record in page.records]
    presence = Counter(label for count in counts for label in count)
    own = [field for field in fields if not _is_shared(pages, field)] or list(fields)
    key = _key(own, lists, counts)
    keys = [dict.fromkeys(mark.slot.element for mark in page.marks(key)) for page in pages if key]
    return Shape(
        tuple(fields),
        lists=tuple(sorted(lists)),
        usual=tuple(field for field in fields if presence[field] >= _USUAL * len(counts)),
        shared=tuple(field for field in fields if field not in own),
        key=key,
        breaks=_breaks(pages, own),
        height=min((height(pair) for elements in keys for pair in pairwise(elements)), default=0),
        listing=listing,
    )


def _is_shared(pages: Sequence[MarkedPage], label: str) -> bool:
    """Whether several records took this field from one slot, other than a cell that spans their rows."""
    marks = (mark for page in pages for mark in page.marks(label))
    uses = [(mark.slot, mark.value) for mark in marks if spanning_cell(mark.slot.element) is None]
    return len(set(uses)) < _USUAL * len(uses)


def _key(fields: Sequence[str], lists: set[str], counts: Sequence[Counter[str]]) -> str | None:
    in_lists = tuple(f"{label}." for label in lists)
    once = [f for f in fields if all(count[f] == 1 for count in counts) and not f"{f}.".startswith(in_lists)]
    return "title" if "title" in once else next(iter(once), None)


def _breaks(pages: Sequence[MarkedPage], fields: Sequence[str]) -> tuple[tuple[str, str], ...]:
    labels = [[[m.label for m in record if m.label in fields] for record in page.records] for page in pages]
    within = {pair for page in labels for record in page for pair in pairwise(record)}
    between = {(first[-1], second[0]) for page in labels for first, second in pairwise(filter(None, page))}
    return tuple(sorted(between - within))
