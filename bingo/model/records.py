"""What a portal's answer holds."""

from collections.abc import Mapping, Sequence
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
