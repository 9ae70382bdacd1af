"""A JSON endpoint as data: the request that its page sends, where that varies, and how answers are read."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import reduce
from typing import Any, Self
from urllib.parse import urlsplit

from portal_wrapping.data import DataPage
from portal_wrapping.endpoints.calls import Call, Place, Scalar, load_json
from portal_wrapping.endpoints.layout import AnswerLayout
from portal_wrapping.endpoints.turning import Style, Turning
from portal_wrapping.forms.addresses import address
from portal_wrapping.service import ServiceError
from portal_wrapping.submission import Submission

WORDS = "words"  # the field of the search words, wherever they go

WordSlot = tuple[Place, str, str]
"""A place of the search words, with the texts before and after them."""


@dataclass(frozen=True)
class Endpoint:
    call: Call  # of a first page
    slots: tuple[WordSlot, ...]
    layout: AnswerLayout
    base: str  # of the records' links
    probe: str  # a word that has had results
    turning: Turning | None = None
    scope: str | None = None  # of a login that its page has used. The call may hold a token from that.

    def request(self, fields: Mapping[str, str], position: Scalar = None) -> Call:
        """`fields` are those of the service's parameters."""
        call, turning = self.call, self.turning
        if turning and turning.style is Style.LINK and position is not None:
            return replace(call, url=str(position))
        for place, old in call.values.items():
            if (value := fields.get(field_of(place), str(old))) != str(old):
                call = call.with_value(place, value if isinstance(old, str) else _typed(value))
        for slot in self.slots:
            call = call.with_value(slot[0], _filled(slot, fields.get(WORDS, "")))
        return turning.moved(call, position) if turning and position is not None else call

    def read(self, body: bytes, asked: Call, position: Scalar = None, earlier: int = 0) -> DataPage:
        """`earlier` pages had so many records. Raises `ServiceError`."""
        if not isinstance(data := load_json(body), dict | list):
            raise ServiceError("it is no JSON")
        records, total = self.layout.read(data, self.base), self.layout.claimed_total(data)
        onward = self.position_after(data, asked, position)
        is_counted = self.turning and self.turning.style in (Style.PAGE, Style.OFFSET)
        if onward is None or (is_counted and total is not None and earlier + len(records) >= total):
            return DataPage(records, total)
        return DataPage(records, total, Submission("GET", self.address, position=json.dumps(onward)))

    def position_after(self, data: Any, asked: Call, position: Scalar = None) -> Scalar:
        if self.turning is None:
            return None
        onward = self.turning.after(position, data, len(self.layout.items(data)))
        is_link = onward and self.turning.style is Style.LINK
        return _on_same_host(asked.url, str(onward)) if is_link else onward

    @property
    def address(self) -> str:
        in_path = (slot for slot in self.slots if slot[0][0] == "path")
        without_words = reduce(lambda call, slot: call.with_value(slot[0], ""), in_path, self.call)
        return without_words.url.partition("?")[0]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = _with_tuples(json.loads(text))
        turning = data["turning"] and Turning(**data["turning"] | {"style": Style(data["turning"]["style"])})
        parts = {"call": Call(**data["call"]), "layout": AnswerLayout(**data["layout"]), "turning": turning}
        return cls(**data | parts)


def word_slots(call: Call, nonsense: str) -> tuple[WordSlot, ...]:
    """In a request for a word that nothing else in it can be."""
    texts = ((place, value) for place, value in call.values.items() if isinstance(value, str))
    parts = ((place, re.split(nonsense, text, flags=re.IGNORECASE)) for place, text in texts)
    return tuple((place, pieces[0], nonsense.join(pieces[1:])) for place, pieces in parts if len(pieces) == 2)


def asks_for(call: Call, slots: tuple[WordSlot, ...], word: str) -> bool:
    values = call.values
    return all(str(values.get(place)).lower() == f"{head}{word}{tail}".lower() for place, head, tail in slots)


def field_of(place: Place) -> str:
    """Such as "sort" in the query, or "body.variables.sort"."""
    keys = [str(key) for key in place if key not in ("form", "json")]
    return ".".join(keys[1:] if place[0] == "query" and keys[1:] != [WORDS] else keys)


def _filled(slot: WordSlot, words: str) -> str:
    """Within a path or a text of some query language, signs could change what the request does."""
    place, head, tail = slot
    return head + (re.sub(r"[^\w *]+", " ", words) if head or tail or place[0] == "path" else words) + tail


def _typed(value: str) -> Scalar:
    found = load_json(value)
    return found if isinstance(found, int | float) else value


def _on_same_host(url: str, reference: str) -> str | None:
    """The request's headers may hold a key. Behind a proxy, many servers name the wrong host."""
    target, own = address(url, reference), urlsplit(url)
    return urlsplit(target)._replace(scheme=own.scheme, netloc=own.netloc).geturl() if target else None


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(part) for key, part in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
