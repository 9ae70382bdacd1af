"""What a record's page declares in <meta> elements and in JSON-LD."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice

from portal_wrapping.details.pairs import MAX_VALUE, Evidence, Pair
from portal_wrapping.field_names import as_name
from portal_wrapping.wrappers.pages.page import Page, tidy

_MAX_ITEMS = 100
_META = re.compile(
    r"(?:citation_|dc\.|dcterms\.|book:|article:|product:|video:)(.+)|(?:og:)?(description|author|keywords)"
)
_SCRIPT = re.compile(
    r"<script[^<>]{0,200}application/ld\+json[^<>]{0,200}>([^<]*(?:<(?!/script)[^<]*)*)", re.IGNORECASE
)
_BYSTANDERS = re.compile(r"WebSite|WebPage|Organization|BreadcrumbList|ImageObject")
_NAMES = {
    **dict.fromkeys(
        ["date_published", "publication_date", "published_time", "issued", "date_issued"], "published"
    ),
    "price_amount": "price",
    "creator": "author",
    "number_of_pages": "pages",
    "in_language": "language",
    "journal_title": "journal",
}
_USELESS = re.compile(
    r"name|headline|title|type|context|id|image|.*url|author_(?:email|institution)|reference"
)


def declared_pairs(page: Page, html: str) -> Iterator[Pair]:
    for source in (_json_ld(html), _metas(page)):
        found: dict[str, dict[str, None]] = {}
        for key, text in islice(source, 5 * _MAX_ITEMS):
            name = as_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key))
            value = tidy(text[:MAX_VALUE]).encode(errors="replace").decode()
            if name and value and not (_USELESS.fullmatch(name) or value.startswith(("http://", "https://"))):
                found.setdefault(_NAMES.get(name, name), {})[value] = None
        for name, values in found.items():
            yield Pair(Evidence.META, name, tuple(values)[: 1 if name == "description" else _MAX_ITEMS])


def _metas(page: Page) -> Iterator[tuple[str, str]]:
    for meta in page.root.iter("meta"):
        match = _META.fullmatch((meta.get("name") or meta.get("property") or "").lower())
        if key := (match[1] or match[2]) if match else meta.get("itemprop"):
            yield key, meta.get("content", "")


def _json_ld(html: str) -> Iterator[tuple[str, str]]:
    """Of the first item that is not the site itself."""
    for match in islice(_SCRIPT.finditer(html), 10):
        with suppress(ValueError, RecursionError):
            blocks = _objects(json.loads(match[1], strict=False))
            for item in (one for block in blocks for one in _objects(block.get("@graph", block))):
                if not _BYSTANDERS.search(str(item.get("@type"))):
                    offer = next(iter(_objects(item.get("offers"))), {})
                    properties = {"price": offer.get("price"), **item, "offers": None}
                    yield from ((key, text) for key, value in properties.items() for text in _texts(value))
                    return


def _objects(value: object) -> list[dict[str, object]]:
    return [
        one for one in (value if isinstance(value, list) else [value])[:_MAX_ITEMS] if isinstance(one, dict)
    ]


def _texts(value: object) -> Iterator[str]:
    for one in (value if isinstance(value, list) else [value])[:_MAX_ITEMS]:
        named = one.get("name") if isinstance(one, dict) else one
        if isinstance(named, str | int | float) and not isinstance(named, bool):
            yield unescape(str(named))
