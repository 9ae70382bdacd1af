"""Groups among a topic's pages, as candidates for subtopics."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from bingo.errors import InputError
from bingo.model.document import StoredDocument
from bingo.project import Project
from bingo.settings import TopicSettings, new_topic
from bingo.settings import topics as topic_settings
from bingo.store.content import directory, documents, topics
from classifiers.clusters import MIN_PAGES, cluster

MAX_PAGES = 2000
MAX_GROUPS = 50
_EXAMPLES = 10


@dataclass(frozen=True)
class Group:
    words: Sequence[str]
    pages: Sequence[StoredDocument]  # the most typical first


def groups(project: Project, topic: str, count: int | None = None) -> list[Group]:
    """The same pages always give the same groups, in the same order."""
    if count is not None and not 2 <= count <= MAX_GROUPS:
        raise InputError(f"Ask for 2 to {MAX_GROUPS} groups.")
    with project.store.transaction() as db:
        ids = directory.best_pages(db, topics.ids(db).get(topic, 0), MAX_PAGES)
        pages = sorted(documents.load(db, ids).values(), key=lambda page: (page.title, page.id))
    if len(pages) < max(MIN_PAGES, count or 0):
        raise InputError(f"{topic} has {len(pages)} pages of its own, too few to group. Crawl further first.")
    found = []
    for one in cluster(project.analyzer, [project.bag(page) for page in pages], count):
        members = [pages[position] for position in one.members]
        spelled = project.spellings(members[:50])
        found.append(Group([spelled.get(term, term) for term in one.terms], members))
    return found


def adopt(project: Project, topic: str, found: Sequence[Group], number: int, name: str = "") -> TopicSettings:
    """Make a group a subtopic, with the other groups' typical pages as its counterexamples."""
    if not 1 <= number <= len(found):
        raise InputError(f"There is no group {number}: choose from 1 to {len(found)}.")
    chosen = found[number - 1]
    others = chain.from_iterable(zip_longest(*(group.pages for group in found if group is not chosen)))
    subtopic = new_topic(
        path=f"{topic}/{name or ' '.join(chosen.words[:2]).capitalize()}",
        examples=_entries(chosen.pages),
        counterexamples=_entries([page for page in others if page], 2 * _EXAMPLES),
    )
    if subtopic.path in project.tree.topics:
        raise InputError(f'There is a topic "{subtopic.path}" already. Give the group another name.')
    topic_settings.add(project.folder, [subtopic])
    return subtopic


def _entries(pages: Sequence[StoredDocument], count: int = _EXAMPLES) -> list[str]:
    urls = [page.url for page in pages if page.url]
    return [url.removeprefix("file:") for url in urls[:count]]
