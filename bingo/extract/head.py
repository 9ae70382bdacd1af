"""A page's metadata from `<base>`, `<meta>` and `<link>`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lxml import etree

from bingo.extract.listings import FEED_TYPES
from bingo.model.directives import AGENT, Directives, directives
from bingo.model.document import Link
from bingo.model.urls import resolve

_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.IGNORECASE)


@dataclass(frozen=True)
class Head:
    base: str
    directives: Directives
    canonical: str | None
    links: Sequence[Link]


def read_head(url: str, tree: etree._Element) -> Head:
    """Only the first feed is kept, since the others are usually comment feeds."""
    bases, robots, refreshes, canonicals, feeds = (list[str]() for _ in range(5))
    for tag in tree.iter("base", "meta", "link"):
        href, content = tag.get("href", ""), tag.get("content", "")
        if tag.tag == "base":
            bases.append(href)
        elif tag.get("name", "").strip().lower() in ("robots", AGENT):
            robots.append(content)
        elif tag.get("http-equiv", "").lower() == "refresh":
            refreshes += _REFRESH.findall(content)
        elif tag.get("rel", "").lower() == "canonical":
            canonicals.append(href)
        elif tag.get("type", "").lower() in FEED_TYPES:
            feeds.append(href)
    base = _first(url, bases) or url
    canonical, feed = _first(base, canonicals), _first(base, feeds)
    links = [Link(target, "", "") for target in (_first(base, refreshes), canonical) if target]
    links += [Link(feed, "", "", is_listing=True)] if feed else []
    return Head(base, directives(robots), canonical, links)


def _first(base: str, references: Iterable[str]) -> str | None:
    return next((resolve(base, reference) for reference in references if reference), None)
