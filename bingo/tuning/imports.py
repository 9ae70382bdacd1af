"""Topics and their examples from bookmarks, from a CSV file, or from a tree of folders."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bingo.errors import InputError
from bingo.files import read_text
from bingo.learning.examples import files_in
from bingo.settings import new_topic
from bingo.tuning.bookmarks import bookmarks
from bingo.urls import is_web, normalize

MOST_EXAMPLES = 10_000
_TOPIC_HEADINGS = {"topic", "topics", "path", "category", "folder", "thema", "themen", "kategorie", "ordner"}

Row = tuple[int, list[str]]  # with its line number


@dataclass(frozen=True)
class Import:
    topics: Mapping[str, list[str]]  # examples by topic path, in the order found
    remarks: Sequence[str]  # on what was left out


def read_topics(source: Path, under: str = "") -> Import:
    if not source.is_dir():
        return parse_topics(str(source), read_text(source), under)
    pairs = (("/".join(file.parent.relative_to(source).parts), str(file)) for file in files_in(source))
    return _gather(str(source), pairs, under, [])


def parse_topics(source: str, text: str, under: str = "") -> Import:
    """Bookmarks or CSV, which messages call `source`. All their examples are URLs."""
    remarks: list[str] = []
    return _gather(source, _pairs(source, text, remarks), under, remarks)


def _gather(source: str, pairs: Iterable[tuple[str, str]], under: str, remarks: list[str]) -> Import:
    topics: dict[str, dict[str, None]] = {}
    homeless = 0
    for count, (topic, example) in enumerate(pairs, 1):
        if count > MOST_EXAMPLES:
            raise InputError(f"{source} has more than the limit of {MOST_EXAMPLES} examples.")
        if topic or under:
            topics.setdefault(_path(source, under, topic), {})[example] = None
        else:
            homeless += 1
    left_out = f"{homeless} in no folder were left out: name a topic to put them under." if homeless else ""
    if not topics:
        raise InputError(f"{source} holds no example in a topic. {left_out}".strip())
    found = {path: list(examples) for path, examples in topics.items()}
    return Import(found, [*remarks, left_out] if left_out else remarks)


def _path(source: str, under: str, topic: str) -> str:
    """Without the invisible marks that join emoji or set the direction of writing."""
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
    return _from_csv(source, text, remarks)


def _from_csv(source: str, text: str, remarks: list[str]) -> Iterator[tuple[str, str]]:
    rows = max((_rows(source, text, delimiter) for delimiter in "\t;,"), key=_fit)
    addresses = Counter(column for _, cells in rows for column, cell in enumerate(cells) if is_web(cell))
    if not addresses or not _fit(rows):
        raise InputError(f"{source} has no row with a topic and a URL, as in: Birds,https://example.org/owls")
    url_column = addresses.most_common(1)[0][0]
    start = next(at for at, (_, cells) in enumerate(rows) if _looks_like_address(_cell(cells, url_column)))
    heading = next((cells for _, cells in reversed(rows[:start]) if _cell(cells, url_column)), [])
    body = [(line, cells) for line, cells in rows[start:] if cells != heading]
    topic_column = _topic_column(source, heading, body, url_column)
    for line, cells in body:
        topic, address = _cell(cells, topic_column), _cell(cells, url_column)
        if not address and not any(map(is_web, cells)):
            remarks.append(f"{source}, line {line} has no URL, and was left out.")
        elif not (url := normalize(address)):
            raise InputError(
                f'{source}, line {line}: "{address}" is not a URL that starts with http:// or https://.'
            )
        elif not topic:
            raise InputError(f"{source}, line {line}: {address} has no topic. Write it in every row.")
        else:
            yield topic, url


def _rows(source: str, text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: {error}.") from error


def _fit(rows: Sequence[Row]) -> int:
    """How many rows have a URL in a cell of its own, and something beside it."""
    return sum(any(map(is_web, cells)) and len(list(filter(None, cells))) > 1 for _, cells in rows)


def _topic_column(source: str, heading: Sequence[str], body: Sequence[Row], url_column: int) -> int:
    for column, name in enumerate(heading):
        if name.casefold() in _TOPIC_HEADINGS and column != url_column:
            return column
    worded = {column for _, cells in body for column, cell in enumerate(cells) if re.search(r"[^\W\d]", cell)}
    if len(others := worded - {url_column}) != 1:
        raise InputError(f'{source}: it is unclear which column has the topic. Head it "topic".')
    return others.pop()


def _looks_like_address(cell: str) -> bool:
    return is_web(cell) or bool(re.fullmatch(r"[\w-]+(\.[\w-]+)+(/\S*)?", cell))


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
