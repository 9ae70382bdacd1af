"""Telling a script's search by POST from its other POSTs, which may write."""

import re
from urllib.parse import unquote, urlsplit

from portal_wrapping.endpoints import graphql
from portal_wrapping.endpoints.calls import Call, name_of
from portal_wrapping.forms import words

_RECORDING = re.compile(
    r"\b(?:logs?|track\w*|analytics|events?|collect|metrics?|stats|history|telemetry"
    r"|recent|saved|update|drafts?|preferences?|prefs|settings?)\b"
)
_SEARCH_PATH = re.compile(r"(?:.* )?(?:m?search|queries)")


def is_search(call: Call, typed: str) -> bool:
    """Whether it carries the typed words or goes to "search", and shows no sign of writing or tracking."""
    whole = re.compile(rf"(?<![^\W_]){re.escape(typed)}(?![^\W_])", re.IGNORECASE)
    has_words = typed and any(whole.search(str(value)) for value in call.values.values())
    is_recording = any(map(_RECORDING.search, _names(call)))
    return bool(has_words or goes_to_search(call)) and not (is_recording or may_write(call))


def goes_to_search(call: Call) -> bool:
    """Many pages search for nothing as they load, and break if that fails."""
    return bool(_SEARCH_PATH.fullmatch(_names(call)[0]))


def may_write(call: Call) -> bool:
    """Whether its path, its operation or a command in it says so."""
    commands = (words.commands_writing(name_of(place), str(value)) for place, value in call.values.items())
    is_mutation = graphql.mutates(call.url, call.body.encode())
    return is_mutation or any(commands) or any(map(words.write_action, _names(call)))


def target(call: Call, typed: str) -> str:
    """Its address, the same for any words."""
    address = urlsplit(call.url)
    steps = (one for one in address.path.split("/") if one and unquote(one).lower() != typed.lower())
    return "/".join((address.netloc, *steps))


def _names(call: Call) -> list[str]:
    """Of its path, and of its GraphQL operations."""
    operations = (str(value) for place, value in call.values.items() if name_of(place) == "operation name")
    return [words.spaced(one) for one in (unquote(urlsplit(call.url).path), *operations)]
