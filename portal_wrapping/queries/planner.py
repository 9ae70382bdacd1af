"""Chooses each request by its expected yield: a query's next page, or a new query of some source."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from portal_wrapping.queries import slicing
from portal_wrapping.queries.progress import REFRESH, PageYield, PortalQuery, QueryProgress
from portal_wrapping.queries.source_stats import SourceStats
from portal_wrapping.queries.sources import QuerySource, listed
from portal_wrapping.queries.vocabulary import Vocabulary
from portal_wrapping.service import Service, Values

_MAX_PAGE_MISSES = 3  # a miss is a request that brings no new wanted record
_MISS_LIMITS = (12, 150)  # misses in a row before a harvest stalls: at first, and at most
_RECORDS_PER_MISS = 15  # gained records that allow one more miss
_MIN_WANTED = 0.5  # of the records must be wanted before a claimed total alone justifies paging
_ROUND = 50  # a total that is a multiple of this may be a cap
_SLICES = "slices of "


class Planner:
    """Call `take`, make the request, then pass its outcome to `tell`.

    `history` is the progress of earlier runs, of which the `stale` queries may be asked again.
    `known` is the number of records that they found, of which `wanted` fit the topics.
    """

    def __init__(
        self,
        service: Service,
        vocabulary: Vocabulary,
        history: Iterable[QueryProgress] = (),
        stale: Collection[Values] = (),
        known: int = 0,
        wanted: int = 0,
    ) -> None:
        self._service, self._vocabulary, self._known = service, vocabulary, known
        self._stats: dict[tuple[str, str], SourceStats] = {}
        self._history = {progress.query.values: progress for progress in history}
        self._gained = wanted
        self._misses = 0
        self._taken = {values for values, progress in self._history.items() if progress.pages}
        self._open = {values for values, progress in self._history.items() if progress.following}
        self._pages_seen: set[int] = set()
        self._cap = slicing.find_cap(self._history.values())
        self._earlier_totals = {values: self._history[values].total for values in stale}
        self._stale = sorted(stale, key=lambda values: -self._history[values].found)
        self._page_size = max((p.found // p.pages for p in self._history.values() if p.pages), default=0)
        asked = [progress for progress in self._history.values() if progress.pages]
        self._refused = {p.query.source for p in asked} - {p.query.source for p in asked if p.found}
        for progress in self._history.values():
            if not progress.pages:
                self._stats_of(progress.query).waiting.append(progress.query.values)

    def add(self, sources: Sequence[QuerySource]) -> None:
        for source in sources:
            slices = listed(_SLICES + source.name, [], source.topic, max_misses=12)
            for each in (source, replace(slices, systematic=source.systematic)):
                self._stats.setdefault((each.name, each.topic), SourceStats(each)).source = each

    def expected(self) -> float | None:
        """The gain expected of the best request; infinite for a first trial, and None if nothing is left."""
        best = self._best()
        return best[0] if best else None

    @property
    def is_exploring(self) -> bool:
        """Whether any request is left that repeats no query."""
        best = self._best()
        return best is not None and best[1].query.source != REFRESH

    def progress(self, values: Values) -> QueryProgress | None:
        return self._history.get(values)

    def is_whole(self, progress: QueryProgress) -> bool:
        """Whether a query that has come to its end has shown all its hits, and was not capped."""
        most = max(max(each.found, each.most_found) for each in self._history.values())
        return not slicing.may_be_capped(progress, most)

    def end_refreshing(self) -> None:
        """Stop repeating old queries. A repetition in progress resumes in a later run."""
        self._stale = []
        self._open = {values for values in self._open if self._history[values].query.source != REFRESH}

    def take(self) -> QueryProgress | None:
        """The query to request next. It has no pages yet if it is new."""
        best = self._best()
        return self.claim(best[1]) if best else None

    def claim(self, progress: QueryProgress) -> QueryProgress:
        """In place of `take`, for a request that the caller has chosen."""
        values = progress.query.values
        self._open.discard(values)
        if not progress.pages:
            self._taken.add(values)
            self._stats_of(progress.query).asked += 1
            self._stale = [other for other in self._stale if other != values]
        return progress

    def tell(self, progress: QueryProgress, outcome: PageYield) -> list[QueryProgress]:
        """Record a page's outcome. Returns the queries that changed, to be saved for later runs."""
        values, stats = progress.query.values, self._stats_of(progress.query)
        page = hash((values, progress.round, outcome.keys))
        if page in self._pages_seen:  # past the end, some portals repeat a page
            outcome = PageYield()
        self._pages_seen.add(page)
        if not (progress.pages or outcome.keys or stats.pages):
            self._refused.add(stats.source.name)
        self._page_size = max(self._page_size, len(outcome.keys))
        prior = stats.rate if stats.pages else outcome.gain
        stats.record(outcome.gain, first_page=not (progress.pages or outcome.due))
        self._known += outcome.new
        self._gained += outcome.gain
        is_trial = not progress.pages and stats.asked <= stats.source.trials
        self._misses = 0 if outcome.gain else self._misses + (not (is_trial or outcome.due))
        self._keep(progress := progress.after(outcome, prior))
        earlier_cap = self._cap
        if progress.is_finished:
            self._cap = slicing.find_cap(self._history.values())
        to_slice = [progress] if self._cap == earlier_cap else list(self._history.values())
        return [progress, *chain.from_iterable(map(self._slice, to_slice))]

    def _keep(self, progress: QueryProgress) -> QueryProgress:
        values = progress.query.values
        self._history[values] = progress
        (self._open.add if progress.following else self._open.discard)(values)
        return progress

    def _slice(self, progress: QueryProgress) -> list[QueryProgress]:
        query, numbers = progress.query, self._vocabulary.numbers
        wanted = progress.gained or self._stats_of(query).hits
        if progress.sliced or not (wanted and self._cap and slicing.is_capped(progress, self._cap)):
            return []
        halves = slicing.by_range(self._service, query.values, numbers)
        slices = halves or slicing.by_choice(self._service, query.values, numbers)
        name = _SLICES + query.source.removeprefix(_SLICES)
        new = (values for values in slices if values not in self._history)
        parts = [QueryProgress(PortalQuery(values, name, query.topic)) for values in new]
        for part in parts:
            self._stats_of(part.query).waiting.append(part.query.values)
        whole = replace(progress, sliced=True, following=None if halves else progress.following)
        return [self._keep(each) for each in (whole, *parts)]

    def _stats_of(self, query: PortalQuery) -> SourceStats:
        if (query.source, query.topic) not in self._stats:
            self.add([listed(query.source, [], query.topic, max_misses=12)])
        return self._stats[query.source, query.topic]

    def _best(self) -> tuple[float, QueryProgress] | None:
        page = max(self._next_pages(), key=lambda page: (page[0], page[1].total or 0), default=None)
        if page and not page[1].query.values and self._certain_gain(page[1]):
            return page  # no query is wider than the blank one
        estimates = [(s.query_gain(self._page_size), s) for s in self._stats.values() if self._may_ask(s)]
        for gain, stats in sorted(estimates, key=lambda pair: (-pair[0], pair[1].asked)):
            if page and page[0] >= min(gain, self._page_size * stats.weight) and gain < math.inf:
                break
            candidates = chain(reversed(stats.waiting), stats.source.candidates())
            if (values := next((each for each in candidates if each not in self._taken), None)) is not None:
                return gain, QueryProgress(PortalQuery(values, stats.source.name, stats.source.topic))
        return page or self._next_refresh()

    def _may_ask(self, stats: SourceStats) -> bool:
        if stats.source.is_syntax and stats.source.name in self._refused:
            return False
        return not (stats.is_exhausted or self._is_complete() or (stats.asked and self._is_stalled()))

    def _next_refresh(self) -> tuple[float, QueryProgress] | None:
        """The next old query to repeat once no new one is left: widest first, while they find new records."""
        if not self._stale or (self._is_complete() and () not in self._stale):
            return None
        again = self._history[self._stale[0]].again()
        return None if self._stats_of(again.query).is_exhausted else (0.0, again)

    def _next_pages(self) -> Iterator[tuple[float, QueryProgress]]:
        """The queries whose next page is worth a request, with its expected gain."""
        for values in sorted(self._open):
            progress = self._history[values]
            stats, certain = self._stats_of(progress.query), self._certain_gain(progress)
            if (certain or progress.barren < self._max_misses(progress, stats)) and not self._is_complete():
                yield stats.page_gain(progress, self._page_size, certain), progress

    def _max_misses(self, progress: QueryProgress, stats: SourceStats) -> int:
        """How many pages in a row may bring nothing before the query is dropped."""
        name = stats.source.name
        has_gained = progress.gained or stats.hits or name.startswith(_SLICES)
        return _MAX_PAGE_MISSES if has_gained and (name == REFRESH or not self._is_stalled()) else 1

    def _certain_gain(self, progress: QueryProgress) -> float:
        """The gain implied by a claimed total above the known records, or above the query's earlier total."""
        if not progress.total or (self._cap and progress.total > self._cap):
            return 0.0
        known = self._known
        if earlier := self._earlier_totals.get(progress.query.values):
            known = min(known, earlier + progress.gained)
        share = (progress.total - known) / max(progress.total - progress.found, 1)
        useful = min(self._gained / max(self._known, 1), 1.0)
        per_page = progress.found / progress.pages
        return per_page * min(max(2 * share, 0.0), 1.0) * useful * (useful >= _MIN_WANTED)

    def _is_stalled(self) -> bool:
        """Whether too many requests in a row have brought nothing. A large database is allowed more."""
        least, most = _MISS_LIMITS
        allowed = min(least + self._gained // _RECORDS_PER_MISS, most)
        return self._gained > 0 and self._misses >= allowed

    def _is_complete(self) -> bool:
        """Whether the blank query was read up to its claimed total. A round total may be just a cap."""
        blank = self._history.get(())
        if not (blank and blank.is_finished and blank.pages > 1 and blank.total):
            return False
        return blank.found + blank.skipped >= blank.total and blank.total % _ROUND != 0
