"""A wrapper from result pages alone: it labels them itself, and is induced from those labels."""

from collections.abc import Sequence

from portal_wrapping.wrappers.columns import name_fields
from portal_wrapping.wrappers.discovery import find_records, own_texts
from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.induction import Method, from_marks
from portal_wrapping.wrappers.marks import Mark, MarkedPage
from portal_wrapping.wrappers.page import Page
from portal_wrapping.wrappers.wrapper import Wrapper


def induce_unlabelled(pages: Sequence[str], empty: str | None = None, method: Method = "context") -> Wrapper:
    """`empty` is the site's answer to a query that finds nothing: what it shows is no record."""
    parsed = [Page(html) for html in dict.fromkeys(pages)]
    blank = Page(empty or "")
    fixed = {text for element in blank.order for text in own_texts(element)}
    regions = find_records(parsed, fixed.__contains__)
    records: dict[Page, list[list[Mark]]] = {}
    fields: dict[str, None] = {}
    for region, marks in zip(regions, name_fields(regions), strict=True):
        if marks:
            fields |= dict.fromkeys(mark.label for mark in marks)
            records.setdefault(region.page, []).append(
                sorted(marks, key=lambda m: region.page.position(m.slot))
            )
    if not records:
        raise WrapperError("No records were found: nothing on these pages looks like a list of results.")
    marked = [MarkedPage(page, found) for page, found in records.items()]
    return from_marks([*marked, MarkedPage(blank, [])], list(fields), set(), method)
