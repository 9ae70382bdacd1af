"""When a crawl retrains, and how far it may go: near the examples at first, then anywhere."""

from dataclasses import dataclass

from bingo.learning.training_set import RECENT_PAGES
from bingo.settings import CrawlSettings
from bingo.store.content.models import Phase
from bingo.store.crawl.frontier import FrontierFilter

LEARNING_DEPTH = 3
_FIRST_ROUND = 20
_GROWTH = 0.6
_LONGEST_INTERVAL = 100_000
_PAGES_A_TOPIC = 100  # training a topic takes as long as crawling about twenty


@dataclass(frozen=True)
class PhasePlan:
    settings: CrawlSettings
    seed_hosts: frozenset[str]
    budget: int
    topics: int
    only_hosts: frozenset[str] | None = None  # where no page of another host could be filed

    def reach(self, phase: Phase) -> FrontierFilter:
        depth, tunnel = self.settings.max_depth, self.settings.max_tunnel
        if self.settings.strategy == "breadth-first":
            return FrontierFilter(self.only_hosts, depth)
        if phase is Phase.LEARNING:
            depth = LEARNING_DEPTH if depth is None else min(depth, LEARNING_DEPTH)
            return FrontierFilter(self.seed_hosts, depth, tunnel)
        return FrontierFilter(self.only_hosts, depth, tunnel)

    @property
    def learning_pages(self) -> int:
        """The length of the learning phase, unless the examples' hosts run out before."""
        is_paper = self.settings.strategy == "paper"
        return min(self.budget // 4, 2000) if is_paper else min(self.budget // 10, 200)

    def interval(self, pages: int) -> int:
        """How many more pages are fetched before the next round.

        Rounds get rarer as the model settles, and where a few poor choices would cost little of the budget.
        Once a round has its full sample, training takes no more than a sixth of the time.
        """
        affordable = min(self.budget // 5, 4 * pages)
        least = _PAGES_A_TOPIC * self.topics if pages >= RECENT_PAGES else _FIRST_ROUND
        return min(max(least, int(_GROWTH * pages), affordable), _LONGEST_INTERVAL)
