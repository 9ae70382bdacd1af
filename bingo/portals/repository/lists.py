"""Reading one of a repository's lists, the whole or a set: at first all of it, and later its changes."""

import time
from collections import Counter
from dataclasses import asdict, replace
from datetime import UTC, datetime

from bingo.portals.data.source import UnusableAnswerError
from bingo.portals.repository.source import RepositorySource
from bingo.portals.source import PortalDownError, RecordPage
from portal_wrapping.oai.checkpoint import Checkpoint
from portal_wrapping.oai.replies import ExpiredTokenError, RepositoryFacts
from portal_wrapping.queries import QueryProgress
from portal_wrapping.submission import Submission

MAX_EXPIRIES = 4  # in a run, with no span read to its end between them
MAX_REPEATS = 3  # of one page. A token may well be the same for all pages.


class RecordList:
    """`progress` is what a later run goes on from. Save it once the page before it is stored."""

    def __init__(self, source: RepositorySource, facts: RepositoryFacts, progress: QueryProgress) -> None:
        self.is_done = False
        self._source, self._facts, self._progress = source, facts, progress
        self._checkpoint = Checkpoint(**progress.checkpoint or {})
        self._expiries = 0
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
        except UnusableAnswerError as error:
            if not before.following:
                raise
            self._restart(error)
            return None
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

    def _restart(self, error: UnusableAnswerError) -> None:
        """Any other failure may be gone on the next try, with the same token."""
        if not isinstance(error.__cause__, ExpiredTokenError):
            raise error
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
