"""What a page tells a crawler in `<base>`, `<meta>` and `<link>`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from turbohtml import Document, Element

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
    tags: dict[str, list[Element]] = defaultdict(list)
    for tag in tree.iter_elements(("title", "base", "meta", "link")):
        tags[tag.tag].append(tag)
    title = one_line(tags["title"][0].text) if tags["title"] else ""
    base = next((href for tag in tags["base"] if (href := tag.attr("href")) is not None), "")
    resolve = resolver((base and resolver(url, encoding)(base)) or url, encoding)
    metas, related = _metas(tags["meta"]), _related(tags["link"])
    canonical, feed, refresh = (
        resolve(references[0]) if references else None
        for references in (related["canonical"], related["feed"], _refresh(tree, tags["meta"]))
    )
    links = [Link(target, "", "") for target in (refresh, canonical) if target]
    links += [Link(feed, "", "", is_listing=True)] if feed else []
    descriptions = tuple(filter(None, map(resolve, related["search"][:_MAX_DESCRIPTIONS])))
    robots = directives([*metas.get("robots", ()), *metas.get(AGENT, ())])
    return Head(title, metas, resolve, robots, canonical, links, descriptions)


def _metas(tags: list[Element]) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for tag in tags:
        if content := tag.attr("content"):
            for name in filter(None, {tag.attr("name"), tag.attr("property")}):
                metas.setdefault(name.strip().lower(), []).append(content)
    return metas


def _related(tags: list[Element]) -> dict[str, list[str]]:
    related = defaultdict(list)
    for tag in tags:
        if reference := tag.attr("href"):
            media_type = (tag.attr("type") or "").lower()
            if "canonical" in (tag.attr("rel") or "").lower().split():
                related["canonical"].append(reference)
            elif media_type in FEED_TYPES:
                related["feed"].append(reference)
            elif media_type == _OPENSEARCH:
                related["search"].append(reference)
    return related


def _refresh(tree: Document, metas: list[Element]) -> list[str]:
    """A browser without scripts also obeys one inside <noscript>."""
    meta = next((one for one in metas if (one.attr("http-equiv") or "").lower() == "refresh"), None)
    if meta and (noscript := meta.closest("noscript")):
        noscript.insert_before(meta.extract())
    refresh = tree.meta_refresh() if meta else None
    return [refresh[1]] if refresh and refresh[1] else []
