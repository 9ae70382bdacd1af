"""Cuts pages into candidate records, one around each member of a series of similar elements."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from statistics import median_low

from portal_wrapping.wrappers.pages.dom import ITEMS, ancestry, is_small
from portal_wrapping.wrappers.pages.page import BLOCKS, Element, Page

Series = Mapping[Page, Sequence[Element]]

_MAX_SPAN = 12  # siblings in one record


@dataclass(frozen=True)
class Region:
    """A candidate record: adjacent sibling `elements`. The first contains `lead`, the series' member."""

    page: Page
    lead: Element
    elements: tuple[Element, ...]

    @property
    def parent(self) -> Element | None:
        return self.elements[0].getparent()


def cut(series: Series, novelty: Mapping[Element, float]) -> list[Region]:
    tops = {page: _tops(members) for page, members in series.items() if len(members) > 1}
    heights = [ancestry(lead).index(top) for found in tops.values() for lead, top in found.items()]
    for page, members in series.items():
        if len(members) == 1:
            around = ancestry(members[0])
            height = sorted(heights)[len(heights) // 2] if heights else _lone_height(around, novelty)
            tops[page] = {members[0]: around[: height + 1][-1]}
    starts = {top for found in tops.values() for top in found.values()}
    followers = {
        top: list(takewhile(lambda sibling: sibling not in starts, islice(top.itersiblings(), _MAX_SPAN)))
        for top in starts
    }
    neighbours = (pair for found in tops.values() for pair in pairwise(found.values()))
    gaps = [len(followers[first]) for first, second in neighbours if first.getparent() is second.getparent()]
    span = sorted(gaps)[len(gaps) * 9 // 10] if gaps and median_low(gaps) > 0 else 0
    return [
        Region(page, lead, (top, *_belonging(top, followers[top], span)))
        for page in series
        for lead, top in tops[page].items()
    ]


def _tops(members: Sequence[Element]) -> dict[Element, Element]:
    """For each member, its highest ancestor that holds no other member, capped near the usual height."""
    holders = Counter(ancestor for member in members for ancestor in ancestry(member))
    alone = {member: list(takewhile(lambda e: holders[e] == 1, ancestry(member))) for member in members}
    usual = median_low(map(len, alone.values()))
    return {member: chain[: usual + 2][-1] for member, chain in alone.items() if chain}


def _lone_height(around: Sequence[Element], novelty: Mapping[Element, float]) -> int:
    """How many levels above its lead a record's top element is, if it has no neighbour to compare with."""
    near = list(takewhile(lambda element: element.tag not in ("body", "form", "main"), around[:5]))
    items = (height for height, element in enumerate(near) if element.tag in ITEMS and is_small(element))
    fuller = (h for h, e in enumerate(near) if e.tag in BLOCKS and novelty[e] > novelty[near[0]])
    return next(items, next(fuller, 0))


def _belonging(top: Element, followers: list[Element], span: int) -> list[Element]:
    """The siblings after a record's first element that belong to it too, as a <dd> does to its <dt>."""
    return list(takewhile(lambda e: e.tag == "dd", followers)) if top.tag == "dt" else followers[:span]
