"""Finds the records of unlabelled result pages.

Similarly placed elements form a series. Each series cuts the pages into candidate records, one per member.
The best cut has similar records, each with a title-like lead and much text that the other pages lack.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from statistics import mean, median

from portal_wrapping.wrappers.pages.dom import (
    ITEMS,
    ancestry,
    is_advertisement,
    is_heading,
    link,
    names_around,
    role,
)
from portal_wrapping.wrappers.pages.page import Element, Page, Slot, tag
from portal_wrapping.wrappers.unlabelled.novelty import IsFixed, novelty
from portal_wrapping.wrappers.unlabelled.regions import Region, Series, cut
from portal_wrapping.wrappers.unlabelled.series import are_fields, find_series, members
from portal_wrapping.wrappers.unlabelled.titles import TITLE

_NAVIGATION = re.compile(
    r"\b(aside|breadcrumbs?|facets?|footer|menu|navbar|nav|navigation|pager|pagination|sidebar)\b"
)
_MAX_SERIES = 40
_MAX_CONTENT = 300  # characters; text beyond this does not raise a record's score
_MIN_LENGTH = 8  # characters; page numbers and the like have fewer

_Novelty = Mapping[Element, float]


def find_records(pages: Sequence[Page], is_fixed: IsFixed, alone: bool = False) -> list[Region]:
    """The records of all pages, in order. With `alone`, it is enough that each page shows one."""
    amounts = novelty(pages, is_fixed)
    ranked = sorted(find_series(pages, amounts), key=lambda series: -_estimate(series, amounts))
    cuts = (cut(series, amounts) for series in ranked[:_MAX_SERIES])
    plausible = [regions for regions in cuts if regions and _is_plausible(regions, alone)]
    best = max(plausible, key=lambda regions: _score(regions, amounts), default=[])
    return _without_outliers(_with_siblings(_fullest(best, plausible), amounts), amounts) if best else []


def _fullest(best: list[Region], cuts: Sequence[list[Region]]) -> list[Region]:
    """A series of an optional part may score best. Another then has its records, and a few more beside."""
    tops, roles = {r.elements[0] for r in best}, {_place(region) for region in best}

    def extends(regions: list[Region]) -> bool:
        others = [region for region in regions if region.elements[0] not in tops]
        keeps = len(regions) - len(others) >= 0.95 * len(best)
        return (
            keeps and 0 < len(others) <= len(best) / 4 and all(_place(region) in roles for region in others)
        )

    classed = all(role(region.elements[0]) for region in best)
    return max(filter(extends, cuts), key=len, default=best) if classed else best


def _with_siblings(regions: list[Region], amounts: _Novelty) -> list[Region]:
    """Add the records that have other classes, but stand among these and have the same kind of heading."""
    if any(len(r.elements) > 1 for r in regions) or _share(_is_title(r.lead) for r in regions) < 0.8:
        return regions
    least = median(_content(region, amounts) for region in regions) / 4
    tops, leads = {r.elements[0] for r in regions}, {_near_tags(region.lead) for region in regions}
    tags, found = set(map(tag, tops)), list(regions)
    for page, parent in dict.fromkeys((region.page, region.parent) for region in regions):
        for top in () if parent is None else parent:
            if top not in tops and tag(top) in tags and amounts[top] >= least:
                titles = [e for e in top.iter() if amounts[e] and _near_tags(e) in leads and _is_title(e)]
                if len(titles) == 1 and link(titles[0]) is not None:
                    found.append(Region(page, titles[0], (top,)))
    pages = {page: number for number, page in enumerate(dict.fromkeys(r.page for r in regions))}
    return sorted(found, key=lambda region: (pages[region.page], region.page.order[region.lead]))


def _near_tags(element: Element) -> tuple[str, ...]:
    return tuple(map(tag, ancestry(element)[:2]))


def _place(region: Region) -> Hashable:
    return tuple((tag(element), role(element)) for element in ancestry(region.elements[0])[:2])


def _without_outliers(regions: list[Region], amounts: _Novelty) -> list[Region]:
    """Leave out advertisements, and links with next to no text that lie apart from the other records."""
    contents = [_content(region, amounts) for region in regions]
    least = median(contents) / 5
    lists = {r.parent for r, content in zip(regions, contents, strict=True) if content >= least}
    kept = [r for r in regions if r.parent in lists and not is_advertisement(r.lead)]
    return kept if 2 * len(kept) > len(regions) else regions


def _estimate(series: Series, amounts: _Novelty) -> float:
    """A cheap estimate of a series' score, to avoid cutting the pages by every series."""
    elements = members(series)
    return sum(min(amounts[element], 30) + 2 for element in elements) * _title_score(elements[:20])


def _is_plausible(regions: Sequence[Region], alone: bool) -> bool:
    """Whether these could be results at all. The fewer they are, the stricter the test."""
    fullest = max(Counter(region.page for region in regions).values())
    sample = regions[:20]
    size = mean(sum(len(Slot(e).text()) + len((e.tail or "").strip()) for e in r.elements) for r in sample)
    is_linked = _share(link(region.lead) is not None for region in sample) > 0.5
    is_listed = _share(region.elements[0].tag in ITEMS for region in sample) > 0.5
    if (
        size < 8 * _MIN_LENGTH
        and _share(bool(_NAVIGATION.search(names_around(r.lead))) for r in sample) > 0.5
    ):
        return False
    if fullest == 1:
        are_titles = len(regions) > 1 and all(_is_title(region.lead) for region in sample)
        return (alone or are_titles) and is_linked and size >= (_MIN_LENGTH if is_listed else 6 * _MIN_LENGTH)
    if fullest == 2:
        return is_linked and size >= (_MIN_LENGTH if is_listed else 5 * _MIN_LENGTH)
    is_prose = _share(region.lead.tag == "p" and region.elements == (region.lead,) for region in sample) > 0.5
    return size >= _MIN_LENGTH and (is_linked or not is_prose)


def _score(regions: Sequence[Region], amounts: _Novelty) -> float:
    leads = [region.lead for region in regions]
    contents = [_content(region, amounts) for region in regions]
    most = min(_MAX_CONTENT, 4 * median(contents) + _MIN_LENGTH)
    content = sum(min(amount, most) for amount in contents)
    variety = len({Slot(lead).text() for lead in leads}) / len(leads)
    tops = [region.elements[0] for region in regions]
    same_roles = _agreement(map(role, tops)) * _agreement(map(role, leads))
    same_layout = _agreement(tuple(map(tag, islice(top, 3))) for top in tops)
    regularity = _agreement(map(tag, tops)) * (same_roles * same_layout) ** 0.3
    regularity *= len({region.page for region in regions}) ** 0.5 * (0.3 if are_fields(regions) else 1)
    if len({region.page for region in regions}) == len(regions):  # each may be a whole list
        regularity *= 0.8
    return float(content * variety**0.5 * regularity * _title_score(leads[:: len(leads) // 50 + 1]))


def _content(region: Region, amounts: _Novelty) -> float:
    return sum(amounts[element] + len((element.tail or "").strip()) for element in region.elements)


def _title_score(elements: Sequence[Element]) -> float:
    return mean(
        (0.4 if link(element) is None else 1)
        * (1.5 if _is_title(element) else 1)
        * (0.5 if not len(element) and (element.text or "").rstrip().endswith(":") else 1)
        * (0.3 if _NAVIGATION.search(names_around(element)) else 1)
        for element in elements
    )


def _is_title(element: Element) -> bool:
    around = ancestry(element)[:3]
    return any(map(is_heading, around)) or any(TITLE.search(e.get("class", "")) for e in around[:2])


def _agreement(items: Iterable[Hashable]) -> float:
    counts = Counter(items)
    return max(counts.values()) / counts.total()


def _share(truths: Iterable[bool]) -> float:
    return mean(map(float, truths))
