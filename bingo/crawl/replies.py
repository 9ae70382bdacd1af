"""What a request ends in: a reply, or the reason why there is none."""

from dataclasses import dataclass
from http.client import responses
from typing import Self

from scrapy import exceptions
from scrapy.http import Response

from bingo.store.frontier import State

OVERLOADED = (429, 503)
_PASSING_STATUSES = (408, 425)
_CAUSES: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "its host name is unknown",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "it took longer than crawl.timeout",
    exceptions.ResponseDataLossError: "its answer broke off",
}


class FetchError(exceptions.IgnoreRequest):
    """No page came. `state` says what becomes of the URL."""

    def __init__(self, reason: str, state: State = State.FAILED) -> None:
        super().__init__(reason)
        self.state = state

    @classmethod
    def of(cls, error: BaseException) -> "FetchError":
        if isinstance(error, FetchError):
            return error
        if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error):
            return cls("it is larger than crawl.max_megabytes")
        if isinstance(error, exceptions.IgnoreRequest):
            return cls(str(error))
        if "certificate" in str(error).lower():
            return cls("its certificate could not be verified", State.POSTPONED)
        cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
        return cls(cause or f"the connection failed ({' '.join(str(error).split())[:200]})", State.POSTPONED)


class UnavailableError(FetchError):
    """The host cannot be asked for now. That is no fault of the URL, and uses up none of its attempts."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, State.POSTPONED)


class BudgetSpentError(FetchError):
    def __init__(self) -> None:
        super().__init__("the run ended before its turn", State.QUEUED)


class KnownTargetError(FetchError):
    """A redirect to a page that has been fetched."""

    def __init__(self, url: str) -> None:
        super().__init__(f"it redirects to {url}", State.REDIRECTED)
        self.url = url


@dataclass(frozen=True)
class Reply:
    url: str  # after redirects
    status: int
    content_type: str | None
    body: bytes
    request: int  # its number in the run

    @classmethod
    def of(cls, response: Response) -> Self:
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        number = response.request.meta.get("number", 0) if response.request else 0
        return cls(response.url, response.status, content_type or None, response.body, number)

    def raise_for_status(self) -> None:
        if not 200 <= self.status < 300:
            passing = self.status >= 500 or self.status in _PASSING_STATUSES
            reason = f"the server answered {self.status} {responses.get(self.status, '')}".strip()
            if self.status in OVERLOADED:
                raise UnavailableError(reason)
            raise FetchError(reason, State.POSTPONED if passing else State.FAILED)
