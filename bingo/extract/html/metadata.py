"""Authors, description, DOI and keywords of a page."""

import re
from collections.abc import Iterable
from datetime import date

from bingo.extract.html.claims import Claims
from bingo.extract.html.layout import Block, Layout
from bingo.model.document import Metadata

_AUTHORS = "citation_author dc.creator ld:author author article:author item:author".split()
_DESCRIPTIONS = "citation_abstract dc.description description og:description ld:description".split()
_IDENTIFIERS = "citation_doi prism.doi dc.identifier.doi dc.identifier ld:identifier".split()
_KEYWORDS = "citation_keywords dc.subject keywords news_keywords ld:keywords article:tag".split()
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]{1,200}")
_BY = r"(?:(?i:(?:written |posted )?by|von|par|por|door|author:|autor(?:in)?:) )"
_NAME = r"[A-ZÀ-Þ][\w.'\u2019-]*(?: (?:van |von |de |der )*[A-ZÀ-Þ][\w.'\u2019-]*){1,3}"
_BYLINE = re.compile(rf"{_BY}({_NAME}(?:(?:, | and | und | & ){_NAME})*)(?:$|,| [-\u2013|·•] | on | am )")
_LEADING_BY = re.compile(f"^{_BY}")
_BETWEEN_NAMES = re.compile(r", | and | und | & ")
_BYLINE_LINES = 5  # after the headline
_LONGEST_DESCRIPTION = 1000
_LONGEST_VALUE = 100
_MAX_VALUES = 30


def read_metadata(claims: Claims, layout: Layout, headline: Block | None, published: date | None) -> Metadata:
    doi = next(filter(None, map(_DOI.search, claims.all(*_IDENTIFIERS))), None)
    return Metadata(
        published=published,
        author=_authors(claims) or _byline(layout, headline),
        description=claims.first(*_DESCRIPTIONS)[:_LONGEST_DESCRIPTION] or None,
        doi=doi[0].rstrip(".,;") if doi else None,
        keywords=_keywords(claims),
    )


def _authors(claims: Claims) -> tuple[str, ...]:
    """From the best source that has any. Open Graph often gives the address of a profile."""
    for values in claims.best(_AUTHORS):
        names = (name for value in values if "://" not in value for name in value.split(";"))
        if found := _bounded(_LEADING_BY.sub("", name) for name in names):
            return found
    return ()


def _byline(layout: Layout, headline: Block | None) -> tuple[str, ...]:
    for line in layout.lines[headline.end : headline.end + _BYLINE_LINES] if headline else ():
        if (
            len(line.text) <= _LONGEST_VALUE
            and not line.block.is_heading
            and (by := _BYLINE.match(line.text))
        ):
            return _bounded(_BETWEEN_NAMES.split(by[1]))
    return ()


def _keywords(claims: Claims) -> tuple[str, ...]:
    for values in claims.best(_KEYWORDS):
        if found := _bounded(word for value in values for word in value.split(";" if ";" in value else ",")):
            return found
    return ()


def _bounded(values: Iterable[str]) -> tuple[str, ...]:
    distinct = dict.fromkeys(value.strip() for value in values)
    return tuple(value for value in distinct if 0 < len(value) <= _LONGEST_VALUE)[:_MAX_VALUES]
