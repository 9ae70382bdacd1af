"""Topics and their examples from bookmarks, from a CSV file, or from a tree of folders."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bingo.errors import InputError
from bingo.files import read_text
from bingo.learning.examples import files_in
from bingo.model.urls import normalize
from bingo.settings import new_topic
from bingo.settings.spelling import Spellings
from bingo.tuning.bookmarks import bookmarks
from bingo.tuning.spreadsheets import csv_examples

MAX_EXAMPLES = 10_000


@dataclass(frozen=True)
class Import:
    topics: Mapping[str, list[str]]  # examples by topic path, in the order found
    remarks: Sequence[str]  # on what was left out

    def spelled_like(self, known: Iterable[str]) -> "Import":
        """Merge topics that differ only in case, from known ones or from each other."""
        spellings, merged, remarks = Spellings(known), dict[str, list[str]](), list(self.remarks)
        for path, examples in self.topics.items():
            canonical = spellings.canonical(path)
            merged[canonical] = list(dict.fromkeys([*merged.get(canonical, []), *examples]))
            remarks += [f'"{path}" was taken for "{canonical}".'] * (canonical != path)
        return Import(merged, remarks)


def read_topics(source: Path, under: str = "") -> Import:
    if not source.is_dir():
        return parse_topics(str(source), read_text(source), under)
    pairs = (("/".join(file.parent.relative_to(source).parts), str(file)) for file in files_in(source))
    return _gather(str(source), pairs, under, [])


def parse_topics(source: str, text: str, under: str = "") -> Import:
    """Parse bookmarks or CSV. `source` names the text in messages. All examples are URLs."""
    remarks: list[str] = []
    return _gather(source, _pairs(source, text, remarks), under, remarks)


def _gather(source: str, pairs: Iterable[tuple[str, str]], under: str, remarks: list[str]) -> Import:
    topics: dict[str, dict[str, None]] = {}
    loose = 0
    for count, (topic, example) in enumerate(pairs, 1):
        if count > MAX_EXAMPLES:
            raise InputError(f"{source} has more than the limit of {MAX_EXAMPLES} examples.")
        if topic or under:
            topics.setdefault(_path(source, under, topic), {})[example] = None
        else:
            loose += 1
    left_out = f"{loose} in no folder were left out: name a topic to put them under." if loose else ""
    if not topics:
        raise InputError(f"{source} holds no example in a topic. {left_out}".strip())
    found = {path: list(examples) for path, examples in topics.items()}
    return Import(found, [*remarks, left_out] if left_out else remarks)


def _path(source: str, under: str, topic: str) -> str:
    """The topic's path, without the invisible marks that join emoji or set the direction of writing."""
    visible = "".join(letter for letter in topic if unicodedata.category(letter) != "Cf")
    if not "".join(visible.split()).isprintable():
        raise InputError(f"{source}: the topic {topic[:100]!r} has a character that cannot be shown.")
    return new_topic(path=f"{under.strip(' /')}/{visible}".strip("/")).path


def _pairs(source: str, text: str, remarks: list[str]) -> Iterator[tuple[str, str]]:
    if "\0" in text[:4096] or text.lstrip().startswith("{"):
        raise InputError(
            f"{source} is neither CSV nor HTML. Save a spreadsheet as CSV, and bookmarks as HTML."
        )
    if text.lstrip().startswith("<"):
        found = ((folders, normalize(address)) for folders, address in bookmarks(text))
        return (("/".join(name.replace("/", "-") for name in folders), url) for folders, url in found if url)
    return csv_examples(source, text, remarks)
