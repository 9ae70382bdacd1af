"""A page's headline, without the name of its site."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from bingo.extract.html.claims import Claims
from bingo.extract.html.layout import HEADINGS, Block, Layout
from bingo.extract.html.roles import BlockRole
from bingo.extract.markup import LONGEST_TITLE

_SEPARATOR = re.compile(r"(\s+(?:[-\u2013\u2014|·•»«\u203a/~]|::|--|//|>>?)\s+|\s*[|\uff5c]\s*)")
_NO_LETTERS = re.compile(r"[\W_]+")
_is_home = re.compile(r"/|https?://[^/?#]+/?").fullmatch
_TITLES = ("citation_title", "og:title", "twitter:title", "ld:headline", "dc.title")
_MIN_AGREEMENT, _FIRST_RANK = 0.55, 0.3  # the second is added for an <h1>
_MAX_HEADINGS = 30
_MAX_HOME_LINKS = 40  # among the first of the page
_MAX_LINES = 4  # of a heading


@dataclass(frozen=True)
class Headline:
    text: str
    block: Block | None = None  # where the page shows it


def find_headline(layout: Layout, title_tag: str, claims: Claims, addresses: list[str]) -> Headline:
    """The heading that the declared titles repeat, or else the best of those."""
    declared = [values[0] for values in claims.best(_TITLES) if values] + [title_tag[: 2 * LONGEST_TITLE]]
    sites = _site_names(layout, claims, addresses)
    titles = [_without_site(title.replace("\xad", ""), sites) for title in dict.fromkeys(declared) if title]
    titles = [title for title in titles if _key(title) not in sites] or titles
    best, first = _likest((one for one in _headings(layout) if _key(one.text) not in sites), titles)
    if best:
        return Headline(_without_kicker(best.text, titles), best.block)
    if not titles or _key(titles[0]) in sites:
        return first or Headline(titles[0] if titles else "")
    return Headline(titles[0], first.block if first else None)


def _likest(headings: Iterable[Headline], titles: list[str]) -> tuple[Headline | None, Headline | None]:
    """The heading that is most like a title, and the first <h1>."""
    best, first, most = None, None, _MIN_AGREEMENT
    for heading in headings:
        is_first_rank = bool(heading.block and heading.block.tag == "h1")
        first = first or (heading if is_first_rank else None)
        if (agreement := _agreement(heading.text, titles, is_first_rank)) > most:
            best, most = heading, agreement
        if (most >= 1 and not is_first_rank) or most >= 1 + _FIRST_RANK:
            break
    return best, first


def _words(text: str) -> set[str]:
    return set(_NO_LETTERS.split(text.casefold())) - {""}


def _without_kicker(heading: str, titles: list[str]) -> str:
    """A heading may begin with its section or its date, which the declared title then lacks."""
    shorter = (title for title in titles if len(title.split()) > 2 and heading.endswith(title))
    return next(
        (title for title in shorter if not heading[0].isdigit() or " " not in heading[: -len(title)]), heading
    )


@lru_cache(maxsize=100)
def _key(text: str) -> str:
    return _NO_LETTERS.sub("", text).casefold()


def _site_names(layout: Layout, claims: Claims, addresses: list[str]) -> set[str]:
    names = {*map(_key, claims.all("og:site_name", "application-name", "ld:site", "twitter:site"))}
    for address in addresses:
        names |= _host_names(address.partition("//")[2][:LONGEST_TITLE].partition("/")[0])
    homeward = [
        one for one in layout.anchors[:_MAX_HOME_LINKS] if "/" in one.reference and _is_home(one.reference)
    ]
    names.update(_key("".join(layout.pieces[one.start : one.end])[:LONGEST_TITLE]) for one in homeward)
    return names - {""}


@lru_cache(maxsize=1000)
def _host_names(host: str) -> frozenset[str]:
    labels = host.partition(":")[0].removeprefix("www.").split(".")
    return frozenset(_key("".join(one)) for one in (labels, labels[:-1], labels[-2:], labels[-2:-1]))


def _without_site(title: str, sites: set[str]) -> str:
    """Where no part is a known name, the last one is taken for the site's if it is the shorter."""
    parts = _SEPARATOR.split(title)  # the separators are at the odd places
    if len(parts) == 1:
        return title
    if _key(parts[0]) in sites:
        return "".join(parts[2:]) or title
    for at in range(2, len(parts), 2):
        if _key(parts[at]) in sites or _key("".join(parts[at:])) in sites:
            return "".join(parts[: at - 1]) or title
    rest = "".join(parts[:-2])
    return rest if len(parts[-1]) < len(rest) and len(parts[-1].split()) <= 4 else title


def _headings(layout: Layout) -> Iterator[Headline]:
    blocks = [one for one in layout.blocks if one.tag in HEADINGS and one.end - one.start <= _MAX_LINES]
    ranked = (one for one in sorted(blocks, key=lambda one: one.tag) if not _is_framed(one))
    return (Headline(_text(layout, block), block) for block in islice(ranked, _MAX_HEADINGS))


def _text(layout: Layout, heading: Block) -> str:
    lines = layout.lines[heading.start : heading.end]
    shown = [line for line in lines if line.block.role is not BlockRole.HIDDEN] or lines
    return " ".join(line.text for line in shown)[:LONGEST_TITLE]


def _is_framed(heading: Block) -> bool:
    return any(one and one.role in (BlockRole.FRAME, BlockRole.HIDDEN) for one in (heading, heading.parent))


def _agreement(heading: str, titles: list[str], is_first_rank: bool) -> float:
    """How much of a title the heading is. An <h1> may be worded more freely."""
    key = _key(heading)
    share = max((len(key) / len(title) for title in map(_key, titles) if key and key in title), default=0.0)
    if is_first_rank and share < 1 and (words := _words(heading)):
        share = max([share, *(2 * len(words & one) / (len(words) + len(one)) for one in map(_words, titles))])
    return share + _FIRST_RANK * is_first_rank
