"""Fields: the name=value pairs of a search, and those of a record."""

import re
from collections.abc import Iterator, Mapping, Sequence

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


def further(fields: Mapping[str, object]) -> dict[str, str]:
    """A record's fields other than title, URL and snippet, as text for display."""
    texts = {name.replace("_", " "): text_of(fields[name]) for name in fields if name not in _STANDARD}
    return {name: text for name, text in texts.items() if text}


def text_of(value: object) -> str:
    return ", ".join(filter(None, strings(value)))


def strings(value: object) -> Iterator[str]:
    """A labelled wrapper may give lists and nested records."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)
