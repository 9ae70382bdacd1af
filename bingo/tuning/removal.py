"""Removing a URL or a host for good: from the store, and by `crawl.exclude` from all later crawls."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urldefrag

from pydantic import ValidationError

from bingo.errors import InputError
from bingo.project import Project
from bingo.settings import CrawlSettings, edit, lists
from bingo.settings import topics as topic_settings
from bingo.store import Db, directory, erasure, frontier, portal_records, portals
from bingo.store.directory import Listing
from bingo.store.documents import Kind
from bingo.store.portals import Portal, State
from bingo.urls import fits, host_of, is_web, normalize, url_key

_HOST = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[0-9a-fA-F:]+\])(?::\d+)?/?")
_CURE = 'Write a host such as "example.org", or a whole URL, in which * stands for any text.'


@dataclass(frozen=True)
class Removal:
    patterns: Sequence[str]
    documents: Sequence[Listing]
    portals: Sequence[Portal]  # whose form is sent there

    def __str__(self) -> str:
        pages = sum(each.kind is Kind.PAGE for each in self.documents)
        counts = {"page": pages, "record": len(self.documents) - pages, "portal": len(self.portals)}
        said = [f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count]
        return ", ".join(said) or "nothing stored"


def plan(project: Project, target: str) -> Removal:
    """What `remove` would take away."""
    with project.store.transaction() as db:
        patterns = _patterns(db, target.strip())
        lost = [portal for portal in portals.load(db) if _fit(portal.described.action, patterns)]
        ids = _fitting(db, erasure.documents_beginning, patterns)
        ids.update(id_ for portal in lost for id_ in portal_records.ids(db, portal.id))
        return Removal(patterns, directory.listings(db, sorted(ids)), lost)


def remove(project: Project, target: str) -> Removal:
    with project.lock():
        removal = plan(project, target)
        patterns = removal.patterns
        with edit(project.folder) as document:
            lists.extend(document["crawl"], "exclude", patterns)
            lists.drop(document["crawl"], "start", lambda url: _fit(url, patterns))
        topic_settings.drop_examples(project.folder, lambda _, entry: _fit(entry, patterns))
        with project.store.transaction() as db:
            erasure.erase(db, [each.id for each in removal.documents])
            erasure.refuse(
                db, _fitting(db, erasure.places_beginning, patterns), "an administrator removed it"
            )
            for portal in removal.portals:
                portals.change(db, portal.id, decision=State.REJECTED)
    return removal


def _patterns(db: Db, target: str) -> list[str]:
    if _HOST.fullmatch(target) and (url := normalize(f"http://{target}")):
        return [f"{scheme}://{host_of(url)}/*" for scheme in ("http", "https")]
    if "*" in target:
        return [_wildcard(target)]
    if url := normalize(target):
        return _spellings(db, url)
    raise InputError(f'"{target[:200]}" is neither a URL nor a host. {_CURE}')


def _wildcard(target: str) -> str:
    if not re.sub(r"^[a-z*]*://|[*/.]", "", target.lower()).removeprefix("http"):
        raise InputError(f'"{target}" would remove everything. {_CURE}')
    try:
        return CrawlSettings.model_validate({"contact": "", "exclude": target}).exclude[0]
    except ValidationError as error:
        raise InputError(f'"{target[:200]}" is no pattern. {_CURE}') from error


def _spellings(db: Db, url: str) -> list[str]:
    """As it was typed, as the crawl knows it, and where it redirects to."""
    known = list(frontier.places(db, [url_key(url)]).values())
    known += frontier.places(db, [place.redirect_id for place in known if place.redirect_id]).values()
    return list(dict.fromkeys([url, *(place.url for place in known)]))


def _fitting(
    db: Db, beginning: Callable[[Db, str], Mapping[int, str]], patterns: Collection[str]
) -> set[int]:
    near = (beginning(db, pattern.partition("*")[0]) for pattern in patterns)
    return {id_ for urls in near for id_, url in urls.items() if _fit(url, patterns)}


def _fit(url: str, patterns: Collection[str]) -> bool:
    return is_web(url) and any(fits(urldefrag(url).url, pattern) for pattern in patterns)
