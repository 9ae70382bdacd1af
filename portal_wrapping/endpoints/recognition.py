"""Recognising in an answer's JSON the records that a page shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from portal_wrapping.data import count
from portal_wrapping.endpoints.calls import Place, name_of
from portal_wrapping.endpoints.layout import AnswerLayout, field_name, own_fields, text_of
from portal_wrapping.endpoints.links import Flat, learn_link
from portal_wrapping.endpoints.trees import KeyPath, beside, lists_of_records, value_at
from portal_wrapping.forms.addresses import base_address
from portal_wrapping.identity import without_parameters

MAX_LISTS = 50
MAX_SAMPLE = 20  # records of each
MAX_LINKS = 2000

_MAX_COMPARED, _CUT_SHORT = 300, 40  # letters of a value
_MIN_LETTERS = 12  # that a list must have in common with the page
_MIN_SHOWN = 0.6  # of the most that any field has: so many of a title's values are shown
_MAX_CLIMB = 3
_TITLE = re.compile(r"(?:.*_)?(?:title|titel|name|headline|heading|label|subject)")
_KEY = re.compile(r"(?:object_|doc_|record_)?(?:id|uid|uuid|key|pk)|identifier|slug")
_TOTAL = re.compile(r"(?:\w+ )?(?:total|count|found|hits|matches|results|filtered|treffer|anzahl)(?: \w+)?")
_OTHER_COUNT = re.compile(r"page|time|out of|doc|shard")


@dataclass(frozen=True)
class Recognition:
    layout: AnswerLayout
    letters: int  # that its records have in common with the page


class ShownPage:
    """A page after a search for `word`."""

    def __init__(self, tree: etree._Element, url: str, word: str) -> None:
        self.base, self.text = base_address(tree, url), _letters(tree)
        self.stressed = [_letters(each) for each in tree.iter("a", "h2", "h3", "h4", "h5")][:MAX_LINKS]
        self._links, self._word = tree.findall(".//a[@href]")[:MAX_LINKS], word
        self._heads = [row.findall("th") for row in tree.iterfind(".//thead/tr")]
        self._texts = list(map(_letters, self._links))

    def headings(self, row: Any) -> tuple[str, ...]:
        """Those of a table that has a column for each of the row's cells."""
        fitting = (cells for cells in self._heads if isinstance(row, list) and len(cells) == len(row))
        return tuple(" ".join(map(str, cell.itertext())).strip()[:100] for cell in next(fitting, ()))

    def shown_part(self, value: str | list[str]) -> str:
        """A value's letters if the page has them all, or else its first ones if it has these, or else ""."""
        letters = re.sub(r"[\W_]+", "", text_of(value or "").casefold())[:_MAX_COMPARED]
        return next((part for part in (letters, letters[:_CUT_SHORT]) if part in self.text), "")

    def links_near(self, title: str) -> list[str]:
        """Those around a record's title, or else those beside it."""
        near = [link for link, text in zip(self._links, self._texts, strict=True) if title in text]
        near = near or [link for link in self._links if any(title in each for each in _around(link))]
        return list(filter(None, map(self._address, near[:MAX_SAMPLE]))) if title else []

    def _address(self, link: etree._Element) -> str:
        try:
            url = urljoin(self.base, link.get("href", "").strip())
        except ValueError:
            return ""
        return without_parameters(url, re.findall(rf"[?&]([^=&]+)={re.escape(self._word)}(?![^&#])", url))


def recognise(data: Any, page: ShownPage, empty: Any = None) -> Recognition | None:
    """Of several lists, such as hits and facets, the one of which the page shows the most.

    `empty` is the answer to a search that finds nothing.
    """
    places = list(lists_of_records(data))[:MAX_LISTS]
    samples = {place: [own_fields(each) for each in value_at(data, place)[:MAX_SAMPLE]] for place in places}
    shown = {place: _shown(records, page) for place, records in samples.items()}
    letters = {place: _count_letters(shown[place]) for place in places}
    best = max(places, key=lambda place: (letters[place], len(place)), default=None)
    if best is None or letters[best] < _MIN_LETTERS:
        return None
    records, title = samples[best], _title(shown[best], page)
    if len(shown[best][title]) < min(len(records), 2):
        return None
    hrefs = [page.links_near(page.shown_part(each.get(title, ""))) for each in records]
    link = learn_link(records, hrefs, page.base)
    key, headings = () if link else _key(records), page.headings(value_at(data, best)[0])
    layout = AnswerLayout(best, title, link, key, _total(data, best, empty), headings)
    return Recognition(layout, letters[best])


def _shown(records: Sequence[Flat], page: ShownPage) -> dict[KeyPath, set[str]]:
    """Each field's distinct texts that are on the page. A field with several is no title."""
    found: dict[KeyPath, set[str]] = {}
    for record in records:
        for path, value in record.items():
            text = page.shown_part(value) if isinstance(value, str) or len(value) == 1 else ""
            if len(text) > 1 and not text.isdecimal():
                found.setdefault(path, set()).add(text)
    return found


def _count_letters(shown: dict[KeyPath, set[str]]) -> int:
    """One long text counts for no more than a title."""
    return sum(min(len(text), _CUT_SHORT) for texts in shown.values() for text in texts)


def _title(shown: dict[KeyPath, set[str]], page: ShownPage) -> KeyPath:
    def rank(path: KeyPath) -> tuple[bool, bool, bool, int]:
        texts, name = shown[path], field_name(path)
        stressed = sum(any(each.startswith(text) for each in page.stressed) for text in texts)
        return 2 * stressed > len(texts), name == "title", bool(_TITLE.fullmatch(name)), -max(map(len, texts))

    most = max(map(len, shown.values()))
    return max((path for path, texts in shown.items() if len(texts) >= _MIN_SHOWN * most), key=rank)


def _key(records: Sequence[Flat]) -> KeyPath:
    named = (path for path in records[0] if _KEY.fullmatch(field_name(path)))
    return next(
        (path for path in named if len({str(each.get(path)) for each in records}) == len(records)), ()
    )


def _total(data: Any, records: Place, empty: Any) -> Place:
    """The largest that depends on the words, since a "count" may be that of the page or of the database."""
    least, counts = len(value_at(data, records)), {}
    for place, value in beside(data, records):
        name = name_of(("", *(place[:-1] if place[-1:] == ("value",) else place)))
        is_named = _TOTAL.fullmatch(name) and not _OTHER_COUNT.search(name)
        if is_named and value != value_at(empty, place) and (number := count(str(value))):
            counts[place] = number
    return max((place for place in counts if counts[place] >= least), key=counts.__getitem__, default=())


def _around(link: etree._Element) -> list[str]:
    """The texts of the elements around a link that hold few others."""
    ancestors = list(link.iterancestors())[:_MAX_CLIMB]
    return [
        _letters(each) for each in ancestors if len(each) <= MAX_SAMPLE and len(each.findall(".//a")) <= 3
    ]


def _letters(element: etree._Element) -> str:
    return re.sub(r"[\W_]+", "", "".join(map(str, element.itertext())).casefold())
