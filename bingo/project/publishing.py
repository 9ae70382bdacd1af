"""Taking documents out of the directory and back in: privacy, expiry, exclusions and noindex."""

from collections.abc import Collection, Iterable
from functools import partial

from bingo.model.document import Withheld
from bingo.model.frontier_entry import Source
from bingo.model.urls import host_of, is_web
from bingo.project.indexing import Indexer
from bingo.settings import Settings
from bingo.store import Db, Store
from bingo.store.content import directory, documents, erasure, privacy, properties
from bingo.store.crawl import schedules
from bingo.store.portals import portal_records
from bingo.store.portals.portal_records import PageState
from bingo.store.search import index
from bingo.store.sql.statements import chunks

_BATCH = 200
_EXCLUDED = "crawl.exclude"  # the patterns that were last applied


def published_scopes(settings: Settings) -> set[str]:
    hosts = {host_of(host.name) for host in settings.host if host.publish}
    return hosts | ({privacy.FILES} if settings.site.publish_files else set())


def applied_exclusions(db: Db) -> list[str]:
    return list(properties.get(db, _EXCLUDED) or [])


def record_exclusions(db: Db, patterns: Iterable[str]) -> None:
    """Mark patterns as applied, after a removal has erased all that matches them."""
    properties.put(db, _EXCLUDED, list(dict.fromkeys([*applied_exclusions(db), *patterns])))


def withdraw(db: Db, id_: int, why: Withheld, original_id: int | None = None) -> None:
    """Take a document out of the directory, and keep it out of every refiling."""
    documents.withhold(db, id_, why, original_id)
    directory.refile(db, [id_], [])
    index.remove(db, [id_])


def withdraw_records_of(db: Db, missing_page_id: int) -> None:
    """A record goes with its own page, but not one that shares it, or that was listed since it went."""
    rows = portal_records.load(db, portal_records.pointing_to(db, [missing_page_id]))
    for id_, row in rows.items() if len(rows) == 1 else ():
        if row.page_state != PageState.MISSING:
            withdraw(db, id_, Withheld.GONE)
            portal_records.change(db, [id_], page_state=PageState.MISSING)


class Publisher:
    def __init__(self, settings: Settings, indexer: Indexer) -> None:
        self._settings, self._indexer = settings, indexer

    def apply_scopes(self, store: Store) -> None:
        """Update the directory to match `publish` and `site.publish_files`."""
        wanted, present = published_scopes(self._settings), store.retry_transaction(privacy.published)
        for scope in present.keys() - wanted:
            store.retry_transaction(partial(privacy.unpublish, scope=scope))
        for scope in (scope for scope in wanted if not present.get(scope)):
            store.retry_transaction(partial(privacy.publish, scope=scope, is_indexed=False))
            for ids in chunks(store.retry_transaction(partial(privacy.in_scope, scope=scope)), _BATCH):
                store.retry_transaction(partial(self._index, ids=ids))
            store.retry_transaction(partial(privacy.publish, scope=scope, is_indexed=True))

    def apply_expiry(self, db: Db) -> None:
        """Withdraw pages whose `unavailable_after` has passed. A revisit may find a later date."""
        expired = documents.expired(db)
        for id_ in expired:
            withdraw(db, id_, Withheld.EXPIRED)
        schedules.make_due(db, expired)
        self.apply_to_records(db, expired)

    def apply_exclusions(self, db: Db) -> list[str]:
        """Withdraw what matches a new pattern of `crawl.exclude`, and release what no longer matches any.

        Returns a warning if that removes most of the directory, as a typo in a pattern would.
        """
        crawl, applied = self._settings.crawl, applied_exclusions(db)
        if applied == crawl.exclude:
            return []
        before = index.count(db)
        excluded = documents.withheld_urls(db, Withheld.EXCLUDED)
        self._release(db, [id_ for id_, url in excluded.items() if not crawl.exclusion(url)])
        for prefix in {pattern.partition("*")[0] for pattern in crawl.exclude if pattern not in applied}:
            candidates = erasure.documents_with_prefix(db, prefix)
            matching = [id_ for id_, url in candidates.items() if is_web(url) and crawl.exclusion(url)]
            leaving = [id_ for id_, why in documents.withholdings(db, matching).items() if why is None]
            for id_ in leaving:
                withdraw(db, id_, Withheld.EXCLUDED)
            schedules.make_due(db, documents.copies_of(db, leaving))
        properties.put(db, _EXCLUDED, crawl.exclude)
        lost = before - index.count(db)
        warning = f"crawl.exclude took {lost} of the directory's {before} documents out."
        return [f"{warning} Without it, they return."] if 2 * lost > before else []

    def apply_to_records(self, db: Db, page_ids: Collection[int]) -> None:
        """A record is out of the directory while its own page asks not to be indexed."""
        url_ids = portal_records.pointing_to(db, page_ids)
        opted_out = portal_records.opted_out(db, set(url_ids.values()))
        for id_, why in documents.withholdings(db, url_ids).items():
            if why is None and url_ids[id_] in opted_out:
                withdraw(db, id_, Withheld.NOINDEX)
            elif why is Withheld.NOINDEX and url_ids[id_] not in opted_out:
                self._release(db, [id_])

    def _release(self, db: Db, ids: Collection[int]) -> None:
        documents.release(db, ids)
        for chunk in chunks(ids, _BATCH):
            self._index(db, chunk)

    def _index(self, db: Db, ids: Collection[int]) -> None:
        """Index those that are filed. A project without topics indexes all documents from portals."""
        filed, takes_all = directory.filings_of(db, ids), not self._settings.topic
        batch = (one for one in documents.load(db, ids).values() if not one.withheld)
        listed = (one for one in batch if one.id in filed or (takes_all and one.source is Source.PORTAL))
        self._indexer.add(db, listed)
