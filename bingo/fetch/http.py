"""The fetcher for HTTP: gates, credentials, cookies, retries and redirects around a downloader."""

import asyncio
import re
import time
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from bingo.fetch import Fetcher, errors
from bingo.fetch.archive import Archive, redacted
from bingo.fetch.budget import Budget
from bingo.fetch.cookies import SessionCookies
from bingo.fetch.credentials import Credentials
from bingo.fetch.download import Download, Downloader
from bingo.fetch.errors import (
    CUT_OFF,
    BadBodyError,
    BrokenConnectionError,
    EndlessRedirectError,
    FetchError,
    as_fetch_error,
)
from bingo.fetch.gates import Gates
from bingo.fetch.redirects import redirected
from bingo.model.directives import AGENT
from bingo.model.http import Reply, Request, RequestKind
from bingo.model.urls import as_sent, host_of
from bingo.project import Project

_MAX_ROBOTS_BYTES = 10 * 2**20
# An overloaded server asks us to come back. Other failures are less likely to end so soon.
_RETRIES = dict.fromkeys((408, 425, 500, 502, 504), 1) | dict.fromkeys(errors.OVERLOADED, 2)
_LENGTH = re.compile(r"\d{1,18}")
_RANGE_FROM_START = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")


class HttpFetcher(Fetcher):
    def __init__(self, project: Project, downloader: Downloader, budget: Budget) -> None:
        self.gates = Gates(project, budget, downloader, self)
        self._settings, self._credentials = project.settings, Credentials(project)
        self._downloader, self._cookies = downloader, SessionCookies()
        self._agent = f"{AGENT}/{version('bingo-crawler')}"
        self._archive: Archive | None = None

    def reconfigure(self, project: Project) -> None:
        """Take up edited settings. If this raises, the earlier ones stay in force."""
        self._settings, self._credentials = project.settings, Credentials(project)
        self.gates.reconfigure(project)

    def archive_to(self, folder: Path, worker: int) -> None:
        self._archive = Archive(folder, worker, self._agent)

    async def fetch(self, request: Request) -> Reply:
        try:
            with as_fetch_error("it could not be fetched"):
                return await self._follow(request)
        finally:
            if self.gates.health.unsaved:
                await asyncio.to_thread(self.gates.health.save)

    async def _follow(self, request: Request) -> Reply:
        """Each retry and each hop of a redirect passes the gates by itself."""
        hops: list[str] = []
        retries, scope, cut_at = 0, None, None
        while True:
            url = self.gates.checked_url(request)
            if len(hops) > errors.MAX_REDIRECTS or hops.count(request.url) > 1:  # one round may set a cookie
                raise EndlessRedirectError
            try:
                reply = await self._send(request, url, scope)
                if reply.is_cut_off and not (_received(reply) == cut_at and _is_mostly_there(reply)):
                    cut_at = _received(reply)  # if a second try ends there too, the server has no more
                    raise BrokenConnectionError(CUT_OFF)
            except BrokenConnectionError:
                if retries or not self._may_retry(request, url):
                    raise
                retries += 1
                continue
            following, scope = redirected(request, reply), reply.private_scope
            is_retried = retries < _RETRIES.get(reply.status, 0) and self._may_retry(request, url)
            if not (following or is_retried):
                return self._receive(request, reply)
            self._receive(request, replace(reply, body=b""))
            retries += is_retried
            if following:
                if request.on_redirect:
                    request.on_redirect(reply.status, following.url)
                hops.append(request.url)
                request = following

    def _may_retry(self, request: Request, url: str) -> bool:
        """A POST is never sent twice."""
        gates = self.gates
        return request.method == "GET" and gates.budget.left > 0 and gates.health.allows_retry(host_of(url))

    async def _send(self, request: Request, url: str, scope: str | None) -> Reply:
        """`scope` is the private scope of the hop before."""
        gates, credentials, host = self.gates, self._credentials, host_of(url)
        is_anonymous = request.page_host not in (None, host)
        sent_url = as_sent(request.url if is_anonymous else credentials.url_to_send(request.url))
        delay, addresses = await gates.enter(request, url, sent_url, has_proxy=bool(credentials.proxy(url)))
        number, start = gates.budget.total * gates.budget.workers, time.monotonic()
        try:
            cookies = None if is_anonymous else self._cookies.for_url(url)
            download = self._download(request, url, sent_url, cookies, addresses)
            reply = await self._downloader.download(download)
            retry_after = "".join(reply.header("Retry-After")[-1:]).strip()
            delay = gates.health.next_delay(host, reply.status, time.monotonic() - start, delay, retry_after)
        except FetchError as error:
            status = 200 if isinstance(error, BadBodyError) else None
            delay = gates.health.next_delay(host, status, time.monotonic() - start, delay)
            raise
        finally:
            gates.leave(host, delay)
        if cookies is not None:
            has_secret = (sent_url, download.body) != (download.url, request.body)
            own_scope = host if has_secret or credentials.are_used(url, sent_url) else None
            scope = scope or own_scope or self._cookies.private_scope(cookies)
        is_cut_off = reply.is_cut_off and not _is_complete(reply)
        reply = replace(
            reply, status=_status(reply), number=number, private_scope=scope, is_cut_off=is_cut_off
        )
        if cookies is not None:
            self._cookies.store(url, reply)
        return reply

    def _download(
        self, request: Request, url: str, sent_url: str, cookies: list[str] | None, addresses: list[str]
    ) -> Download:
        """Without `cookies`, it carries no credentials either."""
        crawl, credentials = self._settings.crawl, self._credentials
        headers = {
            "User-Agent": f"{self._agent} (+{crawl.contact})",
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Language": "de, en;q=0.5" if self._settings.language == "german" else "en",
            **request.headers,
            **credentials.proxy_login(url),
            **({} if cookies is None else credentials.headers(url, cookies)),
        }
        body = request.body if cookies is None else credentials.body_to_send(url, request.body)
        proxy = credentials.proxy(url)
        most = _MAX_ROBOTS_BYTES if request.kind is RequestKind.ROBOTS else int(crawl.max_megabytes * 2**20)
        return Download(
            as_sent(request.url),
            sent_url,
            request.method,
            body,
            headers,
            proxy,
            crawl.timeout,
            most,
            addresses,
        )

    def _receive(self, request: Request, reply: Reply) -> Reply:
        """The reply without the secrets of our URLs. The archive lacks those of forms too."""
        secrets = self._settings.url_secrets
        if reply.private_scope or host_of(reply.url) in secrets.hosts:
            reply = redacted(reply, secrets.replacements)
        if self._archive:
            self._archive.add(redacted(reply, request.secrets))
        return reply


def _status(reply: Reply) -> int:
    """A "part" that is the whole body counts as 200."""
    ranges = filter(None, map(_RANGE_FROM_START.fullmatch, reply.header("Content-Range")))
    is_whole = reply.status == errors.PARTIAL and any(int(ends[1]) + 1 == int(ends[2]) for ends in ranges)
    return 200 if is_whole else reply.status


def _is_complete(reply: Reply) -> bool:
    """Some servers declare the unpacked length of a packed body, or leave out the last chunk."""
    return 0 < len(reply.body) == _declared_length(reply) or reply.body[-100:].rstrip().lower().endswith(
        b"</html>"
    )


def _is_mostly_there(reply: Reply) -> bool:
    return bool(reply.body) and 2 * _received(reply) > _declared_length(reply)


def _received(reply: Reply) -> int:
    return reply.packed_part or len(reply.body)


def _declared_length(reply: Reply) -> int:
    declared = _LENGTH.match("".join(reply.header("Content-Length")[:1]))
    return int(declared[0]) if declared else 0
