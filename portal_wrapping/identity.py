"""Normalizes record URLs, so that a record is recognised whichever query or wrapper found it."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from portal_wrapping.service import Values

_VOLATILE = re.compile(
    r"(?:php|j|asp)?sess(?:ion)?_?id|rank|pos|position|highlight|hilite?|utm_\w+", re.IGNORECASE
)
_LAST_NUMBER = re.compile(r"[0-9]+$")
_MIN_LINKS = 3
_MIN_TOKEN = 6  # characters


def query_parameters(urls: Sequence[str], sent: Values) -> set[str]:
    """The URL parameters that repeat the query in every link of a result page."""
    if len(set(urls)) < 2:
        return set()
    shared = set.intersection(*(set(parse_qsl(urlsplit(url).query)) for url in urls))
    asked = {value.casefold() for _, value in sent}
    return {name for name, value in shared if value.casefold() in asked}


def doubtful_parameters(urls: Sequence[str]) -> set[str]:
    """Those that may name the search or a hit's place in it, and that no link needs to be distinct."""
    if len(set(urls)) < _MIN_LINKS:
        return set()
    parameters = [parameters_of(url) for url in urls]
    shared = set(parameters[0]).intersection(*parameters)
    columns = {name: [own[name] for own in parameters] for name in shared}
    return {
        name
        for name, values in columns.items()
        if (_is_token(values) or _are_places(values))
        and len({without_parameters(url, [name]) for url in urls}) == len(set(urls))
    }


def parameters_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True))


def _is_token(values: Sequence[str]) -> bool:
    return len(set(values)) == 1 and len(values[0]) >= _MIN_TOKEN and not values[0].isalpha()


def _are_places(values: Sequence[str]) -> bool:
    numbers = [int(match[0]) for value in values if (match := _LAST_NUMBER.search(value[-9:]))]
    return len(numbers) == len(values) and all(after == before + 1 for before, after in pairwise(numbers))


def without_parameters(url: str, names: Collection[str]) -> str:
    """A record's URL without the parameters `names`, and without session, rank and tracking parameters."""
    parts = urlsplit(url)
    named = ((unquote_plus(pair.partition("=")[0]), pair) for pair in parts.query.split("&"))
    kept = [pair for name, pair in named if name not in names and not _VOLATILE.fullmatch(name)]
    return parts._replace(query="&".join(kept)).geturl()
