"""Web addresses: one spelling and one key for each."""

import re
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import urljoin, urlsplit, urlunsplit

from w3lib.url import canonicalize_url, safe_download_url

LONGEST_URL = 2000
_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,252}|[0-9a-f]*:[0-9a-f:.]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w{24}\)\)(?=/)", re.IGNORECASE)
_PASSING_PARAMETER = re.compile(
    r"(?:utm_[a-z]+|gclid|fbclid|msclkid|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:sid|sess|sess_?id|session|session_?id)=(?=.*\d)[a-z0-9]{16,}",  # a shorter value may name a page
    re.IGNORECASE,
)


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def resolve(base: str, reference: str) -> str | None:
    """Where a link leads, or None if that is not a page of the web."""
    try:
        return normalize(urljoin(base, reference.strip()))
    except ValueError:
        return None


@lru_cache(maxsize=50_000)
def normalize(address: str) -> str | None:
    """An http or https URL as it is requested: escaped, and without fragment, login and default port.

    Session ids and the marks of campaigns go too, or each visit would find every page anew.
    """
    try:
        parts = urlsplit(safe_download_url(address)) if is_web(address) else None
        if parts is None or not parts.hostname or not _HOST.fullmatch(parts.hostname):
            return None
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.rstrip(".")
        if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
            host += f":{parts.port}"
    except ValueError:
        return None
    query = "&".join(pair for pair in parts.query.split("&") if not _PASSING_PARAMETER.fullmatch(pair))
    url = urlunsplit((parts.scheme, host, _SESSION_IN_PATH.sub("", parts.path), query, ""))
    return url if len(url) <= LONGEST_URL else None


def host_of(url: str) -> str:
    """The name and any port of a normalized URL: the unit of politeness."""
    return url.split("/", 3)[2] if is_web(url) else ""


def host_matches(url: str, pattern: str) -> bool:
    """A pattern covers its subdomains, and every port unless it names one."""
    parts, wanted = urlsplit(url), urlsplit(f"//{pattern}")
    port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
    return f".{parts.hostname}".endswith(f".{wanted.hostname}") and wanted.port in (None, port)


def fits(url: str, pattern: str) -> bool:
    """A pattern is a whole URL, in which `*` stands for any text."""
    first, *others = pattern.split("*")
    if not others or not url.startswith(first):
        return url == pattern
    position = len(first)
    for piece in others[:-1]:
        position = url.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return url[position:].endswith(others[-1])


def key(text: str) -> int:
    """A signed 64-bit hash. Rows keyed by it need no look-up, and no collation can confuse two."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


@lru_cache(maxsize=50_000)
def url_key(url: str) -> int:
    """The same for URLs that differ only in escapes or in the order of their parameters."""
    return key(canonicalize_url(url) if is_web(url) else url)
