"""Sitemaps and feeds: lists of pages, with the dates of their last change."""

from collections.abc import Iterator
from itertools import islice

from lxml import etree

from bingo.extract.markup import one_line
from bingo.model.dates import read_date
from bingo.model.document import Link, ParsedDocument
from bingo.model.urls import host_of, resolve

LISTING = "a sitemap or a feed"
FEED_TYPES = ("application/rss+xml", "application/atom+xml")
MAX_ENTRIES = 50_000  # as many as the sitemap protocol allows

_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}
_DATES = ("lastmod", "updated", "pubDate", "date", "published")
_LONGEST_TEXT = 200


def read_listing(url: str, root: etree._Element) -> ParsedDocument | None:
    """None for any other XML."""
    kind = _ENTRIES.get(str(root.tag).rpartition("}")[2])
    entries = list(islice(root.iter(f"{{*}}{kind}"), MAX_ENTRIES)) if kind else []
    if not entries and kind in (None, "item"):
        return None
    links = {link.url: link for entry in entries for link in _link(url, entry, kind == "sitemap")}
    if kind in ("url", "sitemap"):  # a sitemap may list only its own host
        links = {target: link for target, link in links.items() if _bare_host(target) == _bare_host(url)}
    title = _text(root, ".//{*}title")
    return ParsedDocument(url, "application/xml", title, "", tuple(links.values()), LISTING)


def _link(base: str, entry: etree._Element, is_listing: bool) -> Iterator[Link]:
    pages = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    reference = entry.findtext("{*}loc") or next((link.get("href") or link.text for link in pages), None)
    if reference and (url := resolve(base, reference)):
        dates = (read_date(_text(entry, f"{{*}}{name}")) for name in _DATES)
        summary = _text(entry, "{*}description") or _text(entry, "{*}summary")
        modified = next(filter(None, dates), None)
        yield Link(url, _text(entry, "{*}title"), summary, is_listing=is_listing, modified=modified)


def _text(element: etree._Element, path: str) -> str:
    return one_line((element.findtext(path) or "").strip()[:_LONGEST_TEXT])


def _bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")
