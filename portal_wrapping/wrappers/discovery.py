"""Finds the records of result pages that nobody labelled.

Texts that lie alike form a series. Every series cuts the pages into would-be records, one for each member.
The best cut has records that are full of text which the other pages lack, each led by something like a title.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from statistics import mean, median

from portal_wrapping.wrappers.page import BLOCKS, HEADINGS, Element, Page, Slot, lineage, own_texts, tag, tidy

_FURNITURE = re.compile(
    r"\b(nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pagination|pager|facets?)\b"
)
_MUTE = frozenset({"head", "select", "button", "label", "nav", "footer", "aside", "textarea", "thead", "th"})
_MAX_SERIES = 40
_MAX_SPAN = 12  # siblings in one record
_FULL = 300  # characters; more text does not make a record more of a record


IsFixed = Callable[[Element, str], bool]  # whether one of an element's own texts is the template's


@dataclass(frozen=True)
class Region:
    """A record: neighbouring siblings, and the element in them that showed it to be one."""

    page: Page
    lead: Element
    elements: tuple[Element, ...]


class Novelty:
    """How much text each element holds that is not the template's."""

    def __init__(self, pages: Sequence[Page], is_fixed: IsFixed) -> None:
        spread = Counter(text for page in pages for text in {t for e in page.order for t in own_texts(e)})
        self.amount: dict[Element, float] = {}
        for page in pages:
            for element in reversed(page.order):
                own = sum(
                    len(text) / spread[text] ** 2
                    for text in own_texts(element)
                    if not is_fixed(element, text)
                )
                below = sum(self.amount[child] for child in element)
                self.amount[element] = 0 if element.tag in _MUTE - {"th"} else own + below

    def of(self, region: Region) -> float:
        tails = sum(len(tidy(element.tail or "")) for element in region.elements)
        return sum(self.amount[element] for element in region.elements) + tails


def link(element: Element) -> Element | None:
    """The link that an element is, lies in or holds."""
    near = [element, *islice(element.iterancestors("a"), 1), *islice(element.iter("a"), 1)]
    return next((a for a in near if a.tag == "a" and leads_somewhere(a)), None)


def leads_somewhere(anchor: Element) -> bool:
    href = anchor.get("href", "").strip().lower()
    return bool(href) and not href.startswith(("#", "javascript:", "mailto:"))


def find_records(pages: Sequence[Page], is_fixed: IsFixed, alone: bool = False) -> list[Region]:
    """The records of all pages, in order. With `alone`, it is enough that each page shows one."""
    novelty = Novelty(pages, is_fixed)
    usable = (
        s for s in _series(pages, novelty) if max(map(len, s.values())) > 1 or (alone and _is_linked(s))
    )
    ranked = sorted(usable, key=lambda series: -_promise(series, novelty))
    cuts = [_regions(series, novelty) for series in ranked[:_MAX_SERIES]]
    return max(cuts, key=lambda regions: _merit(regions, novelty), default=[])


_Series = dict[Page, list[Element]]


def _series(pages: Sequence[Page], novelty: Novelty) -> list[_Series]:
    """Elements by their path of tags, and again by that path with classes, or with the table column."""
    found = defaultdict[object, _Series](lambda: defaultdict(list))
    for page in pages:
        for element, path in _candidates(page):
            if novelty.amount[element]:
                classes = tuple(_first_class(e) for e in [element, *islice(element.iterancestors(), 2)])
                cell = next(
                    (e for e in [element, element.getparent()] if e is not None and e.tag == "td"), None
                )
                column = None if cell is None else len(list(islice(cell.itersiblings(preceding=True), 50)))
                for key in (
                    (path,),
                    (path, classes[0], column),
                    (path, classes),
                    ("near", _near(element), classes[:2]),
                ):
                    found[key][page].append(element)
    distinct = {tuple(e for members in series.values() for e in members): series for series in found.values()}
    return list(distinct.values())


def _is_linked(series: _Series) -> bool:
    return all(link(element) is not None for members in series.values() for element in members)


def _near(element: Element) -> tuple[str, ...]:
    return tuple(tag(e) for e in [element, *islice(element.iterancestors(), 2)])


def _candidates(page: Page) -> Iterator[tuple[Element, int]]:
    """Links, headings and other holders of text, each with a number for its path of tags."""
    paths: dict[Element | None, int] = {None: 0}
    for element in page.order:
        if element.tag in _MUTE - {"th"} or (parent := element.getparent()) not in paths:
            continue
        paths[element] = hash((paths[parent], element.tag))
        if element.tag == "a" or element.tag in HEADINGS or next(own_texts(element), None):
            yield element, paths[element]


def _first_class(element: Element) -> str:
    return re.sub(r"\d+", "", next(iter(element.get("class", "").split()), ""))


def _promise(series: _Series, novelty: Novelty) -> float:
    members = [element for elements in series.values() for element in elements]
    return sum(min(novelty.amount[element], 30) + 5 for element in members) * _title_likeness(members[:20])


def _regions(series: _Series, novelty: Novelty) -> list[Region]:
    tops = {page: _tops(members) for page, members in series.items() if len(members) > 1}
    heights = [lineage(lead).index(top) for found in tops.values() for lead, top in found.items()]
    for page, members in series.items():
        if len(members) == 1:
            around = lineage(members[0])
            height = int(median(heights)) if heights else _lone_height(around, novelty)
            tops[page] = {members[0]: around[min(height, len(around) - 1)]}
    leading = {top for found in tops.values() for top in found.values()}
    followers = {
        top: list(takewhile(lambda e: e not in leading, islice(top.itersiblings(), _MAX_SPAN)))
        for top in leading
    }
    gaps = [
        len(followers[a])
        for found in tops.values()
        for a, b in pairwise(found.values())
        if a.getparent() is b.getparent()
    ]
    return [
        Region(page, lead, (top, *_own_followers(top, followers[top], gaps)))
        for page in series
        for lead, top in tops[page].items()
    ]


def _own_followers(top: Element, followers: list[Element], gaps: list[int]) -> list[Element]:
    """The siblings after a record's first element that belong to it too, as a <dd> does to its <dt>."""
    if top.tag == "dt":
        return list(takewhile(lambda element: element.tag == "dd", followers))
    return followers[: max(gaps)] if gaps and median(gaps) >= 1 else []


def _tops(members: Sequence[Element]) -> dict[Element, Element]:
    """For each member, the largest element that holds no other."""
    holders = Counter(ancestor for member in members for ancestor in lineage(member))
    alone = {member: list(takewhile(lambda e: holders[e] == 1, lineage(member))) for member in members}
    usual = int(median(map(len, alone.values())))
    return {member: chain[: usual + 2][-1] for member, chain in alone.items() if chain}


def _lone_height(around: Sequence[Element], novelty: Novelty) -> int:
    """How far above its lead a record ends that has no neighbour to show it."""
    records = ("li", "tr", "dt", "article")
    listed = next((height for height, e in enumerate(around[:5]) if e.tag in records), None)
    fuller = (
        h
        for h, e in enumerate(around[:5])
        if e.tag in BLOCKS and novelty.amount[e] > novelty.amount[around[0]]
    )
    return listed if listed is not None else next(fuller, 0)


def _merit(regions: Sequence[Region], novelty: Novelty) -> float:
    if not regions:
        return 0
    leads = [region.lead for region in regions]
    texts = [Slot(lead).text() for lead in leads]
    variety = len(set(texts)) / len(texts)
    content = sum(min(novelty.of(region), _FULL) for region in regions)
    forms = Counter((tag(r.elements[0]), _first_class(r.elements[0])) for r in regions)
    regularity = mean([max(forms.values()) / len(regions), 1])
    return content * math.sqrt(variety) * regularity * _title_likeness(leads[:: len(leads) // 50 + 1])


def _title_likeness(elements: Sequence[Element]) -> float:
    def likeness(element: Element) -> float:
        around = lineage(element)
        names = " ".join(f"{e.get('class', '')} {e.get('id', '')}" for e in around[:6]).lower()
        return (
            (1 if link(element) is not None else 0.4)
            * (1.5 if any(e.tag in HEADINGS for e in around[:3]) else 1)
            * (0.3 if _FURNITURE.search(names.replace("_", " ")) else 1)
        )

    return mean(map(likeness, elements))
