"""Documents and hits as JSON, the same on the command line and in the API."""

from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from bingo.search.hits import Hit
from bingo.store.search.details import Document


class _BaseRow(BaseModel):
    id: str = Field(description="A 64-bit number, as text since JavaScript would round it.")
    url: str | None
    title: str
    kind: Literal["page", "record"]
    media_type: str
    source: Literal["example", "link", "portal"]
    topic: str | None = Field(description="The most confident filing.")
    topics: list[str] = Field(description="The filings in all hierarchies.")
    confidence: float | None
    authority: float | None
    changed_at: datetime = Field(description="When its content was first seen, or seen to have changed.")
    modified_at: datetime = Field(description="The server's date for that content.")
    portal: str | None = Field(description="Of a record, or of the record that points to this page.")
    fields: dict[str, Any]
    language: str | None = Field(description="An ISO 639-1 code, as detected from the text.")
    published: date | None = Field(description="The day of publication, as the page says.")
    values: dict[str, Any] = Field(
        description="A page's metadata, such as `author`, and a record's typed fields."
    )


class DocumentRow(_BaseRow):
    text: str

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(**_values(document))


class HitRow(_BaseRow):
    snippet: str
    highlights: list[tuple[int, int]] = Field(description="Slices of the snippet, counted in code points.")
    score: float
    missing: list[str] = Field(description="The search words that it lacks.")
    section: str | None = Field(description="In a long page, the heading above the snippet.")
    section_url: str | None = Field(description="The link to that place.")

    @classmethod
    def of(cls, hit: Hit) -> Self:
        return cls(**_values(hit.document) | vars(hit))


def _values(document: Document) -> dict[str, Any]:
    return vars(document) | {"id": str(document.id), "topic": document.topic}
