"""Opening a portal's page in the browser. Of its POSTs, only the search may leave."""

from collections.abc import Collection
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from bingo.fetch.browser import Browser
from bingo.fetch.browser.cache import ReplyCache
from bingo.fetch.browser.policy import TabRules, call_of
from bingo.model.http import Request, RequestKind
from bingo.portals.client import PortalClient
from bingo.portals.html.controls import NONSENSE
from bingo.portals.scripted.driver import BoxDriver, driving
from bingo.project import Project
from bingo.store.portals.portals import Portal, PortalState
from portal_wrapping.endpoints.purpose import goes_to_search, is_search, target


class PortalBrowser:
    """What its page loads, such as an index, is kept from one query to the next.

    A real word may stand in any request by chance. So a POST leaves only for one of the `targets`,
    to which the `NONSENSE` has gone.
    """

    def __init__(
        self, browser: Browser, client: PortalClient, *, may_post: bool, targets: Collection[str] = ()
    ) -> None:
        self.targets = set(targets)
        self._browser, self._client, self._may_post = browser, client, may_post
        self._cache = ReplyCache()

    def opened(self, words: str) -> AbstractAsyncContextManager[BoxDriver]:
        """For a search for these words."""
        rules = TabRules(
            self._client.relay, RequestKind.PORTALS, lambda request: self._allows(request, words), self._cache
        )
        return driving(self._browser, rules, self._client.portal.service.page)

    def _allows(self, request: Request, words: str) -> bool:
        call = call_of(request)
        if not (self._may_post and is_search(call, words)):
            return False
        if words == NONSENSE:
            self.targets.add(target(call, words))
        return target(call, words) in self.targets or goes_to_search(call)


def is_post_approved(project: Project, portal: Portal) -> bool:
    posting = replace(portal, described=replace(portal.described, method="POST"), off_topic_for=None)
    return posting.state(project.settings.portals.approve) is PortalState.APPROVED
