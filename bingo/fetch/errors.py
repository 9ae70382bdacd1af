"""What a request ends in: a reply, or the reason why there is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from http.client import responses
from typing import Self

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.http import Response

from bingo.model.directives import NONE_GIVEN, Directives, directives
from bingo.model.frontier_entry import UrlState
from bingo.model.redaction import redact_url

MOST_REDIRECTS = 5
OVERLOADED = (429, 503)
PROXY_LOGIN = 407
_PARTIAL = 206
_PASSING_STATUSES = (408, 425)
_WHOLE_RANGE = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
_VALIDATOR = re.compile(r"[ -~]{1,200}")
_CAUSES: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "its host name is unknown",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "it took longer than crawl.timeout",
    exceptions.ResponseDataLossError: "its answer broke off",
}


class FetchError(exceptions.IgnoreRequest):
    """No page came. `state` says what becomes of the URL."""

    def __init__(self, reason: str, state: UrlState = UrlState.FAILED) -> None:
        super().__init__(reason)
        self.state = state

    @classmethod
    def of(cls, error: BaseException) -> "FetchError":
        if isinstance(error, FetchError):
            return error
        if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error):
            return TooLargeError()
        if isinstance(error, exceptions.IgnoreRequest):
            return cls(str(error))
        if "certificate" in str(error).lower():
            return cls("its certificate could not be verified", UrlState.POSTPONED)
        if isinstance(error, TunnelError):
            return HostUnavailableError("the proxy opened no tunnel to it; check its [[host]] table")
        cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
        said = redact_url(" ".join(str(error).split()))[:200]
        return BrokenConnectionError(cause or f"the connection failed ({said})")


class HostUnavailableError(FetchError):
    """The host cannot be asked for now. That is no fault of the URL, and uses up none of its attempts."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, UrlState.POSTPONED)


class BrokenConnectionError(FetchError):
    def __init__(self, reason: str) -> None:
        super().__init__(reason, UrlState.POSTPONED)


class AbandonedError(FetchError):
    def __init__(self) -> None:
        super().__init__("nobody waits for it any more", UrlState.QUEUED)


class TooLargeError(FetchError):
    def __init__(self) -> None:
        super().__init__("it is larger than crawl.max_megabytes")


class BudgetSpentError(FetchError):
    def __init__(self) -> None:
        super().__init__("the run ended before its turn", UrlState.QUEUED)


class EndlessRedirectError(FetchError):
    def __init__(self) -> None:
        super().__init__(f"it redirects in a loop, or more than {MOST_REDIRECTS} times")


class KnownTargetError(FetchError):
    """A redirect to a page that has been fetched."""

    def __init__(self, url: str) -> None:
        super().__init__(f"it redirects to {url}", UrlState.REDIRECTED)
        self.url = url


@dataclass(frozen=True)
class Receipt:
    """What is kept of a reply."""

    status: int | None = None
    size: int = 0
    etag: str | None = None
    last_modified: str | None = None
    directives: Directives = NONE_GIVEN  # of its headers
    private_scope: str | None = None  # the host whose credentials it took


@dataclass(frozen=True)
class Reply:
    url: str  # after redirects
    status: int
    content_type: str | None
    body: bytes
    request: int  # its number in the run
    receipt: Receipt = Receipt()
    links: str = ""  # the header

    @classmethod
    def of(cls, response: Response) -> Self:
        def said(name: str) -> list[str]:
            return [value.decode("latin-1") for value in response.headers.getlist(name)]

        def validator(name: str) -> str | None:
            return next((text for text in said(name) if _VALIDATOR.fullmatch(text)), None)

        meta = response.request.meta if response.request else {}
        status = 200 if response.status == _PARTIAL and _is_whole(said("Content-Range")) else response.status
        receipt = Receipt(
            *(status, len(response.body), validator("ETag"), validator("Last-Modified")),
            directives(said("X-Robots-Tag")),
            meta.get("private scope"),
        )
        content_type = next(reversed(said("Content-Type")), None) or None
        links = ", ".join(said("Link"))
        return cls(response.url, status, content_type, response.body, meta.get("number", 0), receipt, links)

    @property
    def is_no_answer(self) -> bool:
        """Whether it says nothing of the page, and may be otherwise another time."""
        return self.status >= 500 or self.status in (*_PASSING_STATUSES, *OVERLOADED, _PARTIAL, PROXY_LOGIN)

    def raise_for_status(self) -> None:
        if self.status == PROXY_LOGIN:
            raise HostUnavailableError("the proxy asks for a login (407); check its [[host]] table")
        if self.is_no_answer or not 200 <= self.status < 300:
            reason = f"the server answered {self.status} {responses.get(self.status, '')}".strip()
            if self.status in OVERLOADED:
                raise HostUnavailableError(reason)
            raise FetchError(reason, UrlState.POSTPONED if self.is_no_answer else UrlState.FAILED)


def _is_whole(content_range: Sequence[str]) -> bool:
    return any(
        (ends := _WHOLE_RANGE.fullmatch(text)) and int(ends[1]) + 1 == int(ends[2]) for text in content_range
    )
