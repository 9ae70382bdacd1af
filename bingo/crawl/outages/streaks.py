"""Noticing a host whose new URLs all fail or look the same, on a night when none of its pages is due."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator

from bingo.crawl.visits import Visit

_SUSPICIOUS = 3  # in a row
_MAX_ALARMS = 3  # for a host, in one run
_LIKE_LENGTH = 0.2
_KEPT_HOSTS = 10_000


class FailureStreaks:
    def __init__(self) -> None:
        self._latest: OrderedDict[str, tuple[int, str, int]] = OrderedDict()  # streak, title, length
        self._alarms: Counter[str] = Counter()

    def note(self, first_visits: Iterable[Visit]) -> Iterator[str]:
        """The hosts that are worth a probe."""
        for visit in first_visits:
            host, page = visit.entry.host, visit.document
            streak, title, length = self._latest.get(host) or (0, "", 0)
            if page:
                is_alike = page.title == title and abs(len(page.text) - length) <= _LIKE_LENGTH * length
                streak = streak + 1 if is_alike or page.barrier else 0
                title, length = page.title, len(page.text)
            elif visit.is_missing or visit.status in (401, 403):
                streak += 1
            else:
                continue
            self._latest[host] = streak, title, length
            if len(self._latest) > _KEPT_HOSTS:
                self._latest.popitem(last=False)
            if streak == _SUSPICIOUS and self._alarms[host] < _MAX_ALARMS:
                self._alarms[host] += 1
                yield host
