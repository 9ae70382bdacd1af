"""The revisits of one host in one run, weighed together: does it work, or is it out of order?"""

from collections import Counter, deque
from dataclasses import dataclass

from bingo.crawl.outages.evidence import Evidence, Sign
from bingo.crawl.visits import Doubt, Visit

PROBES = 3
ALIKE = "it answers different URLs alike"

_COMPARED = 10  # replaced pages that a new one is compared with
_MIN_FAILURES = 2
_LARGE_GROUP = 3  # of pages that have become alike
_CLEAR_LEAD = 10


@dataclass
class Suspect:
    """A revisit that would remove or replace a stored page."""

    visit: Visit
    evidence: Evidence
    successes_before: int
    twins: int = 0  # other pages that now have its text
    is_counted: bool = False  # against the host


class HostTally:
    def __init__(self) -> None:
        self.suspects: list[Suspect] = []  # waiting for a verdict
        self.good = self.bad = 0
        self.pages = 0  # stored pages, as of the latest probes
        self.visited: set[int] = set()
        self.intact: deque[int] = deque(maxlen=PROBES)
        self.probes: list[bool] = []  # whether each of the latest check went well
        self.is_erratic = False  # a suspect was fine when it was fetched again
        self._shows_a_notice = False  # in place of at least some of its pages
        self._successes = 0  # also of pages that were asked for a second time
        self._is_failing = False  # at its last answer
        self._replaced: deque[Suspect] = deque(maxlen=_COMPARED)
        self._reasons: Counter[str] = Counter()

    def add(self, visit: Visit, evidence: Evidence) -> Suspect | None:
        """Count an answer. Returns it as a suspect if acting on it could lose something."""
        is_first = visit.entry.id not in self.visited
        self.visited.add(visit.entry.id)
        suspect = Suspect(visit, evidence, self._successes)
        if evidence.sign is Sign.INTACT:
            self.intact.extend([visit.entry.id] * is_first)
            self.succeed(counts=is_first)
        elif evidence.sign is Sign.REPLACED:
            self._compare(suspect)
        elif evidence.sign is not Sign.NONE:
            barrier = visit.document and visit.document.barrier
            self._fail(suspect, visit.entry.outcome or f"it is {barrier}")
        return suspect if evidence.sign in (Sign.LOST, Sign.DENIED, Sign.REPLACED) else None

    def succeed(self, *, counts: bool = True) -> None:
        self.good += counts
        self._successes += 1
        self._is_failing = False

    def _fail(self, suspect: Suspect, reason: str) -> None:
        self.bad += not suspect.is_counted
        suspect.is_counted = self._is_failing = True
        is_redirect = suspect.visit.entry.redirect_id and reason != ALIKE
        self._reasons["it redirects elsewhere" if is_redirect else reason] += 1

    def _compare(self, new: Suspect) -> None:
        """Pages that each have a new text of their own confirm each other, as after a relaunch."""
        others = [old for old in self._replaced if old.visit.entry.id != new.visit.entry.id]
        twins = [old for old in others if old.evidence.is_like(new.evidence)]
        for old in twins:
            old.twins += 1
        new.twins = len(twins)
        self._shows_a_notice |= len(twins) + 1 >= _LARGE_GROUP and not new.evidence.target_id
        for suspect in [*twins, new] if twins else ():
            self._fail(suspect, ALIKE)
        has_shrunk = any(new.evidence.has_shrunk(old.evidence) and new.evidence.new for old in others)
        if others and not (twins or has_shrunk):
            self.succeed()
        self._replaced.append(new)

    def raise_doubt(self) -> None:
        """New URLs of the host fail, so its earlier good answers no longer count."""
        self._is_failing = True

    def clear(self) -> None:
        """After a verdict. Only a host that is down is likely to show the same text again."""
        self.suspects = []
        if not self.is_down:
            self._replaced.clear()

    @property
    def reason(self) -> str:
        return ALIKE if self._shows_a_notice else self._reasons.most_common(1)[0][0]

    @property
    def is_clear(self) -> bool:
        """Whether the host mostly works, and has done so since each suspect's answer."""
        is_working = self.good >= max(self.bad, 1) and not self._is_failing
        return is_working and all(map(self._has_worked_since, self.suspects))

    @property
    def is_clear_already(self) -> bool:
        """Whether the revisits still to come could hardly change that."""
        return self.good >= self.bad + _CLEAR_LEAD and self.is_clear

    @property
    def is_down(self) -> bool:
        """Pages drawn at random overrule the revisits, which may all lie in one deleted folder."""
        if self._shows_a_notice or self.probes[-_MIN_FAILURES:] == [False] * _MIN_FAILURES:
            return True
        is_overruled = self.probes == [True] * PROBES and 2 * self.bad <= self.pages
        return self.bad >= _MIN_FAILURES and self.bad > self.good and not is_overruled

    def doubt(self, suspect: Suspect, *, was_down: bool = False) -> Doubt | None:
        """None if what the revisit showed is to be believed."""
        is_confirmed, seen = self._has_worked_since(suspect), suspect.evidence
        if self.is_down:
            came_before = is_confirmed and self.good > self.bad and not (suspect.twins or self.is_erratic)
            return None if came_before else Doubt.OUTAGE
        if was_down and not is_confirmed:
            return Doubt.OUTAGE
        if seen.sign is Sign.REPLACED:
            return Doubt.UNCONFIRMED if seen.is_mostly_new and not is_confirmed else None
        return Doubt.UNCONFIRMED if self.is_erratic or (seen.sign is Sign.LOST and not is_confirmed) else None

    def _has_worked_since(self, suspect: Suspect) -> bool:
        return self._successes > suspect.successes_before
