"""Control queries, which must have results. They tell an empty answer from an outage."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from bingo.portals.html.session import FormSession, ResultPage
from bingo.portals.source import PortalDownError
from bingo.store.portals.portal_wrappers import SamplePage
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.results import has_more_than, says_none_found
from portal_wrapping.service import Role, Service, Type, Values

_MAX_CONTROLS = 5
NONSENSE = "qzvxkwjhgp"
COMMON_WORDS = {"english": "the", "german": "der"}


def is_search_answer(page: ResultPage) -> bool:
    """Whether a page says that the search found nothing. A notice, too, may repeat the query in its form."""
    return page.status < 400 and says_none_found(page.html)


async def page_with_results(
    session: FormSession, service: Service, reference: SamplePage, known: Sequence[Values], language: str
) -> ResultPage:
    """One that differs from the `reference`. `known` queries have had results. Raises `PortalDownError`."""
    status = 200
    queries = dict.fromkeys(chain(known, general_queries(service, language)))
    for query in islice((query for query in queries if query != reference.query), len(known) + _MAX_CONTROLS):
        page = await session.ask(query)
        status = page.status
        if status < 400 and has_more_than(page.html, reference.html, (*query, *reference.query)):
            return page
    answer = f"answers {status} to" if status >= 400 else "gives the same page for"
    raise PortalDownError(f"it {answer} every query")


def general_queries(service: Service, language: str) -> Iterator[Values]:
    yield ()
    menus = (each for each in service.with_role(Role.FILTER) if each.type is Type.ENUMERATION)
    for menu in islice(menus, 1):
        yield from islice((((menu.name, option.value),) for option in menu.options if option.value), 2)
    for box in text_fields(service)[:1]:
        yield from (((box.name, word),) for word in (COMMON_WORDS[language], "a", "1"))
