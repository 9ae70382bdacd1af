"""The best part of the stored frontier, held in memory and ranked again after each batch."""

from collections.abc import Collection, Iterable, Mapping, Set

import numpy as np

from bingo.crawl.ranking import Ranking
from bingo.crawl.recording import Discovery
from bingo.crawl.traps import Shape, Traps, shape_of
from bingo.filing import Filer
from bingo.learning.embeddings import embedder
from bingo.project import Project
from bingo.store import Db, documents, frontier, links
from bingo.store.frontier import Place, Reach, State
from classifiers.focus import BreadthFirst, Candidates, Focused, Paper, Strategy
from classifiers.neighbourhood import Neighbourhood

WINDOW = 6000  # places taken from the store at a time
LARGEST_BATCH = 100
_RECENT_PAGES = 1500
_MOST_LINKS = 300_000


def strategy_of(project: Project) -> Strategy:
    name = project.settings.crawl.strategy
    if name == "focused":
        return Focused(learning=project.settings.learning.links)
    return Paper() if name == "paper" else BreadthFirst()


class Frontier:
    """A window on the frontier, under one model. When it is spent or outgrown, a new one takes its place."""

    def __init__(
        self, filer: Filer, strategy: Strategy, reach: Reach, traps: Traps, away: Collection[int] = ()
    ) -> None:
        """`away` has the places that are being fetched."""
        project = filer.project
        self._filer = filer
        self._strategy = strategy
        self._reach = reach
        self._topics = filer.sought
        describe = project.wordnet.describe if project.wordnet and isinstance(strategy, Focused) else None
        self._graph = Neighbourhood(filer.model, self._topics, describe, embedder(project))
        self._taken = set(away)
        self._traps = traps
        self._shapes: dict[int, Shape] = {}
        self._places: dict[int, Place] = {}
        traps.forget()
        with project.store.transaction() as db:
            self._admit(db, frontier.best(db, reach, WINDOW))
            referrers = {place.referrer_id for place in self._places.values() if place.referrer_id}
            relevance = documents.relevance(db, referrers.union(documents.recent(db, _RECENT_PAGES)))
            known = frontier.places(db, relevance) | self._places
            finders = {id_: place.referrer_id for id_, place in known.items()}
            wanted = self._places.keys() | relevance.keys() | self._taken
            citations = [link for link in links.leaving(db, relevance) if link.target in wanted]
            self._graph.add_titles(documents.titles(db, relevance))
        ids = [filer.topic_ids[topic] for topic in self._topics]
        self._graph.add_pages({page: [row.get(id_, 0.0) for id_ in ids] for page, row in relevance.items()})
        self._graph.add_links(sorted(citations, key=lambda link: finders.get(link.target) != link.source))
        self._loaded_links = self._graph.size
        self._rank()

    def __len__(self) -> int:
        return len(self._places)

    @property
    def is_outgrown(self) -> bool:
        grown = self._graph.size - self._loaded_links
        return len(self._taken) > WINDOW // 3 or len(self._places) > 3 * WINDOW or grown > _MOST_LINKS

    @property
    def batch(self) -> int:
        """How many pages may be fetched on one ranking, so that ranking costs each page about the same."""
        cells = self._graph.size + len(self._places) * len(self._topics)
        return min(max(cells // 2500, 4), LARGEST_BATCH)

    def absorb(
        self,
        db: Db,
        confidences: Mapping[int, Mapping[str, float]],
        discovery: Discovery,
        more: Iterable[Place] = (),
    ) -> None:
        """Take in a batch: how each visit turned out, the new links, and `more` places that have none."""
        self._graph.add_pages({id_: [c.get(t, 0.0) for t in self._topics] for id_, c in confidences.items()})
        wanted = {id_ for id_, place in discovery.targets.items() if place.state in links.TELLING}
        self._graph.add_links([link for link in discovery.citations if link.target in wanted])
        self._admit(db, [*discovery.targets.values(), *more])
        for id_ in confidences:
            self._places.pop(id_, None)  # reached through a redirect
        self._strategy.learn(self._graph, list(confidences))
        self._rank()

    def _admit(self, db: Db, found: Iterable[Place]) -> None:
        waiting = {p.id: p for p in found if p.state is State.QUEUED and self._reach.covers(p)}
        places = {id_: place for id_, place in waiting.items() if id_ not in self._taken}
        new = {id_: place.url for id_, place in places.items() if id_ not in self._shapes}
        self._places |= places
        self._shapes |= {id_: shape_of(url) for id_, url in new.items()}
        self._traps.recall(db, {self._shapes[id_] for id_ in new})
        self._traps.recall_sessions(db, new.values())

    def drop(self, host: str) -> None:
        """Leave a host's places to a later window."""
        self._ranking.drop(host)
        self._places = {id_: place for id_, place in self._places.items() if place.host != host}

    def _rank(self) -> None:
        self._ranked = list(self._places.values())
        depths, tunnels = [p.depth for p in self._ranked], [p.tunnel for p in self._ranked]
        priorities = self._strategy.priorities(self._graph, Candidates(list(self._places), depths, tunnels))
        shapes = [self._shapes[id_] for id_ in self._places]
        trust = {shape: self._traps.trust(shape) for shape in set(shapes)}
        factors = np.array([trust[shape] for shape in shapes])
        hosts = [place.host for place in self._ranked]
        self._ranking = Ranking(priorities.max(axis=1) * factors, priorities.argmax(axis=1), hosts)

    def pop(self, busy: Set[str], slow: Set[str], requests_left: int) -> Place | None:
        """The best place on a ready host. Busy hosts are worth a wait, unless they are also slow."""
        if not self._places or self._ranking.hosts <= busy:
            return None
        position = self._ranking.take(self._strategy.urgency(len(self._topics)), busy, slow, requests_left)
        if position is None:
            return None
        place = self._ranked[position]
        self._strategy.chose(place.id, position, int(self._ranking.topics[position]))
        self._taken.add(place.id)
        return self._places.pop(place.id)

    def save(self) -> None:
        """Store the priorities, by which the next window is chosen."""
        ranking = zip(self._ranked, self._ranking.topics.tolist(), self._ranking.priorities.tolist(), strict=True)
        waiting = {place.id: (self._topics[t], p) for place, t, p in ranking if place.id in self._places}
        self._filer.project.store.insist(lambda db: frontier.rank(db, waiting))
