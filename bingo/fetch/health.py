"""Sparing a host that is slow, fails, or asks to be left alone: by longer waits, then by suspending it."""

import asyncio
import math
import time
from collections import Counter, defaultdict
from datetime import UTC
from functools import partial

from bingo.fetch.errors import OVERLOADED, PROXY_LOGIN, HostUnavailableError
from bingo.model.dates import read_date
from bingo.project import Project
from bingo.store.crawl import frontier, hosts
from bingo.store.crawl.hosts import Suspension

LONGEST_WAIT = 60.0  # seconds; a host that needs longer is suspended
LONGEST_SUSPENSION = 7 * 86400
MAX_FAILURES = 5  # in a row
SUSPENDED_SECONDS = 600  # doubled with each time

_MAX_FAILURES_TO_RETRY = 3
_SLOW_SECONDS = 1.0
_FIRST_BACKOFF = 0.1
# A 500 weighs little, since it may be one page's fault.
_FAILURES = dict.fromkeys((None, PROXY_LOGIN, 502, 504, *OVERLOADED), 1.0) | {500: 0.25}


class HostHealth:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._settings = project.settings.crawl
        self._failures: defaultdict[str, float] = defaultdict(float)
        self._suspensions: Counter[str] = Counter()
        self._suspended: dict[str, Suspension] = {}
        self._pages: dict[str, int] = {}
        self._refreshing = asyncio.Lock()
        self.unsaved: dict[str, Suspension] = {}

    async def refresh(self, host: str) -> float:
        """Read what other runs and processes know of a host. Returns when it may be asked again."""
        async with self._refreshing:  # so that requests keep their order
            waits_until, suspension = await asyncio.to_thread(
                self._project.store.retry_transaction, lambda db: hosts.availability(db, host)
            )
        if suspension and suspension.lasts:
            self._suspended[host] = suspension
        return min(waits_until, time.time() + max(LONGEST_WAIT, self._settings.delay))

    def is_suspended(self, host: str) -> bool:
        return host in self._suspended and self._suspended[host].until > time.time()

    def check(self, host: str) -> None:
        if self.is_suspended(host):
            raise HostUnavailableError(self._suspended[host].reason)

    def allows_retry(self, host: str) -> bool:
        """Not after repeated failures, so that the retries of one broken page cannot suspend its host."""
        return not self.is_suspended(host) and self._failures.get(host, 0) < _MAX_FAILURES_TO_RETRY

    def accept_new_page(self, host: str) -> bool:
        """Whether one more new page may be asked of a host. If so, it is counted."""
        most = self._settings.max_host_pages
        if self.is_suspended(host) or most is None:
            return not self.is_suspended(host)
        retry_transaction = self._project.store.retry_transaction
        if host not in self._pages:
            self._pages[host] = retry_transaction(lambda db: frontier.count_visited(db, host))
        if self._pages[host] >= most:  # revisits and portals go on, so only the frontier is told
            full = Suspension(time.time() + LONGEST_SUSPENSION, "its host has reached crawl.max_host_pages")
            retry_transaction(lambda db: hosts.suspend(db, host, full))
            return False
        self._pages[host] += 1
        return True

    def next_delay(
        self, host: str, status: int | None, took: float, delay: float, retry_after: str = ""
    ) -> float:
        """Count a reply, or without a `status` a failure. Returns how long to wait before the next."""
        asked = max(delay, _seconds(retry_after) if status in _FAILURES else 0)
        if status in _FAILURES:
            self._failures[host] += _FAILURES[status]
        else:
            self._failures.pop(host, None)
        failures = math.floor(self._failures.get(host, 0))
        if asked > max(LONGEST_WAIT, self._settings.delay):
            self._suspend(host, min(asked, LONGEST_SUSPENSION), "its host asked for a long pause", lasts=True)
        elif failures >= MAX_FAILURES:
            self._suspensions[host] += 1
            seconds = min(SUSPENDED_SECONDS * 2 ** (self._suspensions[host] - 1), LONGEST_SUSPENSION)
            self._suspend(host, seconds, f"its host failed {MAX_FAILURES} times in a row")
        else:
            backoff = max(self._settings.delay, _FIRST_BACKOFF) * 2**failures if failures else 0
            slowness = took if took > _SLOW_SECONDS else 0
            return max(asked, self._settings.delay, min(max(backoff, slowness), LONGEST_WAIT))
        return 0.0

    def _suspend(self, host: str, seconds: float, reason: str, *, lasts: bool = False) -> None:
        self._suspended[host] = self.unsaved[host] = Suspension(time.time() + seconds, reason, lasts)

    def save(self) -> None:
        """Store which hosts are suspended. Any thread may call this."""
        for host in list(self.unsaved):
            if how := self.unsaved.pop(host, None):
                self._project.store.retry_transaction(partial(hosts.suspend, name=host, how=how))


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    date = read_date(retry_after)
    return date.replace(tzinfo=UTC).timestamp() - time.time() if date else 0.0
