"""Finds the records of unlabelled result pages.

Similarly placed elements form a series. Each series cuts the pages into candidate records, one per member.
The best cut has similar records, each with a title-like lead and much text that the other pages lack.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from statistics import mean, median

from portal_wrapping.wrappers.pages.dom import (
    ITEMS,
    ancestry,
    is_advertisement,
    link,
    names_around,
    own_texts,
    role,
)
from portal_wrapping.wrappers.pages.page import HEADINGS, Element, Page, Slot, tag
from portal_wrapping.wrappers.pages.tables import Tables, cell_of
from portal_wrapping.wrappers.unlabelled.novelty import IsFixed, is_boilerplate, novelty
from portal_wrapping.wrappers.unlabelled.regions import Region, Series, cut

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
    ranked = sorted(_series(pages, amounts), key=lambda series: -_estimate(series, amounts))
    cuts = (cut(series, amounts) for series in ranked[:_MAX_SERIES])
    plausible = (regions for regions in cuts if regions and _is_plausible(regions, alone))
    best = max(plausible, key=lambda regions: _score(regions, amounts), default=[])
    return _without_outliers(best, amounts) if best else []


def _without_outliers(regions: list[Region], amounts: _Novelty) -> list[Region]:
    """Leave out advertisements, and links with next to no text that lie apart from the other records."""
    contents = [_content(region, amounts) for region in regions]
    least = median(contents) / 5
    lists = {r.parent for r, content in zip(regions, contents, strict=True) if content >= least}
    kept = [r for r in regions if r.parent in lists and not is_advertisement(r.lead)]
    return kept if 2 * len(kept) > len(regions) else regions


def _series(pages: Sequence[Page], amounts: _Novelty) -> list[Series]:
    found = defaultdict[Hashable, dict[Page, list[Element]]](lambda: defaultdict(list))
    tables = Tables()
    for page in pages:
        for element, path in _candidates(page):
            if amounts[element]:
                for key in _series_keys(element, path, tables):
                    found[key][page].append(element)
    return list({tuple(_members(series)): series for series in found.values()}.values())


def _candidates(page: Page) -> Iterator[tuple[Element, int]]:
    """Links, headings and other holders of text, each with a number for its path of tags."""
    paths: dict[Element | None, int] = {None: 0}
    for element in page.order:
        if (parent := element.getparent()) in paths and not is_boilerplate(element):
            paths[element] = hash((paths[parent], element.tag))
            if element.tag == "a" or element.tag in HEADINGS or next(own_texts(element), None):
                yield element, paths[element]


def _series_keys(element: Element, path: int, tables: Tables) -> Iterator[Hashable]:
    """Keys that group elements into series: by tag path, with or without classes, or by nearby markup."""
    near = [element, *islice(element.iterancestors(), 2)]
    classes = tuple(map(role, near))
    cell = cell_of(element)
    place = (
        len(list(islice(element.itersiblings(preceding=True), 50))) if cell is None else tables.column(cell)
    )
    yield path
    yield path, classes[0], place
    yield path, classes[:1]
    yield path, classes
    yield tuple(map(tag, near)), classes[:2]
    if (item := next((e for e in islice(element.iterancestors(), 4) if e.tag in ITEMS), None)) is not None:
        yield tuple(map(tag, near[:2])), classes[0], role(item)
    if classes[0]:
        yield tag(element), classes[0]


def _members(series: Series) -> list[Element]:
    return [element for elements in series.values() for element in elements]


def _estimate(series: Series, amounts: _Novelty) -> float:
    """A cheap estimate of a series' score, to avoid cutting the pages by every series."""
    members = _members(series)
    return sum(min(amounts[element], 30) + 2 for element in members) * _title_score(members[:20])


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
        return alone and is_linked and size >= (_MIN_LENGTH if is_listed else 6 * _MIN_LENGTH)
    if fullest == 2:
        return is_linked and size >= (_MIN_LENGTH if is_listed else 5 * _MIN_LENGTH)
    is_prose = _share(region.lead.tag == "p" and region.elements == (region.lead,) for region in sample) > 0.5
    return size >= _MIN_LENGTH and (is_linked or not is_prose)


def _score(regions: Sequence[Region], amounts: _Novelty) -> float:
    leads = [region.lead for region in regions]
    content = sum(min(_content(region, amounts), _MAX_CONTENT) for region in regions)
    variety = len({Slot(lead).text() for lead in leads}) / len(leads)
    tops = [region.elements[0] for region in regions]
    same_roles = _agreement(map(role, tops)) * _agreement(map(role, leads))
    regularity = _agreement(map(tag, tops)) * same_roles**0.3
    return float(content * variety**0.5 * regularity * _title_score(leads[:: len(leads) // 50 + 1]))


def _content(region: Region, amounts: _Novelty) -> float:
    return sum(amounts[element] + len((element.tail or "").strip()) for element in region.elements)


def _title_score(elements: Sequence[Element]) -> float:
    return mean(
        (0.4 if link(element) is None else 1)
        * (1.5 if any(ancestor.tag in HEADINGS for ancestor in ancestry(element)[:3]) else 1)
        * (0.3 if _NAVIGATION.search(names_around(element)) else 1)
        for element in elements
    )


def _agreement(items: Iterable[Hashable]) -> float:
    counts = Counter(items)
    return max(counts.values()) / counts.total()


def _share(truths: Iterable[bool]) -> float:
    return mean(map(float, truths))
