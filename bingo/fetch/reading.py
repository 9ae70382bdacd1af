"""From a reply to its document."""

import asyncio
import re
from dataclasses import replace
from gzip import GzipFile
from io import BytesIO

from bingo.extract import read, reader_for
from bingo.extract.listings import read_url_list
from bingo.extract.readers.html import HtmlReader
from bingo.fetch import Fetcher
from bingo.fetch.download import MAX_SITEMAP_BYTES
from bingo.fetch.errors import as_fetch_error, raise_for_status
from bingo.model.document import Link, ParsedDocument
from bingo.model.http import Reply, Request
from bingo.model.urls import refresh_target, resolve

_SLOW_BYTES = 2**20
_GZIP = b"\x1f\x8b\x08"
_CANONICAL = re.compile(r"""<([^<>]*)>\s*;\s*rel=["']?canonical""", re.IGNORECASE)


def is_slow(reply: Reply) -> bool:
    """Whether reading it would hold up the other requests."""
    if reply.body.startswith(_GZIP) or len(reply.body) > _SLOW_BYTES:
        return True
    reader = reader_for(reply.url, reply.body, reply.content_type)
    return reader is not None and reader.is_slow


def is_html(reply: Reply) -> bool:
    return isinstance(reader_for(reply.url, reply.body, reply.content_type), HtmlReader)


async def fetch_document(fetcher: Fetcher, url: str) -> ParsedDocument:
    return await read_reply(await fetcher.fetch(Request(url)))


async def read_reply(reply: Reply) -> ParsedDocument:
    return await asyncio.to_thread(document_of, reply)


def document_of(reply: Reply) -> ParsedDocument:
    """Raises `FetchError` where the reply is not a readable page."""
    raise_for_status(reply)
    with as_fetch_error("it could not be read"):
        return _read(reply)


def _read(reply: Reply) -> ParsedDocument:
    url = reply.normalized_url
    if reply.body.startswith(_GZIP):  # as sitemaps come
        data = GzipFile(fileobj=BytesIO(reply.body)).read(MAX_SITEMAP_BYTES)
        page = read_url_list(url, data) or read(url, data, "application/xml")
    else:
        page = read_url_list(url, reply.body) or read(url, reply.body, reply.content_type)
    page = replace(page, directives=page.directives | reply.directives, private_scope=reply.private_scope)
    named = _CANONICAL.search(", ".join(reply.header("Link")))
    if named and (canonical := resolve(url, named[1])):
        page = replace(page, canonical=canonical, links=(*page.links, Link(canonical, "", "")))
    if target := refresh_target(url, "".join(reply.header("Refresh")[:1])):
        page = replace(page, links=(*page.links, Link(target, "", "")))
    return page
