"""Secrets in URLs, such as `?access_token=...`.

bingo knows such a URL only with a placeholder for the secret. The secret is put back as a request
leaves, and taken out of the answer as it comes, so it is never stored, logged or shown.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import quote, quote_plus, unquote

from bingo.model.urls import host_of, key
from portal_wrapping.forms.words import TOKEN, spaced

PLACEHOLDER = "REDACTED"

_SHORTEST_IN_TEXT = 8
_LONG = 16
_PAIR = re.compile(r"(?<=[?&;])([^=&;#\s]+)=([^&;#\s]+)")
_PLACEHOLDER = re.compile(rf"(?P<name>(?<![^&;?])[^=&;?\s]+=)?(?P<mark>{PLACEHOLDER}(?:[0-9a-f]{{6}})?)")
_WORD = re.compile(r"[A-Z]?[a-z]{1,13}")
_SECRET_NAME = re.compile(
    r"(?<!page)(?<!next)(?<!continuation)(?<!resumption)token$"
    r"|(?:secret|passw(?:or[dt]|d)|pwd|credentials?|jwt|(?:api|access|auth|private|secret)key)$"
)
_SECRET_IF_RANDOM = re.compile(r"(?:key|sig|signature|auth|authorization|pass|sessionid)$")


def is_secret(name: str, value: str) -> bool:
    """A "key" may also be a search word, and a "signature" a shelf mark."""
    if not value or value.startswith(PLACEHOLDER):
        return False
    letters = _letters(name)
    is_random = _SECRET_IF_RANDOM.search(letters) and _is_random(value, _LONG)
    return bool(_SECRET_NAME.search(letters) or is_random)


def is_secret_field(name: str, value: str) -> bool:
    """Of a form's hidden fields, which also carry sessions and tokens against forgery."""
    is_token = TOKEN.search(spaced(name)) or _SECRET_IF_RANDOM.search(name.lower())
    return is_secret(name, value) or bool(is_token and _is_random(value, _SHORTEST_IN_TEXT))


def is_secret_value(name: str, value: str) -> bool:
    """Of a record, whose "key" is its id, and whose "token" may be a word."""
    return bool(_SECRET_NAME.search(_letters(name))) and _is_random(value, _LONG)


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _is_random(value: str, shortest: int) -> bool:
    """Long, and with digits or mixed case. Several words are not."""
    is_mixed = re.search(r"\d|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]", value)
    is_several_words = re.search(r" |%20|^\w{1,12}(\+\w{1,12})+$", value)
    return len(value) >= shortest and bool(is_mixed) and not is_several_words


def secrets_in(url: str) -> list[tuple[str, str]]:
    return [(name, value) for name, value in _PAIR.findall(url) if is_secret(name, value)]


def placeholder(secret: str) -> str:
    """Its digest keeps URLs apart. A short secret gets none, since that would help to guess it."""
    return f"{PLACEHOLDER}{key(secret) % 16**6:06x}" if len(secret) >= _LONG else PLACEHOLDER


def redact_url(url: str) -> str:
    """With a placeholder for each parameter that looks like a secret."""
    return _PAIR.sub(
        lambda pair: f"{pair[1]}={placeholder(pair[2])}" if is_secret(*pair.groups()) else pair[0], url
    )


def spellings(secret: str) -> set[str]:
    """As a page or a URL may write it."""
    return {secret, unquote(secret), escape(secret), quote(secret, safe=""), quote_plus(secret)}


def replace_all(data: bytes, new: Mapping[str, str]) -> bytes:
    for old in sorted(new, key=len, reverse=True):
        data = data.replace(old.encode(errors="replace"), new[old].encode())
    return data


def replacements(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """What takes the place of these names' secrets in a page."""
    found: dict[str, str] = {}
    for name, value in pairs:
        could_be_a_word = len(value) < _SHORTEST_IN_TEXT or _WORD.fullmatch(value)
        beside = f"{name}=" if could_be_a_word else ""
        found |= {f"{beside}{written}": f"{beside}{placeholder(value)}" for written in spellings(value)}
    return found


class UrlSecrets:
    """Those of the examples and start pages in `bingo.toml`."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._urls = {redact_url(url): url for url in urls if secrets_in(url)}
        self._values: dict[tuple[str, str], str] = {}  # by host, and placeholder with or without its name
        self._pairs: set[tuple[str, str]] = set()
        for url in self._urls.values():
            for name, value in secrets_in(url):
                self._values[host_of(url), f"{name}={placeholder(value)}"] = value
                self._values[host_of(url), placeholder(value)] = value
                self._pairs.add((name, value))
        self.replacements = replacements(self._pairs)
        self.hosts = {host for host, _ in self._values}

    @property
    def pairs(self) -> dict[str, str]:
        """Each `name=secret`, with what stands for it."""
        return {f"{name}={value}": f"{name}={placeholder(value)}" for name, value in self._pairs}

    def redact(self, url: str) -> str:
        if not self._pairs:
            return url
        return _PAIR.sub(
            lambda pair: redact_url(f"?{pair[0]}")[1:] if pair.groups() in self._pairs else pair[0], url
        )

    def restore(self, url: str) -> str | None:
        """The URL to request. None if a parameter's secret is unknown, or belongs to another host."""
        if PLACEHOLDER not in url:
            return url
        whole = self._urls.get(url) or self.restore_in(url, host_of(url))
        return None if any(_PLACEHOLDER.fullmatch(value) for _, value in _PAIR.findall(whole)) else whole

    def restore_in(self, text: str, host: str) -> str:
        def restored(found: re.Match[str]) -> str:
            bare = self._values.get((host, found["mark"]), found["mark"])
            value = self._values.get((host, found[0])) or bare
            return f"{found['name'] or ''}{value}"

        return _PLACEHOLDER.sub(restored, text) if PLACEHOLDER in text else text
