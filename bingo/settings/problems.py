"""Error messages for `bingo.toml`: what is wrong, where, and how to fix it."""

import json
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from tomlkit.exceptions import ParseError, TOMLKitError

from bingo.settings.schema import Settings
from bingo.settings.table import Table

_ADVICE = {
    "bool_type": "write true or false, without quotes",
    "int_type": "write a whole number, without quotes",
    "float_type": "write a number, without quotes",
    "string_type": "write text in quotes",
    "list_type": 'write a list, such as ["a", "b"]',
    "dict_type": 'write a table, such as { X-Key = "value" }',
    "model_type": "write a table, with its name in brackets on a line of its own",
}
_MISSING = {
    "crawl": 'add a [crawl] table with contact = "mailto:you@example.org"',
    "contact": 'add contact = "mailto:you@example.org", so that site owners can reach you',
    "name": 'add its name, as in name = "intranet.example.org"',
    "path": 'add its name, as in path = "Science/Birds"',
}
_SECRET = re.compile(r"^(?:password|proxy)|://[^/\s]*@")
_HEADING = re.compile(r"\s*\[+\s*(\w+)")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or nothing."""
    by_spelling = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_spelling, n=1)
    return f' Did you mean "{by_spelling[nearest[0]]}"?' if nearest else ""


def describe_syntax(error: TOMLKitError, text: str) -> str:
    lines = text.split("\n")
    if not isinstance(error, ParseError) or not 0 < error.line <= len(lines):
        return str(error)
    line = lines[error.line - 1].strip()
    if set(line) & set("\u201c\u201d\u201e\u2018\u2019"):
        advice = 'Use straight quotes (") in place of typographic ones.'
    elif "\N{NO-BREAK SPACE}" in lines[error.line - 1]:
        advice = "The line has a no-break space, as text copied from a web page may. Type its spaces again."
    elif "\\" in line:
        advice = "Write paths with / in place of \\."
    else:
        advice = "Text needs quotes, lists need commas, and true and false are lower case."
    if _SECRET.search(line) or _table_at(lines, error.line).startswith("host"):
        return f"Line {error.line} cannot be read. It may hold a secret, and is not shown.\n{advice}"
    return f"{error}\n  {line[:200]}\n{advice}"


def _table_at(lines: Sequence[str], number: int) -> str:
    headings = (_HEADING.match(line) for line in reversed(lines[: number - 1]))
    return next((heading[1] for heading in headings if heading), "")


def describe_values(error: ValidationError) -> list[str]:
    details = error.errors()
    mistyped = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
    # If a table has both a missing and an unknown key, it is most likely one typo.
    return [_describe(d) for d in details if not (d["type"] == "missing" and d["loc"][:-1] in mistyped)]


def _describe(detail: ErrorDetails) -> str:
    location, kind = detail["loc"], detail["type"]
    name = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    if kind == "extra_forbidden":
        return f"{name} is not a setting.{_known_instead(location)}"
    if kind == "missing":
        return f"{name} is missing: {_MISSING[str(location[-1])]}."
    if location in (("topic",), ("host",)):
        return f"{name} is not a list of tables: begin each {name} with [[{name}]], in double brackets."
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    advice = _ADVICE.get(kind, message)
    value = json.dumps(detail["input"], ensure_ascii=False, default=str)[:200]
    if location[:1] in (("host",), ("database",)) and location[-1] != "name":
        value = "wrong"  # it may be a secret
    return f"{name} is {value}: {advice}." if location else f"{advice}."


def _known_instead(location: Sequence[int | str]) -> str:
    tables: dict[str, type[Table]] = {"": Settings}
    for name, field in Settings.model_fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Table):
                tables[name] = kind
    key, here = str(location[-1]), tables[str(location[0]) if len(location) > 1 else ""]
    for name, table in tables.items():
        if key in table.model_fields:
            return f" It belongs {f'in the table {name}' if name else 'at the top, above the first table'}."
    return suggestion(key, here.model_fields) or f" Known here: {', '.join(here.model_fields)}."
