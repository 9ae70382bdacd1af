"""Storing what documents link to: the link graph, and the new URLs of the frontier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bingo.extract import may_be_readable
from bingo.extract.listings import LISTING
from bingo.ingest.incoming import Incoming
from bingo.learning.classifier import Verdict
from bingo.model.document import DocumentKind, Link, StoredDocument
from bingo.model.frontier_entry import IN_A_TRAP, TRAP_IDLE_PAGES, FrontierEntry, Source, UrlState
from bingo.model.urls import is_web, path_refusal, url_key
from bingo.settings import CrawlSettings
from bingo.store import Db
from bingo.store.crawl import frontier, links, log
from bingo.store.crawl.log import LogLine, ReachedBy, Result
from classifiers.citation import Citation


@dataclass(frozen=True)
class NewLinks:
    """What a batch adds to the link graph."""

    citations: Sequence[Citation]
    targets: Mapping[int, FrontierEntry]
    new: Sequence[FrontierEntry]


class _Distance(NamedTuple):
    """How far a link leads from the examples, from the last filed page, and from the last new one."""

    depth: int
    tunnel: int
    idle: int

    def shortest(self, other: "_Distance") -> "_Distance":
        return _Distance(*map(min, self, other))


def follow(
    db: Db, settings: CrawlSettings, batch: Sequence[Incoming], verdicts: Sequence[Verdict]
) -> NewLinks:
    """Store the batch's links, and queue their targets."""
    citations, distances, firsts = [], dict[int, _Distance](), dict[int, tuple[Link, StoredDocument]]()
    for incoming, verdict in zip(batch, verdicts, strict=True):
        source = incoming.stored
        distance, followed = _onward(incoming, verdict)
        for link in followed:
            if (target := url_key(link.url)) != source.id:
                citations.append(Citation(source.id, target, link.anchor, link.context, link.url))
                distances[target] = distance.shortest(distances[target]) if target in distances else distance
                firsts.setdefault(target, (link, source))
    known = frontier.load(db, distances)
    new = {
        id_: _screened(settings, _found(*firsts[id_], distance))
        for id_, distance in distances.items()
        if id_ not in known
    }
    guesses = {
        i.stored.id: max(v.confidences.values(), default=0.5) for i, v in zip(batch, verdicts, strict=True)
    }
    frontier.add(db, list(new.values()), guesses)
    # The words around a link serve only to score a page that is yet to be fetched.
    links.add(db, citations, without_context={id_ for id_, entry in known.items() if entry.is_scheduled})
    log.add(db, [_refusal(entry) for entry in new.values() if entry.outcome])
    queued = [entry for entry in new.values() if not entry.outcome]
    return NewLinks(citations, new | known | _shorten(db, known, distances), queued)


def _onward(incoming: Incoming, verdict: Verdict) -> tuple[_Distance, list[Link]]:
    """The distance of a document's links, and those to follow. An off-topic page's feeds are not."""
    is_pointer = incoming.stored.kind is DocumentKind.RECORD or incoming.stored.barrier == LISTING
    is_relevant = verdict.filings or incoming.depth == 0 or is_pointer
    distance = _Distance(incoming.depth + 1, 0 if is_relevant else incoming.tunnel + 1, incoming.idle)
    wanted = [link for link in incoming.links if is_web(link.url) and (is_relevant or not link.is_listing)]
    return distance, wanted


def _found(link: Link, on: StoredDocument, distance: _Distance) -> FrontierEntry:
    source = Source.PORTAL if on.kind is DocumentKind.RECORD else Source.LINK
    state = UrlState.WATCHED if link.is_listing else UrlState.QUEUED
    return FrontierEntry(link.url, source, distance.depth, distance.tunnel, on.id, state, idle=distance.idle)


def _shorten(
    db: Db, known: Mapping[int, FrontierEntry], distances: Mapping[int, _Distance]
) -> dict[int, FrontierEntry]:
    """The entries to which a shorter path was found. That may free one that seemed to lie in a trap."""
    nearer = {}
    for id_, entry in known.items():
        depth, tunnel, idle = distance = distances[id_]
        if depth < entry.depth or tunnel < entry.tunnel or idle < entry.idle:
            depth, tunnel, idle = distance.shortest(_Distance(entry.depth, entry.tunnel, entry.idle))
            nearer[id_] = replace(entry, depth=depth, tunnel=tunnel, idle=idle)
    frontier.shorten(db, nearer.values())
    trapped = (id_ for id_, entry in known.items() if entry.outcome == IN_A_TRAP)
    freed = [id_ for id_ in trapped if nearer.get(id_, known[id_]).idle < TRAP_IDLE_PAGES]
    frontier.queue_again(db, freed)
    queued = (replace(nearer.get(id_, known[id_]), state=UrlState.QUEUED, outcome=None) for id_ in freed)
    return nearer | {entry.id: entry for entry in queued}


def _screened(settings: CrawlSettings, entry: FrontierEntry) -> FrontierEntry:
    if reason := settings.refusal(entry.url):
        return replace(entry, state=UrlState.REFUSED, outcome=reason)
    if reason := path_refusal(entry.url):
        return replace(entry, state=UrlState.FAILED, outcome=reason)
    if entry.state is UrlState.QUEUED and not may_be_readable(entry.url):
        reason = "its name shows a format that bingo does not read"
        return replace(entry, state=UrlState.FAILED, outcome=reason)
    return entry


def way_of(entry: FrontierEntry) -> ReachedBy:
    if entry.source is Source.LINK:
        return ReachedBy.LINK if entry.depth else ReachedBy.START
    return ReachedBy.EXAMPLE if entry.source is Source.EXAMPLE else ReachedBy.RECORD


def _refusal(entry: FrontierEntry) -> LogLine:
    return LogLine(entry.url, way_of(entry), Result.REFUSED, entry.outcome, referrer_id=entry.referrer_id)
