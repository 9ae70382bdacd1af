"""Normalizes record URLs, so that a record is recognised whichever query or wrapper found it."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from portal_wrapping.service import Values

_VOLATILE = re.compile(
    r"(?:php|j|asp)?sess(?:ion)?_?id|rank|pos|position|highlight|hilite?|utm_\w+", re.IGNORECASE
)


def query_parameters(urls: Sequence[str], sent: Values) -> set[str]:
    """The URL parameters that repeat the query in every link of a result page."""
    if len(set(urls)) < 2:
        return set()
    shared = set.intersection(*(set(parse_qsl(urlsplit(url).query)) for url in urls))
    asked = {value.casefold() for _, value in sent}
    return {name for name, value in shared if value.casefold() in asked}


def without_parameters(url: str, names: Collection[str]) -> str:
    """A record's URL without the parameters `names`, and without session, rank and tracking parameters."""
    parts = urlsplit(url)
    named = ((unquote_plus(pair.partition("=")[0]), pair) for pair in parts.query.split("&"))
    kept = [pair for name, pair in named if name not in names and not _VOLATILE.fullmatch(name)]
    return parts._replace(query="&".join(kept)).geturl()
