"""What a page asks of robots, in `<meta name="robots">` or in `X-Robots-Tag`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from operator import or_

from bingo.model.dates import read_date

AGENT = "bingo"
NOFOLLOW = "nofollow"

_LONGEST_LINE = 2000
_FLAGS = "noindex nofollow none noarchive nocache nosnippet all index follow".split()
_DIRECTIVE = rf"(?:{'|'.join(_FLAGS)}|no\w+|indexifembedded|max-[\w-]+|unavailable_after)(?![\w-])"
_PART = re.compile(
    r"unavailable_after\s*:\s*(?P<date>(?:[a-z]+,)?(?:(?!,|;|\s"
    + _DIRECTIVE.replace(r"no\w+", r"no(?!v)\w+")
    + r").)*)"
    r"|max-snippet\s*:\s*(?P<length>-?\d{1,9})"
    r"|max-[\w-]+\s*:\s*[\w-]*"
    rf"|(?P<agent>[\w*./-]+)\s*:(?=\s*{_DIRECTIVE})"
    r"|(?P<flag>[\w-]+)"
)


@dataclass(frozen=True)
class Directives:
    noindex: bool = False
    nofollow: bool = False
    noarchive: bool = False
    max_snippet: int | None = None  # characters; 0 for nosnippet
    unavailable_after: datetime | None = None

    def __or__(self, other: "Directives") -> "Directives":
        """The stricter of the two, in each respect."""
        return Directives(
            self.noindex or other.noindex,
            self.nofollow or other.nofollow,
            self.noarchive or other.noarchive,
            min((n for n in (self.max_snippet, other.max_snippet) if n is not None), default=None),
            min(filter(None, (self.unavailable_after, other.unavailable_after)), default=None),
        )


NONE_GIVEN = Directives()
_MEANINGS = {
    "noindex": Directives(noindex=True),
    NOFOLLOW: Directives(nofollow=True),
    "none": Directives(noindex=True, nofollow=True),
    "noarchive": Directives(noarchive=True),
    "nocache": Directives(noarchive=True),
    "nosnippet": Directives(max_snippet=0),
}


def directives(lines: Iterable[str]) -> Directives:
    return reduce(or_, (found for line in lines for found in _addressed_to_us(line)), NONE_GIVEN)


def _addressed_to_us(line: str) -> Iterator[Directives]:
    """A line may address one agent from some point on, as in "otherbot: noindex, nofollow"."""
    agent = AGENT
    for part in _PART.finditer(line[:_LONGEST_LINE].lower()):
        agent = (part["agent"] or agent).partition("/")[0]
        if agent not in (AGENT, "*"):
            continue
        if part["date"]:
            yield Directives(unavailable_after=_day_or_time(part["date"].strip().upper()))
        elif part["length"] and int(part["length"]) >= 0:
            yield Directives(max_snippet=int(part["length"]))
        elif part["flag"] in _MEANINGS:
            yield _MEANINGS[part["flag"]]


def _day_or_time(text: str) -> datetime | None:
    return read_date(text) or read_date(f"{text.replace('-', ' ')} 00:00")
