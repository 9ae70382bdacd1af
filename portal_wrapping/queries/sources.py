"""Sources of queries. The planner learns which of them find new records at a portal."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from portal_wrapping.forms import Option, words
from portal_wrapping.forms.words import spaced
from portal_wrapping.queries.vocabulary import Vocabulary
from portal_wrapping.service import Parameter, Role, Service, Type, Values

_MAX_FIELDS = 6
_ALTERNATIVES = 8  # words in one query
_RECORDS_TO_LEARN_FROM = 30
# Used until records supply better words. Some portals ignore stop words, and some match parts of words.
_FIRST_WORDS = {
    "english": "the new one a time use data and world system first man e work house water 1 city red".split(),
    "german": "und neu der zeit e jahr haus welt arbeit die stadt mann 1 system wasser recht a groß".split(),
}


@dataclass(frozen=True, slots=True)
class QuerySource:
    name: str
    candidates: Callable[[], Iterable[Values]]  # the best first; those already asked are skipped
    topic: str = ""
    trials: int = 1  # queries asked before its yield counts
    max_misses: int = 6  # queries in a row without gain, before it is given up
    systematic: bool = False  # its queries cover the database with little overlap
    is_syntax: bool = False  # the portal may not take such queries, which the first one shows


def listed(name: str, queries: Sequence[Values], topic: str = "", max_misses: int = 6) -> QuerySource:
    return QuerySource(name, lambda: queries, topic, max_misses=max_misses)


def general_sources(service: Service, vocabulary: Vocabulary, language: str) -> list[QuerySource]:
    """The sources for harvesting a whole database, regardless of topic."""

    def first_words() -> Sequence[str]:
        return _FIRST_WORDS[language] if vocabulary.records < _RECORDS_TO_LEARN_FROM else ()

    boxes = text_fields(service)
    covers: dict[str, list[Values]] = {"blank": [()]}
    covers |= {f"menu {menu.name}": _each_choice(menu) for menu in menus(service)}
    sources = [replace(listed(name, queries), systematic=True) for name, queries in covers.items()]
    for box in boxes:
        first = box is boxes[0]
        sources += [
            QuerySource(
                f"first words in {box.name}", _typed(box, first_words), max_misses=15 if first else 4
            ),
            # Several are tried before any is paged through, to find the widest.
            QuerySource(
                f"frequent words in {box.name}",
                _typed(box, vocabulary.frequent),
                trials=12 if first else 1,
                max_misses=12,
            ),
            QuerySource(f"rare words in {box.name}", _typed(box, vocabulary.rare)),
        ]
    return sources + [source for box in boxes[:1] for source in _syntax_sources(box, vocabulary)]


def _syntax_sources(box: Parameter, vocabulary: Vocabulary) -> list[QuerySource]:
    """Prefixes and OR make wide queries where a portal drops common words."""

    def prefixes(length: int) -> Callable[[], list[str]]:
        return lambda: [f"{start}*" for start in vocabulary.beginnings(length)]

    def alternatives() -> list[str]:
        rare = vocabulary.rare()
        return [" OR ".join(rare[at : at + _ALTERNATIVES]) for at in range(0, len(rare) - 1, _ALTERNATIVES)]

    supplies = {"initials": prefixes(1), "prefixes": prefixes(3), "alternatives": alternatives}
    return [
        QuerySource(f"{name} in {box.name}", _typed(box, supply), max_misses=4, is_syntax=True)
        for name, supply in supplies.items()
    ]


def text_fields(service: Service) -> list[Parameter]:
    """The text boxes, keyword boxes first. A query fills only one of them."""
    boxes = [parameter for parameter in service.inputs if parameter.type is Type.TEXT]
    boxes.sort(key=lambda box: not (box.role is Role.KEYWORDS or "keyword" in box.name))
    return boxes[:_MAX_FIELDS]


def menus(service: Service) -> list[Parameter]:
    filters = service.with_role(Role.FILTER)
    return [each for each in filters if each.type is Type.ENUMERATION and choices(each)][:_MAX_FIELDS]


def choices(menu: Parameter) -> list[Option]:
    """The options that select something, without "All" or "Please choose"."""
    first = menu.options[:1]
    prompts = [each for each in first if words.MENU_PROMPT.fullmatch(spaced(each.label or each.value))]
    return [option for option in menu.options[len(prompts) :] if option.value]


def _each_choice(menu: Parameter) -> list[Values]:
    return [((menu.name, option.value),) for option in choices(menu)]


def _typed(box: Parameter, supply: Callable[[], Sequence[str]]) -> Callable[[], Iterable[Values]]:
    return lambda: (((box.name, word),) for word in supply())
