"""Storing what documents link to: the link graph, and the new places of the frontier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bingo.crawl.log_lines import refused
from bingo.crawl.traps.detector import IDLE_WAY, IN_A_TRAP, path_refusal
from bingo.crawl.visits import as_stored
from bingo.extract import Document, Link, may_be_readable
from bingo.extract.listings import LISTING
from bingo.learning.classifier import Verdict
from bingo.model.urls import is_web, url_key
from bingo.settings import CrawlSettings
from bingo.store import Db
from bingo.store.content.documents import Kind, Stored
from bingo.store.crawl import frontier, links, log
from bingo.store.crawl.frontier import Place, Source, State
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
    return [] if document.directives.nofollow else [link for link in document.links if not link.nofollow]


@dataclass(frozen=True)
class Discovery:
    """What a batch adds to the link graph."""

    citations: Sequence[Citation]
    targets: Mapping[int, Place]
    new: Sequence[Place]


class _Way(NamedTuple):
    """How far a link leads from the examples, from the last filed page, and from the last new one."""

    depth: int
    tunnel: int
    idle: int

    def shortest(self, other: "_Way") -> "_Way":
        return _Way(*map(min, self, other))


def follow(
    db: Db, settings: CrawlSettings, findings: Sequence[Finding], verdicts: Sequence[Verdict]
) -> Discovery:
    """Store the findings' links, and queue their targets."""
    citations, ways, firsts = [], dict[int, _Way](), dict[int, tuple[Link, Stored]]()
    for finding, verdict in zip(findings, verdicts, strict=True):
        source = finding.stored
        way, followed = _onward(finding, verdict)
        for link in followed:
            if (target := url_key(link.url)) != source.id:
                citations.append(Citation(source.id, target, link.anchor, link.context, link.url))
                ways[target] = way.shortest(ways[target]) if target in ways else way
                firsts.setdefault(target, (link, source))
    known = frontier.places(db, ways)
    new = {
        id_: _screened(settings, _found(*firsts[id_], way)) for id_, way in ways.items() if id_ not in known
    }
    guesses = {
        f.stored.id: max(v.confidences.values(), default=0.5) for f, v in zip(findings, verdicts, strict=True)
    }
    frontier.add(db, list(new.values()), guesses)
    # The words around a link serve only to score a page that is yet to be fetched.
    links.add(db, citations, without_context={id_ for id_, place in known.items() if place.is_watched})
    log.add(db, [refused(place) for place in new.values() if place.outcome])
    queued = [place for place in new.values() if not place.outcome]
    return Discovery(citations, new | known | _shorten(db, known, ways), queued)


def _onward(finding: Finding, verdict: Verdict) -> tuple[_Way, list[Link]]:
    """The way beyond a document, and its links that count. Feeds do only where it leads on."""
    is_pointer = finding.stored.kind is Kind.RECORD or finding.stored.barrier == LISTING
    leads_on = verdict.filings or finding.depth == 0 or is_pointer
    way = _Way(finding.depth + 1, 0 if leads_on else finding.tunnel + 1, finding.idle)
    return way, [link for link in finding.links if is_web(link.url) and (leads_on or not link.is_listing)]


def _found(link: Link, on: Stored, way: _Way) -> Place:
    source = Source.PORTAL if on.kind is Kind.RECORD else Source.LINK
    state = State.WATCHED if link.is_listing else State.QUEUED
    return Place(link.url, source, way.depth, way.tunnel, on.id, state, idle=way.idle)


def _shorten(db: Db, known: Mapping[int, Place], ways: Mapping[int, _Way]) -> dict[int, Place]:
    """The places to which a better way has been found. It frees one that seemed to lie in a trap."""
    nearer = {}
    for id_, place in known.items():
        depth, tunnel, idle = way = ways[id_]
        if depth < place.depth or tunnel < place.tunnel or idle < place.idle:
            depth, tunnel, idle = way.shortest(_Way(place.depth, place.tunnel, place.idle))
            nearer[id_] = replace(place, depth=depth, tunnel=tunnel, idle=idle)
    frontier.shorten(db, nearer.values())
    trapped = (id_ for id_, place in known.items() if place.outcome == IN_A_TRAP)
    freed = [id_ for id_ in trapped if nearer.get(id_, known[id_]).idle < IDLE_WAY]
    frontier.queue_again(db, freed)
    return nearer | {
        id_: replace(nearer.get(id_, known[id_]), state=State.QUEUED, outcome=None) for id_ in freed
    }


def _screened(settings: CrawlSettings, place: Place) -> Place:
    if reason := settings.refusal(place.url):
        return replace(place, state=State.REFUSED, outcome=reason)
    if reason := path_refusal(place.url):
        return replace(place, state=State.FAILED, outcome=reason)
    if place.state is State.QUEUED and not may_be_readable(place.url):
        return replace(place, state=State.FAILED, outcome="its name shows a format that bingo does not read")
    return place
