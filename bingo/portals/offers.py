"""The services that a page offers."""

from dataclasses import dataclass

from bingo.extract.markup import UnreadableError, parse
from bingo.model.document import ParsedDocument
from portal_wrapping.describing import describe
from portal_wrapping.forms import Form, FormVerdict, judge, read_forms
from portal_wrapping.service import Service


@dataclass(frozen=True)
class FormOffer:
    service: Service
    verdict: FormVerdict
    page: str
    title: str = ""  # of the page


def offers(document: ParsedDocument) -> list[FormOffer]:
    """One for each form."""
    return [FormOffer(describe(one), judge(one), document.url, document.title) for one in forms_of(document)]


def forms_of(document: ParsedDocument) -> list[Form]:
    try:
        return read_forms(parse(document.markup), document.url, document.encoding) if document.markup else []
    except UnreadableError:
        return []
