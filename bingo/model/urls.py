"""Web addresses: one spelling and one key for each."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from hashlib import blake2b
from urllib.parse import urlencode, urljoin, urlsplit, urlunsplit

from w3lib.url import canonicalize_url, safe_download_url

LONGEST_URL = 2000
MAX_SEGMENTS = 20
MAX_REPEATS = 3
_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,252}|[0-9a-f]*:[0-9a-f:.]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}
# Most URLs are so plain that there is nothing to normalize, which is far quicker to find out.
_NAME = r"[\w~-][\w.~-]*+"
_PLAIN_PATH = re.compile(rf"(?P<up>/|(?:\.\./)*+)(?P<down>{_NAME}(?:/{_NAME})*+/?)", re.ASCII)
_PLAIN = re.compile(
    rf"(?P<site>https?://[a-z0-9-]{{1,63}}(?:\.[a-z0-9-]{{1,63}}){{0,2}}(?:\.[a-z0-9-]{{1,40}})?"
    rf"(?::[1-9]\d{{3}}|:[1-5]\d{{4}})?)(?=/)(?:/{_NAME})*+/?",
    re.ASCII,
)
_PAIR = r"[\w.~@:,/-]++=[\w.~@:,/-]*+"
_PLAIN_QUERY = re.compile(rf"{_PAIR}(?:&{_PAIR})*+", re.ASCII)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w{24}\)\)(?=/)", re.IGNORECASE)
_PASSING_PARAMETER = re.compile(
    r"(?:utm_[a-z]+|gclid|fbclid|msclkid|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*"
    r"|(?:sid|sess|sess_?id|session|session_?id)=(?=.*\d)[a-z0-9]{16,}",  # a shorter value may name a page
    re.IGNORECASE,
)


def _plain_parts(address: str) -> tuple[str, list[str]] | None:
    """The URL without its query, and the pairs of that, where none of it needs escaping."""
    page, mark, query = address.partition("?")
    if len(address) > LONGEST_URL or not _PLAIN.fullmatch(page):
        return None
    if not mark:
        return page, []
    return (page, query.split("&")) if _PLAIN_QUERY.fullmatch(query) else None


def is_web(address: str) -> bool:
    return address[:8].lower().startswith(("http://", "https://"))


def resolve(base: str, reference: str) -> str | None:
    """Where a link leads, or None if that is not a page of the web."""
    return resolver(base)(reference)


def resolver(base: str, encoding: str = "utf-8") -> Callable[[str], str | None]:
    """`resolve`, for the many links of one page."""
    plain = _PLAIN.fullmatch(base)
    return partial(_resolve, base[: base.rfind("/") + 1] if plain else "", base)


def _resolve(folder: str, base: str, reference: str) -> str | None:
    reference = reference.strip()
    if len(reference) > 2 * LONGEST_URL:  # such as data, which the caches below would keep
        return None
    if reference.startswith(("http://", "https://")) and _plain_parts(reference):
        return normalize(reference) if "?" in reference else reference
    if folder and (path := _PLAIN_PATH.fullmatch(reference)):
        steps = folder.count("/") if reference[0] == "/" else len(path["up"]) // 3
        url = f"{folder.rsplit('/', min(steps, folder.count('/') - 3) + 1)[0]}/{path['down']}"
        return url if len(url) <= LONGEST_URL else None
    try:
        return normalize(urljoin(base, reference))
    except ValueError:
        return None


@lru_cache(maxsize=50_000)
def normalize(address: str) -> str | None:
    """An http or https URL as it is requested: escaped, and without fragment, login and default port.

    Session ids and the marks of campaigns go too, or each visit would find every page anew.
    """
    if (plain := _plain_parts(address)) and not any(map(_PASSING_PARAMETER.fullmatch, plain[1])):
        return address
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
    if _PLAIN.fullmatch(url) or not is_web(url):
        return key(url)
    if plain := _plain_parts(url):
        page, pairs = plain
        return key(f"{page}?{urlencode(sorted(pair.partition('=')[::2] for pair in pairs))}")
    return key(canonicalize_url(url))
