"""Labelling the stored documents as the examples that the settings name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from bingo.extract.phrases import phrases
from bingo.learning.examples import ExampleEntry, Examples, covers
from bingo.learning.topic_sync import sync_topics
from bingo.model.document import StoredDocument
from bingo.model.urls import host_of, is_web, url_key
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents, erasure, privacy, topics
from bingo.store.content.topics import Example, Origin
from bingo.store.crawl import frontier
from classifiers.languages import NAMES

_MIN_ALIKE = 3
_INDEX = re.compile(r"/(?:index|default|home)(?:\.\w+)?$")


@dataclass(frozen=True)
class SyncResult:
    warnings: list[str]
    erased: set[int]  # the ids of the files that are no longer examples


def sync_examples(db: Db, project: Project, examples: Examples) -> SyncResult:
    """Update the store's topics, example files and labels to match the settings."""
    sync_topics(db, project)
    stored_files = privacy.files(db)
    given, warnings = _with_earlier_texts(examples, stored_files)
    erased = stored_files.keys() - {url_key(one.url) for one in given}
    erasure.erase(db, erased)

    redirects = frontier.redirects(db, {url_key(one.url) for one in given})
    id_of = {one.url: redirects.get(url_key(one.url), url_key(one.url)) for one in given}
    stored = documents.load(db, set(id_of.values()))
    pages = {url: stored[id_] for url, id_ in id_of.items() if id_ in stored}
    dead = _dead_urls({url: page.url or "" for url, page in pages.items()})
    for url, to in dead.items():
        warnings.append(f"The example {url} is not used: it seems gone, since it redirects to {to}.")
    # An example that is not stored was already reported, when fetching or reading it failed.
    found = [(one, pages[one.url]) for one in given if one.url in pages and one.url not in dead]
    notices = notice_ids(page for _, page in found)
    for url in (one.url for one, page in found if page.id in notices):
        warnings.append(f"The example {url} is not used: other examples of its host have the same text.")
    found = [(one, page) for one, page in found if page.id not in notices]
    warnings += _warnings(found)
    labels = [
        Example(one.topic, page.id, Origin.SETTINGS, one.positive) for one, page in found if not page.barrier
    ]
    topics.save_labels(db, labels, in_place_of=[Origin.SETTINGS])
    return SyncResult(warnings, erased)


def notice_ids(pages: Iterable[StoredDocument]) -> set[int]:
    """Examples of one host with the same text: the host showed a notice in place of its pages."""
    groups = defaultdict(set)
    for page in (page for page in pages if is_web(page.url or "") and not page.barrier):
        groups[host_of(page.url or ""), phrases(page.text)].add(page.id)
    return {id_ for ids in groups.values() if len(ids) >= _MIN_ALIKE for id_ in ids}


def _with_earlier_texts(
    examples: Examples, stored_files: Mapping[int, str]
) -> tuple[list[ExampleEntry], list[str]]:
    """Fall back on the stored text of a file or folder that is unreadable, as on an unmounted disk."""
    given, warnings = [one for one in examples.given if not one.problem], []
    for one in (one for one in examples.given if one.problem):
        earlier = [url for url in stored_files.values() if covers(one.url, url)]
        given += [replace(one, url=url) for url in earlier]
        consequence = "Its stored text still teaches." if earlier else "It is passed over."
        warnings.append(f"{one.problem_message} {consequence}")
    return given, warnings


def _dead_urls(targets: Mapping[str, str]) -> dict[str, str]:
    """Dead URLs, common in old bookmarks: they redirect to a home page, or several to the same page."""
    moved = {url: target for url, target in sorted(targets.items()) if _path(url) != _path(target)}
    counts = Counter(moved.values())
    return {url: to for url, to in moved.items() if counts[to] > 1 or (_path(url) and not _path(to))}


def _path(url: str) -> str:
    """The path and query, without a trailing slash or "index.html"."""
    parts = urlsplit(url)
    return _INDEX.sub("", parts.path).rstrip("/") + parts.query


def _warnings(found: Sequence[tuple[ExampleEntry, StoredDocument]]) -> Iterator[str]:
    languages = defaultdict[str, Counter[str]](Counter)
    for one, page in found:
        if one.positive and page.language and not page.barrier:
            languages[one.topic][page.language] += 1
    for one, page in found:
        example, counts = f"The example {one.path or one.url} of {one.topic}", languages[one.topic]
        if page.barrier:
            yield f"{example} is not used: it is {page.barrier}."
        elif one.positive and page.language and counts[page.language] == 1 and len(counts) > 1:
            yield f"{example} is the only one in {NAMES[page.language]}. Each language needs a few."
