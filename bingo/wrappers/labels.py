"""Label files: JSON as people type it, and CSV as spreadsheets save it."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from bingo.errors import InputError
from bingo.files import read_text
from portal_wrapping.wrappers import Record

MAX_BYTES = 5 * 2**20

_EXAMPLE = '{"records": [{"title": "..."}]}'

_Row = tuple[int, list[str]]  # the line on which it ends, and its cells


def read_json(path: Path) -> list[Record]:
    def unique(pairs: list[tuple[str, object]]) -> Record:
        record = {key.strip(): value for key, value in pairs}
        if len(record) < len(pairs):
            key = Counter(key.strip() for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{path}: {key!r} is given twice in one object. Put several values in a list.")
        return record

    try:
        # Numbers stay as they were typed: 12.50 is on the page, and 12.5 is not.
        text = read_text(path, MAX_BYTES)
        content = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=unique, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not JSON. {error.msg}."
        ) from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply.") from error
    records = content.get("records") if isinstance(content, dict) else content
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path} must hold a list of records, as in {_EXAMPLE}.")
    return records


def read_csv(path: Path) -> list[Record]:
    """The headings are the labels. A heading that is repeated gives a list."""
    text = read_text(path, MAX_BYTES)
    try:
        rows = max((_table(text, delimiter) for delimiter in ",;\t|"), key=_regularity)
    except csv.Error as error:
        raise InputError(f"{path} is not CSV: {error}.") from error
    if not rows:
        raise InputError(f"{path} is empty. Give it a row of labels, and a row for each record.")
    (_, headings), *body = rows
    repeated = {heading for heading, count in Counter(headings).items() if count > 1}
    return [_record(path, row, headings, repeated) for row in body if row[1] != headings]


def _table(text: str, delimiter: str) -> list[_Row]:
    """The rows from the headings on. Blank rows are left out, and so are title lines above the headings."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    rows = [row for row in rows if any(row[1])]
    start = next((number for number, (_, cells) in enumerate(rows[:10]) if sum(map(bool, cells)) > 1), 0)
    return rows[start:] if _regularity(rows[start:]) > len(rows) / 3 else rows


def _regularity(rows: Sequence[_Row]) -> int:
    """How many rows are as wide as the headings; 0 if there is only one row or one column."""
    width = len(rows[0][1]) if rows else 0
    return sum(len(cells) == width for _, cells in rows) if width > 1 and len(rows) > 1 else 0


def _record(path: Path, row: _Row, headings: Sequence[str], repeated: set[str]) -> Record:
    line, cells = row
    record: Record = {}
    for number, cell in enumerate(cells):
        heading = headings[number] if number < len(headings) else ""
        if cell and not heading:
            raise InputError(
                f"{path}, line {line}: {cell!r} has no heading. Name its column, or put the value in quotes."
            )
        if cell and heading in repeated:
            record.setdefault(heading, []).append(cell)
        elif cell:
            record[heading] = cell
    return record


PARSERS: dict[str, Callable[[Path], list[Record]]] = {".json": read_json, ".csv": read_csv}
