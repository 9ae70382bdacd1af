"""Telling a page that is gone or changed from a host that is out of order.

A revisit that would remove or replace a stored page waits until the host's other pages have been
seen. Where those do not settle it, a few more are asked for. While a host is down, nothing that is
stored of it changes.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from bingo.crawl.outages.evidence import Sign, evidence, unstored_evidence
from bingo.crawl.outages.host_tally import PROBES, HostTally, Suspect
from bingo.crawl.outages.streaks import FailureStreaks
from bingo.crawl.visits import Doubt, Visit, visit_now
from bingo.extract.barriers import NO_TEXT
from bingo.fetch import Fetcher
from bingo.fetch.gates import Gates
from bingo.model.document import StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.project import Project
from bingo.project.publishing import withdraw
from bingo.store import Db, now
from bingo.store.content import documents
from bingo.store.crawl import frontier, log, outages, schedules
from bingo.store.crawl.log import LogLine, ReachedBy, Result
from bingo.store.crawl.outages import Outage

_MAX_SUSPECTS = 20  # of one host, between two checks
_REASONS = {
    Doubt.OUTAGE: "its host seems out of order, so the stored page stays",
    Doubt.UNCONFIRMED: "the stored page stays until a second visit confirms this",
}


class OutageDetector:
    def __init__(self, project: Project, fetcher: Fetcher, gates: Gates) -> None:
        self.released: list[Visit] = []  # suspects that have their verdict, and wait to be committed
        self._store, self._fetcher, self._gates = project.store, fetcher, gates
        self._started = now()
        self._tallies: defaultdict[str, HostTally] = defaultdict(HostTally)
        self._known = {one.host: one for one in self._store.retry_transaction(outages.load_all)}
        lasting = {host for host, one in self._known.items() if not one.given_up_at}
        self._unchecked = lasting if project.settings.crawl.revisit_share else set()
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._down: set[str] = set()
        self._probed: set[str] = set()
        self._streaks = FailureStreaks()

    @property
    def is_probing(self) -> bool:
        return bool(self._checks)

    @property
    def hosts(self) -> list[str]:
        """Those of this worker that wait for a verdict."""
        return [host for host in {*self._unchecked, *self._checks} if self._gates.leases.holds(host)]

    def hold_back_suspects(self, visits: Sequence[Visit]) -> list[Visit]:
        """What may be committed now: these visits less the suspects, and earlier suspects that are judged."""
        revisited = [one.entry.id for one in visits if one.is_revisit]
        before = self._store.retry_transaction(lambda db: documents.load(db, revisited)) if revisited else {}
        passing, self.released = self.released, []
        for host in self._streaks.note(one for one in visits if not one.is_revisit):
            self._tallies[host].raise_doubt()
            self._unchecked.add(host)
        for one in visits:
            old = before.get(one.entry.id)
            if not (old and self._holds_back(one, old)):
                passing.append(one)
        return passing

    def _holds_back(self, revisit: Visit, old: StoredDocument) -> bool:
        host = revisit.entry.host
        tally = self._tallies[host]
        if suspect := tally.add(revisit, evidence(revisit, old)):
            tally.suspects.append(suspect)
        if tally.suspects or tally.bad > tally.good or (tally.good and host in self._known):
            self._unchecked.add(host)
        return suspect is not None

    def check(self, has_revisits: Callable[[str], bool]) -> None:
        """Judge the hosts of which enough has been seen, or all that will be."""
        for host in [host for host, task in self._checks.items() if task.done()]:
            self._checks.pop(host).result()
        for host in [host for host in self.hosts if host not in self._checks]:
            tally = self._tallies[host]
            if tally.is_clear_already or len(tally.suspects) >= _MAX_SUSPECTS or not has_revisits(host):
                self._checks[host] = asyncio.create_task(self._check(host))

    def finish(self) -> None:
        """Judge the rest by what has been seen."""
        for task in self._checks.values():
            task.cancel()
        self._checks.clear()
        for host in list(self._unchecked):
            self._judge(host)
        for host in self._down | {host for host, tally in self._tallies.items() if tally.is_erratic}:
            self._store.retry_transaction(partial(outages.refetch_new_urls, host=host, since=self._started))

    async def _check(self, host: str) -> None:
        tally = self._tallies[host]
        tally.probes = []
        if not self._is_settled(host):
            tally.pages = self._store.retry_transaction(lambda db: outages.count_pages(db, host))
            controls = self._store.retry_transaction(lambda db: self._controls(db, host))
            for entry in controls:
                if self._is_settled(host) or not await self._probe(entry):
                    break
            if not controls and tally.suspects:
                await self._probe_home(tally.suspects[0].visit.entry)
        self._probed.add(host)
        if not tally.is_down:
            await self._ask_again(tally)
        self._judge(host)

    async def _ask_again(self, tally: HostTally) -> None:
        """A host that works now may have been down a moment ago."""
        missing = [
            one.visit for one in tally.suspects if one.evidence.sign is not Sign.REPLACED and one.visit.status
        ]
        for earlier in missing[:: len(missing) // PROBES + 1]:
            answer = await self._ask(earlier.entry)
            if answer and answer.document and not answer.document.barrier:
                tally.is_erratic = True
                return

    def _was_down(self, host: str) -> bool:
        return host in self._known and not self._known[host].given_up_at

    def _is_settled(self, host: str) -> bool:
        """A host that was down needs several good pages, among them one that had failed."""
        tally = self._tallies[host]
        is_still_down = host in self._down and not tally.good
        has_recovered = tally.good >= PROBES and (host in self._probed or tally.probes[-1:] == [True])
        return is_still_down or (tally.is_clear and (has_recovered or not self._was_down(host)))

    def _controls(self, db: Db, host: str) -> list[FrontierEntry]:
        """Stored pages that this run has not seen, or else those that it has found intact."""
        tally = self._tallies[host]
        ids = outages.sample_pages(db, host, PROBES, tally.visited, self._started)
        if tally.good >= tally.bad and not tally.is_clear:
            ids += list(tally.intact)[: PROBES - len(ids)]
        entries = frontier.load(db, ids)
        return [entries[id_] for id_ in ids if id_ in entries]

    async def _probe(self, entry: FrontierEntry) -> bool:
        """False if no further one can leave."""
        answer = await self._ask(entry)
        old = self._store.retry_transaction(lambda db: documents.load(db, [entry.id])).get(entry.id)
        if answer and old and (seen := evidence(answer, old)).sign is not Sign.NONE:
            tally = self._tallies[entry.host]
            bad = tally.bad
            tally.add(answer, seen)
            tally.probes.append(tally.bad == bad)
        return answer is not None

    async def _probe_home(self, only_page: FrontierEntry) -> None:
        """Many hosts have no home page, so its failure says nothing."""
        tally, home = self._tallies[only_page.host], FrontierEntry(urljoin(only_page.url, "/"))
        answer = await self._ask(home) if home.id not in tally.visited else None
        if answer and answer.document and answer.document.barrier in (None, NO_TEXT):
            seen = unstored_evidence(answer)
            if any(seen.is_like(suspect.evidence) for suspect in tally.suspects):
                tally.add(answer, seen)
            else:
                tally.succeed()

    async def _ask(self, entry: FrontierEntry) -> Visit | None:
        """None where the request could not leave."""
        if self._gates.health.is_suspended(entry.host) or self._gates.budget.left <= 0:
            return None
        self._gates.budget.count_revisit()
        answer = await visit_now(self._fetcher, entry)
        is_suspended = self._gates.health.is_suspended(entry.host)
        if answer.entry.state is UrlState.QUEUED or (is_suspended and not answer.status):
            return None
        result = Result.ANSWERED if answer.status else Result(answer.entry.state)
        line = LogLine(entry.url, ReachedBy.PROBE, result, answer.entry.outcome, answer.status, answer.size)
        self._store.retry_transaction(lambda db: log.add(db, [line]))
        return answer

    def _judge(self, host: str) -> None:
        tally = self._tallies[host]
        self._unchecked.discard(host)
        ids = [suspect.visit.entry.id for suspect in tally.suspects]
        known = self._store.retry_transaction(lambda db: schedules.load(db, ids)) if ids else {}
        failed_before = {id_ for id_, schedule in known.items() if schedule.failing_since}
        for suspect in tally.suspects:
            doubt = tally.doubt(suspect, was_down=self._was_down(host))
            is_confirmed = (
                doubt is Doubt.UNCONFIRMED
                and suspect.visit.entry.id in failed_before
                and not tally.is_erratic
            )
            self.released.append(suspect.visit if doubt is None or is_confirmed else _doubted(suspect, doubt))
        tally.clear()
        if tally.is_down:
            self._down.add(host)
            self._note_outage(host, tally)
        elif tally.good and host in self._known and host not in self._down:
            del self._known[host]
            self._store.retry_transaction(lambda db: outages.end(db, host))

    def _note_outage(self, host: str, tally: HostTally) -> None:
        """After weeks without one good answer, all of the host's pages leave."""
        known = self._known.get(host)
        if known and known.given_up_at:
            if not self._store.retry_transaction(lambda db: outages.sample_pages(db, host, 1, (), now())):
                return
            known = None
        outage = Outage(host, known.since if known else now(), tally.reason)
        if known and not tally.good and (now() - known.since).total_seconds() > outages.LONGEST_FAILURE:
            outage = replace(outage, given_up_at=now())
        self._known[host] = outage
        self._store.retry_transaction(lambda db: _save(db, outage))


def _save(db: Db, outage: Outage) -> None:
    outages.save(db, outage)
    if outage.given_up_at:
        pages = outages.pages(db, outage.host)
        for id_ in pages:
            withdraw(db, id_, Withheld.GONE)
        outages.note_failing(db, outage.host, time.time() - outages.LONGEST_FAILURE)
        schedules.make_due(db, documents.copies_of(db, pages))


def _doubted(suspect: Suspect, doubt: Doubt) -> Visit:
    """The visit turned into a failure, which leaves the stored page as it is."""
    seen = suspect.visit
    what = (
        "its text was replaced"
        if suspect.evidence.sign is Sign.REPLACED
        else seen.entry.outcome or "it was not found"
    )
    outcome = f"{what}; {_REASONS[doubt]}"
    entry = replace(seen.entry, state=UrlState.POSTPONED, outcome=outcome, redirect_id=None)
    return replace(seen, entry=entry, document=None, first_hop=None, doubt=doubt)
