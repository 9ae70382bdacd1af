"""Live search: a user's query goes to the services that can take it, through their stored mappings."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Self

from bingo.crawl.web import Web
from bingo.errors import BingoError
from bingo.portals import registry
from bingo.portals.calls import Caller
from bingo.portals.ontologies import Ontologies
from bingo.portals.records import Catch
from bingo.search import Hit
from bingo.store import directory
from bingo.store.portals import Portal, State
from classifiers.tree import within
from portal_wrapping.matching import Mapping
from portal_wrapping.service import ServiceError, Type, Values
from portal_wrapping.submission import filled

MOST_PORTALS = 10

_FIELD = re.compile(r"([^\W\d][\w -]*)=(.+)")
_SNIPPET = 200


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
class Answer:
    hits: Sequence[Hit]
    problems: Sequence[str]

    def beyond(self, shown: Sequence[Hit]) -> list[Hit]:
        """Without what has been shown, and with each URL once."""
        seen, fresh = {hit.listing.url or hit.listing.id for hit in shown}, []
        for hit in self.hits:
            if (mark := hit.listing.url or hit.listing.id) not in seen:
                seen.add(mark)
                fresh.append(hit)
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
    if question.words:
        options = (mapping.value(question.words), mapping.keywords(question.words))
        if not (match := next((each for each in options if each and each.parameter not in values), None)):
            return None
        values[match.parameter] = match.value or question.words
    return tuple(sorted(values.items()))


async def ask_portals(web: Web, question: Question, in_topics: Sequence[str], seconds: float) -> Answer:
    """All portals are asked at once, and each has `seconds` to answer. Their records take turns."""
    calls, caller = await _matching(web, question, in_topics), Caller(web)
    problems = [] if calls else ["No approved portal has parameters for this search."]

    async def ask(portal: Portal, values: Values) -> list[Catch]:
        try:
            return await asyncio.wait_for(caller.call(portal, values), seconds)
        except TimeoutError:
            problems.append(f"The portal {portal.name} did not answer within {seconds:g} seconds.")
        except BingoError as error:
            problems.append(str(error))
        return []

    answers = await asyncio.gather(*(ask(*call) for call in calls))
    merged = {each.stored.id: each for each in chain.from_iterable(zip_longest(*answers)) if each}
    with web.project.store.transaction() as db:
        listings = [each for each in directory.listings(db, merged) if _covers(each.topics, in_topics)]
    hits = [Hit(each, merged[each.id].snippet[:_SNIPPET], 1 / rank) for rank, each in enumerate(listings, 1)]
    return Answer(hits, problems)


async def _matching(web: Web, question: Question, in_topics: Sequence[str]) -> list[tuple[Portal, Values]]:
    """Portals that are known to serve a topic come first."""
    project, ontologies, calls = web.project, Ontologies(web.project, web), []
    for portal in sorted(registry.ranked(project), key=lambda portal: not portal.topics):
        usable = registry.state(project, portal) is State.APPROVED and not portal.suspended
        if usable and _covers(portal.topics, in_topics):
            if values := translate(question, portal, await ontologies.mapping(portal)):
                calls.append((portal, values))
            if len(calls) == MOST_PORTALS:
                break
    return calls


def _covers(topics: Sequence[str], wanted: Sequence[str]) -> bool:
    return all(any(within(topic, path) for topic in topics) for path in wanted)
