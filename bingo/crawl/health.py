"""Leaving a host alone when it says that it is overloaded, or keeps failing."""

import time
from collections import Counter
from email.utils import parsedate_to_datetime

from bingo.crawl.replies import OVERLOADED, UnavailableError
from bingo.crawl.robots import LONGEST_DELAY

MOST_FAILURES = 5  # in a row
PUT_OFF_SECONDS = 600


class Health:
    def __init__(self) -> None:
        self._failures: Counter[str] = Counter()
        self._put_off: dict[str, tuple[float, str]] = {}

    def check(self, host: str) -> None:
        until, reason = self._put_off.get(host, (0, ""))
        if until > time.monotonic():
            raise UnavailableError(reason)

    def note(self, host: str, status: int | None, retry_after: str = "") -> float:
        """How a request ended; without a status, in no answer. Returns the rest that the host needs."""
        if status is not None and status not in OVERLOADED:
            self._failures.pop(host, None)
            return 0.0
        self._failures[host] += 1
        rest = _seconds(retry_after)
        if rest > LONGEST_DELAY:
            self._put_off[host] = time.monotonic() + rest, "its host asked for a long pause"
        elif self._failures[host] >= MOST_FAILURES:
            reason = f"its host failed {MOST_FAILURES} times in a row"
            self._put_off[host] = time.monotonic() + PUT_OFF_SECONDS, reason
        else:
            return rest
        return 0.0


def _seconds(retry_after: str) -> float:
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0.0
