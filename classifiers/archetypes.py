"""Choosing archetypes: a topic's most confident pages, and its authorities."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

from classifiers.hits import authorities
from classifiers.training_set import Link, TrainingSet

_MAX_PER_KIND = 30
_MAX_CONFIDENT = 200
_MIN_PROBABILITY = 0.7
_SUREST = 0.8  # of those pages. Most mistakes are among the rest, and would draw in more like them.


@dataclass(frozen=True)
class ArchetypeOptions:
    """Which kinds of archetype to use, and whether to choose them as the paper does."""

    confident: bool = True
    authorities: bool | None = None
    as_in_paper: bool = False

    def takes_authorities(self, examples: int) -> bool:
        """Unless told, only for a lone example, since beside more they lead a crawl astray."""
        return self.confident and examples == 1 if self.authorities is None else self.authorities


@dataclass(frozen=True)
class Archetype:
    page: int
    reason: str  # "confidence" or "authority"
    value: float


def choose(
    training_set: TrainingSet, sureness: Mapping[str, Mapping[int, float]], options: ArchetypeOptions
) -> dict[str, list[Archetype]]:
    """`sureness` has, for each topic, a value between 0 and 1 for each crawled page."""
    needs_links = any(options.takes_authorities(len(one.examples)) for one in training_set.by_topic.values())
    links = _links_by_page(training_set.links if needs_links else ())
    return {topic: _choose(training_set, topic, sureness, links, options) for topic in sureness}


def _links_by_page(links: Sequence[Link]) -> dict[int, list[Link]]:
    """Index each link by its source and by its target."""
    by_page = defaultdict(list)
    for link in links:
        for page in link:
            by_page[page].append(link)
    return by_page


def _choose(
    training_set: TrainingSet,
    topic: str,
    sureness: Mapping[str, Mapping[int, float]],
    links: Mapping[int, list[Link]],
    options: ArchetypeOptions,
) -> list[Archetype]:
    """Among the pages that are likely on the topic, and no likelier on a competing one."""
    rivals = [sureness[other] for other in training_set.tree.competitors(topic) if other in sureness]
    likely = {
        page: value
        for page, value in sureness[topic].items()
        if value >= 0.5 and all(value > rival.get(page, 0) for rival in rivals)
    }
    chosen: dict[int, Archetype] = {}
    if options.confident:
        sure = [page for page in likely if options.as_in_paper or likely[page] >= _MIN_PROBABILITY]
        count = _MAX_PER_KIND if options.as_in_paper else min(round(_SUREST * len(sure)), _MAX_CONFIDENT)
        for page in nlargest(count, sure, key=likely.__getitem__):
            chosen[page] = Archetype(page, "confidence", likely[page])
    if options.takes_authorities(len(training_set.by_topic[topic].examples)):
        root = {*likely, *training_set.by_topic[topic].examples}
        authority = authorities((link for page in root for link in links.get(page, ())), root)
        for page in nlargest(_MAX_PER_KIND, filter(authority.__getitem__, likely), key=authority.__getitem__):
            chosen.setdefault(page, Archetype(page, "authority", authority[page]))
    return list(chosen.values())
