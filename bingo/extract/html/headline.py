"""A page's headline, without the name of its site."""

import re
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from urllib.parse import urlsplit

from bingo.extract.html.claims import Claims
from bingo.extract.html.head import Head
from bingo.extract.html.layout import HEADINGS, Block, Layout
from bingo.extract.html.roles import Role
from bingo.extract.markup import LONGEST_TITLE

_SEPARATOR = re.compile(r"(\s+(?:[-\u2013\u2014|·•»«\u203a/~]|::|--|//|>>?)\s+|\s*[|\uff5c]\s*)")
_NO_LETTERS = re.compile(r"[\W_]+")
_HOME = re.compile(r"/|https?://[^/?#]+/?")
_MAX_HEADINGS = 60
_MAX_LINES = 4  # of a heading


@dataclass(frozen=True)
class Headline:
    text: str
    block: Block | None = None  # where the page shows it


def find_headline(layout: Layout, head: Head, claims: Claims) -> Headline:
    """The heading that the declared titles repeat, or else the best of those."""
    declared = [
        *map(claims.first, ("citation_title", "og:title", "twitter:title", "ld:headline", "dc.title")),
        head.title[: 2 * LONGEST_TITLE],
    ]
    sites = _site_names(layout, head, claims)
    titles = [_without_site(title.replace("\xad", ""), sites) for title in declared if title]
    titles = list(dict.fromkeys([title for title in titles if _key(title) not in sites] or titles))
    headings = [one for one in _headings(layout) if _key(one.text) not in sites]
    known = [(_key(title), _words(title)) for title in titles]
    agreement, best = max(((_agreement(one, known), one) for one in headings), key=itemgetter(0), default=(0, None))
    if best and agreement:
        return Headline(_without_kicker(best.text, titles), best.block)
    first = next((one for one in headings if one.block and one.block.tag == "h1"), None)
    if not titles or _key(titles[0]) in sites:
        return first or Headline(titles[0] if titles else "")
    return Headline(titles[0], first.block if first else None)


def _words(text: str) -> set[str]:
    return set(_NO_LETTERS.split(text.casefold())) - {""}


def _without_kicker(heading: str, titles: list[str]) -> str:
    """A heading may begin with its section or its date, which the declared title then lacks."""
    shorter = (title for title in titles if len(title.split()) > 2 and heading.endswith(title))
    return next((title for title in shorter if not heading[0].isdigit() or " " not in heading[: -len(title)]), heading)


def _key(text: str) -> str:
    return _NO_LETTERS.sub("", text).casefold()


def _site_names(layout: Layout, head: Head, claims: Claims) -> set[str]:
    names = {*map(_key, claims.all("og:site_name", "application-name", "ld:site", "twitter:site"))}
    if address := head.canonical or head.resolve(claims.first("og:url") or "/"):
        labels = (urlsplit(address).hostname or "").removeprefix("www.").split(".")
        names |= {_key("".join(one)) for one in (labels, labels[:-1], labels[-2:], labels[-2:-1])}
    homeward = (one for one in layout.anchors[:_MAX_HEADINGS] if _HOME.fullmatch(one.reference))
    names |= {_key("".join(layout.pieces[one.start : one.end])[:LONGEST_TITLE]) for one in homeward}
    return names - {""}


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


def _headings(layout: Layout) -> list[Headline]:
    blocks = (one for one in layout.blocks if one.tag in HEADINGS and 0 < one.end - one.start <= _MAX_LINES)
    ranked = sorted((one for one in blocks if not _is_framed(one)), key=lambda one: one.tag)
    return [Headline(_text(layout, block), block) for block in islice(ranked, _MAX_HEADINGS)]


def _text(layout: Layout, heading: Block) -> str:
    lines = layout.lines[heading.start : heading.end]
    shown = [line for line in lines if line.block.role is not Role.HIDDEN] or lines
    return " ".join(line.text for line in shown)[:LONGEST_TITLE]


def _is_framed(heading: Block) -> bool:
    return any(one and one.role in (Role.FRAME, Role.HIDDEN) for one in (heading, heading.parent))


def _agreement(heading: Headline, titles: list[tuple[str, set[str]]]) -> float:
    """How much it is like one of the titles, or 0 if too little. An <h1> may be worded more freely."""
    key, words = _key(heading.text), _words(heading.text)
    share = max((len(key) / len(title) for title, _ in titles if key and key in title), default=0.0)
    if heading.block and heading.block.tag == "h1" and words:
        share = max([share, *(2 * len(words & other) / (len(words) + len(other)) for _, other in titles)]) + 0.3
    return share if share > 0.55 else 0
