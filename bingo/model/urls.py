"""Web addresses: one spelling and one key for each."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote

from ada_url import join_url
from w3lib.encoding import resolve_encoding
from w3lib.url import canonicalize_url

LONGEST_URL = 2000
MAX_SEGMENTS = 20
MAX_REPEATS = 3
_HOST = re.compile(r"(?P<name>[a-z0-9_][a-z0-9_.-]{0,252}?|\[[0-9a-f:]+])\.*(?P<port>:\d+)?")
_BLANKS = "".join(map(chr, range(0x21)))
_SCHEMES = ("http://", "https://")
_PLAIN_NAME = re.compile(r"([^?#]*/)?([\w~-][\w.~-]*)", re.ASCII)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_NEEDS_NO_CANONICAL_FORM = re.compile(r"https?://[a-z0-9.:-]+/[\w./~-]*", re.ASCII)
# Browsers leave these as they are, so a URL may come with or without their escapes.
_OPTIONAL_ESCAPES = str.maketrans({one: f"%{ord(one):02X}" for one in "[]{}|^`\\"})
_ROUTE = re.compile(r"#(?:!?/[^#]+|!\w[^#]*)")
_REFRESH = re.compile(
    r"""\s*[\d.]+(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.IGNORECASE
)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w{24}\)\)(?=/)", re.IGNORECASE)
_PASSING_PARAMETER = re.compile(
    r"(?:utm_[a-z]+|gclid|fbclid|msclkid|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:sid|sess|sess_?id|session|session_?id)=(?=.*\d)[a-z0-9]{16,}",  # a shorter value may name a page
    re.IGNORECASE,
)


def is_web(address: str) -> bool:
    return address.startswith(_SCHEMES) or address[:8].lower().startswith(_SCHEMES)


def route_of(url: str) -> str:
    """A fragment such as "#/about", by which an application names one of its pages. "" for any other."""
    found = "#" in url and _ROUTE.match(url, url.index("#"))
    return found[0] if found else ""


def without_anchor(url: str) -> str:
    """Without a fragment that names a place in the page. A route stays."""
    if "#" not in url:
        return url
    page, _, fragment = url.partition("#")
    return page + route_of(url) if fragment.startswith(("/", "!")) else page


def join(base: str, reference: str) -> str | None:
    """Where a reference leads by the URL standard, or None if that is no http or https URL."""
    try:
        url = join_url(base, reference)
    except ValueError:
        return None
    return url if is_web(url) else None


@lru_cache(maxsize=200)
def as_sent(url: str) -> str:
    """A valid URL as a browser requests it: escaped, and without its fragment and its login."""
    scheme, _, authority, target = (join(url, url) or url).partition("#")[0].split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{target}"


def resolve(base: str, reference: str) -> str | None:
    """Where a link leads, normalized. None if that is not a page of the web."""
    return resolver(base)(reference)


def resolver(base: str, encoding: str = "utf-8") -> Callable[[str], str | None]:
    """`resolve`, for the many links of a page. A link's query is written in the page's `encoding`."""
    folder = (
        base.partition("#")[0].partition("?")[0].rpartition("/")[0] + "/" if base.count("/") > 2 else base
    )

    def resolve(reference: str) -> str | None:
        reference = without_anchor(reference.strip(_BLANKS))
        if len(reference) > 2 * LONGEST_URL:  # such as data, which the cache would keep
            return None
        if not reference.isascii():
            reference = _with_encoded_query(reference, encoding)
        # Pages of one folder share most of their links, and so their place in the cache.
        return _resolve(base if reference[:1] in "?#" or reference.endswith(":") else folder, reference)

    return resolve


def _with_encoded_query(reference: str, encoding: str) -> str:
    address, mark, query = reference.partition("?")
    codec = resolve_encoding(encoding) or "utf-8"
    if codec.startswith("utf"):
        return reference
    encoded = (one if one.isascii() else quote(one.encode(codec, "xmlcharrefreplace")) for one in query)
    return f"{address}{mark}{''.join(encoded)}"


@lru_cache(maxsize=50_000)
def _resolve(base: str, reference: str) -> str | None:
    """The standard's parser is slow to call, so a plain name is added to its folder, which is cached."""
    if (plain := _PLAIN_NAME.fullmatch(reference)) and (folder := _resolve_folder(base, plain[1] or "./")):
        return url if len(url := folder + plain[2]) <= LONGEST_URL else None
    return _parse(base, reference)


def _resolve_folder(base: str, reference: str) -> str | None:
    return _parse_cached(reference if reference.startswith(_SCHEMES) else base, reference)


def _parse(base: str, reference: str) -> str | None:
    if not (joined := join(base, reference)):
        return None
    scheme, _, authority, target = joined.partition("#")[0].split("/", 3)
    if not (host := _HOST.fullmatch(authority.rpartition("@")[2])):
        return None
    path, _, query = target.partition("?")
    query = (
        "&".join(pair for pair in query.split("&") if not _PASSING_PARAMETER.fullmatch(pair)) if query else ""
    )
    url = f"{scheme}//{host['name']}{host['port'] or ''}{_SESSION_IN_PATH.sub('', f'/{path}')}"
    url += (f"?{query}" if query else "") + route_of(joined)
    return url if len(url) <= LONGEST_URL else None


_parse_cached = lru_cache(maxsize=20_000)(_parse)


def normalize(address: str) -> str | None:
    """An http or https URL as a browser requests it, and without a default port or a host's last dot.

    Session ids and the marks of campaigns go too, or each visit would find every page anew.
    """
    return _resolve(address, address) if is_web(address) and len(address) <= 2 * LONGEST_URL else None


def refresh_target(base: str, content: str) -> str | None:
    """Where a `Refresh` header leads, as in "5; url=/next"."""
    found = _REFRESH.match(content)
    reference = found[found.lastindex or 0] if found else ""
    return resolve(base, reference) if reference else None


def path_refusal(url: str) -> str | None:
    """Why a path looks as if it grew without end."""
    if url.count("/") <= MAX_REPEATS + 2:
        return None
    segments = url.partition("?")[0].split("/")[3:]
    if len(segments) > MAX_SEGMENTS:
        return f"its path has more than {MAX_SEGMENTS} parts"
    repeats = Counter(segment for segment in segments if segment and not segment.isdigit())
    return "its path repeats itself" if max(repeats.values(), default=0) > MAX_REPEATS else None


def host_of(url: str) -> str:
    """The name and any port of a normalized URL: the unit of politeness."""
    return url.split("/", 3)[2] if is_web(url) else ""


def host_patterns(url: str) -> set[str]:
    """All that cover a normalized URL: its host and each domain above, with its port and without."""
    host = host_of(url)
    has_port = ":" in host and host.rpartition(":")[2].isdecimal()
    name, _, port = host.rpartition(":") if has_port else (host, "", "")
    labels = name.split(".")
    domains = [".".join(labels[at:]) for at in range(len(labels))]
    return {
        *domains,
        *(f"{domain}:{port or _DEFAULT_PORTS.get(url.partition(':')[0])}" for domain in domains),
    }


def fits(url: str, pattern: str) -> bool:
    """A pattern is a whole URL, in which `*` stands for any text."""
    url, pattern = url.translate(_OPTIONAL_ESCAPES), pattern.translate(_OPTIONAL_ESCAPES)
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


@lru_cache(maxsize=20_000)
def host_key(host: str) -> int:
    return key(host)


def key(text: str) -> int:
    """A signed 64-bit hash. Rows keyed by it need no look-up, and no collation can confuse two."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


@lru_cache(maxsize=50_000)
def url_key(url: str) -> int:
    """The same for URLs that differ only in escapes or in the order of their parameters."""
    is_plain = _NEEDS_NO_CANONICAL_FORM.fullmatch(url) or not is_web(url)
    return key(url if is_plain else canonicalize_url(url) + route_of(url))
