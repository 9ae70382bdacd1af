"""The services that a page offers."""

from dataclasses import dataclass
from itertools import islice

from lxml import etree

from bingo.extract.markup import parse
from bingo.model.document import ParsedDocument
from bingo.model.urls import host_of
from portal_wrapping.boxes import box_identity, is_sent_by_form, search_boxes
from portal_wrapping.describing import describe
from portal_wrapping.endpoints.services import box_service
from portal_wrapping.forms import Form, FormVerdict, Purpose, judge, read_forms
from portal_wrapping.service import Service

_A_BOX = FormVerdict(Purpose.SEARCH, "its box says that it searches, and a script runs it")


@dataclass(frozen=True)
class FormOffer:
    service: Service
    verdict: FormVerdict
    page: str
    title: str = ""  # of the page


def offers(document: ParsedDocument) -> list[FormOffer]:
    """One for each form."""
    return [FormOffer(describe(one), judge(one), document.url, document.title) for one in forms_of(document)]


def box_offers(document: ParsedDocument) -> list[FormOffer]:
    """For the first search box that only a script can send."""
    boxes = (box for box in search_boxes(parse(document.markup or "")) if not is_sent_by_form(box))
    return [box_offer(box, document) for box in islice(boxes, 1)]


def box_offer(box: etree._Element, document: ParsedDocument) -> FormOffer:
    service = box_service(box_identity(box, host_of(document.url)), document.url)
    return FormOffer(service, _A_BOX, document.url, document.title)


def forms_of(document: ParsedDocument) -> list[Form]:
    return read_forms(document.markup or "", document.url, document.encoding)
