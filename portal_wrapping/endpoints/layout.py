"""Where an answer's JSON has its records, and what their fields are called."""

import re
from dataclasses import dataclass
from typing import Any

from portal_wrapping.data import DataRecord, count, plain_text
from portal_wrapping.endpoints.calls import Place
from portal_wrapping.endpoints.links import Flat, LinkTemplate, link_of
from portal_wrapping.endpoints.trees import KeyPath, column, flattened, value_at
from portal_wrapping.field_names import as_name, free_name
from portal_wrapping.forms.words import spaced
from portal_wrapping.service import ServiceError

MAX_FIELDS = 60  # of a record
MAX_RECORDS = 5000  # of one answer

_ENVELOPES = ("node", "_source", "attributes", "document", "doc", "fields", "data", "item", "edges", "nodes")
_OWN_TEXT = ("name", "value", "label", "rendered", "raw")  # as in {"author": {"name": "Jane Doe"}}
_ABOUT_THE_SEARCH = re.compile(r"_(?!source$|id$).*|highlights?|cursor|text_match.*")


@dataclass(frozen=True)
class AnswerLayout:
    records: Place
    title: KeyPath
    link: LinkTemplate = ()
    key: KeyPath = ()  # where there is no link
    total: Place = ()
    headings: tuple[str, ...] = ()  # of the page's table, where records are rows

    def items(self, data: Any) -> list[Any]:
        found = value_at(data, self.records)
        return found[:MAX_RECORDS] if isinstance(found, list) else []

    def read(self, data: Any, base: str) -> list[DataRecord]:
        """Links are relative to `base`. Raises `ServiceError` if the records have another form by now."""
        flats = [own_fields(each) for each in self.items(data)]
        if flats and not any(self.title in each for each in flats):
            raise ServiceError(f'its records have no "{".".join(self.title)}" any more')
        return [self._record(each, base) for each in flats]

    def claimed_total(self, data: Any) -> int | None:
        return count(str(value_at(data, self.total))) if self.total else None

    def _record(self, flat: Flat, base: str) -> DataRecord:
        """One without a title is named by its key or its link."""
        url, key = link_of(self.link, flat, base), text_of(flat.get(self.key, ""))
        title = text_of(flat.get(self.title, "")) or key or url
        fields: dict[str, str | list[str]] = {"title": title, "url": url}
        linked = [self.link[0][1]] if len(self.link) == 1 else []
        others = [path for path in flat if path not in (self.title, *linked)]
        for path in others[:MAX_FIELDS]:
            fields[free_name(self._name(path), fields)] = _plain(flat[path])
        return DataRecord({name: value for name, value in fields.items() if value}, key)

    def _name(self, path: KeyPath) -> str:
        headings = {column(number): one for number, one in enumerate(self.headings) if one}
        return field_name((headings.get(path[0], path[0]), *path[1:]))


def own_fields(record: Any) -> Flat:
    """Without what a search engine adds, such as scores and highlighted copies."""
    found = flattened(record).items()
    return {path: value for path, value in found if path and not any(map(_ABOUT_THE_SEARCH.fullmatch, path))}


def field_name(path: KeyPath) -> str:
    keys = [key for key in path[:-1] if key not in _ENVELOPES]
    return as_name(spaced(*keys, *([] if keys and path[-1] in _OWN_TEXT else path[-1:]))) or "note"


def text_of(value: str | list[str]) -> str:
    return plain_text(value if isinstance(value, str) else value[0])


def _plain(value: str | list[str]) -> str | list[str]:
    return plain_text(value) if isinstance(value, str) else list(filter(None, map(plain_text, value)))
