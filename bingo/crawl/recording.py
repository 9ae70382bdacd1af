"""Storing what documents link to: the link graph, and the new places of the frontier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bingo.crawl.journal import refused
from bingo.crawl.traps import IDLE_WAY, IN_A_TRAP, path_refusal
from bingo.crawl.visits import as_stored
from bingo.documents import Document, Link, may_be_readable
from bingo.documents.directives import NOFOLLOW
from bingo.documents.listings import LISTING
from bingo.filing import Verdict
from bingo.settings import CrawlSettings
from bingo.store import Db, frontier, links, log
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
    idle: int = 0  # pages in a row that brought nothing new, this one too

    @classmethod
    def of(cls, document: Document, place: Place, request: int = 0) -> "Finding":
        return cls(
            as_stored(document, place.source, request), followable(document), place.depth, place.tunnel
        )


def followable(document: Document) -> list[Link]:
    return [] if NOFOLLOW in document.directives else [link for link in document.links if not link.nofollow]


@dataclass(frozen=True)
class Discovery:
    """What a batch adds to the link graph."""

    citations: Sequence[Citation]
    targets: Mapping[int, Place]
    new: Sequence[Place]


def follow(
    db: Db, settings: CrawlSettings, findings: Sequence[Finding], verdicts: Sequence[Verdict]
) -> Discovery:
    """Store the findings' links, and queue their targets. Feeds count only where a page leads on."""
    citations, nearest = [], dict[int, Place]()
    for finding, verdict in zip(findings, verdicts, strict=True):
        source = finding.stored
        is_pointer = source.kind is Kind.RECORD or source.barrier == LISTING
        leads_on = verdict.filings or finding.depth == 0 or is_pointer
        way = (finding.depth + 1, 0 if leads_on else finding.tunnel + 1, finding.idle)
        kind = Source.PORTAL if source.kind is Kind.RECORD else Source.LINK
        for link in finding.links:
            target = url_key(link.url)
            if target != source.id and is_web(link.url) and (leads_on or not link.is_listing):
                citations.append(Citation(source.id, target, link.anchor, link.context, link.url))
                if first := nearest.get(target):
                    nearest[target] = _nearer(first, *way)
                else:
                    state = State.WATCHED if link.is_listing else State.QUEUED
                    nearest[target] = Place(link.url, kind, *way[:2], source.id, state, idle=finding.idle)
    known = frontier.places(db, nearest)
    new = {id_: _screened(settings, place) for id_, place in nearest.items() if id_ not in known}
    nearer = {
        id_: _nearer(place, nearest[id_].depth, nearest[id_].tunnel, nearest[id_].idle)
        for id_, place in known.items()
    }
    guesses = {
        f.stored.id: max(v.confidences.values(), default=0.5) for f, v in zip(findings, verdicts, strict=True)
    }
    frontier.add(db, list(new.values()), guesses)
    frontier.shorten(db, [place for id_, place in nearer.items() if place is not known[id_]])
    freed = [id_ for id_, place in nearer.items() if place.outcome == IN_A_TRAP and place.idle < IDLE_WAY]
    frontier.queue_again(db, freed)
    nearer |= {id_: replace(nearer[id_], state=State.QUEUED, outcome=None) for id_ in freed}
    # The words around a link serve only to score a page that is yet to be fetched.
    fetched = {id_ for id_, place in known.items() if place.state is State.FETCHED}
    links.add(db, citations, without_context=fetched)
    log.add(db, [refused(place) for place in new.values() if place.outcome])
    return Discovery(citations, new | nearer, [place for place in new.values() if not place.outcome])


def _nearer(place: Place, depth: int, tunnel: int, idle: int) -> Place:
    if place.depth <= depth and place.tunnel <= tunnel and place.idle <= idle:
        return place
    return replace(
        place, depth=min(place.depth, depth), tunnel=min(place.tunnel, tunnel), idle=min(place.idle, idle)
    )


def _screened(settings: CrawlSettings, place: Place) -> Place:
    if reason := settings.refusal(place.url):
        return replace(place, state=State.REFUSED, outcome=reason)
    if reason := path_refusal(place.url):
        return replace(place, state=State.FAILED, outcome=reason)
    if place.state is State.QUEUED and not may_be_readable(place.url):
        return replace(place, state=State.FAILED, outcome="its name shows a format that bingo does not read")
    return place
