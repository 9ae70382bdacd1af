"""Finding out what is behind a search box: a JSON endpoint, a plain link, or only its page."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from bingo.extract.markup import parse
from bingo.fetch.rendering import RenderingFetcher
from bingo.portals.client import PortalClient
from bingo.portals.html.controls import NONSENSE
from bingo.portals.scripted.driver import NoBoxError
from bingo.portals.scripted.opening import PortalBrowser, is_post_approved
from bingo.portals.scripted.trials import completed
from bingo.portals.scripted.watching import BoxWatcher, Observation
from bingo.portals.source import PortalDownError
from bingo.project import Project
from classifiers.terms import words
from portal_wrapping.endpoints.services import box_service, endpoint_service, link_service
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.results import has_results, says_none_found
from portal_wrapping.service import Kind, Service

MAX_PROBES = 6

_PROBES_WITHOUT_POST = 2
_A_FULL_PAGE = 10  # records
_COMMON_WORDS = {"english": ("the", "new", "data", "a"), "german": ("der", "neu", "haus", "e")}


async def learn_service(
    project: Project, fetcher: RenderingFetcher, client: PortalClient, known: Sequence[str] = ()
) -> Service:
    """`known` words have had results. A box that needs an unapproved POST stays a box."""
    is_approved = is_post_approved(project, client.portal)
    if not (is_approved and client.portal.described.method == "POST"):
        # A search that works without its page's POSTs is never allowed any.
        service = await _learn(project, PortalBrowser(fetcher.browser, client, may_post=False), client, known)
        if not (is_approved and service.kind is Kind.BOX):
            return service
    return await _learn(project, PortalBrowser(fetcher.browser, client, may_post=True), client, known)


async def _learn(
    project: Project, browser: PortalBrowser, client: PortalClient, known: Sequence[str]
) -> Service:
    old, watcher = client.portal.described, BoxWatcher(browser)
    box = box_service(old.identity, old.page, text_fields(old)[0].name)
    try:
        empty, *seen = await _observations(project, watcher, known)
    except NoBoxError:
        if not watcher.is_held_back:
            raise
        return replace(box, method="POST")
    if sighted := [(one.sighting, one) for one in seen if one.sighting]:
        sighting, best = max(sighted, key=lambda pair: (bool(pair[0].second), pair[0].size))
        if not sighting.endpoint.layout.link:
            sighting = await watcher.with_link(sighting)
        return endpoint_service(box, await completed(client, sighting), parse(best.html))
    if found := next((one for one in seen if _has_results(one, empty)), None):
        return _plain(old, box, found, empty) or _driven(box, watcher.needs_enter, browser.targets)
    if watcher.is_held_back:
        return replace(box, method="POST")
    tried, cause = ", ".join(repr(one.word) for one in seen), watcher.obstacle and f"; {watcher.obstacle}"
    raise PortalDownError(f"its search box shows no results for {tried}{cause}")


async def _observations(project: Project, watcher: BoxWatcher, known: Sequence[str]) -> list[Observation]:
    """Of the `NONSENSE`, and then of the probes."""
    seen = [empty := await watcher.watch(NONSENSE)]
    probes = dict.fromkeys([*known, *_probes(project, watcher.start_page)])
    seems_to_post = watcher.is_held_back and not empty.has_asked
    for word in islice(probes, _PROBES_WITHOUT_POST if seems_to_post else MAX_PROBES):
        seen.append(await watcher.watch(word))
        if _is_enough(seen[-1], empty):
            break
    return seen


def _plain(old: Service, box: Service, found: Observation, empty: Observation) -> Service | None:
    """Where the server itself sends the page with the hits."""
    if not has_results(found.served, empty.served, (("", found.word),)):
        return None
    return old if old.kind is Kind.FORM else link_service(box, found.shown.url, found.word)


def _driven(box: Service, needs_enter: bool, targets: Collection[str]) -> Service:
    protocol = json.dumps({"enter": needs_enter, "targets": sorted(targets)})
    return replace(box, kind=Kind.DRIVEN, method="POST" if targets else "GET", protocol=protocol)


def _is_enough(one: Observation, empty: Observation) -> bool:
    """Only a long list shows how its pages turn."""
    if sighting := one.sighting:
        total = sighting.endpoint.layout.claimed_total(sighting.data) or 0
        return bool(sighting.second) or sighting.size >= _A_FULL_PAGE or total > sighting.size
    return not one.has_asked and _has_results(one, empty)


def _has_results(one: Observation, empty: Observation) -> bool:
    is_denied = says_none_found(one.html) and not says_none_found(empty.html)
    return has_results(one.html, empty.html, (("", one.word),)) and not is_denied


def _probes(project: Project, html: str) -> Iterator[str]:
    """Common words, which a search may ignore, take turns with the page's own."""
    text = " ".join(map(str, parse(html).itertext()))
    own = Counter(one for one in words(text) if len(one) > 3 and one.isalpha() and project.analyzer.term(one))
    common, frequent = _COMMON_WORDS[project.settings.language], [one for one, _ in own.most_common(3)]
    for number, word in enumerate(common):
        yield from (word, *frequent[number : number + 1])
