"""Live search: a user's query goes to the services that can take it, through their stored mappings."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Self

from bingo.crawl.web import Web
from bingo.errors import BingoError
from bingo.portals import registry
from bingo.portals.calls import Caller
from bingo.portals.ontologies import Ontologies
from bingo.portals.records import Catch
from bingo.project import Project
from bingo.search import syntax
from bingo.search.engine import Hit, hit
from bingo.store import cards
from bingo.store.fulltext import Words
from bingo.store.portals import Portal, State
from classifiers.tree import within
from portal_wrapping.matching import Mapping
from portal_wrapping.queries.sources import choices
from portal_wrapping.service import Role, ServiceError, Type, Values
from portal_wrapping.submission import filled

MOST_PORTALS = 10
MOST_FIELDS = 12

_FIELD = re.compile(r"([^\W\d][\w -]*)=(.+)")


@dataclass(frozen=True)
class Question:
    words: str
    fields: Values

    @classmethod
    def of(cls, arguments: Sequence[str]) -> Self:
        """An argument such as "actor=Meryl Streep" is a field."""
        found = [_FIELD.fullmatch(argument) for argument in arguments]
        words = (argument for argument, field in zip(arguments, found, strict=True) if not field)
        return cls(" ".join(words), tuple((field[1], field[2].strip()) for field in found if field))

    @property
    def text(self) -> str:
        """For the index, which has no fields, and so no use for a range."""
        return " ".join([self.words, *(value for _, value in self.fields if ".." not in value)]).strip()


@dataclass(frozen=True)
class Failure:
    portal: str
    message: str


@dataclass(frozen=True)
class Answer:
    hits: Sequence[Hit]
    asked: Sequence[str]  # the portals' names
    failures: Sequence[Failure]

    @property
    def problems(self) -> list[str]:
        if not self.asked:
            return ["No approved portal has parameters for this search."]
        return [failure.message for failure in self.failures]

    def beyond(self, shown: Sequence[Hit]) -> list[Hit]:
        """Without what has been shown, and with each URL once."""
        seen, fresh = {each.document.url or each.document.id for each in shown}, []
        for each in self.hits:
            if (mark := each.document.url or each.document.id) not in seen:
                seen.add(mark)
                fresh.append(each)
        return fresh


def translate(question: Question, portal: Portal, mapping: Mapping) -> Values | None:
    """The arguments that ask a portal the question; None if it has no parameter for some part of it."""
    values = {}
    for name, value in question.fields:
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
    if words := syntax.sought(question.words):
        options = (mapping.value(words), mapping.keywords(words))
        if not (match := next((each for each in options if each and each.parameter not in values), None)):
            return None
        values[match.parameter] = match.value or words
    return tuple(sorted(values.items()))


class LiveSearch:
    """Keeps its sessions, model and ontologies from one search to the next."""

    def __init__(self, web: Web) -> None:
        self.project = web.project
        self.caller = Caller(web)
        self._web = web

    @cached_property
    def _ontologies(self) -> Ontologies:
        return Ontologies(self.project, self._web)

    async def ask(self, question: Question, in_topics: Sequence[str], seconds: float) -> Answer:
        """All portals are asked at once, and each has `seconds` to answer. Their records take turns."""
        words = syntax.parse([question.text], self.project.analyzer)
        paths = list(map(self.project.topic, in_topics))
        calls = await self._matching(question, paths)
        answers = await asyncio.gather(*(self._call(portal, values, seconds) for portal, values in calls))
        caught = (each for each in answers if not isinstance(each, Failure))
        ids = {each.stored.id: None for each in chain.from_iterable(zip_longest(*caught)) if each}
        hits = await asyncio.to_thread(self._hits, ids, words, paths)
        return Answer(
            hits, [portal.name for portal, _ in calls], [a for a in answers if isinstance(a, Failure)]
        )

    async def _matching(self, question: Question, in_topics: Sequence[str]) -> list[tuple[Portal, Values]]:
        portals, ontologies = await asyncio.to_thread(lambda: (usable(self.project), self._ontologies))
        calls: list[tuple[Portal, Values]] = []
        for portal in portals:
            if len(calls) < MOST_PORTALS and _covers(portal.topics, in_topics):
                values = translate(question, portal, await ontologies.mapping(portal))
                calls += [(portal, values)] if values else []
        return calls

    async def _call(self, portal: Portal, values: Values, seconds: float) -> list[Catch] | Failure:
        try:
            return await asyncio.wait_for(self.caller.call(portal, values), seconds)
        except TimeoutError:
            return Failure(
                portal.name, f"The portal {portal.name} did not answer within {seconds:g} seconds."
            )
        except BingoError as error:
            return Failure(portal.name, str(error))

    def _hits(self, ids: Collection[int], words: Words, in_topics: Sequence[str]) -> list[Hit]:
        analyzer = self.project.analyzer
        with self.project.store.transaction() as db:
            found = [each for each in cards.load(db, ids) if _covers(each.topics, in_topics)]
        kept = [each for each in found if not syntax.excludes(words, f"{each.title}\n{each.text}", analyzer)]
        matcher = syntax.matcher(words, analyzer)
        return [hit(each, matcher, 1 / rank) for rank, each in enumerate(kept, 1)]


def usable(project: Project) -> list[Portal]:
    """The portals that a live search may ask. Those that are known to serve a topic come first."""
    ranked = sorted(registry.ranked(project), key=lambda portal: not portal.topics)
    return [one for one in ranked if registry.state(project, one) is State.APPROVED and not one.suspended]


def form_fields(project: Project) -> dict[str, list[str]]:
    """The fields that the portals can be asked for, the commonest first, each with any values they offer."""
    inputs = [each for portal in usable(project) for each in portal.service.with_role(Role.FILTER)]
    offered: dict[str, dict[str, None]] = {
        name: {} for name, _ in Counter(each.meaning for each in inputs).most_common(MOST_FIELDS)
    }
    for each in inputs:
        if each.meaning in offered and each.type is Type.ENUMERATION:
            offered[each.meaning] |= {option.label or option.value: None for option in choices(each)}
    return {name: list(values) for name, values in offered.items()}


def _covers(topics: Sequence[str], wanted: Sequence[str]) -> bool:
    return all(any(within(topic, path) for topic in topics) for path in wanted)
