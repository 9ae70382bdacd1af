"""Editing the lists of `bingo.toml` in place. A single string counts as a list of one."""

from collections.abc import Callable, Sequence
from typing import Any

import tomlkit

from bingo.model.urls import normalize


def extend(table: Any, key: str, entries: Sequence[str]) -> None:
    present = listed(table.get(key, []))
    known = set(present)
    if new := [entry for entry in dict.fromkeys(entries) if entry not in known]:
        if present and not isinstance(table[key], str):
            table[key].extend(new)  # in place, which keeps its comments
        else:
            lines = "".join(f"    {tomlkit.string(entry).as_string()},\n" for entry in [*present, *new])
            table[key] = tomlkit.array(f"[\n{lines}]")


def drop(table: Any, key: str, is_dropped: Callable[[str], bool]) -> None:
    """Remove entries from a list in place, which keeps the comments of the others."""
    for index, entry in reversed(list(enumerate(listed(table.get(key, []))))):
        if is_dropped(normalize(entry.strip()) or entry.strip()):
            if isinstance(table[key], str):
                del table[key]
            else:
                del table[key][index]


def listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value)
