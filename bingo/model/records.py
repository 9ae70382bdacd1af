"""What a portal's answer holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bingo.model.document import Link, StoredDocument


@dataclass(frozen=True)
class PortalRecord:
    stored: StoredDocument  # its id is the same whichever query found it
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class UnwrappedPage:
    """A result page whose records cannot be told apart, since the portal has no wrapper."""

    stored: StoredDocument
    links: Sequence[Link]  # to its results
    lists_excluded: bool  # some further links were left out for crawl.exclude


def field_text(value: object) -> str:
    return ", ".join(filter(None, strings(value)))


def strings(value: object) -> Iterator[str]:
    """A labelled wrapper may give lists and nested records."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)
