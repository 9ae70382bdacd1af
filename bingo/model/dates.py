"""Dates as servers, feeds and pages write them."""

import contextlib
import re
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from functools import cache

# Of months and days, whole or shortened, in English and German.
DATE_NAMES = (
    r"\b(?:Jan|Feb|Ma[riy]|Mär|Apr|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz]|Mon|Tue|Wed|Thu|Fri|Sat|Sun"
    r"|Dienst|Mittwoch|Donnerst|Freit|Samst|Sonnt)[a-z]{0,6}\b"
)
_YEAR, _MONTH_NAME = r"(?P<year>(?:1[5-9]|20)\d\d)(?!\d)", r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_DAYS = [
    re.compile(rf"(?<![\d.]){pattern}")
    for pattern in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}[ -]?(?:de |of )?{_MONTH_NAME},?[ -](?:de )?{_YEAR}",
        rf"\b{_MONTH_NAME} {_DAY},? {_YEAR}",
        rf"(?P<day>\d\d?)(?P<either>[/-])(?P<month>\d\d?)[/-]{_YEAR}",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?![\d.])",
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:$|T)",
    )
]
has_year = re.compile(r"[12.]\d\d(?:\d|\.\d\d)", re.ASCII).search  # far quicker than looking for a day
_LANGUAGES = "en de de_AT fr es it pt nl sv da pl cs ru tr".split()


def read_date(text: str) -> datetime | None:
    """ISO 8601 or HTTP's form, in UTC without a zone, as times are stored."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if text else ():
        with contextlib.suppress(ValueError, OverflowError):
            time = parse(text.strip())
            return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


def find_day(text: str) -> date | None:
    """The first whole day in a text, as written and in no other time zone. 3/4/2020 could be two: None."""
    if not has_year(text):
        return None
    matches = filter(None, (pattern.search(text) for pattern in _DAYS))
    return next(filter(None, map(_day, sorted(matches, key=re.Match.start))), None)


def _day(match: re.Match[str]) -> date | None:
    year, name, day = int(match["year"]), match["month"], int(match["day"])
    month = int(name) if name.isdecimal() else _month(name.lower())
    if "either" in match.groupdict() and day != month:
        if max(day, month) <= 12:
            return None
        month, day = sorted((day, month))
    try:
        return date(year if year > 100 else 2000 + year, month, day)
    except ValueError:
        return None


def _month(name: str) -> int:
    return next((names[name] for names in map(_month_names, _LANGUAGES) if name in names), 0)


@cache
def _month_names(language: str) -> dict[str, int]:
    from babel.dates import get_month_names  # slow to import, and most commands read no page

    spellings = (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
    return {name.lower().rstrip("."): number for names in spellings for number, name in names.items()}
