"""Moving and removing topics, whose documents stay."""

from bingo.errors import InputError
from bingo.project import Project
from bingo.settings import new_topic
from bingo.settings import topics as topic_settings
from bingo.store import topics
from classifiers.tree import within


def move_topic(project: Project, typed_old: str, typed_new: str) -> str:
    old, new = project.topic(typed_old), new_topic(path=typed_new).path
    if new in project.tree.topics:
        raise InputError(f'There is a topic "{new}" already. To merge two, move the examples in bingo.toml.')
    if within(new, old):
        raise InputError(f'"{old}" cannot be moved below itself.')
    with project.lock(), project.store.transaction() as db:
        topics.move(db, old, new)
        topic_settings.move(project.folder, old, new)
    return new


def remove_topic(project: Project, typed: str) -> str:
    with project.lock():
        topic_settings.remove(project.folder, path := project.topic(typed))
    return path
