"""Telling a site's own search, which finds only what links reach, from a portal, by one request."""

from collections import Counter

from bingo.fetch import Fetcher
from bingo.ingest.records import linked
from bingo.model.urls import host_of, url_key
from bingo.portals.html.session import FormSession
from bingo.portals.source import ProbeResult
from bingo.project import Project
from bingo.store.content import documents
from bingo.store.crawl import links
from bingo.store.portals.portals import Portal
from classifiers.terms import words
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.results import claimed_total


async def probe(project: Project, fetcher: Fetcher, portal: Portal) -> ProbeResult:
    """Asked for a word of the form's own page, a site's search leads to known pages."""
    session = FormSession(project, fetcher, portal)
    home = project.store.retry_transaction(
        lambda db: documents.load(db, [portal.page_id]).get(portal.page_id)
    )
    usual = project.store.retry_transaction(
        lambda db: {link.target for link in links.leaving(db, [portal.page_id])}
    )
    all_words = words(f"{home.text}\n{home.title}") if home else []
    distinctive = [w for w in all_words[:2000] if len(w) > 3 and w.isalpha() and project.analyzer.term(w)]
    if not distinctive:
        return ProbeResult.NOTHING
    word = Counter(distinctive).most_common(1)[0][0]
    page = await session.ask(((text_fields(portal.service)[0].name, word),))
    if page.status >= 400:
        return ProbeResult.NOTHING
    hits = {
        url_key(link.url)
        for link in page.document.links
        if host_of(link.url) == portal.host and not session.is_query(link.url)
    }
    if hits - project.store.retry_transaction(lambda db: linked(db, hits)):
        return ProbeResult.NEW_PAGES
    found_something = hits - usual - {portal.page_id} or claimed_total(page.html, None, 1)
    return ProbeResult.KNOWN_PAGES if hits and found_something else ProbeResult.NOTHING
