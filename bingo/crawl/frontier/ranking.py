"""The order in which URLs are fetched, given which hosts are ready."""

from collections.abc import KeysView, Sequence, Set

import numpy as np

from classifiers.features import Floats, Indices

_WORTH_WAITING = 0.5
_SURELY_FETCHED = 0.1  # of the requests that are left: so many of the best URLs will get their turn


class Ranking:
    """URLs by their positions. Each host's best stands for it, so a choice looks at hosts, not URLs."""

    def __init__(self, priorities: Floats, topics: Indices, hosts: Sequence[str]) -> None:
        self.priorities, self.topics = priorities, topics
        order = np.argsort(-priorities, kind="stable")
        self._descending = priorities[order]
        self._taken = 0
        queues: dict[tuple[str, int], list[int]] = {}
        for position, topic in zip(order[::-1].tolist(), topics[order[::-1]].tolist(), strict=True):
            queues.setdefault((hosts[position], topic), []).append(position)
        self._queues = list(queues.values())  # of one host and one topic, the best last
        self._of_host: dict[str, list[int]] = {}
        for number, (host, _) in enumerate(queues):
            self._of_host.setdefault(host, []).append(number)
        self._host_of = [host for host, _ in queues]
        self._topic_of = np.array([topic for _, topic in queues], int)
        self._heads = np.array([priorities[queue[-1]] for queue in self._queues], float)

    @property
    def hosts(self) -> KeysView[str]:
        return self._of_host.keys()

    def drop(self, host: str) -> None:
        self._heads[self._of_host.pop(host, [])] = -1

    def take(self, topic_weights: Floats, busy: Set[str], slow: Set[str], requests_left: int) -> int | None:
        """The position of the best URL that is ready.

        None if a busy host has one that is worth twice as much, unless the budget will reach this one anyway.
        """
        worth = self._heads * topic_weights[self._topic_of]
        worth[self._queues_of(slow)] = -1
        best = worth.max()
        worth[self._queues_of(busy)] = -1
        number = int(worth.argmax())
        rank = min(self._taken + int(_SURELY_FETCHED * requests_left), len(self._descending) - 1)
        is_wanted = (
            worth[number] >= _WORTH_WAITING * best
            or self._heads[number] >= _WORTH_WAITING * self._descending[rank]
        )
        if worth[number] < 0 or not is_wanted:
            return None
        queue = self._queues[number]
        position = queue.pop()
        self._heads[number] = self.priorities[queue[-1]] if queue else -1
        self._taken += 1
        if not queue:
            own = self._of_host[self._host_of[number]]
            own.remove(number)
            if not own:
                del self._of_host[self._host_of[number]]
        return position

    def _queues_of(self, hosts: Set[str]) -> list[int]:
        return [number for host in hosts for number in self._of_host.get(host, ())]
