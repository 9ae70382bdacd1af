"""Cutting excluded records out of a portal's sample pages, so that what was removed is stored nowhere."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from lxml import etree

from bingo.model.records import strings
from bingo.model.urls import resolve
from bingo.settings import CrawlSettings
from bingo.store.portals.portal_wrappers import SamplePage
from bingo.store.portals.portals import Portal
from portal_wrapping.forms.addresses import base_address
from portal_wrapping.identity import without_parameters
from portal_wrapping.wrappers import Wrapper, WrapperError
from portal_wrapping.wrappers.pages.page import Page

_MAX_PARAMETERS = 10
_CUT = "excluded-record"


def is_excluded(url: str, portal: Portal, crawl: CrawlSettings) -> bool:
    """A link on a result page may carry the query, which a pattern for its record does not have."""
    bare = (
        without_parameters(url, {*portal.echoes}),
        *(without_parameters(url, {name}) for name, _ in parse_qsl(urlsplit(url).query)[:_MAX_PARAMETERS]),
    )
    return any(map(crawl.exclusion, (url, *bare)))


def without_excluded(
    samples: Sequence[SamplePage], wrapper: Wrapper, portal: Portal, crawl: CrawlSettings
) -> list[SamplePage]:
    """A sample is dropped where such a record cannot be cut out by itself."""
    if not crawl.exclude:
        return list(samples)
    cut = (
        (
            sample,
            _cut(
                sample.html,
                wrapper,
                portal.described.action,
                partial(is_excluded, portal=portal, crawl=crawl),
            ),
        )
        for sample in samples
    )
    return [replace(sample, html=html) for sample, html in cut if html]


def _cut(html: str, wrapper: Wrapper, address: str, is_unwanted: Callable[[str], bool]) -> str | None:
    try:
        page = Page(html)
        records = wrapper.mark(page)
    except WrapperError:
        return html
    base, unwanted, kept = base_address(page.root, address), set(), set()
    for marks in records:
        url = resolve(base, next(strings(wrapper.shape.nest(marks).get("url")), ""))
        elements = {mark.slot.element for mark in marks}
        if url and is_unwanted(url):
            unwanted |= elements
        else:
            kept |= elements.union(*(element.iterancestors() for element in elements))
    if not unwanted:
        return html
    if not kept or unwanted & kept:
        return None
    for element in unwanted:  # with all around it that holds no other record
        next(each for each in (element, *element.iterancestors()) if each.getparent() in kept).tag = _CUT
    etree.strip_elements(page.root, _CUT, with_tail=False)
    return etree.tostring(page.root, method="html", encoding="unicode")
