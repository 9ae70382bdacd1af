"""What one revisit suggests of its page, before anything is known of its host."""

from dataclasses import dataclass
from enum import Enum, auto

from bingo.crawl.revisits.review import NOT_MODIFIED
from bingo.crawl.visits import Visit
from bingo.extract.barriers import NO_TEXT, NOT_FOUND
from bingo.extract.listings import LISTING
from bingo.extract.phrases import Phrases, phrases
from bingo.model.document import READER_VERSION, StoredDocument
from bingo.model.frontier_entry import UrlState

_SMALL_EDIT = 20  # phrases that a page may lose and plainly be the same page, unless they are much of it
_KEPT_SHARE = 0.7
_LOST_SHARE = 0.7
_SHRUNK = 0.5
_SHARED_GAIN = 0.3
_OWN_PHRASES, _OWN_SHARE = 10, 0.3  # more than a headline, which a notice may keep


class Sign(Enum):
    NONE = auto()
    INTACT = auto()
    FAILED = auto()  # which by itself changes nothing that is stored
    LOST = auto()
    DENIED = auto()
    REPLACED = auto()  # in part or in whole by another text, or by a redirect to another page


@dataclass(frozen=True)
class Evidence:
    sign: Sign
    old: Phrases = frozenset()
    new: Phrases = frozenset()
    target_id: int | None = None  # of a redirect
    is_reread: bool = False  # an older reader made the old text, which may have comments and teasers

    @property
    def is_mostly_new(self) -> bool:
        is_excerpt = self.is_reread and len(self.new) >= _OWN_PHRASES and len(self.new - self.old) <= 2
        return not is_excerpt and len(self.old & self.new) < _KEPT_SHARE * len(self.old)

    def is_like(self, other: "Evidence") -> bool:
        """Whether two pages have both lost what told them apart, for little or the same.

        That holds whatever the site puts around a notice: its template, the URL, or changing teasers.
        """
        if self.target_id is not None and self.target_id == other.target_id:
            return True
        if not (self.new and other.new and self._has_lost_own(other) and other._has_lost_own(self)):
            return False
        gains = self.new - self.old, other.new - other.old
        shares_gain = len(gains[0] & gains[1]) >= max(_SHARED_GAIN * min(map(len, gains)), 1)
        return shares_gain or (self.has_shrunk(other) and other.has_shrunk(self))

    def has_shrunk(self, other: "Evidence") -> bool:
        """Counting only the phrases that the other page lacks."""
        return len(self.new - other.new) < _SHRUNK * len(self.old - other.old) and not self._keeps_own(other)

    def _has_lost_own(self, other: "Evidence") -> bool:
        own = self.old - other.old
        return len(own - self.new) >= _LOST_SHARE * len(own) and not self._keeps_own(other)

    def _keeps_own(self, other: "Evidence") -> bool:
        """Whether a newer reader finds text that this page alone had, however much else it drops."""
        own = self.new - other.new
        return self.is_reread and len(own & (self.old - other.old)) >= max(
            _OWN_SHARE * len(own), _OWN_PHRASES
        )


def evidence(visit: Visit, old: StoredDocument) -> Evidence:
    """Only a page in use can show that its host fails, and only one with content that it works."""
    if old.barrier not in (None, NO_TEXT, LISTING):
        return Evidence(Sign.NONE)
    if sign := _without_text(visit, old):
        counts = not old.barrier if sign is Sign.INTACT else not old.withheld
        return Evidence(sign if counts else Sign.NONE)
    if old.barrier:
        return Evidence(Sign.NONE)
    return _compare(old, visit.document.text if visit.document else "", visit.entry.redirect_id)


def unstored_evidence(visit: Visit) -> Evidence:
    """The evidence of a page that was never stored, to be compared with replaced ones."""
    assert visit.document
    return Evidence(Sign.REPLACED, new=phrases(visit.document.text), target_id=visit.entry.redirect_id)


def _without_text(visit: Visit, old: StoredDocument) -> Sign | None:
    """None where the texts have to be compared."""
    entry, page = visit.entry, visit.document
    if entry.state is UrlState.QUEUED or visit.is_refused_by_settings:
        return Sign.NONE
    if visit.has_led_elsewhere or entry.redirect_id:
        return Sign.FAILED if not visit.has_moved else None if entry.redirect_id else Sign.LOST
    if visit.status == NOT_MODIFIED:
        return Sign.INTACT
    if page is None:
        return Sign.LOST if visit.is_missing else Sign.DENIED if visit.is_denied else Sign.FAILED
    if page.barrier == NO_TEXT and page.links and not old.barrier and old.reader_version < READER_VERSION:
        return Sign.NONE  # it may never have had more than teasers
    if page.barrier and not old.barrier:
        return Sign.LOST if page.barrier == NOT_FOUND else Sign.FAILED
    return None


def _compare(stored: StoredDocument, new_text: str, target_id: int | None) -> Evidence:
    if stored.text == new_text:
        return Evidence(Sign.INTACT)
    old, new = phrases(stored.text), phrases(new_text)
    seen = Evidence(Sign.REPLACED, old, new, target_id, stored.reader_version < READER_VERSION)
    return seen if len(old - new) >= _SMALL_EDIT or seen.is_mostly_new else Evidence(Sign.INTACT)
