"""Keeping one worker's frontier in step with the other workers of its run."""

from bingo.crawl.link_crawl import LinkCrawl
from bingo.fetch.http import Web
from bingo.run.session import WorkerSession

_NEVER = -1  # no count of progress: the frontier lacks whole hosts


class WorkerCoordinator:
    def __init__(self, run: WorkerSession, web: Web) -> None:
        self._run, self._web = run, web
        self._beat = run.beats
        self._has_had_company = not run.has_started
        self._seen = run.tally.progress  # when the frontier was last read from the store
        if web.project.store.is_shared:
            web.territory.divide(run.worker, list(run.crew))
            web.territory.extend()

    def keep_up(self, surface: LinkCrawl) -> bool:
        """After each beat, trade hosts and take in the others' finds. Returns whether the frontier is new."""
        run = self._run
        if self._beat == run.beats or self._web.territory.worker is None:
            return False
        self._beat, progress = run.beats, run.tally.progress
        is_redrawn = self._trade(surface)
        if surface.take_up_hosts():
            self._seen = _NEVER
        is_behind = self._seen == _NEVER or (self._seen != progress and len(run.crew) > 1)
        may_have_work = self._seen != progress and not surface.has_work
        if is_redrawn or may_have_work or (is_behind and surface.would_gain_by_reloading):
            self._seen = progress
            surface.reload()
            return True
        return False

    def _trade(self, surface: LinkCrawl) -> bool:
        """Give back the hosts of other parts, and lease those of ours. Returns whether that is another."""
        run, territory = self._run, self._web.territory
        is_redrawn = territory.divide(run.worker, list(run.crew))
        if territory.is_leaving_any:
            surface.commit()
            run.has_news |= territory.give_back([*surface.hosts_in_use, *self._web.pacer.awaited()])
        territory.extend()
        return is_redrawn

    def awaits_others(self, *, is_idle: bool) -> bool:
        """Whether another worker may yet find something for this one."""
        run = self._run
        run.idle_at = self._seen if is_idle else None
        self._has_had_company |= len(run.crew) > 1
        return self._has_had_company and not run.is_all_done
