"""Whether a page says anything that its host has not said before."""

import re
import string

import numpy as np

from bingo.model.dates import DATE_NAMES
from bingo.model.document import ParsedDocument
from bingo.model.urls import host_of

_ENOUGH_WORDS = 10
_READ_CHARACTERS = 8000
_READ_LINKS = 300
_SLOTS = 2**21
_SHORT_BYTES = 3000
_DATE_NAMES = re.compile(DATE_NAMES.encode())
_ENDS = b".,;:!?|()"
_PHRASES = bytes.maketrans(_ENDS, b"\n" * len(_ENDS))


class Novelty:
    """Remembers phrases in a table of fixed size, where a new one may push out an old one."""

    def __init__(self) -> None:
        self._seen = np.zeros(_SLOTS, np.int32)

    def is_new(self, page: ParsedDocument) -> bool:
        """Numbers and dates do not count, since they are all that a calendar's pages differ in."""
        anchors = (link.anchor for link in page.links[:_READ_LINKS])
        text = "\n".join([page.title, page.text[:_READ_CHARACTERS], *anchors]).encode(errors="replace")
        text = _DATE_NAMES.sub(b"", text) if len(text) < _SHORT_BYTES else text
        phrases = list(set(map(bytes.strip, text.translate(_PHRASES, string.digits.encode()).split(b"\n"))))
        hashes = np.fromiter(map(hash, phrases), np.int64) ^ hash(host_of(page.url))
        slots, marks = hashes % _SLOTS, hashes >> 32
        unseen = np.flatnonzero(self._seen[slots] != marks)
        self._seen[slots] = marks
        fresh = sum(len(phrases[at].split()) for at in unseen[:_ENOUGH_WORDS].tolist())
        return fresh >= _ENOUGH_WORDS or 2 * fresh > len(text.split(maxsplit=2 * _ENOUGH_WORDS))
