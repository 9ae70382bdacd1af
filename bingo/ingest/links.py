"""Storing what documents link to: the link graph, and the new places of the frontier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bingo.crawl.log_lines import refused
from bingo.crawl.traps.detector import IDLE_WAY, IN_A_TRAP, path_refusal
from bingo.crawl.visits import as_stored
from bingo.extract import may_be_readable
from bingo.extract.listings import LISTING
from bingo.learning.classifier import Verdict
from bingo.model.document import DocumentKind, Link, ParsedDocument, StoredDocument
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.urls import is_web, url_key
from bingo.settings import CrawlSettings
from bingo.store import Db
from bingo.store.crawl import frontier, links, log
from classifiers.citation import Citation


@dataclass(frozen=True)
class Incoming:
    """A document to store and file: a page, an example file, or a portal's record."""

    stored: StoredDocument
    links: Sequence[Link] = ()
    depth: int = 0
    tunnel: int = 0
    idle: int = 0  # pages in a row that brought nothing new, this one too

    @classmethod
    def of(cls, document: ParsedDocument, entry: FrontierEntry, request: int = 0) -> "Incoming":
        return cls(
            as_stored(document, entry.source, request), followable(document), entry.depth, entry.tunnel
        )


def followable(document: ParsedDocument) -> list[Link]:
    return [] if document.directives.nofollow else [link for link in document.links if not link.nofollow]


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
    db: Db, settings: CrawlSettings, findings: Sequence[Incoming], verdicts: Sequence[Verdict]
) -> NewLinks:
    """Store the findings' links, and queue their targets."""
    citations, ways, firsts = [], dict[int, _Distance](), dict[int, tuple[Link, StoredDocument]]()
    for finding, verdict in zip(findings, verdicts, strict=True):
        source = finding.stored
        way, followed = _onward(finding, verdict)
        for link in followed:
            if (target := url_key(link.url)) != source.id:
                citations.append(Citation(source.id, target, link.anchor, link.context, link.url))
                ways[target] = way.shortest(ways[target]) if target in ways else way
                firsts.setdefault(target, (link, source))
    known = frontier.load(db, ways)
    new = {
        id_: _screened(settings, _found(*firsts[id_], way)) for id_, way in ways.items() if id_ not in known
    }
    guesses = {
        f.stored.id: max(v.confidences.values(), default=0.5) for f, v in zip(findings, verdicts, strict=True)
    }
    frontier.add(db, list(new.values()), guesses)
    # The words around a link serve only to score a page that is yet to be fetched.
    links.add(db, citations, without_context={id_ for id_, entry in known.items() if entry.is_watched})
    log.add(db, [refused(entry) for entry in new.values() if entry.outcome])
    queued = [entry for entry in new.values() if not entry.outcome]
    return NewLinks(citations, new | known | _shorten(db, known, ways), queued)


def _onward(finding: Incoming, verdict: Verdict) -> tuple[_Distance, list[Link]]:
    """The way beyond a document, and its links that count. Feeds do only where it leads on."""
    is_pointer = finding.stored.kind is DocumentKind.RECORD or finding.stored.barrier == LISTING
    leads_on = verdict.filings or finding.depth == 0 or is_pointer
    way = _Distance(finding.depth + 1, 0 if leads_on else finding.tunnel + 1, finding.idle)
    return way, [link for link in finding.links if is_web(link.url) and (leads_on or not link.is_listing)]


def _found(link: Link, on: StoredDocument, way: _Distance) -> FrontierEntry:
    source = Source.PORTAL if on.kind is DocumentKind.RECORD else Source.LINK
    state = UrlState.WATCHED if link.is_listing else UrlState.QUEUED
    return FrontierEntry(link.url, source, way.depth, way.tunnel, on.id, state, idle=way.idle)


def _shorten(
    db: Db, known: Mapping[int, FrontierEntry], ways: Mapping[int, _Distance]
) -> dict[int, FrontierEntry]:
    """The places to which a better way has been found. It frees one that seemed to lie in a trap."""
    nearer = {}
    for id_, entry in known.items():
        depth, tunnel, idle = way = ways[id_]
        if depth < entry.depth or tunnel < entry.tunnel or idle < entry.idle:
            depth, tunnel, idle = way.shortest(_Distance(entry.depth, entry.tunnel, entry.idle))
            nearer[id_] = replace(entry, depth=depth, tunnel=tunnel, idle=idle)
    frontier.shorten(db, nearer.values())
    trapped = (id_ for id_, entry in known.items() if entry.outcome == IN_A_TRAP)
    freed = [id_ for id_ in trapped if nearer.get(id_, known[id_]).idle < IDLE_WAY]
    frontier.queue_again(db, freed)
    return nearer | {
        id_: replace(nearer.get(id_, known[id_]), state=UrlState.QUEUED, outcome=None) for id_ in freed
    }


def _screened(settings: CrawlSettings, entry: FrontierEntry) -> FrontierEntry:
    if reason := settings.refusal(entry.url):
        return replace(entry, state=UrlState.REFUSED, outcome=reason)
    if reason := path_refusal(entry.url):
        return replace(entry, state=UrlState.FAILED, outcome=reason)
    if entry.state is UrlState.QUEUED and not may_be_readable(entry.url):
        return replace(
            entry, state=UrlState.FAILED, outcome="its name shows a format that bingo does not read"
        )
    return entry
