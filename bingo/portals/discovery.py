"""Finding portals on crawled pages. The same form stands on thousands of them, and is read once."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial

from bingo.errors import BingoError, InputError
from bingo.extract.markup import parse
from bingo.fetch import Fetcher
from bingo.fetch.browser.policy import TabRules
from bingo.fetch.errors import FetchError, NoBrowserError, raise_for_status
from bingo.fetch.reading import read_reply
from bingo.fetch.rendering import RenderingFetcher
from bingo.fetch.robots import FORBIDDEN, Robots
from bingo.model.document import ParsedDocument
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Request, RequestKind
from bingo.model.urls import host_of, is_web, key
from bingo.portals import registry
from bingo.portals.kinds import SourceFactory
from bingo.portals.offers import FormOffer, box_offer, box_offers, offers
from bingo.portals.repository.offer import repository_offer
from bingo.portals.scripted.driver import NoBoxError, driving
from bingo.project import Project
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal, PortalState
from portal_wrapping.boxes import search_buttons
from portal_wrapping.forms import FormVerdict, Purpose
from portal_wrapping.oai.requests import base_url
from portal_wrapping.opensearch import read_description
from portal_wrapping.service import Kind, ServiceError
from portal_wrapping.submission import submit

log = logging.getLogger(__name__)

_MAX_REMEMBERED = 200_000
_MAX_A_HOST = 20  # a site that gives each page a form of its own does not get a portal for each
_MAX_DESCRIPTION_BYTES = 100_000
_UNUSABLE = "it searches, but has no field to send or a host that is not allowed"
_DECLARED = FormVerdict(Purpose.SEARCH, "the site declares it in an OpenSearch description")


class PortalDiscovery:
    def __init__(self, project: Project, fetcher: Fetcher) -> None:
        # Of OpenSearch services and repositories, each with the host that it was met on.
        self.descriptions: deque[tuple[str, Callable[[], Awaitable[list[FormOffer]]]]] = deque()
        self._has_news = False
        self._project, self._fetcher = project, fetcher
        self._seen: set[int] = set()
        self._portals: dict[int, set[int]] | None = None

    def scan(self, pages: Iterable[ParsedDocument]) -> None:
        """Register the forms that are new."""
        for page in pages:
            try:
                self._has_news |= self._scan(page)
            except BingoError:
                raise
            except Exception:  # one bad page must not end the crawl
                log.warning("The forms of %s could not be read.", page.url)
                log.debug("Reading them failed", exc_info=True)

    def take_news(self) -> bool:
        """Whether any portal was registered since the last call."""
        has_news, self._has_news = self._has_news, False
        return has_news

    async def read_description(self) -> None:
        host, read = self.descriptions.popleft()
        self._register(host, await read())

    async def _unless_known(self, url: str, page: str) -> list[FormOffer]:
        """A description mostly declares the search that the host's form offers too."""
        return [] if self._known(host_of(page)) else await _declared(self._fetcher, url, page)

    def _scan(self, page: ParsedDocument) -> bool:
        host = host_of(page.url)
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen.clear()
        has_news = False
        if self._is_new(host, page.forms) and len(self._known(host)) < _MAX_A_HOST:
            has_news = self._register(host, _all_offers(page))
        for url in page.search_descriptions[:1]:
            if not self._known(host) and self._is_new(host, ["description"]):
                self.descriptions.append((host, partial(self._unless_known, url, page.url)))
        if (
            page.is_repository
            and len(self._known(host)) < _MAX_A_HOST
            and self._is_new(host, [base_url(page.url)])
        ):
            self.descriptions.append((host, partial(_repository, self._fetcher, page.url)))
        return has_news

    def _register(self, host: str, found: Iterable[FormOffer]) -> bool:
        """As many as the host has room for: sure searches first, and of those the simplest."""
        known, same_form = self._known(host), defaultdict(list)
        for offer in sorted(found, key=lambda each: (not each.verdict.searchable, len(each.service.inputs))):
            same_form[key(offer.service.identity)].append(offer)
        before = len(known)
        for id_, variants in same_form.items():
            if id_ not in known and len(known) < _MAX_A_HOST:
                known.update(portal.id for portal in registry.register(self._project, variants))
        return len(known) > before

    def _known(self, host: str) -> set[int]:
        """The ids of the portals on a host's pages, with those of earlier runs."""
        if self._portals is None:
            self._portals = self._project.store.retry_transaction(portals.ids_by_host)
        return self._portals.setdefault(key(host), set())

    def _is_new(self, host: str, marks: Iterable[object]) -> bool:
        before = len(self._seen)
        self._seen.update(hash((host, mark)) for mark in marks)
        return len(self._seen) > before


async def add_portals(project: Project, fetcher: RenderingFetcher, url: str) -> list[Portal]:
    """Register what a URL offers that a person names."""
    try:
        found = await _offers_at(fetcher, url)
    except FetchError as error:
        raise BingoError(f"{url} was not fetched: {error}.") from error
    if added := await asyncio.to_thread(registry.register, project, found, invited=True):
        return [await _checked(project, fetcher, portal) for portal in added]
    reasons = (_UNUSABLE if offer.verdict.searchable else offer.verdict.reason for offer in found)
    listed = "".join(f"\nOne form: {each}." for each in reasons)
    raise InputError(f"{url} has no search form to use.{listed}")


async def _offers_at(fetcher: RenderingFetcher, url: str) -> list[FormOffer]:
    """A page's forms, or else its OpenSearch description. A repository's base URL may answer anything."""
    reply = await fetcher.fetch(Request(url))
    if 400 <= reply.status < 501 and (found := await _repository(fetcher, url)):
        return found
    page = await read_reply(reply)
    if page.is_repository:
        return [await repository_offer(fetcher, page.url)]
    found = _all_offers(page)
    if not any(offer.verdict.searchable for offer in found):
        for description in page.search_descriptions[:1]:
            found += await _declared(fetcher, description, page.url)
    if not any(offer.verdict.searchable for offer in found) and _may_hide_box(page):
        found += await _hidden_box(fetcher, page, is_last_hope=not found)
    return found or await _repository(fetcher, page.url)


def _may_hide_box(page: ParsedDocument) -> bool:
    """A rendered page has lost its scripts, but still has the button."""
    markup = page.markup or ""
    return "<script" in markup.lower() or bool(markup and search_buttons(parse(markup)))


def _all_offers(page: ParsedDocument) -> list[FormOffer]:
    """A box without a form counts only where no form searches."""
    found = offers(page)
    is_served = any(
        one.verdict.searchable and one.service.inputs and is_web(one.service.action) for one in found
    )
    return found if is_served else found + box_offers(page)


async def _hidden_box(
    fetcher: RenderingFetcher, page: ParsedDocument, *, is_last_hope: bool
) -> list[FormOffer]:
    """One that a script adds to the page, or that a button opens."""
    try:
        async with driving(fetcher.browser, TabRules(fetcher.fetch, RequestKind.PORTALS), page.url) as driver:
            return [box_offer(await driver.find(), page)]
    except NoBoxError:
        return []
    except NoBrowserError as error:
        if is_last_hope:
            log.warning("A search box that a script adds to %s needs a browser: %s.", page.url, error)
        return []


async def _repository(fetcher: Fetcher, url: str) -> list[FormOffer]:
    try:
        return [await repository_offer(fetcher, url)]
    except FetchError as error:
        log.debug("%s is no repository to use: %s", url, error)
        return []


async def _checked(project: Project, fetcher: RenderingFetcher, portal: Portal) -> Portal:
    """An approved box is tried at once, since only that shows what it is. A form is not submitted."""
    if portal.service.kind is not Kind.BOX:
        return await _with_robots(project, fetcher.gates.robots, portal)
    if registry.state(project, portal) is PortalState.CANDIDATE:
        return portal
    try:
        return await SourceFactory(project, fetcher).prepare(portal)
    except FetchError as error:
        if error.state is not UrlState.QUEUED:  # if it is, the box is still untried
            await asyncio.to_thread(registry.mark, project, portal, problem=str(error))
        raise BingoError(f"The portal {portal.name} is registered, but failed: {error}.") from error


async def _with_robots(project: Project, robots: Robots, portal: Portal) -> Portal:
    """The portal, with a note if robots.txt forbids its queries."""
    try:
        await robots.check(submit(portal.service, ()).url)
    except FetchError as error:
        if str(error) == FORBIDDEN:
            await asyncio.to_thread(registry.mark, project, portal, problem=FORBIDDEN)
            return replace(portal, problem=FORBIDDEN)
    return portal


async def _declared(fetcher: Fetcher, url: str, page: str) -> list[FormOffer]:
    """What an OpenSearch description offers: one service, or none if it cannot be used."""
    try:
        reply = await fetcher.fetch(Request(url, RequestKind.PORTALS))
        raise_for_status(reply)
        if len(reply.body) > _MAX_DESCRIPTION_BYTES:
            raise ServiceError("it is too large")
        return [FormOffer(read_description(reply.body, reply.url), _DECLARED, page)]
    except (FetchError, ServiceError) as error:
        is_named = url == page  # by a person, who wants to know
        log.log(logging.WARNING if is_named else logging.DEBUG, "%s is of no use: %s", url, error)
        return []
