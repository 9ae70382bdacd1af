"""Fields: the name=value pairs of a search, and those of a record."""

import re
from collections.abc import Mapping, Sequence

from bingo.model.records import field_text
from portal_wrapping.forms.words import A_YEAR, YEARS

_STANDARD = ("title", "url", "snippet")
_FIELD = re.compile(r"([^\W\d][\w -]*)=(.+)")
_YEARS = re.compile(rf"({A_YEAR.pattern})? *\.\. *({A_YEAR.pattern})?")


def split_fields(arguments: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    """The words of a command line, and its fields, such as "genre=film noir"."""
    found = [_FIELD.fullmatch(argument) for argument in arguments]
    words = (argument for argument, field in zip(arguments, found, strict=True) if not field)
    return " ".join(words), [(field[1], field[2].strip()) for field in found if field]


def years(value: str) -> range:
    """The years of a range such as "1985..1990" or "1985..". Empty for any other value."""
    ends = _YEARS.fullmatch(value)
    if not (ends and any(ends.groups())):
        return range(0)
    return range(int(ends[1] or YEARS[0]), int(ends[2] or YEARS[-1]) + 1)


def extra_fields(fields: Mapping[str, object]) -> dict[str, str]:
    """A record's fields other than title, URL and snippet, as text for display."""
    texts = {name.replace("_", " "): field_text(fields[name]) for name in fields if name not in _STANDARD}
    return {name: text for name, text in texts.items() if text}
