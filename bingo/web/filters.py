"""Jinja filters that display crawled text and user input."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup, escape

from bingo.model.records import field_text, prose
from bingo.model.urls import host_of, is_web
from bingo.search import Hit
from bingo.search.fields import brief_fields, extra_fields

_AUTHORS, _LONGEST_NAME = 3, 80


def link(address: str | None, text: object = None) -> Markup:
    """A link to an untrusted URL, or only the text if the URL is not http or https."""
    shown = escape(text or address or "")
    if address and is_web(address):
        return Markup('<a href="{}" rel="noreferrer nofollow">{}</a>').format(address, shown)
    return shown


def highlighted(hit: Hit) -> Markup:
    pieces, done = [], 0
    for start, end in hit.highlights:
        pieces += [hit.snippet[done:start], Markup("<mark>{}</mark>").format(hit.snippet[start:end])]
        done = end
    return Markup().join([*pieces, hit.snippet[done:]])


def display_url(url: str) -> str:
    """A URL decoded and without its scheme. For a file of the project, only the file's name."""
    shown = url.partition("://")[2] if is_web(url) else url.replace("file:", "/").rpartition("/")[2]
    return "".join(filter(str.isprintable, unquote(shown))).removesuffix("/")


def authors(names: Sequence[str]) -> str:
    """The first few. A name may have a comma of its own."""
    shown = "; ".join(name[:_LONGEST_NAME] for name in names[:_AUTHORS])
    return f"{shown} …" if len(names) > _AUTHORS else shown


FILTERS: dict[str, Callable[..., Any]] = {
    "link": link,
    "highlighted": highlighted,
    "display_url": display_url,
    "authors": authors,
    "as_text": field_text,
    "brief_fields": brief_fields,
    "extra_fields": extra_fields,
    "prose": prose,
    "field_name": lambda name: name[:1].upper() + name[1:].replace("_", " "),
    "host": lambda address: host_of(address or ""),
    "name": lambda topic: topic.rpartition("/")[2],
    "breadcrumb": lambda topic: topic.replace("/", " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "),
}
