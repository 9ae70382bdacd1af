"""What the harvest and single calls need of a portal, whatever its kind."""

from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from bingo.fetch.errors import FetchError
from bingo.model.frontier_entry import UrlState
from bingo.model.records import Fields, PortalRecord, UnwrappedPage
from portal_wrapping.queries import QueryProgress
from portal_wrapping.submission import Submission


class RejectedError(FetchError):
    def __init__(self) -> None:
        super().__init__("it has been rejected", UrlState.REFUSED)


class UninvitedError(FetchError):
    def __init__(self) -> None:
        reason = "it seems to be a site's own search, and needs a browser; approve it to have it tried"
        super().__init__(reason, UrlState.REFUSED)


class PortalDownError(FetchError):
    state = UrlState.POSTPONED


class DriftError(Exception):
    """The portal answers, but its records can no longer be read."""


class ProbeResult(Enum):
    NEW_PAGES = auto()
    KNOWN_PAGES = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class RecordPage:
    progress: QueryProgress  # the query and the cursor that it answers
    records: Sequence[PortalRecord] = ()
    unwrapped: UnwrappedPage | None = None  # in place of records
    wrapper_id: int = 0  # of the version that read the records
    total: int | None = None  # the hits that the portal claims for the whole query
    following: Submission | None = None  # the next cursor
    shows_working: bool = False  # whether it rules out an outage
    skipped: int = 0  # further hits, which are excluded or cannot be told from another
    problem: str | None = None  # why it may lack records that the portal has
    is_wrapped: bool = True  # if not, the portal has named the fields itself, and none can be misread
    deleted: Sequence[int] = ()  # the ids of records that the portal says are gone


class RecordSource(Protocol):
    """Each method that asks the portal may raise `FetchError` or `DriftError`."""

    @property
    def requests(self) -> int:
        """How many the portal has answered."""

    @property
    def has_seen_results(self) -> bool:
        """Whether some query is known to have results."""

    @property
    def wrapper_id(self) -> int:
        """Of the version that reads its records now. Those that an earlier one has read are read again."""

    async def open(self) -> bool:
        """Prepare for a harvest. Returns whether that has shown the portal to work."""

    async def control(self) -> RecordPage | None:
        """A page that `open` has asked for anyway, to compare with the stored records."""

    async def repair(self, known: Sequence[Fields], names: Collection[str]) -> RecordPage | None:
        """Its last page, read so that these fields agree with the `known` records. None if it cannot be."""

    async def note_drift(self, reason: str) -> None:
        """Its last page was misread, and a person has to say how to read it."""

    async def read(self, progress: QueryProgress) -> RecordPage | None:
        """A query's next page. None if it is held back until `flush`, to be read together with others."""

    def flush(self, *, is_last: bool) -> AsyncIterator[RecordPage]:
        """The pages that were held back, once there are enough or no more will come."""

    async def confirm_working(self, *, after_empty: bool) -> None:
        """Raises `PortalDownError` if no query has results any more."""

    async def read_now(self, progress: QueryProgress) -> RecordPage:
        """For a single call: nothing is held back, and an empty page means that the portal found nothing."""
