"""How far a repository's list has been read, as spans of its datestamps."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from portal_wrapping.oai.replies import RepositoryFacts, read_time

_FIRST_DAY = datetime(1990, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Checkpoint:
    """A pass reads the whole list or its changes, in one span or, once a token has expired, in several.

    Times are in ISO format and by the repository's clock. An empty one is an open end.
    """

    since: str = ""
    until: str = ""
    began: str = ""  # the present pass; empty between passes
    is_whole: bool = True  # the pass began with no `since`
    whole_at: float = 0  # when the last such pass ended, by our clock

    def span(self, facts: RepositoryFacts) -> tuple[str, str]:
        """As `from` and `until`. Spans overlap by one unit, so that no change falls between two."""
        since, until = read_time(self.since), read_time(self.until)
        return _stamp(since and max(since, _FIRST_DAY) - _unit(facts), facts), _stamp(until, facts)

    def begun(self, at: datetime) -> "Checkpoint":
        return replace(self, began=self.began or at.isoformat())

    def narrowed(self, facts: RepositoryFacts) -> "Checkpoint":
        """The first half of its span. A list that outlasts its tokens would otherwise never end."""
        start = read_time(self.since) or max(facts.earliest or _FIRST_DAY, _FIRST_DAY)
        end = read_time(self.until or self.began)
        if end is None or end - start <= 2 * _unit(facts):
            return self
        return replace(self, until=(start + (end - start) / 2).isoformat())

    def advanced(self, now: float) -> "Checkpoint":
        """Once its span is read: the rest of the pass, or the changes since that began."""
        if self.until:
            return replace(self, since=self.until, until="")
        return Checkpoint(self.began, is_whole=False, whole_at=now if self.is_whole else self.whole_at)


def _unit(facts: RepositoryFacts) -> timedelta:
    return timedelta(seconds=1) if facts.has_seconds else timedelta(days=1)


def _stamp(time: datetime | None, facts: RepositoryFacts) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ" if facts.has_seconds else "%Y-%m-%d") if time else ""
