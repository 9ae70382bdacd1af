"""The services that a page offers."""

from dataclasses import dataclass

from bingo.extract import Document
from portal_wrapping.describing import describe
from portal_wrapping.forms import Verdict, judge, read_forms
from portal_wrapping.service import Service


@dataclass(frozen=True)
class Offer:
    service: Service
    verdict: Verdict
    page: str
    title: str = ""  # of the page


def offers(document: Document) -> list[Offer]:
    """One for each form."""
    forms = [] if document.tree is None else read_forms(document.tree, document.url, document.encoding)
    return [Offer(describe(form), judge(form), document.url, document.title) for form in forms]
