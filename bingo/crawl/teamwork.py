"""Keeping one worker's frontier in step with the other workers of its run."""

from bingo.crawl.attendance import Attendance
from bingo.crawl.surface import Surface
from bingo.crawl.web import Web


class Teamwork:
    def __init__(self, run: Attendance, web: Web) -> None:
        self._run, self._web = run, web
        self._beat = run.beats
        self._has_had_company = not run.has_started
        self._seen = run.tally.progress  # when the frontier was last read from the store
        if web.project.store.is_shared:
            web.territory.divide(run.worker, list(run.crew))
            web.territory.extend()

    def keep_up(self, surface: Surface) -> bool:
        """After each beat, trade hosts and take in the others' finds. Returns whether the frontier is new."""
        run, territory = self._run, self._web.territory
        if self._beat == run.beats or territory.worker is None:
            return False
        self._beat, progress = run.beats, run.tally.progress
        is_redrawn = territory.divide(run.worker, list(run.crew))
        if territory.is_leaving_any:
            surface.commit()
            run.has_news |= territory.give_back([*surface.hosts_in_use, *self._web.pacer.awaited()])
        territory.extend()
        has_gained = surface.take_up_hosts()
        is_behind = has_gained or (progress != self._seen and (len(run.crew) > 1 or not surface.has_work))
        if not (is_redrawn or (is_behind and (not surface.has_work or surface.would_gain_by_reloading))):
            self._seen = -1 if is_behind else self._seen
            return False
        self._seen = progress
        surface.reload()
        return True

    def awaits_others(self, *, is_idle: bool) -> bool:
        """Whether another worker may yet find something for this one."""
        run = self._run
        run.idle_at = self._seen if is_idle else None
        self._has_had_company |= len(run.crew) > 1
        return self._has_had_company and not run.is_all_done
