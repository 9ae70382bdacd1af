"""Keeping one worker's frontier in step with the other workers of its run."""

from bingo.crawl.link_crawl import LinkCrawl
from bingo.fetch.leases import HostLeases
from bingo.run.session import WorkerSession

_NEVER = -1  # in place of a count of progress, when the frontier lacks whole hosts


class WorkerCoordinator:
    def __init__(self, session: WorkerSession, leases: HostLeases, *, is_shared: bool) -> None:
        self._session, self._leases = session, leases
        self._beat = session.beats
        self._has_had_others = not session.has_started
        self._seen = session.tally.progress  # when the frontier was last read from the store
        if is_shared:
            leases.divide(session.worker, list(session.workers))
            leases.extend()

    def sync(self, crawl: LinkCrawl) -> bool:
        """After each heartbeat, trade hosts and load the others' links. Returns whether it has reloaded."""
        session = self._session
        if self._beat == session.beats or self._leases.worker is None:
            return False
        self._beat, progress = session.beats, session.tally.progress
        has_new_part = self._trade_hosts(crawl)
        if crawl.sync_with_leases():
            self._seen = _NEVER
        is_behind = self._seen == _NEVER or (self._seen != progress and len(session.workers) > 1)
        may_have_work = self._seen != progress and not crawl.has_work
        if has_new_part or may_have_work or (is_behind and crawl.is_worth_reloading):
            self._seen = progress
            crawl.frontier.reload()
            return True
        return False

    def _trade_hosts(self, crawl: LinkCrawl) -> bool:
        """Give back the hosts of other parts, and lease those of ours. Returns whether our part changed."""
        session, leases = self._session, self._leases
        has_new_part = leases.divide(session.worker, list(session.workers))
        if leases.is_leaving_any and any([crawl.commit(), leases.give_back(crawl.hosts_in_use)]):
            session.note_progress(crawl.pages)
        leases.extend()
        return has_new_part

    def awaits_others(self, *, is_idle: bool) -> bool:
        """Whether another worker may yet find something for this one."""
        self._session.note_idle(self._seen if is_idle else None)
        self._has_had_others |= len(self._session.workers) > 1
        return self._has_had_others and not self._session.is_all_done
