"""Following a link's redirect only to a page that has no visit of its own."""

from collections.abc import Set

from bingo.fetch.errors import FetchError
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.model.urls import normalize, url_key
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.crawl import frontier, schedules


class KnownTargetError(FetchError):
    def __init__(self, url: str) -> None:
        super().__init__(f"it redirects to {url}", UrlState.REDIRECTED)
        self.url = url


class RedirectTargets:
    """Where the redirects of uncommitted visits lead, so that no second visit goes there."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._claims: dict[int, int] = {}  # a target's id, and that of the entry that led there

    def __contains__(self, url_id: int) -> bool:
        return url_id in self._claims

    def claim(self, entry: FrontierEntry, location: str) -> FrontierEntry | None:
        """The target, unless it is the entry itself or the gates will refuse it. Raises if it is known."""
        settings = self._project.settings
        url = normalize(settings.url_secrets.redact(location))
        if not url or url_key(url) == entry.id or settings.crawl.refusal(url):
            return None
        target = FrontierEntry(url, entry.source, entry.depth, entry.tunnel, entry.id)
        if self._claims.setdefault(target.id, entry.id) != entry.id:
            raise KnownTargetError(url)
        if self._project.store.retry_transaction(lambda db: _has_its_own_visit(db, target)):
            del self._claims[target.id]
            raise KnownTargetError(url)
        return target

    def queue_for_later(self, target: FrontierEntry) -> KnownTargetError:
        """Leave a target to another worker or run."""
        self._project.store.retry_transaction(lambda db: frontier.add(db, [target]))
        return KnownTargetError(target.url)

    def release(self, committed: Set[int]) -> None:
        self._claims = {target: id_ for target, id_ in self._claims.items() if id_ not in committed}


def _has_its_own_visit(db: Db, target: FrontierEntry) -> bool:
    """One that once failed or redirected has none, since a site may reverse its redirects."""
    known = frontier.load(db, [target.id]).get(target.id)
    if known and known.state is UrlState.FETCHED and documents.is_gone(db, target.id):
        schedules.make_due(db, [target.id])
    return known is not None and (known.state is UrlState.QUEUED or known.is_scheduled)
