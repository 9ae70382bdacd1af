"""Why a request brought no page."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses

from bingo.errors import BingoError
from bingo.extract import UnreadableError
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply

log = logging.getLogger(__name__)

CUT_OFF = "its answer broke off"
MAX_REDIRECTS = 5
OVERLOADED = (429, 503)
PROXY_LOGIN = 407
PARTIAL = 206
_TRANSIENT = (408, 425, *OVERLOADED, PARTIAL, PROXY_LOGIN)


class FetchError(Exception):
    """`state` says what becomes of the URL."""

    state = UrlState.FAILED

    def __init__(self, reason: str, state: UrlState | None = None) -> None:
        super().__init__(reason)
        self.state = state or self.state


class HostUnavailableError(FetchError):
    """The host cannot be asked for now. That is no fault of the URL, and uses up none of its attempts."""

    state = UrlState.POSTPONED


class BrokenConnectionError(FetchError):
    state = UrlState.POSTPONED


class BadBodyError(FetchError):
    """The host answered, but the body is too large or cannot be unpacked."""


class BudgetSpentError(FetchError):
    def __init__(self) -> None:
        super().__init__("the run ended before its turn", UrlState.QUEUED)


class NoBrowserError(FetchError):
    """The reason names the cure."""

    state = UrlState.REFUSED

    def __init__(self, reason: str, *, can_be_fetched: bool = False) -> None:
        super().__init__(reason)
        self.can_be_fetched = can_be_fetched


class EndlessRedirectError(FetchError):
    def __init__(self) -> None:
        super().__init__(f"it redirects in a loop, or more than {MAX_REDIRECTS} times")


def is_transient(status: int) -> bool:
    """Whether a status says nothing of the page, and may be another next time."""
    return status >= 500 or status in _TRANSIENT


def raise_for_status(reply: Reply) -> None:
    status = reply.status
    if status == PROXY_LOGIN:
        raise HostUnavailableError("the proxy asks for a login (407); check its [[host]] table")
    if is_transient(status) or not 200 <= status < 300:
        reason = f"the server answered {status} {responses.get(status, '')}".strip()
        if status in OVERLOADED:
            raise HostUnavailableError(reason)
        raise FetchError(reason, UrlState.POSTPONED if is_transient(status) else UrlState.FAILED)


@contextmanager
def as_fetch_error(what: str) -> Iterator[None]:
    """One odd reply must not end the run. A failure of our own, such as a full disk, does."""
    try:
        yield
    except (FetchError, BingoError):
        raise
    except UnreadableError as error:
        raise FetchError(f"it is {error}") from error
    except Exception as error:
        log.debug("A request failed: %s", what, exc_info=True)
        raise FetchError(f"{what} ({error!r})") from error
