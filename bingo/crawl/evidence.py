"""What one revisit suggests of its page, before anything is known of its host."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from bingo.crawl.review import NOT_MODIFIED
from bingo.crawl.robots import FORBIDDEN
from bingo.crawl.visits import Visit
from bingo.documents.barriers import NO_TEXT, NOT_FOUND
from bingo.documents.listings import LISTING
from bingo.store.documents import Stored
from bingo.store.frontier import State

LONGEST_NOTICE = 500  # characters

_COMPARED_CHARACTERS = 10_000
_KEPT_SHARE = 0.7  # of a page's phrases, by which it is still that page
_ALIKE = 0.6
_SHRUNK = 0.25
_VARYING = re.compile(r"[\d/]")  # as in the time, the request's id or the address that a notice names

Phrases = frozenset[int]


class Sign(Enum):
    NONE = auto()
    INTACT = auto()
    FAILED = auto()  # which by itself changes nothing that is stored
    LOST = auto()
    DENIED = auto()
    REPLACED = auto()  # by another text, or by a redirect to another page


@dataclass(frozen=True)
class Evidence:
    sign: Sign
    old: Phrases = frozenset()
    new: Phrases = frozenset()
    target_id: int | None = None  # of a redirect
    has_shrunk: bool = False  # to the size of a notice

    def is_like(self, other: "Evidence") -> bool:
        """Whether two replaced pages have become one. The pages of a catalogue were alike before."""
        if self.target_id is not None and self.target_id == other.target_id:
            return True
        return _resemblance(self.new, other.new) >= max(_ALIKE, (1 + _resemblance(self.old, other.old)) / 2)


def evidence(visit: Visit, old: Stored) -> Evidence:
    """Only a page that is in use tells that its host fails, and only one with content that it works."""
    if old.barrier not in (None, NO_TEXT, LISTING):
        return Evidence(Sign.NONE)
    if sign := _without_text(visit, old):
        is_telling = not old.barrier if sign is Sign.INTACT else not old.withheld
        return Evidence(sign if is_telling else Sign.NONE)
    if old.barrier:
        return Evidence(Sign.NONE)
    return _compare(old.text, visit.document.text if visit.document else "", visit.place.redirect_id)


def stand_in(visit: Visit) -> Evidence:
    """Of a page that was never stored, to be compared with replaced ones."""
    assert visit.document
    return Evidence(Sign.REPLACED, new=_phrases(visit.document.text), target_id=visit.place.redirect_id)


def _without_text(visit: Visit, old: Stored) -> Sign | None:
    """None where the texts have to be compared."""
    place, page = visit.place, visit.document
    is_our_refusal = place.state is State.REFUSED and place.outcome != FORBIDDEN and not visit.first_hop
    if place.state is State.QUEUED or is_our_refusal:
        return Sign.NONE
    if visit.has_led_elsewhere or place.redirect_id:
        return Sign.FAILED if not visit.has_moved else None if place.redirect_id else Sign.LOST
    if visit.receipt.status == NOT_MODIFIED:
        return Sign.INTACT
    if page is None:
        return Sign.LOST if visit.is_missing else Sign.DENIED if visit.is_denied else Sign.FAILED
    if page.barrier and not old.barrier:
        return Sign.LOST if page.barrier == NOT_FOUND else Sign.FAILED
    return None


def _compare(old_text: str, new_text: str, target_id: int | None) -> Evidence:
    if old_text == new_text:
        return Evidence(Sign.INTACT)
    old, new = _phrases(old_text), _phrases(new_text)
    if len(old & new) >= _KEPT_SHARE * len(old):
        return Evidence(Sign.INTACT)
    has_shrunk = 0 < len(new_text) < min(LONGEST_NOTICE, _SHRUNK * len(old_text))
    return Evidence(Sign.REPLACED, old, new, target_id, has_shrunk)


def _phrases(text: str) -> Phrases:
    """Hashes of its runs of three words."""
    words = [word for word in text[:_COMPARED_CHARACTERS].lower().split() if not _VARYING.search(word)]
    return frozenset(hash(tuple(words[at : at + 3])) for at in range(max(len(words) - 2, bool(words))))


def _resemblance(one: Phrases, other: Phrases) -> float:
    return len(one & other) / max(len(one | other), 1)
