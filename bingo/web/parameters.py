"""The URL parameters of a search, shared by the pages, the feed and the API."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError
from starlette.datastructures import QueryParams

from bingo.search import Query
from bingo.search.query import MatchName, SourceName, TypeName, wrong_value
from bingo.search.ranking import SIGNALS

MAX_LIVE_PAGES = 5

_LISTS = ("within", "topic", "field")
_LIVE = ("live", "live_pages")
_SORT = "sort:"  # before a field in the menu of orders


def _pair(text: str) -> str:
    name, _, value = text.partition("=")
    if not (name.strip() and value.strip()):
        raise PydanticCustomError("pair", 'Write a name and a value, as in "genre=horror"')
    return text


class Parameters(BaseModel):
    q: str = Field(default="", description='Words, "phrases" and -exclusions. Empty: only filters apply.')
    within: list[str] = Field(default=[], description="Earlier searches, which hits must meet as well.")
    field: list[Annotated[str, AfterValidator(_pair)]] = Field(
        default=[],
        description="As `name=value`, `name=low..high`, `name=one OR other`, or `-name=value` to leave out.",
    )
    topic: list[str] = Field(default=[], description="A full path. Several intersect.")
    host: str | None = Field(default=None, description="With its subdomains.")
    type: TypeName | None = None
    source: SourceName | None = None
    since: date | None = Field(default=None, description="Last modified on or after this day.")
    until: date | None = Field(default=None, description="Last modified on or before this day.")
    new_since: date | None = Field(default=None, description="First seen or changed on or after this day.")
    new_until: date | None = Field(default=None, description="First seen or changed on or before this day.")
    language: str | None = Field(default=None, description="An ISO 639-1 code.")
    year: int | None = Field(default=None, description="The field `year`, or else the year of publication.")
    similar_to: int | None = Field(default=None, description="A document's id.")
    linking_to: int | None = Field(default=None, description="A document's id: its predecessors.")
    linked_from: int | None = Field(default=None, description="A document's id: its successors.")
    rank: str | None = Field(
        default=None, description=f"{', '.join(SIGNALS)}, mix, or as in `bm25=2,authority=1`."
    )
    sort: str | None = Field(
        default=None, description="A field to sort by, as `year`, or descending as `-year`."
    )
    match: MatchName = Field(
        default="all", description="With `best`, a hit may lack words, and slips are corrected."
    )
    correct: bool = Field(default=True, description="False searches the words as they were typed.")
    live: bool = Field(default=False, description="Ask the portals too, where the site allows it.")
    live_pages: int = Field(
        default=1, ge=1, le=MAX_LIVE_PAGES, description="How many result pages of each portal."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Drop empty values, which a form sends for each control left blank."""
        lists = {name: [one for one in values.get(name, ()) if one.strip()] for name in _LISTS}
        return {name: value for name, value in values.items() if value != ""} | lists

    @classmethod
    def of_form(cls, query_params: QueryParams) -> Self:
        try:
            return cls.model_validate(_form_values(query_params))
        except ValidationError as error:
            detail = error.errors()[0]
            raise wrong_value(detail["loc"][0], detail["input"]) from error

    @property
    def query(self) -> Query:
        pairs = (each.partition("=") for each in self.field)
        fields = [(name.strip(), value.strip()) for name, _, value in pairs]
        same = self.model_dump(include=set(Parameters.model_fields) - {"q", *_LIVE, *_LISTS})
        return Query(self.q, within=self.within, topics=self.topic, fields=fields, **same)

    def url_args(self, **changes: object) -> dict[str, Any]:
        """The arguments for a link to this search, with changes."""
        given = self.model_dump(exclude_defaults=True).items()
        return {
            name: str(int(value)) if isinstance(value, bool) else value for name, value in given
        } | changes


class PageParameters(Parameters):
    """Those of the readers' pages."""

    match: MatchName = "best"

    @classmethod
    def valid_part(cls, query_params: QueryParams) -> Self:
        """Without the values that are wrong in themselves."""
        values = _form_values(query_params)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            wrong = {detail["loc"][0] for detail in error.errors()}
            return cls.model_validate({name: value for name, value in values.items() if name not in wrong})

    def program_args(self, **changes: object) -> dict[str, Any]:
        """For the same search in the feed or the API, where the default is all words. It asks no portal."""
        return self.url_args(
            match=self.match if self.query.texts else None, **dict.fromkeys(_LIVE), **changes
        )


def _form_values(query_params: QueryParams) -> dict[str, Any]:
    """A form also sends `f.NAME` for fields, and `w.NAME` for the weights of a mixed ranking."""
    values: dict[str, Any] = {**query_params, **{name: query_params.getlist(name) for name in _LISTS}}
    values["field"] += _pairs(query_params, "f.")
    rank = query_params.get("rank", "")
    if rank == "mix":
        values["rank"] = ",".join(_pairs(query_params, "w.")) or "mix"
    elif rank.startswith(_SORT):
        values |= {"rank": "", "sort": rank.removeprefix(_SORT)}
    return values


def _pairs(query_params: QueryParams, prefix: str) -> list[str]:
    filled = ((name, value.strip()) for name, value in query_params.multi_items() if value.strip())
    return [f"{name.removeprefix(prefix)}={value}" for name, value in filled if name.startswith(prefix)]
