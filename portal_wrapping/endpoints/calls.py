"""A script's request, and the values at each place in it: in its path, its query and its body."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from portal_wrapping.forms.words import spaced
from portal_wrapping.service import Values

MAX_DEPTH = 12
MAX_BYTES = 200_000

Scalar = str | int | float | bool | None
Place = tuple[str | int, ...]
"""The keys that lead to a value. Where they lead into a text, the next one names its encoding."""

QUERY: Place = ("query", "form")

_FORM = re.compile(r"[\w.%\[\]-]+=[^&\s]*(?:&[\w.%\[\]-]+=[^&\s]*)*")
_REPEAT = "\0"  # added to a name that a query has several times


@dataclass(frozen=True)
class Call:
    method: str
    url: str
    body: str = ""
    headers: Values = ()

    @property
    def values(self) -> dict[Place, Scalar]:
        is_small = len(self.url) + len(self.body) <= MAX_BYTES
        return dict(_leaves(self._parts(), ())) if is_small else {}

    @property
    def arguments(self) -> list[tuple[str, str]]:
        """Its values and headers, each with its own name. "Bearer" is no part of a token."""
        texts = ((str(place[-1]), value) for place, value in self.values.items() if isinstance(value, str))
        headers = [(name, value.rpartition(" ")[2]) for name, value in self.headers]
        return [(name.partition(_REPEAT)[0], value) for name, value in texts] + headers

    def with_value(self, place: Place, value: Scalar) -> "Call":
        """The place may be a new key beside the others. A number stays a text where it was one."""
        parts, address = _put(self._parts(), place, value), urlsplit(self.url)
        if place[0] == "path":
            segments = address.path.split("/")
            segments[int(place[1])] = quote(str(value), safe="")
            address = address._replace(path="/".join(segments))
        return replace(self, url=address._replace(query=parts["query"]).geturl(), body=parts["body"])

    def _parts(self) -> dict[str, Any]:
        address = urlsplit(self.url)
        return {
            "path": list(map(unquote, address.path.split("/"))),
            "query": address.query,
            "body": self.body,
        }


def name_of(place: Place) -> str:
    """Its own key, as lower-case words."""
    return "" if place[0] == "path" else spaced(next((k for k in reversed(place) if isinstance(k, str)), ""))


def load_json(text: str | bytes) -> Any:
    """None if it is no JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _leaves(value: Any, place: Place) -> Iterator[tuple[Place, Scalar]]:
    if len(place) > MAX_DEPTH:
        return
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(part, (*place, key))
    elif isinstance(value, str) and (encoding := _encoding(value, place)):
        yield from _leaves(_decoded(value, encoding), (*place, encoding))
    elif len(place) > 1:
        yield place, value


def _encoding(text: str, place: Place) -> str:
    if place[0] == "path":
        return ""
    if place != ("query",) and text.lstrip().startswith(("{", "[")) and load_json(text) is not None:
        return "json"
    is_form = _FORM.fullmatch(text) and (len(place) == 1 or "&" in text)  # Base64 also ends in "="
    return "form" if is_form or place == ("query",) else ""


def _decoded(text: str, encoding: str | int) -> Any:
    if encoding == "json":
        return load_json(text)
    found: dict[str, str] = {}
    for number, (name, value) in enumerate(parse_qsl(text, keep_blank_values=True)):
        found[f"{name}{_REPEAT}{number}" if name in found else name] = value
    return found


def _put(whole: Any, place: Place, value: Scalar) -> Any:
    if not place:
        return str(value) if isinstance(whole, str) else value
    key, rest = place[0], place[1:]
    if isinstance(whole, str):
        changed = _put(_decoded(whole, key), rest, value)
        if key == "json":
            return json.dumps(changed, separators=(",", ":"))
        return urlencode(
            [(name.partition(_REPEAT)[0], one) for name, one in changed.items()], quote_via=quote
        )
    if isinstance(key, int):
        items = [*(whole or ()), *[None] * (key + 1 - len(whole or ()))]
        return [_put(item, rest, value) if at == key else item for at, item in enumerate(items)]
    return (whole or {}) | {key: _put((whole or {}).get(key), rest, value)}
