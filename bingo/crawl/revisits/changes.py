"""Telling a page that has changed from one whose header or footer has."""

import re
from collections.abc import Iterable, Sequence

from bingo.model.dates import DATE_NAMES
from bingo.model.document import StoredDocument

_EDGE_LINES = 3
_LONGEST_NOTE = 40  # words
_LONGEST_STAMP = 120  # characters
_DATE = re.compile(rf"\d+|{DATE_NAMES}")
_DIGITS = re.compile(r"\d+")
_NOTE = re.compile(
    r"©|\(c\)|copyright|rights reserved|generated|rendered|updated|modified|visitors?\b|views\b|powered by"
    r"|\d:\d\d:\d\d|s ago\b|\bvor \d+ |aufrufe|\bstand:|aktualisiert|geändert|besucher|impressum|imprint",
    re.IGNORECASE,
)


def is_news(old: StoredDocument, new: StoredDocument, siblings: Iterable[StoredDocument]) -> bool:
    """`siblings` are other pages of the host, in the old template or already in the new one."""
    template = {_DIGITS.sub("", line) for page in siblings for line in page.text.split("\n")}
    before, after = _lines(old), _lines(new)
    removed, added = _only_in(before, after), _only_in(after, before)
    own_removed, own_added = _own(before, removed, template), _own(after, added, template)
    # The siblings have only the old template or only the new one, so one matching side is enough.
    lost = (len(removed) - len(own_removed)) - (len(added) - len(own_added))
    return old.title != new.title or not (
        _is_replaced(after, own_added, max(lost, 0)) and _is_replaced(before, own_removed, max(-lost, 0))
    )


def _lines(page: StoredDocument) -> list[str]:
    """A stamp or a counter is the same line, whatever its numbers."""
    lines = page.text.split("\n")
    return [
        _DATE.sub("", line) if len(line) <= _LONGEST_STAMP and _NOTE.search(line) else line for line in lines
    ]


def _only_in(lines: Sequence[str], others: Sequence[str]) -> list[int]:
    kept = set(others)
    return [at for at, line in enumerate(lines) if line not in kept]


def _own(lines: Sequence[str], positions: Sequence[int], template: set[str]) -> list[int]:
    """Those of the lines that are the page's content."""
    return [
        at
        for at in positions
        if not (
            _is_at_edge(lines, at) and (_DIGITS.sub("", lines[at]) in template or _NOTE.search(lines[at]))
        )
    ]


def _is_replaced(lines: Sequence[str], positions: Sequence[int], template_lines: int) -> bool:
    return len(positions) <= template_lines and all(_is_at_edge(lines, at) for at in positions)


def _is_at_edge(lines: Sequence[str], at: int) -> bool:
    is_outer = at == 0 or at >= len(lines) - _EDGE_LINES
    return is_outer and len(lines) > 1 and len(lines[at].split()) <= _LONGEST_NOTE
