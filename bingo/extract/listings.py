"""Sitemaps and feeds: lists of pages, with the dates of their last change."""

import codecs
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from bingo.extract.markup import one_line
from bingo.model.dates import read_date
from bingo.model.document import Link, ParsedDocument
from bingo.model.urls import is_web, join, normalize, resolve

LISTING = "a sitemap or a feed"
SITEMAP = "application/x-sitemap"  # as a media type, for a sitemap that lists pages
FEED_TYPES = ("application/rss+xml", "application/atom+xml")
MAX_ENTRIES = 50_000  # as many as the sitemap protocol allows

_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}
_DATES = ("lastmod", "updated", "pubDate", "date", "published")
_LONGEST_TEXT = 200
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MAX_DEPTH = 20


def read_listing(url: str, root: etree._Element) -> ParsedDocument | None:
    """None for any other XML."""
    kind = _ENTRIES.get(str(root.tag).rpartition("}")[2])
    entries = list(islice(root.iter(f"{{*}}{kind}"), MAX_ENTRIES)) if kind else []
    if not entries and kind in (None, "item"):
        return None
    links = {link.url: link for entry in entries for link in _link(url, entry, kind == "sitemap")}
    title, media_type = _text(root, ".//{*}title"), SITEMAP if kind == "url" else "application/xml"
    return ParsedDocument(url, media_type, title, "", tuple(links.values()), LISTING)


def read_url_list(url: str, data: bytes) -> ParsedDocument | None:
    """A sitemap in plain text, which has a URL on each line. None for any other data."""
    if not data[:100].lstrip(codecs.BOM_UTF8 + b" \r\n").startswith((b"http://", b"https://")):
        return None
    lines = [
        line.strip() for line in data.decode("utf-8-sig", "replace").split("\n", MAX_ENTRIES)[:MAX_ENTRIES]
    ]
    if not all(is_web(line) and " " not in line for line in lines if line):
        return None
    links = tuple(Link(target, "", "") for target in dict.fromkeys(map(normalize, lines)) if target)
    return ParsedDocument(url, SITEMAP, "", "", links, LISTING)


def _link(base: str, entry: etree._Element, is_listing: bool) -> Iterator[Link]:
    pages = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    element = next((one for one in (*entry.iterfind("{*}loc"), *pages) if _reference(one)), None)
    if element is not None and (url := resolve(xml_base(base, element), _reference(element))):
        dates = (read_date(_text(entry, f"{{*}}{name}")) for name in _DATES)
        summary = _text(entry, "{*}description") or _text(entry, "{*}summary")
        modified = next(filter(None, dates), None)
        yield Link(url, _text(entry, "{*}title"), summary, is_listing=is_listing, modified=modified)


def _reference(element: etree._Element) -> str:
    return (element.get("href") or element.text or "").strip()


def xml_base(url: str, element: etree._Element) -> str:
    """The base of the element's links, by each `xml:base` on the way down to it."""
    for base in reversed(
        [one.get(_XML_BASE) for one in (element, *islice(element.iterancestors(), _MAX_DEPTH))]
    ):
        url = (base and join(url, base)) or url
    return url


def _text(element: etree._Element, path: str) -> str:
    return one_line((element.findtext(path) or "").strip()[:_LONGEST_TEXT])
