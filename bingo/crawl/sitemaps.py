"""Which pages a sitemap may list: those of its own host, and of the host that named it."""

from collections.abc import Sequence

from bingo.model.document import Link
from bingo.model.frontier_entry import FrontierEntry
from bingo.model.urls import host_of
from bingo.store import Db
from bingo.store.crawl import frontier

_STEPS = 2  # back from a sitemap, through an index, to the page whose robots.txt named that


def own_links(db: Db, sitemap: FrontierEntry, final_url: str, links: Sequence[Link]) -> list[Link]:
    hosts, referrer = {_site(sitemap.url), _site(final_url)}, sitemap.referrer_id
    for _ in range(_STEPS):
        if referrer and (entry := frontier.load(db, [referrer]).get(referrer)):
            hosts.add(_site(entry.url))
            referrer = entry.referrer_id if entry.depth else None
    return [link for link in links if _site(link.url) in hosts]


def _site(url: str) -> str:
    return host_of(url).removeprefix("www.")
