"""Editing the topics in `bingo.toml`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from bingo.settings.file import edit
from bingo.settings.schema import TopicSettings, topic_path
from classifiers.tree import within


def add(folder: Path, topics: Iterable[TopicSettings]) -> None:
    """A topic that exists gains the new examples, and any new query or threshold."""
    with edit(folder) as document:
        tables = _tables(document)
        by_path = {topic_path(table["path"]): table for table in tables}
        for topic in topics:
            table = by_path.get(topic.path) or tomlkit.table().add("path", topic.path)
            _extend(table, "examples", topic.examples)
            _extend(table, "counterexamples", topic.counterexamples)
            table.update(topic.model_dump(include={"query", "threshold"}, exclude_defaults=True))
            if topic.path not in by_path:
                tables.append(by_path.setdefault(topic.path, table))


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


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _extend(table: Any, key: str, entries: Sequence[str]) -> None:
    present = _listed(table.get(key, []))
    known = set(present)
    if new := [entry for entry in dict.fromkeys(entries) if entry not in known]:
        if present and not isinstance(table[key], str):
            table[key].extend(new)  # in place, which keeps its comments
        else:
            lines = "".join(f"    {tomlkit.string(entry).as_string()},\n" for entry in [*present, *new])
            table[key] = tomlkit.array(f"[\n{lines}]")


def _replace_hierarchy(document: tomlkit.TOMLDocument, old: str, new: str | None) -> None:
    names = [topic_path(name) for name in _listed(document.get("hierarchies", []))]
    if old in names:
        document["hierarchies"] = [kept for name in names if (kept := new if name == old else name)]
