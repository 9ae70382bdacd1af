"""Editing the topics in `bingo.toml`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from bingo.settings.file import edit
from bingo.settings.lists import drop, extend, listed
from bingo.settings.schema import TopicSettings, topic_path
from bingo.settings.spelling import Spellings
from classifiers.tree import within


def add(folder: Path, topics: Iterable[TopicSettings]) -> None:
    """A topic that exists gains the new examples and rules, and any new query or threshold."""
    with edit(folder) as document:
        tables = _tables(document)
        by_path = {topic_path(table["path"]): table for table in tables}
        spellings = Spellings(by_path)
        for topic in topics:
            spellings.check(topic.path)
            table = by_path.get(topic.path) or tomlkit.table().add("path", topic.path)
            extend(table, "examples", topic.examples)
            extend(table, "counterexamples", topic.counterexamples)
            extend(table, "urls", topic.urls)
            table.update(topic.model_dump(include={"query", "threshold"}, exclude_defaults=True))
            if topic.path not in by_path:
                tables.append(by_path.setdefault(topic.path, table))


def describe(folder: Path, topic: TopicSettings, *, is_hierarchy: bool) -> None:
    """Set a topic's query, rules and threshold, or clear them, and whether it files pages independently."""
    with edit(folder) as document:
        tables = _tables(document)
        if not any(topic_path(table["path"]) == topic.path for table in tables):
            tables.append(tomlkit.table().add("path", topic.path))
        table = next(table for table in tables if topic_path(table["path"]) == topic.path)
        for key, value in topic.model_dump(include={"query", "urls", "threshold"}).items():
            if value:
                table[key] = value
            else:
                table.pop(key, None)
        names = [topic_path(name) for name in listed(document.get("hierarchies", []))]
        if not is_hierarchy:
            _replace_hierarchy(document, topic.path, None)
        elif topic.path not in names:
            document["hierarchies"] = [*names, topic.path]


def drop_examples(folder: Path, is_dropped: Callable[[str, bool, str], bool]) -> None:
    """Remove the entries for which `is_dropped(topic, is_positive, entry)` is true."""
    with edit(folder) as document:
        for table in document.get("topic", []):
            for key in ("examples", "counterexamples"):
                drop(table, key, partial(is_dropped, topic_path(table["path"]), key == "examples"))


def remove(folder: Path, path: str) -> None:
    """Remove a topic, with those below it."""
    with edit(folder) as document:
        tables = _tables(document)
        for index in reversed(range(len(tables))):
            if within(topic_path(tables[index]["path"]), path):
                del tables[index]
        _replace_hierarchy(document, path, None)


def move(folder: Path, old: str, new: str) -> None:
    with edit(folder) as document:
        for table in _tables(document):
            if within(path := topic_path(table["path"]), old):
                table["path"] = new + path.removeprefix(old)
        _replace_hierarchy(document, old, None if "/" in new else new)


def _tables(document: tomlkit.TOMLDocument) -> Any:
    if not document.get("topic"):
        document.pop("topic", None)
        document.append("topic", tomlkit.aot())
    return document["topic"]


def _replace_hierarchy(document: tomlkit.TOMLDocument, old: str, new: str | None) -> None:
    names = [topic_path(name) for name in listed(document.get("hierarchies", []))]
    if old in names:
        document["hierarchies"] = [kept for name in names if (kept := new if name == old else name)]
