"""The synonyms in a project's ontology files."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from bingo import files
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.project.ontology_files import read_ontology
from classifiers.terms import Analyzer
from ontology import Relation, RelationKind

MAX_SYNONYMS = 8


class Synonyms:
    """Names are compared by their terms in the project's language, so that "films" finds "movie"."""

    def __init__(self, relations: Iterable[Relation], analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._names = defaultdict[tuple[str, ...], list[str]](list)
        for each in relations:
            if each.kind is RelationKind.SYNONYM:
                self._names[self._key(each.word)].append(each.other)
                self._names[self._key(each.other)].append(each.word)
        self._names.pop((), None)

    def of(self, name: str) -> list[str]:
        return self._names.get(self._key(name), [])[:MAX_SYNONYMS] if self._names else []

    def knows(self, name: str) -> bool:
        return bool(self.of(name))

    def _key(self, name: str) -> tuple[str, ...]:
        return tuple(self._analyzer.terms(name))


@lru_cache(maxsize=1)
def synonyms_of(project: Project) -> Synonyms:
    paths = (project.path(name) for name in project.settings.portals.ontologies if not is_web(name))
    relations = (each for path in paths for each in read_ontology(project, path, files.read_bytes(path)))
    return Synonyms(relations, project.analyzer)
