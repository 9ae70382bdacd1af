"""The day on which a page was published."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from bingo.extract.html.claims import Claims
from bingo.extract.html.layout import Block, Layout, Line, with_ancestors
from bingo.extract.html.roles import BlockRole
from bingo.model.dates import find_day, has_year

_SCHOLARLY = "citation_publication_date citation_date citation_online_date prism.publicationdate".split()
_PUBLISHED = (
    "article:published_time ld:datePublished og:article:published_time og:published_time dc.date.issued "
    "dc.issued item:datePublished datepublished pubdate publishdate publish-date publish_date "
    "publication_date dc.date.created dc.created dc.date date ld:dateCreated item:dateCreated ld:uploadDate"
).split()
_PUBLISHING = re.compile(r"publi\w{0,30}[-_.]?(?:date|time|at)\b|(?:date|first)[-_.]?publi|[.:]date$")
_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)(?!\d)")
_LABEL = re.compile(
    r"\b(?:publi[sécs]\w+|posted|written|created|veröffentlich\w+|publiziert|erstellt|geschrieben|verfasst"
    r"|erschienen|gepostet|(?:datum|date|stand)(?=:))\b",
    re.IGNORECASE,
)
_REVISED = re.compile("updated|modified|edited|generated|aktualisier|änder|bearbeitet")
_LONGEST_LABELLED, _LONGEST_BYLINE, _LONGEST_NOTE = 70, 120, 160
_BEFORE, _AFTER = 4, 8  # lines around the headline
_MAX_LINES = 30  # searched for a date with a label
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
    yield from (find_day(values[0]) for values in claims.best(_PUBLISHED) if values)
    yield from (find_day("-".join(found.groups())) for found in map(_IN_PATH.search, urls) if found)
    yield from map(find_day, claims.all(*claims.names(_PUBLISHING)))
    if kept:
        yield from _shown(layout, kept, headline)
        yield _only_time(layout, headline)


def _only_time(layout: Layout, headline: Block | None) -> date | None:
    """A page with a single day in <time> below its headline is most likely of that day."""
    below = range(headline.start if headline else 0, len(layout.lines))
    times = [(layout.lines[at], time) for at, time in layout.times[:_MAX_LINES] if at in below]
    own = [
        time for line, time in times if not (_is_revision(line.text) or _is_elsewhere(line.block, headline))
    ]
    days = {find_day((time.attr("datetime") or time.text)[:_LONGEST_BYLINE]) for time in own} - {None}
    return days.pop() if len(days) == 1 else None


def _shown(layout: Layout, kept: list[int], headline: Block | None) -> Iterator[date | None]:
    """Dates around the headline, then at the end of the text. One above the headline may be the clock's."""
    lines, yesterday = layout.lines, date.today() - timedelta(days=1)
    top, end = headline.start if headline else kept[0], kept[-1] + 1
    times = {at: (time.attr("datetime") or "")[:_LONGEST_BYLINE] for at, time in reversed(layout.times)}

    def dated(*numbers: int) -> list[int]:
        texts = [(at, lines[at].text) for at in numbers if 0 <= at < len(lines)]
        return [at for at, text in texts if at in times or (len(text) <= _LONGEST_NOTE and has_year(text))]

    near = dated(*range(top, top + _AFTER), *range(top - 1, top - _BEFORE - 1, -1), *kept[1:3])
    last = dated(*range(end - 3, end + _AFTER))
    later = range(top + _AFTER, min(end, top + _MAX_LINES))
    notes = dated(*[at for at in later if len(lines[at].text) < _LONGEST_LABELLED])
    labelled = [at for at in notes if _LABEL.search(lines[at].text)]
    for at in near + last + labelled:
        if at >= end - 3 and _is_revision(lines[at].text):
            continue
        day = (at in times and find_day(times[at])) or _day_of(lines[at])
        if day and (at >= top or day < yesterday) and not _is_elsewhere(lines[at].block, headline):
            yield day


def _is_revision(text: str) -> bool:
    return len(text) <= _LONGEST_NOTE and bool(_REVISED.search(text.lower())) and not _LABEL.search(text)


def _day_of(line: Line) -> date | None:
    """A date in a sentence, a table or code is what the page is about."""
    if len(line.text) > _LONGEST_NOTE or line.block.is_code or not (day := find_day(line.text)):
        return None
    is_sentence = line.text.endswith(".") and line.text.count(" ") > 4
    is_note = len(line.text) <= _LONGEST_BYLINE and not is_sentence and line.block.tag != "td"
    return day if is_note or _LABEL.search(line.text) else None


def _is_elsewhere(block: Block, headline: Block | None) -> bool:
    """Whether it is in the site's header or navigation, or among comments."""
    for one in with_ancestors([block]) - with_ancestors([headline] if headline else []):
        is_frame = one.role in (BlockRole.FRAME, BlockRole.HEADER) and not one.element.closest(
            "article, main"
        )
        if is_frame or (one.role is BlockRole.COMMENTS and one.end - one.start > 2):
            return True
    return False
