"""Choosing among a page's pagers. That of a side bar brings the same records again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bingo.portals.source import RecordPage
from portal_wrapping.paging import Pager
from portal_wrapping.service import Values
from portal_wrapping.submission import Submission

_MAX_ALTERNATIVES = 2
_MAX_FAILURES = 2  # of a link that is the same for several queries


@dataclass(frozen=True)
class _Turn:
    """A page, and what may lead on from it."""

    records: frozenset[object]
    pagers: Sequence[Pager]


class PagerChoice:
    def __init__(self) -> None:
        self._turns: dict[tuple[Values, int], _Turn] = {}  # by query and number of pages read
        self._misleading: set[frozenset[str]] = set()
        self._failures: Counter[str] = Counter()  # in a row, by URL

    def choose(self, page: RecordPage, pagers: Sequence[Pager]) -> Submission | None:
        values, number = page.progress.query.values, page.progress.pages + 1
        likely = (each for each in pagers if each.moves not in self._misleading)
        usable = [each for each in likely if self._failures[each.submission.url] < _MAX_FAILURES]
        self._turns.pop((values, number - 2), None)
        self._turns.pop((values, number), None)
        if usable:
            self._turns[values, number] = _Turn(_records(page), usable)
        return usable[0].submission if usable else None

    def alternatives(self, page: RecordPage) -> Sequence[Pager]:
        """The other pagers of the page before, if this one has nothing that it had not."""
        before, link = self._before(page), page.progress.following
        if before is None or link is None:
            return ()
        if not _records(page) <= before.records:
            del self._failures[link.url]
            return ()
        self._failures[link.url] += link.method == "GET"
        return before.pagers[1:][:_MAX_ALTERNATIVES]

    def accepts(self, page: RecordPage) -> bool:
        """Whether an alternative has led to further records. If so, the first choice is not made again."""
        before = self._before(page)
        if before is None or _records(page) <= before.records:
            return False
        self._misleading.add(before.pagers[0].moves)
        return True

    def _before(self, page: RecordPage) -> _Turn | None:
        return self._turns.get((page.progress.query.values, page.progress.pages))


def _records(page: RecordPage) -> frozenset[object]:
    links = page.unwrapped.links if page.unwrapped else ()
    return frozenset({*(each.stored.id for each in page.records), *(link.url for link in links)})
