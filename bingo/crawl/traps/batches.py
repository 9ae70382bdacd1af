"""What a batch teaches about traps, and what is done to its links in return."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from bingo.crawl.traps.detector import Traps
from bingo.crawl.visits import Visit
from bingo.ingest.links import Finding
from bingo.model.urls import host_of
from bingo.store import Db
from bingo.store.content.documents import Stored
from bingo.store.crawl import frontier
from bingo.store.crawl.frontier import Place, State


def tell(
    db: Db, traps: Traps, visits: Sequence[Visit], pages: Mapping[int, Stored], novel: Set[int]
) -> set[int]:
    """Returns the fruitful pages. On a mirror all is new to the host, and nothing to us."""
    first = [v for v in visits if not v.is_revisit and v.place.state not in (State.REFUSED, State.POSTPONED)]
    listing = {v.place.referrer_id for v in first if v.place.idle and v.page_id in novel}
    named = listing | {page.original_id for page in pages.values()}
    urls = {id_: place.url for id_, place in frontier.places(db, set(filter(None, named))).items()}
    urls |= {id_: page.url or "" for id_, page in pages.items()}
    originals = {id_: urls.get(page.original_id, "") for id_, page in pages.items() if page.original_id}
    fruitful = {id_ for id_ in novel if host_of(originals.get(id_, urls[id_])) == host_of(urls[id_])}
    outcomes = [(v.place.url, bool(v.document) and v.page_id in fruitful) for v in first]
    # A list whose entries are mere numbers is as good as the pages that it leads to.
    leaders = (v.place.referrer_id for v in first if v.place.referrer_id in listing and v.page_id in fruitful)
    traps.note(db, [*outcomes, *((urls[id_], True) for id_ in leaders if id_ in urls)])
    for id_ in (v.page_id for v in first if v.document):
        if id_ in originals:
            traps.note_copy(db, urls[id_], originals[id_])
        elif id_ in fruitful:
            traps.note_original(db, urls[id_])
    return fruitful


def requeue_bare(db: Db, traps: Traps, visits: Sequence[Visit]) -> list[Place]:
    """URLs that were queued before their session id was known for one are queued again without it."""
    refused = (visit.place for visit in visits if visit.place.state is State.REFUSED)
    bare = (replace(p, url=traps.without_session(p.url), state=State.QUEUED, outcome=None) for p in refused)
    wanted = {place.id: place for place in bare}
    new = [wanted[id_] for id_ in wanted.keys() - frontier.places(db, wanted).keys()]
    frontier.add(db, new)
    return new


def without_sessions(db: Db, traps: Traps, findings: Sequence[Finding]) -> list[Finding]:
    queried = {link.url for one in findings for link in one.links if "?" in link.url}
    traps.recall_sessions(db, queried)
    bare = {url: short for url in queried if (short := traps.without_session(url)) != url}

    def cleaned(finding: Finding) -> Finding:
        own = [link._replace(url=bare[link.url]) if link.url in bare else link for link in finding.links]
        return replace(finding, links=own)

    return [cleaned(finding) if bare else finding for finding in findings]
