"""Moving and removing topics. Their documents stay in the store."""

from bingo.errors import InputError
from bingo.learning.topic_sync import sync_topics
from bingo.project import Project
from bingo.settings import new_topic
from bingo.settings import topics as topic_settings
from bingo.settings.spelling import Spellings
from bingo.store.content import topics
from bingo.tuning.example_files import erase_unlisted
from classifiers.tree import within


def move_topic(project: Project, typed_old: str, typed_new: str) -> str:
    old, new = project.topic(typed_old), new_topic(path=typed_new).path
    if new in project.tree.topics:
        raise InputError(f'There is a topic "{new}" already. To merge two, move the examples in bingo.toml.')
    if within(new, old):
        raise InputError(f'"{old}" cannot be moved below itself.')
    Spellings(path for path in project.tree.topics if not within(path, old)).check(new)
    with project.lock(), project.store.transaction() as db:
        sync_topics(db, project)
        topics.move(db, old, new)
        topic_settings.move(project.folder, old, new)
        topics.keep_only(db, Project(project.folder).tree.topics)  # the move may add or drop parents
    return new


def remove_topic(project: Project, typed: str) -> str:
    """Its example files are erased from the store, and its uploads deleted, unless another topic has them."""
    path = project.topic(typed)
    with project.lock():
        with project.store.transaction() as db:
            sync_topics(db, project)
            topic_settings.remove(project.folder, path)
            topics.keep_only(db, Project(project.folder).tree.topics)
        erase_unlisted(project)
    return path
