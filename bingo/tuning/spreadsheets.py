"""Topics and URLs in a CSV file, as people and spreadsheets write it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bingo.errors import InputError
from bingo.model.urls import is_web, normalize

_TOPIC_HEADINGS = {"topic", "topics", "path", "category", "folder", "thema", "themen", "kategorie", "ordner"}

Row = tuple[int, list[str]]  # with its line number


def csv_examples(source: str, text: str, remarks: list[str]) -> Iterator[tuple[str, str]]:
    rows = max((_rows(source, text, delimiter) for delimiter in "\t;,"), key=_usable_rows)
    addresses = Counter(column for _, cells in rows for column, cell in enumerate(cells) if is_web(cell))
    if not addresses or not _usable_rows(rows):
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


def _usable_rows(rows: Sequence[Row]) -> int:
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
