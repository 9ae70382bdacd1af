"""Dates as servers and feeds write them."""

import contextlib
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def read_date(text: str) -> datetime | None:
    """ISO 8601 or HTTP's form, in UTC without a zone, as times are stored."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if text else ():
        with contextlib.suppress(ValueError, OverflowError):
            date = parse(text.strip())
            return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    return None
