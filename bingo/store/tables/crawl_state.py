"""The tables that let a crawl run unattended."""

from sqlalchemy import Column, Double, Index, Integer, String, Text

from bingo.store.columns import KEY, TIME
from bingo.store.tables.core import hashed_id, table

log = table(
    "log",
    Column("id", KEY, primary_key=True),
    Column("at", TIME, nullable=False),
    Column("url_id", KEY, nullable=False),
    Column("url", Text, nullable=False),
    Column("way", String(12), nullable=False),
    Column("referrer_id", KEY),
    Column("status", Integer),
    Column("bytes", Integer, nullable=False),
    Column("result", String(12), nullable=False),
    Column("detail", Text),
    Index("log_by_time", "at"),
    Index("log_by_url", "url_id"),
)

# Revisit schedules of pages, sitemaps and feeds, by the ids of their URLs.
watches = table(
    "watches",
    hashed_id(),
    Column("checked", Double, nullable=False),  # seconds since the epoch
    Column("patience", Double, nullable=False),  # the interval, in multiples of crawl.revisit_after
    Column("etag", Text),
    Column("last_modified", Text),
    Column("failing_since", Double),
)

fingerprints = table("fingerprints", hashed_id(), Column("document_id", KEY, nullable=False))

# For each shape of URL, how many visits in a row brought nothing new.
shapes = table("shapes", hashed_id(), Column("streak", Integer, nullable=False))


# Hosts that mostly fail, or return the same page for every URL.
outages = table(
    "outages",
    hashed_id(),
    Column("host", String(300), nullable=False),
    Column("since", TIME, nullable=False),
    Column("reason", Text, nullable=False),
    Column("given_up_at", TIME),  # when its pages left the directory
)
