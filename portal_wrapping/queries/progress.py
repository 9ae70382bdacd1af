"""A query, and how far it has been read."""

from dataclasses import dataclass, replace
from typing import Any, Self

from portal_wrapping.service import Values, as_values
from portal_wrapping.submission import Submission

REFRESH = "refresh"

_MAX_WAIT_FACTOR = 8.0


@dataclass(frozen=True, slots=True)
class PortalQuery:
    values: Values  # sorted; () is the blank query
    source: str
    topic: str = ""


@dataclass(frozen=True, slots=True)
class PageYield:
    """What one result page brought."""

    keys: tuple[str, ...] = ()  # one for each record
    new: int = 0
    gain: int = 0  # how many of the new ones were wanted
    total: int | None = None  # the hits that it claims for the whole query
    following: Submission | None = None
    due: int = 0  # known records that were to be seen again
    skipped: int = 0  # further hits, which are excluded or cannot be told from another


@dataclass(frozen=True, slots=True)
class QueryProgress:
    query: PortalQuery
    pages: int = 0
    found: int = 0
    gained: int = 0
    rate: float = 0.0  # the gain expected of its next page
    barren: int = 0  # pages in a row without gain
    total: int | None = None
    following: Submission | None = None
    sliced: bool = False
    patience: float = 1.0  # multiplies the wait until the query is repeated
    round: int = 1  # how often it was begun; 0 if that was before its hits were kept
    most_found: int = 0  # in an earlier round
    skipped: int = 0
    checkpoint: dict[str, Any] | None = None  # of a repository's list

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The inverse of `asdict`, after a round trip through JSON."""
        query = PortalQuery(**data["query"] | {"values": as_values(data["query"]["values"])})
        if following := data["following"]:
            fields = following["fields"]
            following = Submission(**following | {"fields": None if fields is None else as_values(fields)})
        return replace(cls(**data), round=data.get("round", 0), query=query, following=following)

    @property
    def is_finished(self) -> bool:
        return self.pages > 0 and self.following is None

    def again(self) -> "QueryProgress":
        """Restart the query. The wait for its next repetition doubles, unless it finds new records."""
        patience = min(2 * self.patience, _MAX_WAIT_FACTOR)
        query, most = replace(self.query, source=REFRESH), max(self.found, self.most_found)
        return QueryProgress(query, patience=patience, round=self.round + 1, most_found=most)

    def after(self, outcome: PageYield, prior: float) -> "QueryProgress":
        """The progress after one more page. The first page's gain is averaged with its source's, `prior`."""
        is_first_gain = self.query.source == REFRESH and outcome.gain and not self.gained
        return replace(
            self,
            patience=max(self.patience / 4, 1 / _MAX_WAIT_FACTOR) if is_first_gain else self.patience,
            pages=self.pages + 1,
            found=self.found + len(outcome.keys),
            skipped=self.skipped + outcome.skipped,
            gained=self.gained + outcome.gain,
            rate=((self.rate if self.pages else prior) + outcome.gain) / 2,
            barren=0 if outcome.gain or outcome.due else self.barren + 1,
            total=outcome.total or self.total,
            following=outcome.following if outcome.keys else None,
        )
