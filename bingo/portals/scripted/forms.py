"""Telling a form whose results a script makes from one that its server answers."""

from bingo.extract.shells import has_scripts
from bingo.fetch.errors import BudgetSpentError, FetchError
from bingo.portals.html.controls import COMMON_WORDS, NONSENSE
from bingo.portals.html.session import FormSession
from bingo.portals.source import RejectedError
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.results import have_same_text, says_none_found
from portal_wrapping.service import Service
from portal_wrapping.submission import Submission


async def is_scripted(session: FormSession, service: Service, language: str) -> bool:
    """Nearly every server repeats the query. Then this is free, since its source asks the same first."""
    if not (boxes := text_fields(service)):
        return False
    try:
        return await _answers_alike(session, service, boxes[0].name, language)
    except (BudgetSpentError, RejectedError):
        raise
    except FetchError:  # its source deals with failures
        return False


async def _answers_alike(session: FormSession, service: Service, box: str, language: str) -> bool:
    empty = await session.preview(((box, NONSENSE),))
    if empty.status >= 400 or NONSENSE in empty.html.lower() or not has_scripts(empty.reply.body):
        return False
    if says_none_found(empty.html):  # the server's answer, unless the form's page has it ready too
        other = await session.ask((), Submission("GET", service.page))
    else:
        other = await session.ask(((box, COMMON_WORDS[language]),))
    return have_same_text(empty.html, other.html, ())
