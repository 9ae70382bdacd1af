"""Answering a tab's requests through the gates."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from playwright import async_api
from playwright.async_api import Error, Page, Route

from bingo.extract.readers.text import decode_text
from bingo.fetch.browser import policy
from bingo.fetch.browser.cache import DATA_SECONDS, SCRIPT_SECONDS, ReplyCache
from bingo.fetch.browser.clock import ScriptClock
from bingo.fetch.errors import BudgetSpentError, FetchError, is_transient, raise_for_status
from bingo.fetch.reading import is_html
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply, Request
from bingo.model.urls import as_sent, host_of, is_web, normalize

MAX_REQUESTS = 100  # that leave, to load a page or for one action
MAX_EXCHANGES = 50  # that are remembered

_HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class Exchange:
    """A script's request for data. One without a reply was not sent, since it might write."""

    request: Request
    reply: Reply | None


class Relay:
    def __init__(self, page: Page, rules: policy.TabRules, cache: ReplyCache, clock: ScriptClock) -> None:
        self.document: Reply | None = None  # that the tab shows
        self.exchanges: list[Exchange] = []
        self.failures: list[tuple[str, FetchError]] = []  # each with its URL
        self.private_scope: str | None = None
        self.is_cut_short = False  # the budget is spent, or another worker has the host of some request
        self.fault: Exception | None = None  # of our own, such as a full disk
        self._page, self._rules, self._cache, self._clock = page, rules, cache, clock
        self._fetched: Reply | None = None  # for the next navigation
        self._host: str | None = None
        self._sent, self._is_closed = 0, False
        self._tasks: set[asyncio.Task[None]] = set()

    def expect(self, url: str, reply: Reply | None) -> None:
        """The page that we go to ourselves. Only its host gets credentials and cookies."""
        self._host, self._fetched = host_of(normalize(url) or url), reply

    def restart(self) -> None:
        self._sent, self.exchanges = 0, []

    async def close(self) -> None:
        """Playwright waits for an answer to each request, even once its page is gone."""
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def handle(self, route: Route) -> None:
        try:
            if not self._is_closed:
                self._tasks.add(task := asyncio.create_task(self._answer(route, route.request)))
                task.add_done_callback(self._tasks.discard)
                await task
                return
        except FetchError as error:
            self._note_failure(route.request.url, error)
        except (Error, asyncio.CancelledError):  # the tab is closing
            pass
        except Exception as error:
            self.fault = error
        with suppress(Error):
            await route.abort("aborted")

    def _note_failure(self, url: str, error: FetchError) -> None:
        self.is_cut_short |= isinstance(error, BudgetSpentError)
        if len(self.failures) < MAX_EXCHANGES:
            self.failures.append((url, error))

    async def _answer(self, route: Route, asked: async_api.Request) -> None:
        kind = policy.resource_kind(asked.resource_type, asked.url)
        if kind == "stylesheet":  # many applications wait for theirs
            await route.fulfill(content_type="text/css", body="")
        elif kind not in policy.FETCHED or not is_web(asked.url) or self._is_other_frame(asked):
            await route.abort("aborted")
        elif not self._may_send(request := self._request(asked), kind):
            self._remember(kind, request, None)
            await route.abort("aborted")
        elif kind == "document":
            await self._navigate(route, request)
        else:
            reply = await self._fetch(request, SCRIPT_SECONDS if kind == "script" else DATA_SECONDS)
            if kind in policy.DATA and not policy.is_readable(request, reply, self._page.url):
                raise FetchError("it redirects to an origin that does not share its data")
            self._remember(kind, request, reply)
            if is_transient(reply.status):
                error = FetchError(f"the server answered {reply.status}", UrlState.POSTPONED)
                self._note_failure(request.url, error)
            await route.fulfill(status=_status(reply), headers=policy.passed_headers(reply), body=reply.body)

    def _is_other_frame(self, asked: async_api.Request) -> bool:
        return asked.resource_type == "document" and asked.frame != self._page.main_frame

    def _may_send(self, request: Request, kind: str) -> bool:
        is_post = request.method == "POST" and kind in policy.DATA
        return policy.only_reads(request) or (is_post and self._rules.may_post(request))

    def _request(self, asked: async_api.Request) -> Request:
        sent = (asked.url, self._rules.kind, asked.method, asked.post_data_buffer or b"")
        return Request(*sent, policy.sent_headers(asked.headers), may_render=False, page_host=self._host)

    def _remember(self, kind: str, request: Request, reply: Reply | None) -> None:
        if kind in policy.DATA and len(self.exchanges) < MAX_EXCHANGES:
            self.exchanges.append(Exchange(request, reply))

    async def _navigate(self, route: Route, request: Request) -> None:
        """The browser would follow a real redirect by itself, and so reach nothing."""
        fetched, self._fetched = self._fetched, None
        is_fetched = fetched and as_sent(fetched.url) == as_sent(request.url)
        reply = fetched if fetched and is_fetched else await self._fetch(request, 0)
        raise_for_status(reply)
        if not is_html(reply):
            raise FetchError("it is no HTML page")
        if as_sent(reply.url) != as_sent(request.url):
            self._fetched = reply
            if self.document is None:  # no script has chosen where it leads
                self._host = host_of(reply.normalized_url)
            refresh = f'<meta http-equiv="refresh" content="0;url={escape(reply.url)}">'
            await route.fulfill(content_type=_HTML, body=refresh)
            return
        self.document, self.private_scope = reply, self.private_scope or reply.private_scope
        headers = policy.passed_headers(reply) | {"content-type": _HTML}
        await route.fulfill(headers=headers, body=decode_text(reply.body, reply.content_type)[1].encode())

    async def _fetch(self, request: Request, seconds: float) -> Reply:
        """A reply that is `seconds` old will do."""
        with self._clock.paused():
            reply = await (
                self._cache.fetch(request, self._send, seconds) if seconds else self._send(request)
            )
        self.private_scope = self.private_scope or reply.private_scope
        return reply

    async def _send(self, request: Request) -> Reply:
        self._sent += 1
        if self._sent > MAX_REQUESTS:
            raise FetchError(f"a page may make only {MAX_REQUESTS} requests")
        return await self._rules.send(request)


def _status(reply: Reply) -> int:
    """A redirect that is left leads nowhere."""
    return 502 if 300 <= reply.status < 400 else reply.status
