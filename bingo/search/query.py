"""What a search asks for."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import TYPE_CHECKING, Literal

from bingo.errors import InputError
from bingo.extract import READERS

TYPES = (*sorted(READERS), "record")
if TYPE_CHECKING:
    TypeName = str
else:
    TypeName = Literal[TYPES]
SourceName = Literal["example", "link", "portal"]
MatchName = Literal["best", "all"]


@dataclass(frozen=True)
class Query:
    """A hit passes all filters. A query without words lists all that passes the filters."""

    words: str = ""
    _: KW_ONLY
    within: Sequence[str] = ()  # the words of earlier searches
    topics: Sequence[str] = ()
    host: str | None = None
    type: TypeName | None = None
    source: SourceName | None = None
    since: date | None = None
    until: date | None = None
    similar_to: int | None = None
    linking_to: int | None = None
    linked_from: int | None = None
    language: str | None = None
    year: int | None = None
    new_since: date | None = None
    new_until: date | None = None
    rank: str | None = None
    sort: str | None = None  # a field, with a leading minus for a descending order
    match: MatchName = "all"
    correct: bool = True  # slips, in a search for the best match
    fields: Sequence[tuple[str, str]] = ()  # as `field_syntax` reads them

    @property
    def texts(self) -> list[str]:
        return [text for text in (*self.within, self.words) if text.strip()]

    @property
    def text(self) -> str:
        return " ".join(self.texts)

    @property
    def has_words(self) -> bool:
        return self.similar_to is not None or bool(self.texts)


class QueryError(InputError):
    """Keeps the message template apart from its values, so that the site can translate it."""

    def __init__(self, template: str, **values: object) -> None:
        super().__init__(template.format(**values))
        self.template, self.values = template, values


def wrong_value(name: object, value: object) -> QueryError:
    return QueryError('"{value}" is no value for "{name}".', value=str(value)[:100], name=name)
