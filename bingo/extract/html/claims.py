"""What a page declares of itself in <meta>, JSON-LD and microdata, under one set of names."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from html import unescape
from itertools import islice

from turbohtml import Document

from bingo.extract.markup import one_line

_JSON, _OPENING = json.JSONDecoder(strict=False), re.compile(r"[\[{]")
_MAX_VALUES = 50
_MAX_ITEMS = 100
_LONGEST_VALUE = 2000
_PROPERTIES = "headline datePublished dateCreated uploadDate author description keywords identifier".split()
_MICRODATA = frozenset(["datePublished", "dateCreated", "author"])
_ARTICLES = ("Article", "BlogPosting", "Report", "Review", "Recipe")
_DISCUSSIONS = ("DiscussionForumPosting", "QAPage", "Question")
_SITES = ("WebSite", "Organization", "NewsMediaOrganization")
_BYSTANDERS = (*_SITES, "Person", "ImageObject", "Comment", "BreadcrumbList")


class Claims:
    """A <meta> goes by its name, JSON-LD by "ld:" and microdata by "item:" before the property."""

    def __init__(self, tree: Document, metas: Mapping[str, Sequence[str]]) -> None:
        self._values = {name.replace("dcterms.", "dc."): list(values) for name, values in metas.items()}
        items = list(islice(_items(list(_json_ld(tree))), _MAX_ITEMS))
        if items:
            self._add_json_ld(items)
        self._add_microdata(tree)
        kinds = [kind for item in items for kind in _kinds(item)]
        self.is_discussion = any(kind in _DISCUSSIONS for kind in kinds)
        self.is_article = not self.is_discussion and (
            self.first("og:type").lower() == "article" or any(kind.endswith(_ARTICLES) for kind in kinds)
        )

    def all(self, *names: str) -> list[str]:
        if self._values.keys().isdisjoint(names):
            return []
        values = [value for name in names for value in self._values.get(name, ())[:_MAX_VALUES]]
        return [text for value in values if (text := one_line(unescape(value[:_LONGEST_VALUE])))]

    def first(self, *names: str) -> str:
        return next(iter(self.all(*names)), "")

    def names(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.search, self._values))

    def best(self, names: Sequence[str]) -> Iterator[list[str]]:
        """The values of each name that has any."""
        return (self.all(name) for name in names if name in self._values)

    def _add_json_ld(self, items: list[dict[str, object]]) -> None:
        names = {key: item.get("name") for item in items if isinstance(key := item.get("@id"), str)}
        for item in sorted(items, key=lambda one: not any(kind.endswith(_ARTICLES) for kind in _kinds(one))):
            if any(kind in _SITES for kind in _kinds(item)):
                self._values.setdefault("ld:site", []).extend(_texts(item.get("name"), names))
            elif not any(kind in _BYSTANDERS for kind in _kinds(item)):
                self._values.setdefault("ld:site", []).extend(_texts(item.get("publisher"), names))
                for name in _PROPERTIES:
                    if texts := _texts(item.get(name), names):
                        self._values.setdefault(f"ld:{name}", texts)

    def _add_microdata(self, tree: Document) -> None:
        for element in tree.select("[itemprop]")[:_MAX_ITEMS]:
            names = _MICRODATA.intersection((element.attr("itemprop") or "").split())
            if not names or element.closest(
                "[itemtype$=Comment], [itemprop=comment], [itemprop=review], aside"
            ):
                continue
            named = element.select_one("[itemprop=name]") or element
            value = named.attr("content") or named.attr("datetime") or named.text[:_LONGEST_VALUE]
            for name in names:
                self._values.setdefault(f"item:{name}", [value])


def _json_ld(tree: Document) -> Iterator[object]:
    """Leniently, since templates leave line breaks in strings, and comments around the whole."""
    for script in tree.iter_elements("script"):
        if (script.attr("type") or "").strip().lower() == "application/ld+json":
            with suppress(ValueError, RecursionError):
                text = script.text.replace("<![CDATA[", "")
                yield _JSON.raw_decode(text[start.start() :] if (start := _OPENING.search(text)) else "")[0]


def _listed(value: object) -> list[object]:
    return value[:_MAX_ITEMS] if isinstance(value, list) else [value]


def _items(blocks: object) -> Iterator[dict[str, object]]:
    for item in (one for block in _listed(blocks) for one in _listed(block) if isinstance(one, dict)):
        inner = [*_listed(item.get("@graph")), item.get("mainEntity")]
        yield from (one for one in (item, *inner) if isinstance(one, dict))


def _kinds(item: dict[str, object]) -> list[str]:
    return [kind for kind in _listed(item.get("@type")) if isinstance(kind, str)]


def _texts(value: object, names: Mapping[str, object]) -> list[str]:
    """A value may be a text, a thing with a name, a reference to such a thing, or a list of those."""
    found = (
        one.get("name") or one.get("value") or names.get(str(one.get("@id")))
        if isinstance(one, dict)
        else one
        for one in _listed(value)
    )
    return [text for text in found if isinstance(text, str) and text]
