"""How a page builds a record's link from its fields."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from urllib.parse import quote, unquote, urljoin

from portal_wrapping.endpoints.trees import KeyPath

MAX_FIELDS = 3  # in one link
MAX_CANDIDATES = 300
MAX_LENGTH = 2000

Flat = Mapping[KeyPath, str | list[str]]
LinkTemplate = tuple[str | tuple[str, KeyPath], ...]
"""Fixed texts, and fields with the name of their spelling."""

_SPELLINGS: dict[str, Callable[[str], str]] = {
    "escaped": lambda text: quote(text, safe="!'()*", errors="replace"),
    "path": lambda text: quote(text, safe="!'()*/:@,;=&?#%+$", errors="replace"),
    "slug": lambda text: "-".join(re.findall(r"[a-z0-9]+", text.lower())),
}
_URL_NAME = re.compile(r"(?:html_?|web_?|page_?)?(?:url|uri|link|href|permalink)", re.IGNORECASE)
_EXAMPLES = 3


def link_of(template: LinkTemplate, record: Flat, base: str) -> str:
    """Empty if the record lacks one of the fields."""
    pieces = []
    for part in template:
        if isinstance(part, str):
            pieces.append(part)
        elif isinstance(value := record.get(part[1]), str):
            pieces.append(_SPELLINGS[part[0]](value))
        else:
            return ""
    try:
        return urljoin(base, "".join(pieces)) if pieces else ""
    except ValueError:
        return ""


def learn_link(records: Sequence[Flat], hrefs: Sequence[Sequence[str]], base: str) -> LinkTemplate:
    """`hrefs` are the page's absolute links that may be each record's. Without any, a field named "url"."""
    shown = {unquote(href) for own in hrefs for href in own}

    def fit(template: LinkTemplate) -> tuple[int, int]:
        found = shown.intersection(unquote(link_of(template, each, base)) for each in records)
        return len(found), -sum(len(part) for part in template if isinstance(part, str))

    whole: list[LinkTemplate] = [(("path", path),) for path in records[0]]
    examples = list(zip(records, hrefs, strict=True))[:_EXAMPLES]
    built = (each for record, own in examples for href in own for each in _templates(href, record))
    best = max([*whole, *islice(built, MAX_CANDIDATES)], key=fit, default=())
    if fit(best)[0] >= min(len(records), 2):
        return best
    named = (path for path, value in records[0].items() if _is_address(path, value))
    return next(((("path", path),) for path in named), ())


def _is_address(path: KeyPath, value: object) -> bool:
    is_named = bool(path) and len(path) <= 2 and bool(_URL_NAME.fullmatch(path[-1]))
    return is_named and isinstance(value, str) and value.startswith(("http://", "https://", "/"))


def _templates(href: str, record: Flat) -> Iterator[LinkTemplate]:
    """The link's origin stays fixed, so that no number is found in its port."""
    if len(href) <= MAX_LENGTH and href.count("/") > 2:
        start = href.index("/", href.index("//") + 2)
        yield from ((href[:start], *rest) for rest in _endings(href[start:], record, ()))


def _endings(text: str, record: Flat, used: Collection[KeyPath]) -> Iterator[LinkTemplate]:
    for path, value in record.items() if len(used) < MAX_FIELDS else ():
        if path in used or not isinstance(value, str) or len(value) > len(text) + MAX_FIELDS:
            continue
        spelled = {spell(value): name for name, spell in reversed(_SPELLINGS.items())}
        for written, name in spelled.items():
            if written and (found := re.search(rf"(?<![^\W_]){re.escape(written)}(?![^\W_])", text)):
                head, rest = (text[: found.start()], (name, path)), text[found.end() :]
                yield *head, rest
                yield from ((*head, *ending) for ending in _endings(rest, record, (*used, path)))
