"""The best part of the stored frontier, held in memory and ranked again after each batch."""

from collections.abc import Callable, Collection, Iterable, Mapping, Set

import numpy as np

from bingo.crawl.frontier.ranking import Ranking
from bingo.crawl.frontier.rule_priorities import RulePriorities
from bingo.crawl.traps.detector import Shape, TrapDetector, shape_of
from bingo.ingest.links import NewLinks
from bingo.learning.classifier import TopicClassifier
from bingo.model.frontier_entry import FrontierEntry, UrlState
from bingo.project.embeddings import embedder
from bingo.store import Db
from bingo.store.content import documents
from bingo.store.crawl import frontier, links
from bingo.store.crawl.frontier import FrontierFilter
from classifiers.focus import BreadthFirst, Candidates, Focused, Paper, Strategy
from classifiers.neighbourhood import Neighbourhood

WINDOW = 6000  # URLs taken from the store at a time
LARGEST_BATCH = 100
_RECENT_PAGES = 1500
_MAX_LINKS = 300_000
_SCORED_A_RUN = 200_000  # new URLs, once the window is crowded,
_SCORED_A_PAGE = 4  # or so many for each page, if that is more
_CELLS_A_PAGE = 2500  # the ranking work that may be done for each page fetched


def strategy_of(classifier: TopicClassifier) -> Strategy:
    project = classifier.project
    name = project.settings.crawl.strategy if classifier.learned_topics else "breadth-first"
    if name == "focused":
        return Focused(learning=project.settings.learning.links)
    return Paper() if name == "paper" else BreadthFirst()


class FrontierWindow:
    """A window on the frontier, under one model. When it is spent or outgrown, a new one takes its place."""

    def __init__(
        self,
        classifier: TopicClassifier,
        strategy: Strategy,
        reach: FrontierFilter,
        traps: TrapDetector,
        holds: Callable[[str], bool],
        taken: Collection[int],
        budget: int,
    ) -> None:
        """`holds` says which hosts this worker may ask, and `taken` has the URLs that are being fetched."""
        project = classifier.project
        self._classifier, self._strategy, self._reach = classifier, strategy, reach
        self._traps, self._holds = traps, holds
        self._scored_a_page = max(_SCORED_A_RUN // budget, _SCORED_A_PAGE)
        self._unranked = 0  # pages that have come since the last ranking
        self._topics, self._rules = classifier.learned_topics, RulePriorities(classifier)
        describe = project.wordnet.describe if project.wordnet and strategy.uses_link_text else None
        names_embedder = embedder(project) if strategy.uses_link_text else None
        self._graph = Neighbourhood(classifier.model, self._topics, describe, names_embedder)
        self._taken = set(taken)
        self._shapes: dict[int, Shape] = {}
        self._entries: dict[int, FrontierEntry] = {}
        traps.forget()
        project.store.retry_transaction(self._load)
        self._loaded_links = self._graph.size
        self._rank()
        self._loaded_hosts = len(self._ranking.hosts)

    def _load(self, db: Db) -> None:
        """The best URLs, the pages that found them, the latest pages, and the links among all these."""
        self._admit(db, self._own(frontier.best(db, self._reach, WINDOW)))
        self.is_whole = len(self._entries) <= WINDOW // 2  # it holds all URLs within reach
        if not (self._entries or self._taken):
            return
        referrers = {entry.referrer_id for entry in self._entries.values() if entry.referrer_id}
        relevance = documents.relevance(db, referrers.union(documents.recent(db, _RECENT_PAGES)))
        known = frontier.load(db, relevance) | self._entries
        finders = {id_: entry.referrer_id for id_, entry in known.items()}
        urls = {id_: entry.url for id_, entry in (known | frontier.load(db, self._taken)).items()}
        citations = links.among(db, relevance, urls)
        titles = documents.titles(db, [id_ for id_ in relevance if finders.get(id_) is None])
        self._graph.add_seeds({id_: (urls.get(id_, ""), title) for id_, title in titles.items()})
        ids = [self._classifier.topic_ids[topic] for topic in self._topics]
        self._graph.add_pages({page: [row.get(id_, 0.0) for id_ in ids] for page, row in relevance.items()})
        self._graph.add_links(sorted(citations, key=lambda link: finders.get(link.target) != link.source))

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def is_outgrown(self) -> bool:
        grown = self._graph.size - self._loaded_links
        return len(self._taken) > 2 * WINDOW // 3 or len(self._entries) > 3 * WINDOW or grown > _MAX_LINKS

    @property
    def is_narrowed(self) -> bool:
        """Most of its hosts are spent, and the rest cannot keep a polite crawl busy."""
        return 2 * len(self._ranking.hosts) < self._loaded_hosts and not self.is_whole

    @property
    def batch(self) -> int:
        """How many pages may be fetched on one ranking, so that ranking costs each page about the same."""
        return min(max(self._pages_a_ranking, 4), LARGEST_BATCH)

    @property
    def _pages_a_ranking(self) -> int:
        return (self._graph.size + len(self._entries) * len(self._topics)) // _CELLS_A_PAGE

    def admit(self, db: Db, confidences: Mapping[int, Mapping[str, float]], new_links: NewLinks) -> None:
        """Take in how each visit of a batch turned out, and its URLs. This may be repeated.

        A crowded window takes only those that a quick estimate ranks best. The others wait for a later one.
        """
        self._graph.add_pages({id_: [c.get(t, 0.0) for t in self._topics] for id_, c in confidences.items()})
        entries = self._own(new_links.targets.values())
        new = entries.keys() - self._shapes.keys()
        room = max(WINDOW - len(self._entries), self._scored_a_page * len(confidences))
        if len(new) > room:
            leading = [link for link in new_links.citations if link.target in new]
            for id_ in self._strategy.least_promising(self._graph, leading, room):
                if not self._rules.fits(entries[id_].url):
                    del entries[id_]
                    self.is_whole = False
        self._admit(db, entries)

    def absorb(self, visited: Collection[int], new_links: NewLinks) -> None:
        """Learn from a batch that has been admitted, and rank again, unless more is about to come."""
        wanted = {id_ for id_ in new_links.targets if id_ in self._shapes or id_ in self._graph}
        self._graph.add_links([link for link in new_links.citations if link.target in wanted])
        for id_ in visited:
            self._entries.pop(id_, None)  # reached through a redirect
        self._strategy.learn(self._graph, list(visited))
        self._unranked += len(visited)
        is_fast = len(visited) >= LARGEST_BATCH and len(self._ranking.hosts) >= LARGEST_BATCH
        if not is_fast or self._unranked >= 2 * self._pages_a_ranking:
            self._rank()

    def _own(self, found: Iterable[FrontierEntry]) -> dict[int, FrontierEntry]:
        """Those that wait for this worker, in this phase."""
        waiting = (entry for entry in found if entry.state is UrlState.QUEUED and self._reach.covers(entry))
        return {one.id: one for one in waiting if one.id not in self._taken and self._holds(one.host)}

    def _admit(self, db: Db, entries: Mapping[int, FrontierEntry]) -> None:
        new = {id_: entry.url for id_, entry in entries.items() if id_ not in self._shapes}
        self._entries |= entries
        self._shapes |= {id_: shape_of(url) for id_, url in new.items()}
        self._traps.load(db, {self._shapes[id_] for id_ in new})
        self._traps.load_sessions(db, new.values())

    def drop(self, host: str) -> None:
        """Leave a host's URLs to a later window."""
        self._ranking.drop(host)
        self._entries = {id_: entry for id_, entry in self._entries.items() if entry.host != host}

    def _rank(self) -> None:
        self._ranked, self._unranked = list(self._entries.values()), 0
        depths, tunnels = [p.depth for p in self._ranked], [p.tunnel for p in self._ranked]
        priorities = self._strategy.priorities(self._graph, Candidates(list(self._entries), depths, tunnels))
        priorities = self._rules.apply(priorities, self._ranked)
        shapes = [self._shapes[id_] for id_ in self._entries]
        factor_of = {shape: self._traps.priority_factor(shape) for shape in set(shapes)}
        factors = np.array([factor_of[shape] for shape in shapes])
        hosts = [entry.host for entry in self._ranked]
        self._ranking = Ranking(priorities.max(axis=1) * factors, priorities.argmax(axis=1), hosts)

    def pop(self, busy: Set[str], slow: Set[str], requests_left: int) -> FrontierEntry | None:
        """The best URL on a ready host. Busy hosts are worth a wait, unless they are also slow."""
        if self._entries and not self._ranking.hosts:  # only URLs that have come since the ranking are left
            self._rank()
        if not self._entries or self._ranking.hosts <= busy:
            return None
        weights = self._strategy.topic_weights(len(self._classifier.target_topics))
        position = self._ranking.take(weights, busy, slow, requests_left)
        if position is None:
            return None
        entry = self._ranked[position]
        if entry.id not in self._entries:  # a redirect has reached it since the ranking
            return self.pop(busy, slow, requests_left)
        self._strategy.on_chosen(entry.id, position, int(self._ranking.topics[position]))
        self._taken.add(entry.id)
        return self._entries.pop(entry.id)

    def save(self) -> None:
        """Store the priorities, by which the next window is chosen."""
        topics, priorities = self._ranking.topics.tolist(), self._ranking.priorities.tolist()
        ranking = zip(self._ranked, topics, priorities, strict=True)
        paths = self._classifier.target_topics
        waiting = {entry.id: (paths[t], p) for entry, t, p in ranking if entry.id in self._entries}
        self._classifier.project.store.retry_transaction(lambda db: frontier.rank(db, waiting))
