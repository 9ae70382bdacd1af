"""Live search: a user's query goes to the services that can take it, through their stored mappings."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from bingo.errors import BingoError
from bingo.fetch.rendering import RenderingFetcher
from bingo.portals import registry
from bingo.portals.caller import PortalCaller
from bingo.portals.ontologies import Ontologies
from bingo.project import Project
from bingo.search import Query, field_syntax, filtering, syntax
from bingo.search.hits import Hit, hit
from bingo.search.matching import matcher_of
from bingo.search.readings import QueryReader, check_length
from bingo.store.content import documents, privacy, rejections
from bingo.store.portals.portals import Portal
from bingo.store.search import details, queries
from classifiers.tree import within
from portal_wrapping.matching import Mapping
from portal_wrapping.service import ServiceError, Type, Values
from portal_wrapping.submission import filled

MAX_PORTALS = 10


@dataclass(frozen=True)
class LiveReply:
    """One portal's answer."""

    portal: str
    ids: Sequence[int] = ()  # of its records
    has_more: bool = False
    total: int | None = None  # that it claims
    failure: str | None = None

    @property
    def count(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class LiveResults:
    hits: Sequence[Hit]
    replies: Sequence[LiveReply]
    left_out: int  # by the query's filters

    @property
    def asked(self) -> list[str]:
        return [reply.portal for reply in self.replies]

    @property
    def failures(self) -> dict[str, str]:
        return {reply.portal: reply.failure for reply in self.replies if reply.failure}

    @property
    def unfinished(self) -> dict[str, LiveReply]:
        return {reply.portal: reply for reply in self.replies if reply.has_more}

    @property
    def problems(self) -> list[str]:
        if not self.asked:
            return ["No approved portal has parameters for this search."]
        more = (
            f"The portal {name} has {each.total or 'more'} hits, and gave the first {each.count}."
            for name, each in self.unfinished.items()
        )
        filtered = [f"The filters left out {self.left_out} of the portals' hits."] if self.left_out else []
        return [*self.failures.values(), *more, *filtered]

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
    text, typed = field_syntax.in_text(query.text, lambda name: bool(mapping.parameter(name)))
    for name, value in (*query.fields, *typed):
        if name.startswith("-") or field_syntax.OR in value or not (match := mapping.parameter(name)):
            return None
        parameter, related = portal.service.parameter(match.parameter), mapping.value(value)
        if parameter.type is Type.ENUMERATION and related and related.parameter == parameter.name:
            value = related.value or value
        values[parameter.name] = value
        try:
            filled(parameter, values[parameter.name])
        except ServiceError:
            return None
    if words := syntax.plain_words(text, between_alternatives=" OR "):
        options = (mapping.value(words), mapping.keywords(words))
        if not (match := next((each for each in options if each and each.parameter not in values), None)):
            return None
        values[match.parameter] = match.value or words
    return tuple(sorted(values.items()))


class LiveSearch:
    """Keeps its sessions, model and ontologies from one search to the next."""

    def __init__(self, project: Project, fetcher: RenderingFetcher) -> None:
        self.project, self._fetcher = project, fetcher
        self.caller = PortalCaller(project, fetcher)

    @cached_property
    def _ontologies(self) -> Ontologies:
        return Ontologies(self.project, self._fetcher)

    async def ask(self, query: Query, seconds: float) -> LiveResults:
        return await self.results(await self.replies(query, seconds), query)

    async def replies(self, query: Query, seconds: float, pages: int = 1) -> list[LiveReply]:
        """All portals are asked at once, and each has `seconds` to answer."""
        check_length([*query.texts, *(value for _, value in query.fields)])
        calls = await self._matching(query, list(map(self.project.topic, query.topics)))
        return await asyncio.gather(*(self._call(portal, values, seconds, pages) for portal, values in calls))

    async def results(self, replies: Sequence[LiveReply], query: Query) -> LiveResults:
        """The portals' records take turns. They know none of bingo's filters, which are applied here."""
        turns = chain.from_iterable(zip_longest(*(reply.ids for reply in replies)))
        ids = list(dict.fromkeys(id_ for id_ in turns if id_ is not None))
        hits, left_out = await asyncio.to_thread(self._hits, ids, query)
        return LiveResults(hits, replies, left_out)

    async def _matching(self, query: Query, in_topics: Sequence[str]) -> list[tuple[Portal, Values]]:
        portals = await asyncio.to_thread(registry.usable, self.project)
        ontologies = await asyncio.to_thread(lambda: self._ontologies)
        calls: list[tuple[Portal, Values]] = []
        for portal in portals:
            if len(calls) < MAX_PORTALS and _covers(portal.topics, in_topics):
                values = translate(query, portal, await ontologies.mapping(portal))
                calls += [(portal, values)] if values else []
        return calls

    async def _call(self, portal: Portal, values: Values, seconds: float, pages: int) -> LiveReply:
        try:
            answer = await asyncio.wait_for(self.caller.answer(portal, values, pages), seconds)
        except TimeoutError:
            await self.caller.note(portal, f"it did not answer within {seconds:g} seconds")
            failure = f"The portal {portal.name} did not answer within {seconds:g} seconds."
            return LiveReply(portal.name, failure=failure)
        except BingoError as error:
            return LiveReply(portal.name, failure=str(error))
        ids = [each.stored.id for each in answer.records]
        total = answer.total if answer.total and answer.total > len(ids) else None
        return LiveReply(portal.name, ids, answer.has_more, total)

    def _hits(self, ids: Sequence[int], query: Query) -> tuple[list[Hit], int]:
        """Those that may be shown and fit the query, and how many others may be shown."""
        analyzer, paths = self.project.analyzer, list(map(self.project.topic, query.topics))
        with self.project.store.transaction() as db:
            hidden = privacy.hidden(db, ids) | rejections.among(db, ids)
            hidden |= {id_ for id_, why in documents.withholdings(db, ids).items() if why}
            found = details.load(db, [id_ for id_ in ids if id_ not in hidden])
            passing = queries.with_facts(
                db, ids, filtering.filters_of(self.project, db, replace(query, fields=()))
            )
        words = QueryReader(analyzer).read(query.texts)
        fitting = (each for each in found if each.id in passing and _covers(each.topics, paths))
        kept = [
            each
            for each in fitting
            if query.year in (None, each.values.get("year") or (each.published and each.published.year))
            and not words.excludes(f"{each.title}\n{each.text}", analyzer)
        ]
        matcher = matcher_of(words, analyzer)
        return [hit(each, matcher, 1 / rank) for rank, each in enumerate(kept, 1)], len(found) - len(kept)


def _covers(topics: Sequence[str], wanted: Sequence[str]) -> bool:
    return all(any(within(topic, path) for topic in topics) for path in wanted)
