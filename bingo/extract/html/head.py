"""What a page tells a crawler in `<base>`, `<meta>` and `<link>`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from turbohtml import Document

from bingo.extract.listings import FEED_TYPES
from bingo.extract.markup import one_line
from bingo.model.directives import AGENT, Directives, directives
from bingo.model.document import Link
from bingo.model.urls import resolver

_OPENSEARCH = "application/opensearchdescription+xml"
_MAX_DESCRIPTIONS = 10


@dataclass(frozen=True)
class Head:
    title: str
    metas: Mapping[str, Sequence[str]]  # the contents for each name or property, which is in lower case
    resolve: Callable[[str], str | None]
    directives: Directives
    canonical: str | None
    links: Sequence[Link]
    search_descriptions: tuple[str, ...]


def read_head(url: str, tree: Document, encoding: str) -> Head:
    """Only the first feed is kept, since the others are usually comment feeds."""
    title, base = tree.select_one("title"), tree.select_one("base[href]")
    resolve = resolver(_base(url, base.attr("href") or "") if base else url, encoding)
    metas, related = _metas(tree), _related(tree)
    canonical, feed, refresh = (
        resolve(references[0]) if references else None
        for references in (related["canonical"], related["feed"], _refresh(tree))
    )
    links = [Link(target, "", "") for target in (refresh, canonical) if target]
    links += [Link(feed, "", "", is_listing=True)] if feed else []
    descriptions = tuple(filter(None, map(resolve, related["search"][:_MAX_DESCRIPTIONS])))
    robots = directives([*metas.get("robots", ()), *metas.get(AGENT, ())])
    return Head(one_line(title.text) if title else "", metas, resolve, robots, canonical, links, descriptions)


def _base(url: str, reference: str) -> str:
    return resolver(url)(reference) or url


def _metas(tree: Document) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for tag in tree.iter_elements("meta"):
        if content := tag.attr("content"):
            for name in filter(None, {tag.attr("name"), tag.attr("property")}):
                metas.setdefault(name.strip().lower(), []).append(content)
    return metas


def _related(tree: Document) -> dict[str, list[str]]:
    related = defaultdict(list)
    for tag in tree.iter_elements("link"):
        if reference := tag.attr("href"):
            media_type = (tag.attr("type") or "").lower()
            if "canonical" in (tag.attr("rel") or "").lower().split():
                related["canonical"].append(reference)
            elif media_type in FEED_TYPES:
                related["feed"].append(reference)
            elif media_type == _OPENSEARCH:
                related["search"].append(reference)
    return related


def _refresh(tree: Document) -> list[str]:
    """A browser without scripts also obeys one inside <noscript>."""
    if meta := tree.select_one("noscript > meta[http-equiv=refresh i]"):
        next(meta.ancestors).insert_before(meta.extract())
    refresh = tree.meta_refresh()
    return [refresh[1]] if refresh and refresh[1] else []
