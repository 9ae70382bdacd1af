"""Committing a batch: its documents, their filings, their links and the frontier, all or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bingo.crawl.visits import Visit
from bingo.documents import Document, Link, may_be_readable
from bingo.filing import Verdict
from bingo.settings import CrawlSettings
from bingo.store import Db, frontier, links
from bingo.store.documents import Kind, Stored
from bingo.store.frontier import Place, Source, State
from bingo.urls import is_web, url_key
from classifiers.citation import Citation


@dataclass(frozen=True)
class Finding:
    """A document to store and file: a page, an example file, or a portal's record."""

    stored: Stored
    links: Sequence[Link] = ()
    depth: int = 0
    tunnel: int = 0

    @classmethod
    def of(cls, document: Document, place: Place, request: int = 0) -> "Finding":
        url = document.url
        stored = Stored(
            url_key(url),
            url,
            document.title,
            document.text,
            place.source,
            Kind.PAGE,
            document.media_type,
            document.barrier,
            request,
        )
        return cls(stored, document.links, place.depth, place.tunnel)


@dataclass(frozen=True)
class Discovery:
    """What a batch adds to the link graph."""

    citations: Sequence[Citation]
    targets: Mapping[int, Place]


def settle(db: Db, visits: Sequence[Visit]) -> None:
    ended = [visit.place for visit in visits if visit.place.state is not State.QUEUED]
    landed = [
        Place(visit.document.url, place.source, place.depth, place.tunnel, place.id, State.FETCHED)
        for visit in visits
        if visit.document and (place := visit.place).state is State.REDIRECTED
    ]
    frontier.settle(db, [*ended, *landed], {visit.place.id for visit in visits if not visit.is_attempt})


def follow(
    db: Db, settings: CrawlSettings, findings: Sequence[Finding], verdicts: Sequence[Verdict]
) -> Discovery:
    """Store the findings' links, and queue their targets."""
    citations, nearest = [], dict[int, Place]()
    for finding, verdict in zip(findings, verdicts, strict=True):
        source = finding.stored
        leads_on = verdict.filings or finding.depth == 0 or source.kind is Kind.RECORD
        depth, tunnel = finding.depth + 1, 0 if leads_on else finding.tunnel + 1
        kind = Source.PORTAL if source.kind is Kind.RECORD else Source.LINK
        for link in finding.links:
            target = url_key(link.url)
            if target != source.id and is_web(link.url):
                citations.append(Citation(source.id, target, link.anchor, link.context, link.url))
                first = nearest.get(target) or Place(link.url, kind, depth, tunnel, source.id)
                nearest[target] = _nearer(first, depth, tunnel)
    known = frontier.places(db, nearest)
    new = {id_: _screened(settings, place) for id_, place in nearest.items() if id_ not in known}
    nearer = {id_: _nearer(place, nearest[id_].depth, nearest[id_].tunnel) for id_, place in known.items()}
    frontier.add(db, list(new.values()))
    frontier.shorten(db, [place for id_, place in nearer.items() if place is not known[id_]])
    links.add(db, citations)
    return Discovery(citations, new | nearer)


def _nearer(place: Place, depth: int, tunnel: int) -> Place:
    if place.depth <= depth and place.tunnel <= tunnel:
        return place
    return replace(place, depth=min(place.depth, depth), tunnel=min(place.tunnel, tunnel))


def _screened(settings: CrawlSettings, place: Place) -> Place:
    if reason := settings.refusal(place.url):
        return replace(place, state=State.REFUSED, outcome=reason)
    if not may_be_readable(place.url):
        return replace(place, state=State.FAILED, outcome="its name shows a format that bingo does not read")
    return place
