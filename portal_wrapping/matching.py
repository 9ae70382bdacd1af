"""Maps words to a service's parameters and values, directly or through the ontology."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import Stemmer

from ontology import ConceptGraph, Ontology, Relation, RelationKind, concept
from portal_wrapping.forms import words
from portal_wrapping.queries.sources import choices, text_fields
from portal_wrapping.service import Parameter, Role, Service, Type

DIRECT = "direct"

_OPTION_WEIGHT = 0.9
_MIN_WEIGHT = 0.45
_MAX_NAMES_WIDENED = 40
_MAX_OPTIONS_WIDENED = 100  # of a menu
_MAX_WIDENED = 250  # names and options together
_MAX_RELATED = 30  # of an option; a parameter keeps all of its instances


@dataclass(frozen=True, slots=True)
class Match:
    """A term that names a parameter, or that is a value for it."""

    term: str
    parameter: str
    value: str | None
    weight: float
    how: str  # DIRECT, or the ontology relation that led to it

    @property
    def is_equivalent(self) -> bool:
        return self.how == DIRECT or self.how.startswith(RelationKind.SYNONYM)


def concepts(service: Service) -> dict[str, list[str]]:
    """The names and enumeration values of a service, each with the context that chooses its sense."""
    parameters = _meaningful(service)[:_MAX_NAMES_WIDENED]
    names = [parameter.meaning for parameter in parameters]
    room = _MAX_WIDENED - len(names)
    found: dict[str, list[str]] = {}
    for parameter in parameters:
        labels = _labels(parameter)[:_MAX_OPTIONS_WIDENED]
        found |= {label: [parameter.meaning, *labels[:30]] for label in labels[:room]}
        room = max(room - len(labels), 0)
        found[parameter.meaning] = [*names, *labels[:30]]
    return found


def index(service: Service, ontology: Ontology) -> list[Relation]:
    """What a service adds to the ontology index: its concepts and values, and their related words."""
    parameters = _meaningful(service)
    names = {parameter.meaning for parameter in parameters}
    relations = [
        Relation(concept(parameter.meaning), RelationKind.INSTANCE, concept(label), _OPTION_WEIGHT)
        for parameter in parameters
        for label in _labels(parameter)
    ]
    for name, context in concepts(service).items():
        relations += ontology.relations(name, context)[: None if name in names else _MAX_RELATED]
    return list({(each.word, each.other): each for each in reversed(relations)}.values())


def matches(service: Service, graph: ConceptGraph) -> Iterator[Match]:
    """The whole mapping of a service, computed in advance so that using it needs no ontology."""
    for parameter in _meaningful(service):
        names = (parameter.meaning, parameter.name, parameter.label, *parameter.fields)
        for name in filter(None, dict.fromkeys(map(concept, names))):
            yield Match(name, parameter.name, None, 1.0, DIRECT)
        yield from _related_to_name(parameter, graph)
        for option in choices(parameter) if parameter.type is Type.ENUMERATION else ():
            yield Match(concept(option.label or option.value), parameter.name, option.value, 1.0, DIRECT)
            for each in graph.relations(option.label):
                if each.kind is not RelationKind.HYPERNYM and each.weight >= _MIN_WEIGHT:
                    yield Match(each.other, parameter.name, option.value, each.weight, _how(each))


def _related_to_name(parameter: Parameter, graph: ConceptGraph) -> Iterator[Match]:
    related = [each for each in graph.relations(parameter.meaning) if each.weight >= _MIN_WEIGHT]
    has_instances = any(each.kind is RelationKind.INSTANCE for each in related)
    value_kind = RelationKind.INSTANCE if has_instances else RelationKind.HYPONYM
    options = set(map(concept, _labels(parameter)))
    for each in related:
        if each.kind is not RelationKind.INSTANCE and each.other not in options:
            yield Match(each.other, parameter.name, None, each.weight, _how(each))
        if parameter.type is Type.TEXT and each.kind is value_kind:
            yield Match(each.other, parameter.name, each.other, each.weight, _how(each))


def _how(relation: Relation) -> str:
    return f'{relation.kind} of "{relation.word}"'


def _meaningful(service: Service) -> list[Parameter]:
    """The inputs that have a concept. A keyword box needs a specific name, or an administrator's concept."""
    return [
        parameter
        for parameter in service.inputs
        if parameter.concept
        or parameter.role is Role.FILTER
        or (parameter.role is Role.KEYWORDS and not _is_generic(parameter.meaning))
    ]


def _is_generic(name: str) -> bool:
    return bool(words.SEARCH.search(name) or words.QUERY_NAME.fullmatch(name))


def _labels(parameter: Parameter) -> list[str]:
    options = choices(parameter) if parameter.type is Type.ENUMERATION else []
    return [option.label for option in options if concept(option.label)]


class Mapping:
    """Looks up terms, whatever their inflection, in the matches of one service."""

    def __init__(self, service: Service, found: Iterable[Match], language: str = "english") -> None:
        self._service = service
        self._stemmer = Stemmer.Stemmer(language)
        self._names: dict[str, Match] = {}
        self._values: dict[str, Match] = {}
        for match in sorted(found, key=lambda match: -match.weight):
            (self._names if match.value is None else self._values).setdefault(self._key(match.term), match)

    def parameter(self, name: str) -> Match | None:
        """The parameter that a field of a user's query, such as "actor", stands for."""
        return self._names.get(self._key(name))

    def value(self, term: str) -> Match | None:
        """The parameter of which a term is an option, an instance or a year."""
        years = [each for each in self._service.inputs if each.quantity == "year" and not each.options]
        if years and words.A_YEAR.fullmatch(term):
            return Match(term, years[0].name, term, 1.0, DIRECT)
        return self._values.get(self._key(term))

    def keywords(self, text: str) -> Match | None:
        """A match that puts the text in the box most likely to be a keyword search."""
        boxes = text_fields(self._service)
        return Match(text, boxes[0].name, text, _MIN_WEIGHT, "search words") if boxes else None

    def _key(self, term: str) -> str:
        return " ".join(self._stemmer.stemWords(concept(term).split()))
