"""Chooses the column of discovered records that holds their titles."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from statistics import mean

from portal_wrapping.wrappers.pages.dom import ancestry, is_heading, link, own_texts
from portal_wrapping.wrappers.pages.page import Slot, tag
from portal_wrapping.wrappers.unlabelled.columns import Column
from portal_wrapping.wrappers.unlabelled.regions import Region
from portal_wrapping.wrappers.unlabelled.series import introduction

TITLE = re.compile(r"title|titel|headline|subject|(?<![a-z])tit(?![a-z])", re.IGNORECASE)

_NAME = re.compile("name", re.IGNORECASE)  # of the record, or of its author or source


def title_column(columns: Sequence[Column], regions: Sequence[Region]) -> Column:
    best = max(columns, key=lambda column: _title_score(column, regions))
    # A line such as "3. <b>Title</b> (97%)" has more than the title.
    inner = [column for column in columns if best.is_ranked and _is_main_part(column, best)]
    return max(inner, key=lambda column: _title_score(column, regions), default=best)


def _is_main_part(column: Column, line: Column) -> bool:
    is_large = column.slots.keys() == line.slots.keys() and 3 * column.length > line.length
    return is_large and not column.is_ranked and column.letter_share > 0.5 and column.overlaps(line)


def _title_score(column: Column, regions: Sequence[Region]) -> float:
    """A title is in every record, comes early, is a few words long, and is often a link or a heading."""
    offset = mean(
        max(0, regions[n].page.position(slot)[0] - regions[n].page.order[regions[n].elements[0]])
        for n, slot in islice(column.slots.items(), 20)
    )
    signs = (
        1
        + 1.5 * mean(map(_link_score, column.sample))
        + 1.5 * column.share(3, is_heading)
        + max(
            column.called(TITLE),
            2 * _introduced(column, regions),
            (1 if column.heading else 0.5) * column.called(_NAME),
        )
        + 1 / (1 + offset / 5)
    )
    size = min(1, column.length / 15) ** 0.3 * min(1, 120 / column.length) ** 2
    parents = Counter(tuple(map(tag, ancestry(slot.element)[:2])) for slot in column.sample)
    purity = max(parents.values()) / parents.total()
    coverage = len(column.slots) / len(regions)
    letters = min(1, 0.05 + 2 * column.letter_share)
    size *= 1 - mean(map(_has_lines, column.sample)) / 2
    return float(signs * size * purity * coverage**2 * column.variety**0.5 * letters)


def _has_lines(slot: Slot) -> bool:
    return sum(child.tag == "br" for child in slot.children()) > 1


def _introduced(column: Column, regions: Sequence[Region]) -> float:
    """The share of slots that follow a key like "Title:"."""
    texts = (introduction(regions[n].page, slot.element) for n, slot in islice(column.slots.items(), 20))
    return mean(bool(TITLE.fullmatch(text.rstrip(": "))) for text in texts)


def _link_score(slot: Slot) -> float:
    """1 for all of a link's text, and less for a part of it or for more than it."""
    anchor = link(slot.element)
    if anchor is None:
        return 0
    text, linked = slot.text(), Slot(anchor).text()
    if anchor in ancestry(slot.element):
        # Highlighted words are a part of a title; a link around a whole record has the title as its part.
        is_fragment = text != linked and next(own_texts(anchor), None)
        return 0.3 if is_fragment else 1 if slot.element is anchor else 0.95
    return 0.9 if text == linked else 0
