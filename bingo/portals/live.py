"""Live search: a user's query goes to the services that can take it, through their stored mappings."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from bingo.errors import BingoError
from bingo.fetch import Fetcher
from bingo.ingest.records import SavedRecord
from bingo.portals import registry
from bingo.portals.caller import PortalCaller
from bingo.portals.ontologies import Ontologies
from bingo.project import Project
from bingo.search import Query, syntax
from bingo.search.hits import Hit, hit
from bingo.search.matching import matcher_of
from bingo.search.readings import QueryReader, Reading, read
from bingo.store.content import documents, privacy, rejections
from bingo.store.portals.portals import Portal
from bingo.store.search import details
from classifiers.tree import within
from portal_wrapping.matching import Mapping
from portal_wrapping.service import ServiceError, Type, Values
from portal_wrapping.submission import filled

MAX_PORTALS = 10


@dataclass(frozen=True)
class LiveResults:
    hits: Sequence[Hit]
    asked: Sequence[str]  # the portals' names
    failures: dict[str, str]  # by name

    @property
    def problems(self) -> list[str]:
        if not self.asked:
            return ["No approved portal has parameters for this search."]
        return list(self.failures.values())

    def excluding(self, shown: Sequence[Hit]) -> list[Hit]:
        """Without what has been shown, and with each URL once."""
        seen, fresh = {each.document.url or each.document.id for each in shown}, []
        for each in self.hits:
            if (mark := each.document.url or each.document.id) not in seen:
                seen.add(mark)
                fresh.append(each)
        return fresh


def translate(query: Query, portal: Portal, mapping: Mapping) -> Values | None:
    """The arguments that put a query to a portal; None if it has no parameter for some part of it."""
    values = {}
    for name, value in query.fields:
        if not (match := mapping.parameter(name)):
            return None
        parameter, related = portal.service.parameter(match.parameter), mapping.value(value)
        if parameter.type is Type.ENUMERATION and related and related.parameter == parameter.name:
            value = related.value or value
        values[parameter.name] = value
        try:
            filled(parameter, values[parameter.name])
        except ServiceError:
            return None
    if words := syntax.plain_words(" ".join([*query.within, query.words])):
        options = (mapping.value(words), mapping.keywords(words))
        if not (match := next((each for each in options if each and each.parameter not in values), None)):
            return None
        values[match.parameter] = match.value or words
    return tuple(sorted(values.items()))


class LiveSearch:
    """Keeps its sessions, model and ontologies from one search to the next."""

    def __init__(self, project: Project, fetcher: Fetcher) -> None:
        self.project, self._fetcher = project, fetcher
        self.caller = PortalCaller(project, fetcher)

    @cached_property
    def _ontologies(self) -> Ontologies:
        return Ontologies(self.project, self._fetcher)

    async def ask(self, query: Query, seconds: float) -> LiveResults:
        """All portals are asked at once, and each has `seconds` to answer. Their records take turns."""
        [words] = read(query.texts, [QueryReader(self.project.analyzer)])
        paths = list(map(self.project.topic, query.topics))
        calls = await self._matching(query, paths)
        replies = await asyncio.gather(*(self._call(portal, values, seconds) for portal, values in calls))
        by_name = {portal.name: reply for (portal, _), reply in zip(calls, replies, strict=True)}
        saved = (reply for reply in replies if isinstance(reply, list))
        ids = {each.stored.id: None for each in chain.from_iterable(zip_longest(*saved)) if each}
        hits = await asyncio.to_thread(self._hits, ids, words, paths)
        failures = {name: why for name, why in by_name.items() if isinstance(why, str)}
        return LiveResults(hits, list(by_name), failures)

    async def _matching(self, query: Query, in_topics: Sequence[str]) -> list[tuple[Portal, Values]]:
        portals = await asyncio.to_thread(registry.usable, self.project)
        ontologies = await asyncio.to_thread(lambda: self._ontologies)
        calls: list[tuple[Portal, Values]] = []
        for portal in portals:
            if len(calls) < MAX_PORTALS and _covers(portal.topics, in_topics):
                values = translate(query, portal, await ontologies.mapping(portal))
                calls += [(portal, values)] if values else []
        return calls

    async def _call(self, portal: Portal, values: Values, seconds: float) -> list[SavedRecord] | str:
        """The records, or why there are none."""
        try:
            return await asyncio.wait_for(self.caller.call(portal, values), seconds)
        except TimeoutError:
            await self.caller.note(portal, f"it did not answer within {seconds:g} seconds")
            return f"The portal {portal.name} did not answer within {seconds:g} seconds."
        except BingoError as error:
            return str(error)

    def _hits(self, ids: Collection[int], words: Reading, in_topics: Sequence[str]) -> list[Hit]:
        analyzer = self.project.analyzer
        with self.project.store.transaction() as db:
            hidden = privacy.hidden(db, ids) | rejections.among(db, ids)
            hidden |= {id_ for id_, why in documents.withholdings(db, ids).items() if why}
            shown = [id_ for id_ in ids if id_ not in hidden]
            found = [each for each in details.load(db, shown) if _covers(each.topics, in_topics)]
        kept = [each for each in found if not words.excludes(f"{each.title}\n{each.text}", analyzer)]
        matcher = matcher_of(words, analyzer)
        return [hit(each, matcher, 1 / rank) for rank, each in enumerate(kept, 1)]


def _covers(topics: Sequence[str], wanted: Sequence[str]) -> bool:
    return all(any(within(topic, path) for topic in topics) for path in wanted)
