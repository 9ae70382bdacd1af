"""The day on which a page was published."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain

from bingo.extract.html.claims import Claims
from bingo.extract.html.layout import Block, Layout, Line, with_ancestors
from bingo.extract.html.roles import Role
from bingo.model.dates import find_day

_SCHOLARLY = "citation_publication_date citation_date citation_online_date prism.publicationdate".split()
_PUBLISHED = (
    "article:published_time ld:datePublished og:article:published_time og:published_time dc.date.issued "
    "dc.issued item:datePublished datepublished pubdate publishdate publish-date publish_date "
    "publication_date dc.date.created dc.created dc.date date ld:dateCreated item:dateCreated ld:uploadDate"
).split()
_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)(?!\d)")
_LABEL = re.compile(
    r"\b(?:publi[sécs]\w+|posted|written|created|veröffentlich\w+|publiziert|erstellt|geschrieben|verfasst"
    r"|erschienen|gepostet|(?:datum|date|stand)(?=:))\b",
    re.IGNORECASE,
)
_LONGEST_BYLINE = 120
_BEFORE, _AFTER = 4, 8  # lines around the headline
_MAX_LINES = 60  # searched for a date with a label
_FIRST_WEB_YEAR = 1991


def published(
    layout: Layout, kept: list[int], headline: Block | None, claims: Claims, urls: list[str]
) -> date | None:
    """What the page declares comes first, then its address, then what it shows."""
    tomorrow = date.today() + timedelta(days=1)
    if (day := next(filter(None, map(find_day, claims.all(*_SCHOLARLY))), None)) and day <= tomorrow:
        return day
    days = _candidates(layout, kept, headline, claims, urls)
    return next((day for day in days if day and day.year >= _FIRST_WEB_YEAR and day <= tomorrow), None)


def _candidates(
    layout: Layout, kept: list[int], headline: Block | None, claims: Claims, urls: list[str]
) -> Iterator[date | None]:
    yield from map(find_day, claims.all(*_PUBLISHED))
    yield from (find_day("-".join(found.groups())) for found in map(_IN_PATH.search, urls) if found)
    if kept:
        yield from _shown(layout, kept, headline)


def _shown(layout: Layout, kept: list[int], headline: Block | None) -> Iterator[date | None]:
    """Dates around the headline, then at the end of the text. One above the headline may be the clock's."""
    top, end = headline.start if headline else kept[0], kept[-1] + 1
    lines, yesterday = layout.lines, date.today() - timedelta(days=1)
    times = {at: time.attr("datetime") or "" for at, time in reversed(layout.times)}
    near = [*range(top, top + _AFTER), *range(top - 1, top - _BEFORE - 1, -1), *kept[:3]]
    labelled = (at for at in range(top, end)[:_MAX_LINES] if _is_labelled(layout.lines[at].text))
    for at in chain(near, range(end - 3, end + _AFTER), labelled):
        day = (find_day(times.get(at, "")) or _day_of(lines[at])) if 0 <= at < len(lines) else None
        if day and (at >= top or day < yesterday) and not _is_elsewhere(lines[at].block, headline):
            yield day


def _is_labelled(text: str) -> bool:
    return len(text) <= _LONGEST_BYLINE and bool(_LABEL.search(text))


def _day_of(line: Line) -> date | None:
    """A date in a sentence, a table or code is what the page is about."""
    if len(line.text) > 2 * _LONGEST_BYLINE or line.block.is_code or not (day := find_day(line.text)):
        return None
    is_sentence = line.text.endswith(".") and line.text.count(" ") > 4
    is_note = len(line.text) <= _LONGEST_BYLINE and not is_sentence and line.block.tag != "td"
    return day if is_note or _LABEL.search(line.text) else None


def _is_elsewhere(block: Block, headline: Block | None) -> bool:
    """Whether it is in the site's header or navigation, or among comments."""
    for one in with_ancestors([block]) - with_ancestors([headline] if headline else []):
        is_frame = one.role in (Role.FRAME, Role.HEADER) and not one.element.closest("article, main")
        if is_frame or (one.role is Role.COMMENTS and one.end - one.start > 2):
            return True
    return False
