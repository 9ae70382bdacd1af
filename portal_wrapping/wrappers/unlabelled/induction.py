"""Induces a wrapper from unlabelled result pages, using discovered records as the labels."""

from collections.abc import Sequence

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.induction import Method, from_marks
from portal_wrapping.wrappers.pages.dom import own_texts
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Page, parse_all
from portal_wrapping.wrappers.unlabelled.discovery import find_records
from portal_wrapping.wrappers.unlabelled.naming import STANDARD, list_fields, name_fields
from portal_wrapping.wrappers.wrapper import Wrapper


def induce_unlabelled(pages: Sequence[str], empty: str | None = None, method: Method = "context") -> Wrapper:
    """`empty` is the site's page for a query without hits. Its text is treated as boilerplate."""
    blank = Page(empty or "")
    marked = [page for page in discover(parse_all(dict.fromkeys(pages)), blank) if page.records]
    if not marked:
        raise WrapperError("No records were found: nothing on these pages looks like a list of results.")
    labels = dict.fromkeys(mark.label for page in marked for mark in page.marks())
    fields = [*(f for f in STANDARD if f in labels), *(f for f in labels if f not in STANDARD)]
    lists = list_fields([record for page in marked for record in page.records])
    return from_marks([*marked, MarkedPage(blank, [])], fields, lists, method, listing=True)


def discover(pages: Sequence[Page], blank: Page) -> list[MarkedPage]:
    fixed = {text for element in blank.order for text in own_texts(element)}
    regions = find_records(pages, lambda _, text: text in fixed, alone=bool(fixed))
    marked = {page: MarkedPage(page, []) for page in pages}
    for region, marks in zip(regions, name_fields(regions), strict=True):
        if marks:
            marked[region.page].records.append(sorted(marks, key=lambda m: region.page.position(m.slot)))
    return list(marked.values())
