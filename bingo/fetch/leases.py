"""The hosts that this worker may ask. No other worker asks them, so each host's delay holds.

A host's id decides whose part it is in. The lease decides when: it passes on only once the worker
before has committed the host's last page and given it back, or has died.
"""

import math
import time
from collections.abc import Collection

from bingo.fetch.pacing import Pacer
from bingo.model.urls import host_key
from bingo.store import Store
from bingo.store.crawl import hosts, leases


class HostLeases:
    """Until `divide` is called, as it never is on SQLite, it holds all hosts."""

    def __init__(self, store: Store, pacer: Pacer) -> None:
        self.worker: int | None = None
        self._gained: list[int] = []
        self._valid_until = math.inf  # after that, the others may have taken this worker for dead
        self._store = store
        self._pacer = pacer
        self._part = (0, 1)
        self._held: set[int] = set()
        self._leaving: set[int] = set()

    @property
    def are_valid(self) -> bool:
        return time.monotonic() < self._valid_until

    @property
    def is_alone(self) -> bool:
        return self._part[1] == 1

    @property
    def is_leaving_any(self) -> bool:
        return bool(self._leaving)

    def renew(self, until: float) -> None:
        self._valid_until = until

    def take_gained(self) -> list[int]:
        """The ids of the hosts that were leased since the last call."""
        gained, self._gained = self._gained, []
        return gained

    def holds(self, host: str) -> bool:
        return self.worker is None or host_key(host) in self._held

    def divide(self, worker: int, workers: list[int]) -> bool:
        """Take one part among the workers. Returns whether the part has changed."""
        before = self.worker, self._part
        self.worker, self._part = worker, (workers.index(worker), len(workers))
        if before == (self.worker, self._part):
            return False
        known = self._held | self._leaving
        self._gained += filter(self._is_own, self._leaving)
        self._held = set(filter(self._is_own, known))
        self._leaving = known - self._held
        return True

    def extend(self) -> None:
        """Lease the hosts of this part that are new, or have become free."""
        if worker := self.worker:
            for lease in self._store.retry_transaction(lambda db: leases.take(db, worker, *self._part)):
                self._held.add(lease.host_id)
                self._gained.append(lease.host_id)
                self._pacer.wait_until(lease.host, lease.rests_until or 0)

    def claim(self, host: str) -> bool:
        """Whether a host is ours, even if no link has named it yet."""
        if not self.holds(host) and self._is_own(host_key(host)):
            self._store.retry_transaction(lambda db: hosts.add(db, [host]))
            self.extend()
        return self.holds(host)

    def give_back(self, in_use: Collection[str]) -> bool:
        """Pass on the hosts of other parts, with their delays. Returns whether there were any."""
        free = self._leaving - set(map(host_key, [*in_use, *self._pacer.busy_hosts()]))
        if free and (worker := self.worker):
            self._store.retry_transaction(lambda db: hosts.save_waits(db, self._pacer.waits()))
            self._store.retry_transaction(lambda db: leases.give_back(db, worker, free))
            self._leaving -= free
        return bool(free)

    def _is_own(self, host_id: int) -> bool:
        part, parts = self._part
        return abs(host_id) % parts == part
