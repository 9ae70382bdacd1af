"""Reading one of a repository's lists, the whole or a set: at first all of it, and later its changes."""

import time
from collections import Counter
from dataclasses import asdict, replace
from datetime import UTC, datetime

from bingo.fetch.errors import BrokenConnectionError, FetchError, HostUnavailableError
from bingo.model.frontier_entry import UrlState
from bingo.portals.repository.source import RepositorySource
from bingo.portals.source import PortalDownError, RecordPage
from portal_wrapping.oai.checkpoint import Checkpoint
from portal_wrapping.oai.replies import ExpiredTokenError, RepositoryFacts
from portal_wrapping.queries import QueryProgress
from portal_wrapping.submission import Submission

MAX_EXPIRIES = 4  # in a run, with no span read to its end between them
MAX_REFUSALS = 2  # of an earlier run's token, before it counts as expired
MAX_REPEATS = 3  # of one page. A token may well be the same for all pages.

_OUTAGES = (BrokenConnectionError, HostUnavailableError)


class RecordList:
    """`progress` is what a later run goes on from. Save it once the page before it is stored."""

    def __init__(self, source: RepositorySource, facts: RepositoryFacts, progress: QueryProgress) -> None:
        self.is_done = False
        self._source, self._facts, self._progress = source, facts, progress
        self._checkpoint = Checkpoint(**progress.checkpoint or {})
        self._is_resumed = bool(progress.following)  # until that token has been answered
        self._expiries = self._refusals = 0
        self._pages: Counter[int] = Counter()

    @property
    def progress(self) -> QueryProgress:
        return replace(self._progress, checkpoint=asdict(self._checkpoint))

    @property
    def is_whole(self) -> bool:
        """Whether the present pass shows every record."""
        return self._checkpoint.is_whole

    def reread_if_older(self, seconds: float) -> None:
        """Only a whole pass shows what has left a set, or what a repository has deleted without a trace."""
        is_told = self._facts.keeps_deletions and not self._progress.query.values
        checkpoint = self._checkpoint
        is_due = time.time() - checkpoint.whole_at >= seconds
        if is_due and not (is_told or checkpoint.began or checkpoint.is_whole):
            self._checkpoint = Checkpoint()
            self._progress = QueryProgress(self._progress.query, round=self._progress.round + 1)

    async def read(self) -> RecordPage | None:
        """The next page. None if its token has expired, and the list begins again with a shorter span."""
        before = self._progress
        try:
            reply, listed = await self._source.ask(before, *self._checkpoint.span(self._facts))
        except FetchError as error:
            if not (before.following and self._has_expired(error)):
                raise
            self._restart(error)
            return None
        self._is_resumed = False
        page = await self._source.identified(before, reply, listed)
        self._check_moves_on(page)
        self._checkpoint = self._checkpoint.begun(listed.answered_at or datetime.now(UTC))
        self._turn(len(page.records), page.following)
        return page

    def _turn(self, found: int, following: Submission | None) -> None:
        before = self._progress
        self._progress = replace(
            before, pages=before.pages + 1, found=before.found + found, following=following
        )
        if following is None:
            self.is_done = not self._checkpoint.until
            self._checkpoint, self._expiries = self._checkpoint.advanced(time.time()), 0
            self._pages.clear()

    def _has_expired(self, error: FetchError) -> bool:
        """Many repositories answer an earlier run's token with some other error, and would for ever."""
        if isinstance(error.__cause__, ExpiredTokenError):
            return True
        is_answer = error.state in (UrlState.FAILED, UrlState.POSTPONED) and not isinstance(error, _OUTAGES)
        self._refusals += self._is_resumed and is_answer
        return self._is_resumed and self._refusals >= MAX_REFUSALS

    def _restart(self, error: FetchError) -> None:
        self._expiries += 1
        if self._expiries > MAX_EXPIRIES:
            raise PortalDownError("it refuses its own resumption tokens") from error
        self._progress = replace(self._progress, following=None)
        self._checkpoint = self._checkpoint.narrowed(self._facts)
        self._pages.clear()

    def _check_moves_on(self, page: RecordPage) -> None:
        mark = hash((page.following, *(each.stored.id for each in page.records), *page.deleted))
        self._pages[mark] += 1
        if self._pages[mark] > MAX_REPEATS:
            raise PortalDownError("its resumption tokens lead in a circle")
