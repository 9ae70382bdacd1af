"""Removing a URL or a host permanently: from the store, and by `crawl.exclude` from all later crawls."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import urldefrag

from pydantic import ValidationError

from bingo.errors import InputError
from bingo.learning.examples import address, covers
from bingo.model.document import DocumentKind
from bingo.model.urls import fits, host_of, is_web, normalize, url_key
from bingo.portals.html.exclusion import is_excluded, without_excluded
from bingo.project import Project
from bingo.project.publishing import record_exclusions
from bingo.settings import CrawlSettings, edit, lists
from bingo.settings import topics as topic_settings
from bingo.store import Db
from bingo.store.content import directory, documents, erasure, privacy
from bingo.store.content.directory import Listing
from bingo.store.crawl import frontier, links
from bingo.store.portals import portal_records, portal_wrappers, portals
from bingo.store.portals.portals import Portal, PortalState
from bingo.tuning.example_files import erase_unlisted, file_entries
from portal_wrapping.wrappers import Wrapper

_HOST = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[0-9a-fA-F:]+\])(?::\d+)?/?")
_ADVICE = 'Write a host such as "example.org", or a whole URL, in which * stands for any text.'


@dataclass(frozen=True)
class Removal:
    patterns: Sequence[str]
    documents: Sequence[Listing]
    portals: Sequence[Portal]  # whose form's action matches
    examples: Mapping[str, Sequence[str]]  # by topic, the entries that bingo.toml loses
    emptied: Sequence[str]  # the topics that are left with nothing to learn from
    start: Sequence[str]

    def __str__(self) -> str:
        pages = sum(each.kind is DocumentKind.PAGE for each in self.documents)
        counts = {"page": pages, "record": len(self.documents) - pages, "portal": len(self.portals)}
        return ", ".join(_counted(count, noun) for noun, count in counts.items() if count) or "nothing stored"

    @property
    def losses(self) -> list[str]:
        """What the settings lose, in sentences."""
        sentences = [
            f"{topic} loses {_counted(len(entries), 'example')}"
            + (", and has none left." if topic in self.emptied else ".")
            for topic, entries in self.examples.items()
        ]
        return sentences + [f"crawl.start loses {_counted(len(self.start), 'page')}."] * bool(self.start)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def plan(project: Project, target: str) -> Removal:
    """What `remove` would take away. An example file is named as in `file:notes/a.pdf`."""
    target = project.settings.url_secrets.redact(target.strip())
    with project.store.transaction() as db:
        if target.startswith("file:"):
            files = directory.listings(db, _files(db, project, target))
            return _with_entries(project, [], files, [], partial(covers, target))
        patterns = _patterns(db, target)
        lost = [portal for portal in portals.load(db) if _matches(portal.described.action, patterns)]
        ids = _matching_ids(db, erasure.documents_with_prefix, patterns)
        patterns += _own_copies(db, ids, patterns)
        ids.update(documents.copies_of(db, ids))
        ids.update(id_ for portal in lost for id_ in portal_records.ids(db, portal.id))
        aliases = _redirecting_to(db, project, patterns)
        listed = directory.listings(db, sorted(ids))
    return _with_entries(project, patterns, listed, lost, lambda u: _matches(u, patterns) or u in aliases)


def remove(project: Project, target: str) -> Removal:
    with project.lock():
        removal = plan(project, target)
        patterns, shown = removal.patterns, partial(address, project.settings)
        with edit(project.folder) as document:
            lists.extend(document["crawl"], "exclude", patterns)
            lists.drop(document["crawl"], "start", lambda url: shown(url) in removal.start)
        topic_settings.drop_examples(
            project.folder, lambda topic, _, entry: shown(entry) in removal.examples.get(topic, ())
        )
        with project.store.transaction() as db:
            _erase(db, Project(project.folder).settings.crawl, removal)
        erase_unlisted(project)
        erasure.scrub(project.store)
    return removal


def _erase(db: Db, crawl: CrawlSettings, removal: Removal) -> None:
    ids = [each.id for each in removal.documents]
    listing = {entry.portal_id for entry in portal_records.load(db, ids).values()}
    erasure.erase(db, ids + _result_pages(db, crawl, removal))
    frontier.queue_again(db, ids)  # those not refused below are copies on other hosts, and now originals
    matching = _matching_ids(db, erasure.urls_with_prefix, removal.patterns)
    erasure.refuse(db, matching, "an administrator removed it")
    record_exclusions(db, removal.patterns)
    for portal in removal.portals:
        portals.change(db, portal.id, decision=PortalState.REJECTED)
        erasure.forget_portal(db, portal.id)
    for portal in portals.load(db, listing):
        empty, samples = portal_wrappers.samples(db, portal.id)
        latest = portal_wrappers.latest(db, portal.id)
        kept = without_excluded(samples, Wrapper.from_json(latest.data), portal, crawl) if latest else []
        portal_wrappers.save_samples(db, portal.id, empty, kept)
        portal_wrappers.save_detail_pages(db, portal.id, [])  # any may show a removed record


def _result_pages(db: Db, crawl: CrawlSettings, removal: Removal) -> list[int]:
    """Result pages that were stored because the portal had no wrapper, and link to a removed URL."""
    found = []
    for portal in portals.load(db) if removal.patterns else ():
        pages = erasure.result_pages(db, portal.described.action.partition("?")[0]) if portal.requests else []
        found += [link.source for link in links.leaving(db, pages) if is_excluded(link.url, portal, crawl)]
    return found


def _with_entries(
    project: Project,
    patterns: Sequence[str],
    listed: Sequence[Listing],
    lost: Sequence[Portal],
    is_removed: Callable[[str], bool],
) -> Removal:
    def removed(entries: Sequence[str]) -> list[str]:
        return list(filter(is_removed, (address(project.settings, entry) for entry in entries)))

    given = project.settings.topic
    examples = {one.path: found for one in given if (found := removed([*one.examples, *one.counterexamples]))}
    emptied = [
        one.path
        for one in given
        if not (one.query or one.urls) and 0 < len(removed(one.examples)) == len(one.examples)
    ]
    return Removal(patterns, listed, lost, examples, emptied, removed(project.settings.crawl.start))


def _files(db: Db, project: Project, target: str) -> list[int]:
    """Refuses a file that is still in a folder of examples, since the next run would read it again."""
    named = (address(project.settings, entry) for entry in file_entries(project.settings))
    folder = next((one for one in named if one != target and covers(one, target)), None)
    if folder and os.path.exists(project.path(target.removeprefix("file:"))):  # noqa: PTH110 - never raises
        raise InputError(
            f'It lies in the folder of examples "{folder.removeprefix("file:")}". Take it out of that first.'
        )
    return [id_ for id_, url in privacy.files(db).items() if covers(target, url)]


def _own_copies(db: Db, ids: Collection[int], patterns: Collection[str]) -> list[str]:
    """The same text at other addresses of the same host, such as a page's view for printing."""
    stored = documents.load(db, documents.copies_of(db, ids)).values()
    copies = [copy for copy in stored if not _matches(copy.url or "", patterns)]
    originals = frontier.load(db, {copy.original_id or 0 for copy in copies})
    hosts = {id_: entry.host for id_, entry in originals.items()}
    return [copy.url for copy in copies if copy.url and host_of(copy.url) == hosts.get(copy.original_id or 0)]


def _redirecting_to(db: Db, project: Project, patterns: Collection[str]) -> set[str]:
    """The examples that redirect to what is removed."""
    addresses = (address(project.settings, entry) for entry in project.settings.example_entries)
    urls = {url_key(url): url for url in addresses if is_web(url)}
    redirects = frontier.redirects(db, urls)
    targets = frontier.load(db, set(redirects.values()))
    removed = {id_ for id_, entry in targets.items() if _matches(entry.url, patterns)}
    return {urls[id_] for id_, target in redirects.items() if target in removed}


def _patterns(db: Db, target: str) -> list[str]:
    if _HOST.fullmatch(target) and (url := normalize(f"http://{target}")):
        return [f"{scheme}://{host_of(url)}/*" for scheme in ("http", "https")]
    if "*" in target:
        return [_wildcard(target)]
    if url := normalize(target):
        return _variants(db, url)
    raise InputError(f'"{target[:200]}" is neither a URL nor a host. {_ADVICE}')


def _wildcard(target: str) -> str:
    if not re.sub(r"^[a-z*]*://|[*/.]", "", target.lower()).removeprefix("http"):
        raise InputError(f'"{target}" would remove everything. {_ADVICE}')
    try:
        return CrawlSettings.model_validate({"contact": "", "exclude": target}).exclude[0]
    except ValidationError as error:
        raise InputError(f'"{target[:200]}" is no pattern. {_ADVICE}') from error


def _variants(db: Db, url: str) -> list[str]:
    """The URL as typed, as the frontier has it, and its redirect target."""
    known = list(frontier.load(db, [url_key(url)]).values())
    known += frontier.load(db, [entry.redirect_id for entry in known if entry.redirect_id]).values()
    return list(dict.fromkeys([url, *(entry.url for entry in known)]))


def _matching_ids(
    db: Db, with_prefix: Callable[[Db, str], Mapping[int, str]], patterns: Collection[str]
) -> set[int]:
    candidates = (with_prefix(db, pattern.partition("*")[0]) for pattern in patterns)
    return {id_ for urls in candidates for id_, url in urls.items() if _matches(url, patterns)}


def _matches(url: str, patterns: Collection[str]) -> bool:
    return is_web(url) and any(fits(urldefrag(url).url, pattern) for pattern in patterns)
