"""How an endpoint turns its pages, and how long they may be. Guesses are for the caller to try."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from portal_wrapping.data import count
from portal_wrapping.endpoints.calls import QUERY, Call, Place, Scalar, name_of
from portal_wrapping.endpoints.layout import AnswerLayout
from portal_wrapping.endpoints.trees import beside, value_at

_PAGE = re.compile(r"(?:current )?(?:p|pg|page|seite)(?: (?:no|nr|num|number|index))?")
_OFFSET = re.compile(r"(?:\w+ )?(?:offset|from|start|skip)(?: (?:index|at|row))?")
_END = re.compile(r"(?:end|to|stop)(?: (?:index|at|row))?")
_CURSOR = re.compile(r"(?:\w+ )?(?:cursor|after|token|continuation|marker|bookmark)(?: \w+)?")
_NEXT = re.compile(r".*(?:next|after|end cursor|continuation|bookmark).*|cursor")
_HAS_MORE = re.compile(r"(?:has )?more.*|has next.*")
_SIZE = re.compile(r".*(?:size|limit|per page|rows|length|max(?: \w+)?)|count|num|n|first|take|top|hits")


class Style(StrEnum):
    PAGE = "page"
    OFFSET = "offset"
    CURSOR = "cursor"
    LINK = "link"


@dataclass(frozen=True)
class Turning:
    style: Style
    place: Place = ()  # in the request
    first: int = 0  # the first page's number or offset
    source: Place = ()  # of the cursor or the link in the answer
    has_more: Place = ()
    end: Place = ()  # in the request, if that names the page's last offset too

    def moved(self, call: Call, position: Scalar) -> Call:
        """From the first page to another."""
        if self.end and isinstance(position, int) and (end := count(str(call.values.get(self.end)))):
            call = call.with_value(self.end, end + position - self.first)
        return call.with_value(self.place, position)

    def after(self, position: Scalar, data: Any, size: int) -> Scalar:
        """The position of the page after one with `size` records. That of the first page is None."""
        if not size or (self.has_more and value_at(data, self.has_more) is False):
            return None
        if self.style in (Style.PAGE, Style.OFFSET):
            now = position if isinstance(position, int) else self.first
            return now + (1 if self.style is Style.PAGE else size)
        found = value_at(data, self.source)
        return found if isinstance(found, str | int | float) and found not in ("", False, position) else None


def turnings(
    first: Call, second: Call | None, data: Any, layout: AnswerLayout, words: Place
) -> list[Turning]:
    """The likeliest first. `second` is what the page asked when it was to show more."""
    told = dict(beside(data, layout.records))
    flags = (place for place, value in told.items() if isinstance(value, bool))
    has_more = next((place for place in flags if _HAS_MORE.fullmatch(_name(place))), ())
    observed = _observed(first, second, data, layout, told) if second else ()
    found = (*observed, *_named(first, told), *_added(first, told, words))
    return [
        Turning(
            style, place, at, source, has_more, _end(first, second, place) if style is Style.OFFSET else ()
        )
        for style, place, at, source in dict.fromkeys(found)
    ]


def is_size(place: Place) -> bool:
    return bool(_SIZE.fullmatch(name_of(place)))


def size_place(call: Call, data: Any, layout: AnswerLayout, words: Place) -> Place | None:
    """Of the page size. An answer may name one that the request has left out."""
    named = [place for place, number in _numbers(call).items() if number and is_size(place)]
    size = len(layout.items(data))
    told = (place for place, value in beside(data, layout.records) if value == size and place != layout.total)
    echoed = ((*_home(words), place[-1]) for place in told if place and _SIZE.fullmatch(_name(place)))
    nearest = sorted(named, key=lambda place: place[:-1] != words[:-1])
    return next(iter(nearest), None) or next(echoed, None)


_Guess = tuple[Style, Place, int, Place]


def _observed(
    first: Call, second: Call, data: Any, layout: AnswerLayout, told: dict[Place, Scalar]
) -> Iterator[_Guess]:
    before, size, last = first.values, len(layout.items(data)), (*layout.records, -1)
    sources = told | {(*last, *place): value for place, value in beside(value_at(data, last), ("",))}
    for place, value in second.values.items():
        if value in (None, "", before.get(place)) or _SIZE.fullmatch(name := name_of(place)):
            continue
        same = (
            at for at, one in sources.items() if str(one) == str(value) and not _SIZE.fullmatch(_name(at))
        )
        likely = sorted(same, key=lambda at: not _NEXT.fullmatch(_name(at)))
        cursors: list[_Guess] = [(Style.CURSOR, place, 0, at) for at in likely[:1]]
        counted = list(_counted(place, count(str(before.get(place))), count(str(value)), size))
        yield from (
            [*counted, *cursors] if _PAGE.fullmatch(name) or _OFFSET.fullmatch(name) else [*cursors, *counted]
        )


def _counted(place: Place, first: int | None, second: int | None, size: int) -> Iterator[_Guess]:
    for style, step in ((Style.PAGE, 1), (Style.OFFSET, size)):
        if second is not None and second - step in ((0, 1) if first is None else (first,)):
            yield style, place, second - step, ()


def _named(call: Call, told: dict[Place, Scalar]) -> Iterator[_Guess]:
    onward = {place: value for place, value in told.items() if value and _NEXT.fullmatch(_name(place))}
    links = [place for place, value in onward.items() if str(value).startswith(("http:", "https:", "/", "?"))]
    yield from ((Style.LINK, (), 0, place) for place in links if call.method == "GET")
    for place, value in call.values.items():
        number = count(str(value))
        if _CURSOR.fullmatch(name_of(place)) and not value:
            yield from ((Style.CURSOR, place, 0, at) for at in onward if not isinstance(onward[at], bool))
        elif number in (0, 1) and (style := _style(name_of(place))):
            yield style, place, number, ()


def _added(call: Call, told: dict[Place, Scalar], words: Place) -> Iterator[_Guess]:
    """Many endpoints take more than their page sends. Their answer may say what."""
    echoed = [(place[-1], value) for place, value in told.items() if place and type(value) is int]
    for key, first in (*echoed, ("page", 1), ("offset", 0)):
        place = (*_home(words), key)
        if first in (0, 1) and place not in call.values and (style := _style(name_of(place))):
            yield style, place, int(first), ()


def _end(first: Call, second: Call | None, start: Place) -> Place:
    """A larger number beside the offset, which is called its end or has moved with it."""
    before, after = (_numbers(each) if each else {} for each in (first, second))
    step = after.get(start, 0) - before.get(start, 0)
    larger = (place for place in before if place[:-1] == start[:-1] and before[place] > before.get(start, 0))
    moving = [place for place in after if step > 0 and after[place] - before.get(place, 0) == step]
    return next((place for place in larger if _END.fullmatch(name_of(place)) or place in moving), ())


def _numbers(call: Call) -> dict[Place, int]:
    return {place: one for place, value in call.values.items() if (one := count(str(value))) is not None}


def _style(name: str) -> Style | None:
    return Style.PAGE if _PAGE.fullmatch(name) else Style.OFFSET if _OFFSET.fullmatch(name) else None


def _home(words: Place) -> Place:
    """Where a further argument would go: beside the words."""
    return QUERY if words[0] == "path" or isinstance(words[-1], int) else words[:-1]


def _name(place: Place) -> str:
    return name_of(("", *place))
