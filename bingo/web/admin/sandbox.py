"""Sanitizing a stored page for the labelling frame.

It is rebuilt from the tree that wrappers read, with known tags only and none of the page's own
URLs, styles or scripts. The Content-Security-Policy and the frame's sandbox are two further defences.
"""

from collections.abc import Iterator
from html import escape

from lxml import etree

from portal_wrapping.wrappers.pages.page import BLOCKS, Element, Page

POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self'; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)

_KEPT = frozenset(
    "b blockquote br caption cite code dd dl dt em h1 h2 h3 h4 h5 h6 hr i li mark ol p pre small strong "
    "sub sup table td tfoot th thead tr u ul".split()
)
_HIDDEN = frozenset("head iframe noembed noframes select textarea title".split())
_VOID = ("br", "hr")


def sanitize(html: str, stylesheet: str) -> str:
    """Each piece of text is a `data` element with its number, and a link has its target in `data-href`."""
    head = (
        f'<meta charset="utf-8"><title>Stored page</title><link rel="stylesheet" href="{escape(stylesheet)}">'
    )
    return f"<!doctype html><html><head>{head}</head><body>{''.join(_markup(Page(html)))}</body></html>"


def _markup(page: Page) -> Iterator[str]:
    walk = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in walk:
        name = _name(element)
        if event == "end":
            yield "" if element.tag in (*_HIDDEN, *_VOID) else f"</{name}>"
            yield _text(element.tail, page.ends[element])
        elif element.tag in _HIDDEN:
            walk.skip_subtree()
        else:
            yield f"<{name}{_attributes(element)}>{_text(element.text, page.starts[element])}"


def _name(element: Element) -> str:
    return str(element.tag) if element.tag in _KEPT else "div" if element.tag in BLOCKS else "span"


def _attributes(element: Element) -> str:
    spans = (name for name in ("colspan", "rowspan") if element.get(name, "").isdecimal())
    kept = {name: element.get(name, "") for name in spans}
    if element.tag == "a" and (target := element.get("href")):
        kept["data-href"] = target
    if element.tag == "img" and (source := element.get("src")):
        kept["data-src"] = source
    return "".join(f' {name}="{escape(value)}"' for name, value in kept.items())


def _text(text: str | None, number: int) -> str:
    return (
        f'<data value="{number}">{escape(text)}</data>' if text and not text.isspace() else escape(text or "")
    )
