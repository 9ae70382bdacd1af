"""Dates as servers and feeds write them."""

import contextlib
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# Of months and days, whole or shortened, in English and German.
DATE_NAMES = (
    r"\b(?:Jan|Feb|Ma[riy]|Mär|Apr|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz]|Mon|Tue|Wed|Thu|Fri|Sat|Sun"
    r"|Dienst|Mittwoch|Donnerst|Freit|Samst|Sonnt)[a-z]{0,6}\b"
)


def read_date(text: str) -> datetime | None:
    """ISO 8601 or HTTP's form, in UTC without a zone, as times are stored."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if text else ():
        with contextlib.suppress(ValueError, OverflowError):
            date = parse(text.strip())
            return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    return None
