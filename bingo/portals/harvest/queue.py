"""Which portal to try next. Nearly every site has a search box, and most find only what links reach."""

import math
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from bingo.portals import registry
from bingo.project import Project
from bingo.store import Db
from bingo.store.portals import portals
from bingo.store.portals.portals import HostCount, Portal
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.service import Role

_PAGES_TO_KNOW_A_HOST = 30
_PAGES_OF_A_SITE = 3
_SPARE = 0.6  # the rest of the share is kept for forms still to be met
_GROWTH = 1.05
_MIN_REQUESTS = 5


@dataclass(frozen=True)
class QueuedPortal:
    portal: Portal
    host: HostCount
    confidence: float  # of its page
    is_probed: bool = False

    @property
    def is_trusted(self) -> bool:
        return self.portal.invited or bool(self.portal.topics)

    @property
    def may_be_site_search(self) -> bool:
        """A plain box on a site that has pages of its own."""
        service = self.portal.service
        plain = not service.with_role(Role.FILTER) and bool(text_fields(service))
        return plain and not self.is_trusted and self.host.fetched >= _PAGES_OF_A_SITE

    @property
    def is_on_large_site(self) -> bool:
        return self.may_be_site_search and self.host.fetched >= _PAGES_TO_KNOW_A_HOST

    @property
    def needs_probe(self) -> bool:
        return self.may_be_site_search and not self.is_probed

    @property
    def is_ready(self) -> bool:
        """What a portal adds to links shows only once its host's links have been followed for a while."""
        known = not self.host.queued or self.host.fetched >= _PAGES_TO_KNOW_A_HOST
        return known or self.is_trusted or bool(self.portal.service.with_role(Role.FILTER))

    @property
    def priority(self) -> float:
        on_topic = (self.host.filed + 0.5) / (self.host.fetched + 2)
        return 10 * self.is_trusted + (not self.may_be_site_search) + on_topic + self.confidence / 2


def _untried(db: Db, project: Project, tried: Collection[int]) -> list[QueuedPortal]:
    """The approved portals that are not suspended, the most promising first."""
    waiting = [one for one in portals.load(db) if one.id not in tried and registry.is_usable(project, one)]
    hosts = portals.host_counts(db, {portal.host for portal in waiting})
    scores = portals.page_scores(db, {portal.page_id for portal in waiting})
    found = [QueuedPortal(one, hosts[one.host], scores.get(one.page_id, 0.0)) for one in waiting]
    return sorted(found, key=lambda queued: -queued.priority)


class PortalQueue:
    """The portals that this run has not tried yet."""

    def __init__(self, project: Project, is_ours: Callable[[str], bool], only: Portal | None = None) -> None:
        """Only the worker that has a portal's host asks it."""
        self._is_ours = is_ours
        self._is_stale = only is None
        self._project, self._only = project, only
        self._waiting = deque([QueuedPortal(only, HostCount(), 0.0)] if only else [])
        self._unready = 0
        self._deferred: deque[QueuedPortal] = deque()
        self._tried: set[int] = set()
        self._ranked_at = -math.inf

    def pop(self, requests: int, used: float, links_are_done: bool) -> QueuedPortal | None:
        """Once the share for probing is `used` up, unknown portals wait until no link is left."""
        # Ranking only after growth keeps its cost in step with the crawl.
        has_grown = requests >= _GROWTH * self._ranked_at + _MIN_REQUESTS
        is_due = has_grown or (links_are_done and not self._waiting)
        if self._only is None and is_due and (self._is_stale or self._unready):
            self._rank(requests, links_are_done)
        if self._waiting and (used <= 1 or links_are_done or self._waiting[0].is_trusted):
            self._tried.add(self._waiting[0].portal.id)
            return self._waiting.popleft()
        is_spare = used <= (1 if links_are_done else _SPARE)
        return self._deferred.popleft() if self._deferred and is_spare else None

    def invalidate(self) -> None:
        self._is_stale = True

    def defer(self, queued: QueuedPortal) -> None:
        """Its probe showed nothing, so it gets what is left of the share for probing."""
        self._deferred.append(replace(queued, is_probed=True))

    def _rank(self, requests: int, links_are_done: bool) -> None:
        untried = self._project.store.retry_transaction(lambda db: _untried(db, self._project, self._tried))
        found = [one for one in untried if self._is_ours(one.portal.host)]
        self._waiting = deque(queued for queued in found if links_are_done or queued.is_ready)
        self._unready, self._ranked_at, self._is_stale = len(found) - len(self._waiting), requests, False
