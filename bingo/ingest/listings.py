"""Telling that a page is just another order, or a further page, of a list."""

import re
from collections.abc import Sequence

from bingo.model.document import Link, StoredDocument
from classifiers.terms import words

_MIN_ITEMS = 5
_MIN_ITEM_SHARE = 0.1  # of a list's lines begin with a link; the others describe the items
_ANCHOR_START = 20  # characters that are compared
_SORTING = re.compile(
    r"[\w.-]*(?:sort(?:_?(?:by|order|dir|direction|field|desc|ierung))?|order(?:_?by)?)=.*"
    r"|\w*=(?:asc|desc)(?:ending)?|desc=[01]|C=[NMSD]|O=[AD]",  # the last two are Apache's
    re.IGNORECASE,
)
_PAGING = re.compile(
    r"(?:[\w.-]*(?:page[sd]?|page_?(?:no|num|number|size)|seite|offset|start|limit|size)|pg|p|from|skip)=\d+"
    r"|_?(?:next|after|before|cursor)=.*",
    re.IGNORECASE,
)
_PAGE_IN_PATH = re.compile(r"(?<=/)(?:page|seite)[/-]\d+/?$", re.IGNORECASE)


def plain_url(page: StoredDocument, links: Sequence[Link]) -> str:
    """The page's URL without its order and, if it is a list, without its page number."""
    url = page.url or ""
    path, _, query = url.partition("?")
    kept = [part for part in re.split("[&;]", query) if part and not _SORTING.fullmatch(part)]
    is_paged = _PAGE_IN_PATH.search(path) or any(map(_PAGING.fullmatch, kept))
    if is_paged and _is_list(page.text, links):
        path, kept = _PAGE_IN_PATH.sub("", path), [part for part in kept if not _PAGING.fullmatch(part)]
    return f"{path}?{'&'.join(kept)}" if kept else path


def have_one_title(page: StoredDocument, other: StoredDocument) -> bool:
    """One may add words such as "page 2" or "sorted by year". Other numbers tell two lists apart."""
    shorter, longer = sorted((_title_words(page), _title_words(other)), key=len)
    return shorter <= longer or len(shorter & longer) >= max(len(shorter) - 1, 3)


def _title_words(page: StoredDocument) -> set[str]:
    return set(words(re.sub(r"(?i)\b(?:page|seite) \d+(?: (?:of|von) \d+)?", "", page.title)))


def _is_list(text: str, links: Sequence[Link]) -> bool:
    """The further pages of an article have text of their own, and are kept."""
    starts = {link.anchor[:_ANCHOR_START] for link in links if link.anchor}
    lines = text.split("\n")
    items = sum(any(line[:end] in starts for end in _ends(line)) for line in lines)
    return items >= max(_MIN_ITEMS, _MIN_ITEM_SHARE * len(lines))


def _ends(line: str) -> list[int]:
    """Where an anchor at the start of the line could end."""
    return [_ANCHOR_START, *(at for at, letter in enumerate(line[:_ANCHOR_START]) if not letter.isalnum())]
