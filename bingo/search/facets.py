"""How a search's hits are spread over topics, hosts, types, languages, years and the values of fields."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from heapq import nsmallest
from typing import Any

from bingo.extract import READERS
from bingo.model.records import is_prose
from bingo.project import Project
from bingo.search import counting, filtering
from bingo.search.engine import Results
from bingo.search.query import Query
from bingo.store import Db
from bingo.store.search import facets
from bingo.store.search.facets import Among

MAX_VALUES = 20
MAX_FIELDS = 8

_TYPES = {media_type: name for name, reader in READERS.items() for media_type in reader.media_types}
_NOT_COUNTED = ("title", "url", "doi", "year")

Counts = Mapping[str, int]


@dataclass(frozen=True)
class Facets:
    """Topics are in the tree's order, years with the latest first, and all else with the commonest first."""

    counted: int  # how many hits
    topic: Counts
    host: Counts
    type: Counts
    language: Counts
    year: Counts
    fields: Mapping[str, Counts]
    sortable: tuple[str, ...]  # the fields that the hits have


def facets_of(project: Project, results: Results) -> Facets:
    """They count all hits, or only the best where there are `more` than `results.total`."""
    with project.store.transaction() as db:
        topics = counting.by_topic(project, db, results._among)
        counts = counting.cached(project, db, facets.by_properties, results._among)
        values = _by_field(project, db, results._among)
    names = [*values, *(name for hit in results.hits for name in hit.document.values)]
    return Facets(
        counts.hosts.total(),
        {topic: count for topic, count in topics.items() if count},
        _commonest(counts.hosts),
        _commonest(_types(counts.media_types)),
        _commonest(counts.languages),
        _years(counts.years),
        _telling(values),
        tuple(sorted(set(names) - {"url", "snippet", "description", "keywords", "doi"})),
    )


def topic_counts(project: Project, query: Query) -> dict[str, int]:
    """The number of documents in and below each topic that pass a query's filters."""
    with project.store.transaction() as db:
        return counting.by_topic(project, db, filtering.filters_of(project, db, query))


def _types(media_types: Mapping[str | None, int]) -> Counter[str | None]:
    counts = Counter[str | None]()
    for media_type, count in media_types.items():
        counts[_TYPES.get(media_type) if media_type else "record"] += count
    return counts


def _years(counts: Mapping[float | None, int]) -> dict[str, int]:
    years = sorted(
        (int(year) for year in counts if year and 0 < year <= 9999 and year % 1 == 0), reverse=True
    )
    return {str(year): counts[year] for year in years}


def _by_field(project: Project, db: Db, among: Among) -> dict[str, dict[str, int]]:
    counts = defaultdict[str, dict[str, int]](dict)
    for name, value, count in counting.cached(project, db, facets.by_value, among):
        counts[name][value] = count
    return counts


def _telling(values: Mapping[str, Counts]) -> dict[str, Counts]:
    """The fields whose commonest values cover the most hits. Not those in which each hit has its own."""
    shown = {name: _commonest(counts) for name, counts in values.items() if name not in _NOT_COUNTED}
    shared = [name for name in shown if max(shown[name].values()) > 1 or len(values[name]) < MAX_VALUES / 2]
    brief = (name for name in shared if not all(map(is_prose, shown[name])))
    best = sorted(brief, key=lambda name: (-sum(shown[name].values()), name))[:MAX_FIELDS]
    return {name: shown[name] for name in best}


def _commonest(counts: Mapping[Any, int]) -> dict[str, int]:
    best = nsmallest(MAX_VALUES, ((-count, value) for value, count in counts.items() if value))
    return {value: -count for count, value in best}
