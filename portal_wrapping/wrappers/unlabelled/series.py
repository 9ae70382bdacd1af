"""Groups the similarly placed elements of some pages into series. Each may be one field of their records."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from statistics import median, mode

from portal_wrapping.wrappers.pages.dom import ITEMS, own_texts, role
from portal_wrapping.wrappers.pages.facts import fixed_text
from portal_wrapping.wrappers.pages.likeness import kind
from portal_wrapping.wrappers.pages.page import HEADINGS, Element, Page, Slot, tag
from portal_wrapping.wrappers.pages.tables import CELLS, Tables, cell_of
from portal_wrapping.wrappers.unlabelled.novelty import is_boilerplate
from portal_wrapping.wrappers.unlabelled.regions import Region, Series

_INTRODUCTION = re.compile(r".+:|[(\[]?0[.)\]]")
_MIN_REPEATS = 3
_SAMPLE = 100


def find_series(pages: Sequence[Page], amounts: Mapping[Element, float]) -> list[Series]:
    found = defaultdict[Hashable, dict[Page, list[Element]]](lambda: defaultdict(list))
    tables = Tables()
    for page in pages:
        for element, path in _candidates(page):
            if amounts[element]:
                for key in (*_series_keys(element, path, tables), *_plain_keys(page, element, path)):
                    found[key][page].append(element)
    return list({tuple(members(series)): series for series in found.values()}.values())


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


def members(series: Series) -> list[Element]:
    return [element for elements in series.values() for element in elements]


def _plain_keys(page: Page, element: Element, path: int) -> Iterator[Hashable]:
    """Without classes, only an element's neighbours tell its part in a record."""
    if not element.get("class"):
        neighbours = [None if e is None else tag(e) for e in (element.getprevious(), element.getnext())]
        yield path, *neighbours
        if before := introduction(page, element):
            yield path, "after", before
            yield tag(element), *neighbours, before


def introduction(page: Page, element: Element) -> str:
    """The key or the number before an element, such as "Title:" or "0.". Other text may be a value."""
    text = "".join(fixed_text(page.texts, page.starts[element] - 1))
    return text if _INTRODUCTION.fullmatch(text) else ""


def are_fields(regions: Sequence[Region]) -> bool:
    """Whether neighbouring regions are the fields of one record, rather than records."""
    return _are_columns(regions[:_SAMPLE]) or _are_interleaved(regions)


def _are_columns(regions: Sequence[Region]) -> bool:
    """Whether they are cells whose columns hold different things. In a grid of records, all are alike."""
    tables, columns = Tables(), defaultdict[int, list[str]](list)
    for top in (region.elements[0] for region in regions if region.elements[0].tag in CELLS):
        columns[tables.column(top)].append(Slot(top).text())
    lengths = [median(map(len, texts)) for texts in columns.values()]
    kinds = {mode(map(kind, texts)) for texts in columns.values()}
    return len(kinds) > 1 or max(lengths, default=0) > 2 * min(lengths, default=0)


def _are_interleaved(regions: Sequence[Region]) -> bool:
    """Whether a few fixed texts, such as "Title:" and "Author:", take turns before the leads."""
    texts = [introduction(region.page, region.lead) for region in regions]
    shares = [count / len(texts) for text, count in Counter(texts).items() if text and count >= _MIN_REPEATS]
    stays = sum(first == second for first, second in pairwise(texts)) / len(texts)
    return len(shares) > 1 and sum(shares) > 0.85 and max(shares) > 0.12 and stays < 0.1
