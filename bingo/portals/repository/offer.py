"""Describing a repository, from its own answers."""

from bingo.fetch import Fetcher
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.model.http import Reply, Request, RequestKind
from bingo.portals.data.source import parsed
from bingo.portals.offers import FormOffer
from portal_wrapping.forms import FormVerdict, Option, Purpose
from portal_wrapping.forms.limits import MAX_OPTIONS
from portal_wrapping.oai.replies import read_identify, read_sets
from portal_wrapping.oai.requests import base_url, describe_repository, verb
from portal_wrapping.service import Service

MAX_SET_PAGES = 10

_DECLARED = FormVerdict(Purpose.SEARCH, "it is an OAI-PMH repository, which only lists its records")


async def repository_offer(fetcher: Fetcher, url: str) -> FormOffer:
    """Raises `FetchError` if there is no repository."""
    reply = await _ask(fetcher, describe_repository(base_url(url)), "Identify")
    facts, base = await parsed(reply, read_identify), base_url(reply.normalized_url)
    service = describe_repository(base, await _sets(fetcher, describe_repository(base)))
    return FormOffer(service, _DECLARED, base, facts.name)


async def _sets(fetcher: Fetcher, service: Service) -> list[Option]:
    """A repository that fails to list its sets can still be harvested whole."""
    sets, token = list[Option](), ""
    for _ in range(MAX_SET_PAGES):
        try:
            more, token = await parsed(await _ask(fetcher, service, "ListSets", token), read_sets)
        except BudgetSpentError:
            raise
        except FetchError:
            break
        sets += more
        if not token or len(sets) >= MAX_OPTIONS:
            break
    return list(dict.fromkeys(sets))[:MAX_OPTIONS]


async def _ask(fetcher: Fetcher, service: Service, name: str, token: str = "") -> Reply:
    return await fetcher.fetch(Request(verb(service, name, token).url, RequestKind.PORTALS))
