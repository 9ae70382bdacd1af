"""What a portal's answer holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bingo.model.document import Link, StoredDocument

Fields = Mapping[str, Any]
"""As the page shows them: texts, and with a labelled wrapper also lists and nested records."""

HEAD = ("title", "url")
MAX_TEXT = 20_000

_MIN_PROSE_WORDS = 10


@dataclass(frozen=True)
class PortalRecord:
    stored: StoredDocument  # its id is the same whichever query found it
    fields: Fields
    has_address: bool = True  # its id stands for its URL or key, and not for its text
    has_key: bool = False  # the portal's own, so that no other stored record can be the same


@dataclass(frozen=True)
class UnwrappedPage:
    """A result page whose records cannot be told apart, since the portal has no wrapper."""

    stored: StoredDocument
    links: Sequence[Link]  # to its results
    lists_excluded: bool  # some further links were left out for crawl.exclude


def field_text(value: object) -> str:
    return ", ".join(filter(None, strings(value)))


def is_prose(value: object) -> bool:
    """Such as a plot or an abstract, as opposed to a name or a list."""
    return isinstance(value, str) and len(value.split(None, _MIN_PROSE_WORDS)) >= _MIN_PROSE_WORDS


def prose(fields: Fields) -> dict[str, str]:
    """The fields from which a hit shows a passage."""
    named = (name for name in fields if name == "snippet" or (name not in HEAD and is_prose(fields[name])))
    return {name: field_text(fields[name]) for name in named}


def record_text(fields: Fields) -> str:
    """A line for each field but the title and the URL."""
    lines = (" ".join(field_text(value).split()) for name, value in fields.items() if name not in HEAD)
    return "\n".join(filter(None, lines))[:MAX_TEXT]


def flat(fields: Fields, path: str = "") -> dict[str, list[str]]:
    """The texts of each field. Nested ones are named by their path, such as "book.author"."""
    found: dict[str, list[str]] = {}
    for name, value in fields.items():
        for part in value if isinstance(value, list) else [value]:
            inner = flat(part, f"{path}{name}.") if isinstance(part, dict) else {path + name: strings(part)}
            for each, texts in inner.items():
                found.setdefault(each, []).extend(texts)
    return {name: texts for name, texts in found.items() if texts}


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)
