"""Updating the trap detector with a batch, and removing session ids from the batch's links."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from bingo.crawl.traps.detector import TrapDetector
from bingo.crawl.visits import Visit
from bingo.ingest.incoming import Incoming
from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.urls import host_of
from bingo.store import Db
from bingo.store.crawl import frontier


def note_batch(
    db: Db, traps: TrapDetector, visits: Sequence[Visit], pages: Mapping[int, StoredDocument], novel: Set[int]
) -> set[int]:
    """Returns the pages with new content. Copies of another host's pages are not new."""
    unasked = (UrlState.REFUSED, UrlState.POSTPONED)
    first = [v for v in visits if not v.is_revisit and v.entry.state not in unasked]
    listing = {v.entry.referrer_id for v in first if v.entry.idle and v.page_id in novel}
    named = listing | {page.original_id for page in pages.values()}
    urls = {id_: entry.url for id_, entry in frontier.load(db, set(filter(None, named))).items()}
    urls |= {id_: page.url or "" for id_, page in pages.items()}
    originals = {id_: urls.get(page.original_id, "") for id_, page in pages.items() if page.original_id}
    with_news = {id_ for id_ in novel if host_of(originals.get(id_, urls[id_])) == host_of(urls[id_])}
    outcomes = [(v.entry.url, bool(v.document) and v.page_id in with_news) for v in first]
    # A list that links to new content is not a trap, even if it has only numbers itself.
    leaders = (v.entry.referrer_id for v in first if v.page_id in with_news)
    traps.note(db, [*outcomes, *((urls[id_], True) for id_ in leaders if id_ in listing and id_ in urls)])
    for id_ in (v.page_id for v in first if v.document):
        if id_ in originals:
            traps.note_copy(db, urls[id_], originals[id_])
        elif id_ in with_news:
            traps.note_original(db, urls[id_])
    return with_news


def requeue_bare(db: Db, traps: TrapDetector, visits: Sequence[Visit]) -> list[FrontierEntry]:
    """URLs that were queued before their session id was recognized are queued again without it."""
    refused = (visit.entry for visit in visits if visit.entry.state is UrlState.REFUSED)
    bare = (
        replace(p, url=traps.without_session(p.url), state=UrlState.QUEUED, outcome=None) for p in refused
    )
    wanted = {entry.id: entry for entry in bare}
    new = [wanted[id_] for id_ in wanted.keys() - frontier.load(db, wanted).keys()]
    frontier.add(db, new)
    return new


def without_sessions(db: Db, traps: TrapDetector, batch: Sequence[Incoming]) -> list[Incoming]:
    queried = {link.url for one in batch for link in one.links if "?" in link.url}
    traps.load_sessions(db, queried)
    bare = {url: short for url in queried if (short := traps.without_session(url)) != url}

    def cleaned(incoming: Incoming) -> Incoming:
        own = [link._replace(url=bare[link.url]) if link.url in bare else link for link in incoming.links]
        return replace(incoming, links=own)

    return [cleaned(incoming) if bare else incoming for incoming in batch]
