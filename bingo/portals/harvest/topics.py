"""Portals by topic: each topic's queries, and whether a portal's answers fit it."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.learning.record_classifier import RecordClassifier, examples
from bingo.model.document import StoredDocument
from bingo.model.urls import host_of
from bingo.portals.ontologies import Ontologies
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal
from classifiers.terms import words
from classifiers.tree import within
from portal_wrapping.matching import Mapping, Match
from portal_wrapping.queries import PortalQuery, QuerySource, listed
from portal_wrapping.service import Type, Values

_TERMS = 60
_WIDENED_TERMS = 10
_RELATED_WORDS = 60
_PROBES = 24  # queries without a fitting answer that a portal gets, shared among the topics
_PROBES_A_TOPIC = (2, 6)
_MIN_FITTING = 3
_FITTING_SHARE = 0.3
_MIN_TOPIC_SCORE = 0.35


@dataclass(frozen=True)
class TopicWords:
    topic: str
    names: Sequence[str]  # its own name, and its query
    terms: Sequence[str]
    related: Sequence[str]


async def topic_words(classifier: TopicClassifier, ontologies: Ontologies) -> list[TopicWords]:
    """For the topics that have none below them."""
    found = []
    for topic in filter(classifier.project.tree.is_leaf, classifier.model.topics):
        names, terms = await asyncio.to_thread(_own_words, classifier, topic)
        best = terms[:_WIDENED_TERMS]
        ontology = await ontologies.combined(dict.fromkeys(best, best))
        related = await asyncio.to_thread(ontology.widen, best)
        found.append(TopicWords(topic, names, terms, list(related)[:_RELATED_WORDS]))
    return found


def _own_words(classifier: TopicClassifier, topic: str) -> tuple[list[str], list[str]]:
    project = classifier.project
    query = next((each.query for each in project.settings.topic if each.path == topic), "")
    spellings = project.analyzer.spellings(query) | project.spellings(examples(project, topic))
    distinctive = [spellings[term] for term in classifier.model.top_terms(topic, _TERMS) if term in spellings]
    name = topic.rpartition("/")[2].lower()
    typed = [word for word in words(query) if project.analyzer.term(word)]
    terms = dict.fromkeys([*distinctive[:2], name, *typed, *distinctive])
    return [name, query], [term for term in terms if len(term) > 2 and not term.isdigit()]


class TopicFit:
    """One portal's fit to the topics. A topic that is an option of a menu is asked for by that alone."""

    def __init__(
        self, classifier: RecordClassifier, portal: Portal, mapping: Mapping, wanted: Sequence[TopicWords]
    ) -> None:
        self.served = set(portal.topics)
        self.first_model_id = classifier.classifier.version.first_id
        self._records, self._portal, self._mapping, self._wanted = classifier, portal, mapping, wanted
        self._options = {each.topic: match for each in wanted if (match := self._option(each))}
        rules, host = classifier.classifier.rules, host_of(portal.service.action)
        self._ruled = (
            rules.topics if portal.invited else rules.topics_on(host)
        )  # whose rules may fit its records
        self._seen: Counter[str] = Counter()
        self._fitting: Counter[str] = Counter()

    @property
    def is_broad(self) -> bool:
        """Whether to try queries that name no topic: a rule may fit, words have worked, or none can."""
        has_queries = self._options or self._mapping.keywords("")
        may_fit = self._ruled or self.served - self._options.keys()
        return bool(may_fit or (self._wanted and not has_queries))

    @property
    def listed_queries(self) -> list[Values]:
        """For the menu options that stand for a topic."""
        return list(dict.fromkeys(map(_values, self._options.values())))

    def sources(self) -> list[QuerySource]:
        least, most = _PROBES_A_TOPIC
        probes = min(max(_PROBES // max(len(self._wanted), 1), least), most)
        found = []
        for each in self._wanted:
            if option := self._options.get(each.topic):
                found.append(listed("the topic's option", [_values(option)], each.topic))
                continue
            served = each.topic in self.served
            tries = most if served else probes
            found.append(listed("the topic's terms", self._queries(each.terms), each.topic, tries))
            if served:
                found.append(listed("related words", self._queries(each.related), each.topic))
        return found

    def listing(self, query: PortalQuery, batch: Sequence[StoredDocument]) -> list[int]:
        """The ids of the topics that a query asks for by menu, if its records confirm that."""
        classifier = self._records.classifier
        for topic, option in list(self._options.items()):
            if query.values == _values(option) and topic not in self.served:
                if batch and self._records.topic_score(batch, topic) >= _MIN_TOPIC_SCORE:
                    self._serve(topic)
                else:
                    del self._options[topic]
        asked = (topic for topic, option in self._options.items() if _values(option)[0] in query.values)
        return [classifier.topic_ids[topic] for topic in asked if topic in self.served]

    def note(self, query: PortalQuery, verdicts: Sequence[Verdict]) -> None:
        for topic in set(self._ruled) - self.served:
            if any(within(filing.topic, topic) for each in verdicts for filing in each.filings):
                self._serve(topic)
        for topic in [query.topic] if query.topic else [each.topic for each in self._wanted]:
            self._seen[topic] += len(verdicts)
            self._fitting[topic] += sum(
                any(within(f.topic, topic) for f in each.filings) for each in verdicts
            )
            if topic not in self.served and self._fitting[topic] >= max(
                _MIN_FITTING, _FITTING_SHARE * self._seen[topic]
            ):
                self._serve(topic)

    def note_page(self, query: PortalQuery, verdict: Verdict) -> None:
        """A whole result page stands for several records."""
        self.note(query, [verdict] * _MIN_FITTING)

    def _serve(self, topic: str) -> None:
        self.served.add(topic)
        classifier = self._records.classifier
        topic_id = classifier.topic_ids[topic]
        classifier.project.store.retry_transaction(lambda db: portals.serve(db, self._portal.id, topic_id))

    def _option(self, wanted: TopicWords) -> Match | None:
        for match in filter(None, map(self._mapping.value, wanted.names)):
            if (
                match.is_equivalent
                and self._portal.service.parameter(match.parameter).type is Type.ENUMERATION
            ):
                return match
        return None

    def _queries(self, terms: Sequence[str]) -> list[Values]:
        """Each term goes to the parameter of which it is a value, and then to the box for any words."""
        found = (find(term) for term in terms for find in (self._mapping.value, self._mapping.keywords))
        return list(dict.fromkeys(_values(match) for match in found if match))


def _values(match: Match) -> Values:
    return ((match.parameter, match.value or ""),)
