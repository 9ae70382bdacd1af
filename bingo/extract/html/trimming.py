"""Single lines around and within a text that are no part of it: labels, credits and appeals."""

import re

from bingo.extract.html.boilerplate import ENOUGH, SENTENCE, Sieve
from bingo.extract.html.layout import Block, Layout, Line, look
from bingo.model.dates import find_day

_CREDIT = re.compile(
    r"\W*(?:advertisement|anzeige|werbung|publicidad|publicité)\W*$|.{0,80}©|copyright \d"
    r"|\(?(?:(?:featured |titel|beitrags)?(?:photo|foto|image|bild)s?(?: credits?)?"
    r"|tags|tagged|schlagwörter):",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"newsletter|subscri[bp]|sign up|follow (?:us|her|him|\w+ \w+ on)|click here|all rights reserved"
    r"|javascript|cookies|privacy policy|abonn|folge[nt]? (?:sie )?uns|hier klicken|datenschutz|suscr[ií]b"
)
_POINTER = re.compile(r"[^:.]{3,30}:")  # such as "Read more:"
_SENTENCE_ENDS = tuple('.!?。"”“»)')
_STRUCTURED = frozenset("li td th dd dt blockquote".split())
_LONGEST_NOTE = 250
_LONGEST_BYLINE = 100
_MIN_ITEMS = 3


def trim(kept: list[int], layout: Layout, sieve: Sieve, headline: Block | None) -> list[int]:
    lines = layout.lines
    title = range(headline.start, headline.end) if headline else range(0)
    if sieve.total < 2 * ENOUGH:
        return kept
    above = kept.index(title.start) if title and title.start in kept else 0
    if sum(sieve.prose[at] for at in kept[:above]) < SENTENCE:
        kept = kept[above:]
    posts: set[int] = set()
    if sieve.is_article:
        posts = _short_posts(kept, lines)
        away = layout.leading_away - _item_titles(layout, kept, sieve)
        kept = [at for at in kept if at in title or not _is_aside(lines[at], at in away)]
        kept = _without_ends(kept, lines, title, posts)
    return _without_idle_labels(kept, lines, {*title, *posts}, sieve)


def _item_titles(layout: Layout, kept: list[int], sieve: Sieve) -> set[int]:
    """The linked headings of a list article, each above its own text."""
    linked = (at for at in layout.leading_away.intersection(kept) if layout.lines[at].block.is_heading)
    titles = {at for at in linked if sum(sieve.prose[at + 1 : at + 2]) >= SENTENCE}
    return titles if len(titles) >= _MIN_ITEMS else set()


def _is_aside(line: Line, leads_away: bool) -> bool:
    if len(line.text) > _LONGEST_NOTE or _is_structured(line):
        return False
    if line.block.is_heading and leads_away:
        return len(line.text) > SENTENCE / 2
    pointer = _POINTER.match(line.text) if line.linked else None
    return bool(_CREDIT.match(line.text) or (pointer and pointer.end() + line.linked + 3 >= len(line.text)))


def _without_ends(kept: list[int], lines: list[Line], title: range, posts: set[int]) -> list[int]:
    """Bylines before the first paragraph, and what asks something of the reader after the last."""
    prose = [n for n, at in enumerate(kept) if at not in title and _is_paragraph(lines[at])]
    if not prose:
        return kept
    opening = [at for at in kept[: prose[0]] if at in title or not _is_byline(lines[at])]
    closing = [at for at in kept[prose[-1] + 1 :] if at in posts or _is_closing(lines[at])]
    return [*opening, *kept[prose[0] : prose[-1] + 1], *closing]


def _short_posts(kept: list[int], lines: list[Line]) -> set[int]:
    """A thread may claim to be an article. Its short posts are known by looking like the long ones."""
    long = {lines[at].block for at in kept if lines[at].block.tag != "p" and _is_paragraph(lines[at])}
    looks = {kind for kind in map(look, long) if kind[1]}
    short = (at for at in kept if looks and lines[at].block not in long)
    return {at for at in short if look(lines[at].block) in looks and not _is_appeal(lines[at])}


def _is_closing(line: Line) -> bool:
    block = line.block
    return _is_structured(line) or block.is_heading or (block.tag == "p" and not _is_appeal(line))


def _is_paragraph(line: Line) -> bool:
    return len(line.text) > _LONGEST_BYLINE and not line.block.is_heading and not _is_appeal(line)


def _is_appeal(line: Line) -> bool:
    return len(line.text) <= _LONGEST_NOTE and bool(_APPEAL.search(line.text.lower()))


def _is_byline(line: Line) -> bool:
    if line.block.is_heading or _is_structured(line) or line.text.endswith(_SENTENCE_ENDS):
        return False
    return (line.block.tag != "p" and len(line.text) < SENTENCE) or find_day(line.text) is not None


def _is_structured(line: Line) -> bool:
    block = line.block
    return block.is_code or block.tag in _STRUCTURED or bool(block.parent and block.parent.tag in _STRUCTURED)


def _without_idle_labels(kept: list[int], lines: list[Line], spared: set[int], sieve: Sieve) -> list[int]:
    """A heading or a label goes with what it announced."""
    idle: set[int] = set()
    following = len(lines)
    for at in reversed(kept):
        if following > at + 1 and at not in spared and _is_idle(at, following, lines, sieve.is_article):
            idle.add(at)
        else:
            following = at
    return [at for at in kept if at not in idle] if idle else kept


def _is_idle(at: int, following: int, lines: list[Line], is_article: bool) -> bool:
    line = lines[at]
    if len(line.text) >= SENTENCE or _is_structured(line):
        return False
    if line.block.is_heading:
        return following == len(lines) or (is_article and lines[following].block.is_heading)
    return is_article and not line.text.endswith(_SENTENCE_ENDS) and lines[at + 1].is_link
