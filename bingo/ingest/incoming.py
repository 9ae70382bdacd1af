"""A parsed document in the form in which it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bingo.model.directives import NONE_GIVEN, Directives
from bingo.model.document import Link, ParsedDocument, StoredDocument, Withheld
from bingo.model.frontier_entry import Source
from bingo.model.urls import is_web, url_key
from bingo.model.values import Values
from bingo.store import now
from bingo.store.content.privacy import FILES
from classifiers.languages import language_of


@dataclass(frozen=True)
class Incoming:
    """A page, an example file or a record, with the links to follow and its distances in the crawl."""

    stored: StoredDocument
    links: Sequence[Link] = ()
    depth: int = 0
    tunnel: int = 0
    idle: int = 0  # pages in a row that brought nothing new, this one too


def followable(document: ParsedDocument) -> list[Link]:
    return [] if document.directives.nofollow else [link for link in document.links if not link.nofollow]


def as_stored(page: ParsedDocument, source: Source = Source.LINK, request: int = 0) -> StoredDocument:
    id_, named = url_key(page.url), url_key(page.canonical or page.url)
    stored = StoredDocument(
        *(id_, page.url, page.title, page.text, source),
        media_type=page.media_type,
        barrier=page.barrier,
        request=request,
        canonical_id=None if named == id_ else named,
        private_scope=page.private_scope if is_web(page.url) else FILES,
        language=language_of(page.title, page.text),
        sections=page.sections,
        values=page.metadata.values,
    )
    return restricted(stored, page.directives)


def restricted(page: StoredDocument, more: Directives) -> StoredDocument:
    """The page with further robots directives applied."""
    if more == NONE_GIVEN:
        return page
    rules = more | Directives(False, False, page.noarchive, page.max_snippet, page.unavailable_after)
    has_expired = rules.unavailable_after is not None and rules.unavailable_after <= now()
    return replace(
        page,
        withheld=Withheld.NOINDEX if rules.noindex else Withheld.EXPIRED if has_expired else page.withheld,
        noarchive=rules.noarchive,
        max_snippet=rules.max_snippet,
        unavailable_after=rules.unavailable_after,
        values=_limited(page.values, 0 if rules.noarchive else rules.max_snippet),
    )


def _limited(values: Values, characters: int | None) -> Values:
    """With no more of the description than that."""
    description = str(values.get("description", ""))[:characters]
    return {name: value for name, value in {**values, "description": description}.items() if value}
