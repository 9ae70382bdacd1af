"""What the first characters of some data say about its format."""

import codecs
import re

_SNIFFED_BYTES = 16_384
_LISTING_ROOTS = (b"urlset", b"sitemapindex", b"rss", b"feed", b"rdf")
_ROOT = re.compile(
    rb"(?:\s++|<\?.*?>|<!--.*?-->|<!doctype[^>\[]*+(?:\[.*?\]\s*+)?>)*+"
    rb"<(?:[\w.-]++:)?+(?P<name>[\w.-]++)(?P<attributes>[^>]*+)",
    re.DOTALL | re.IGNORECASE,
)


def is_listing(data: bytes) -> bool:
    """Whether its root element is that of a sitemap or a feed."""
    root = _ROOT.match(_start(data))
    return root is not None and root["name"].lower() in _LISTING_ROOTS


def markup_format(data: bytes) -> str | None:
    """The name of the reader for data that begins with a tag."""
    start = _start(data)
    if not start.startswith(b"<"):
        return None
    root = _ROOT.match(start)
    if not root or root["name"].lower() == b"html":
        return "html"
    return "xml" if start.startswith(b"<?xml") or b"xmlns" in root["attributes"] else "html"


def is_text(data: bytes) -> bool:
    return b"\0" not in _start(data)


def _start(data: bytes) -> bytes:
    """The first characters that are not blank, in an encoding that agrees with ASCII."""
    start = data[:_SNIFFED_BYTES]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").encode()
    return start.lstrip().removeprefix(codecs.BOM_UTF8).lstrip()
