"""robots.txt, by RFC 9309: nothing is requested from a site before its rules are known."""

import asyncio
import logging
import math
import re
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import islice

from protego import Protego

from bingo.fetch import Fetcher
from bingo.fetch.errors import (
    PROXY_LOGIN,
    BudgetSpentError,
    EndlessRedirectError,
    FetchError,
    HostUnavailableError,
    is_transient,
)
from bingo.model.directives import AGENT
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Request, RequestKind
from bingo.model.urls import host_of, normalize, resolve

log = logging.getLogger(__name__)

FORBIDDEN = "robots.txt forbids it"
MAX_BYTES = 512 * 1024
KEPT_SECONDS = 24 * 3600
RETRY_SECONDS = 600

_GROUP = re.compile(r"(?<![^\r\n])[ \t]*user[- ]?agent[ \t]*:[ \t]*(\*|[a-z_-]*)[^\r\n]*", re.IGNORECASE)
_KEPT_SITES = 10_000
_MAX_SITEMAPS = 20


class Rules:
    def __init__(self, body: bytes, agent: str = AGENT) -> None:
        whole_lines = body if len(body) <= MAX_BYTES else body[:MAX_BYTES].rpartition(b"\n")[0]
        text = whole_lines.decode("utf-8", "replace").lstrip("\ufeff\ufffd")
        # Protego would take a group for "bing" for ours, and one for "bingo/1.0" for another's.
        own = {agent.lower(): agent, "*": "*"}
        text = _GROUP.sub(lambda line: f"User-agent: {own.get(line[1].lower(), '0')}", text)
        self._parsed = Protego.parse(text)
        self._agent = agent
        delay = self._parsed.crawl_delay(agent) or 0.0
        self.delay = 0.0 if math.isnan(delay) else delay
        self.sitemaps = list(islice(self._parsed.sitemaps, _MAX_SITEMAPS))

    def allow(self, url: str) -> bool:
        return bool(self._parsed.can_fetch(url, self._agent))


@dataclass(frozen=True)
class _SiteRules:
    rules: Rules | None  # None: the site did not answer, which forbids everything for now
    problem: str = ""
    at: float = field(default_factory=time.time)

    @property
    def is_stale(self) -> bool:
        return time.time() - self.at > (KEPT_SECONDS if self.rules else RETRY_SECONDS)


_NOT_ASKED = _SiteRules(None, at=0)


class Robots:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._sites: OrderedDict[str, asyncio.Task[_SiteRules]] = OrderedDict()

    async def check(self, url: str) -> tuple[float, float]:
        """Raise if the URL may not be sent. Returns its site's delay, and when that was read."""
        site = _site(normalize(url) or url)
        loading = self._sites.get(site)
        if loading is None or (loading.done() and (loading.exception() or loading.result().is_stale)):
            loading = self._sites[site] = asyncio.ensure_future(self._load(f"{site}/robots.txt"))
            if len(self._sites) > _KEPT_SITES:
                self._sites.popitem(last=False)
        answer = loading.result() if loading.done() else await asyncio.shield(loading)
        if answer is _NOT_ASKED:
            raise BudgetSpentError
        if answer.rules is None:
            raise HostUnavailableError(answer.problem)
        if not answer.rules.allow(url):
            raise FetchError(FORBIDDEN, UrlState.REFUSED)
        return answer.rules.delay, answer.at

    def take_sitemaps(self, url: str) -> list[str]:
        """Those that the URL's site names, the first time that they are asked for."""
        loading = self._sites.get(_site(url))
        if not (loading and loading.done() and not loading.exception() and (rules := loading.result().rules)):
            return []
        named, rules.sitemaps = rules.sitemaps, []
        return [found for reference in named if (found := resolve(url, reference))]

    async def _load(self, url: str) -> _SiteRules:
        targets: list[str] = []
        try:
            request = Request(url, RequestKind.ROBOTS, on_redirect=lambda _, target: targets.append(target))
            reply = await self._fetcher.fetch(request)
        except BudgetSpentError:
            return _NOT_ASKED
        except EndlessRedirectError:
            return _SiteRules(Rules(b""))
        except FetchError as error:
            if targets and error.state is UrlState.REFUSED:
                problem = f"its robots.txt redirects to {host_of(targets[-1])}, and {error}"
                log.warning("%s is not crawled: %s.", host_of(url), problem)
                return _SiteRules(None, problem)
            return _SiteRules(None, f"{error} (asking for robots.txt)")
        if is_transient(reply.status):
            who = "proxy" if reply.status == PROXY_LOGIN else "server"
            return _SiteRules(None, f"the {who} answered {reply.status} for robots.txt")
        return _SiteRules(Rules(reply.body if reply.status < 300 else b""))


def _site(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])
