"""Telling a GraphQL query, which only reads, from a mutation."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

MAX_BYTES = 200_000

_KEYS = {"query", "variables", "operationName", "extensions"}
_TOKEN = re.compile(r'"""(?:\\"""|.)*?(?:"""|\Z)|"(?:\\.|[^"\\\n\r])*"?|#[^\n\r]*|[$@]?\w+|[{}()]', re.DOTALL)
_MUTATION = re.compile(r"(?<![\w$@])(?:mutation|subscription)\b[\s\w,]*[({@#]")


def is_query(url: str, body: bytes) -> bool:
    """Whether a POST holds nothing but queries. One that is sent only as a hash might be anything."""
    try:
        sent = json.loads(body, object_pairs_hook=_unique) if len(body) <= MAX_BYTES else None
    except (ValueError, RecursionError):
        return False
    operations = sent if isinstance(sent, list) and sent else [sent]
    return not mutates(url, b"") and all(
        isinstance(one, dict) and one.keys() <= _KEYS and _only_reads(one.get("query")) for one in operations
    )


def mutates(url: str, body: bytes) -> bool:
    """Whether anything in a request looks like a mutation."""
    texts = [value for _, value in parse_qsl(urlsplit(url).query)]
    texts.append(re.sub(r"\\[nrt]", " ", body[:MAX_BYTES].decode(errors="replace")))
    return any(map(_MUTATION.search, texts))


def _only_reads(document: object) -> bool:
    """Each definition at the top must be a query or a fragment."""
    if not isinstance(document, str):
        return False
    depth, definitions, is_between = 0, 0, True
    for token in (each for each in _TOKEN.findall(document) if each[0] not in '"#'):
        if is_between and token not in ("query", "fragment", "{"):
            return False
        depth += (token in "{(") - (token in "})")
        is_between = depth <= 0 and token == "}"
        definitions += is_between
    return bool(definitions) and is_between and depth == 0


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two keys with one name, a server may take either."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found
