"""A project's ontologies, and each portal's stored mapping to them."""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from collections.abc import Mapping as Map
from functools import cached_property

from bingo import files
from bingo.fetch import Fetcher
from bingo.fetch.errors import FetchError
from bingo.model.urls import is_web, key
from bingo.portals.ontology_service import OntologyClient
from bingo.portals.registry import stored_mapping
from bingo.project import Project
from bingo.project.ontology_files import read_ontology
from bingo.store import Db
from bingo.store.portals import portal_mappings, portals
from bingo.store.portals.portals import Portal
from ontology import (
    ConceptGraph,
    DomainGraph,
    Ontology,
    Relation,
    RelationSource,
    Thesaurus,
    concept,
    find_thesaurus,
)
from portal_wrapping.matching import Mapping, concepts, index, matches
from portal_wrapping.service import ServiceError

log = logging.getLogger(__name__)


_WORDS_A_PAGE = 150  # once so many were looked up, the page's further portals wait


class Ontologies:
    """Without a `fetcher`, registered ontology services are not asked."""

    def __init__(self, project: Project, fetcher: Fetcher | None = None) -> None:
        self._project = project
        named = project.settings.portals.ontologies
        paths = (project.path(name) for name in named if not is_web(name))
        self._files = {path: files.read_bytes(path) for path in paths}
        self._domain = [
            relation for path, data in self._files.items() for relation in read_ontology(project, path, data)
        ]
        self._thesaurus = find_thesaurus() if project.settings.language == "german" else None
        self._remotes = [OntologyClient(fetcher, url) for url in named if fetcher and is_web(url)]
        self._is_whole = len(self._remotes) + len(self._files) == len(set(named))
        self._looked_up: Counter[int] = Counter()  # words, by the page that their forms stand on

    @cached_property
    def local(self) -> Ontology:
        """Slow at first: use it beside the event loop."""
        sources: list[RelationSource] = [DomainGraph(self._domain)] if self._domain else []
        sources += [self._project.wordnet] if self._project.wordnet else []
        sources += [Thesaurus(files.read_text(self._thesaurus))] if self._thesaurus else []
        return Ontology(sources)

    async def combined(self, words: Map[str, Sequence[str]]) -> Ontology:
        """All ontologies together, with what the services say of these words in their contexts."""
        answers: list[Relation] = []
        for remote in list(self._remotes) if words else ():
            try:
                answers += await remote.relations(words)
            except (FetchError, ServiceError) as error:
                log.warning("The ontology service %s is left out: %s.", remote.wsdl, str(error).rstrip("."))
                self._remotes = [other for other in self._remotes if other is not remote]
                self._is_whole = False
        return await asyncio.to_thread(lambda: Ontology([self.local, ConceptGraph(answers)]))

    async def mapping(self, portal: Portal) -> Mapping:
        """The stored one, unless the portal or the ontologies have changed."""
        is_stale = portal.mapped != await asyncio.to_thread(self._digest, portal)
        if is_stale and (words := concepts(portal.service)):
            has_room = self._looked_up[portal.page_id] < _WORDS_A_PAGE
            self._looked_up[portal.page_id] += len(words)
            await asyncio.to_thread(self._map, portal, await self.combined(words) if has_room else None)
        return await asyncio.to_thread(stored_mapping, self._project, portal)

    async def mappings(self, listed: Iterable[Portal]) -> list[Mapping]:
        return [await self.mapping(portal) for portal in listed]

    async def explain(self, word: str, context: Sequence[str]) -> list[Relation]:
        """What the ontologies and the ontology index relate a word to."""
        with self._project.store.transaction() as db:
            indexed = ConceptGraph(portal_mappings.indexed_relations(db, concept(word)))
        return Ontology([await self.combined({word: context}), indexed]).relations(word, context)

    def _map(self, portal: Portal, ontology: Ontology | None) -> None:
        """Without an ontology, only the portal's own words are mapped, and a later run does the rest."""
        relations = index(portal.service, ontology or Ontology([]))
        found = list(matches(portal.service, ConceptGraph(relations)))

        def save(db: Db) -> None:
            portal_mappings.save(db, portal.id, relations, found)
            digest = self._digest(portal) if ontology and self._is_whole else None
            portals.change(db, portal.id, mapped=digest)

        self._project.store.retry_transaction(save)

    def _digest(self, portal: Portal) -> str:
        settings = self._project.settings
        sources = (
            self._project.wordnet is None,
            self._thesaurus,
            settings.language,
            settings.portals.ontologies,
        )
        return f"{key(repr((portal.service.inputs, sources, self._files_digest))):x}"

    @cached_property
    def _files_digest(self) -> int:
        return key(repr(list(self._files.values())))
