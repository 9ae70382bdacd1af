"""What a page asks of robots, in `<meta name="robots">` or in `X-Robots-Tag`."""

import re
from collections.abc import Iterable

AGENT = "bingo"
NOINDEX, NOFOLLOW = "noindex", "nofollow"

_MEANINGS = {NOINDEX: [NOINDEX], NOFOLLOW: [NOFOLLOW], "none": [NOINDEX, NOFOLLOW]}
_TAKES_A_VALUE = re.compile(r"max-[\w-]+|unavailable_after")


def directives(lines: Iterable[str]) -> frozenset[str]:
    """A line may address one agent from some point on, as in "otherbot: noindex, nofollow"."""
    found = set[str]()
    for line in lines:
        agent = AGENT
        for item in line.lower().split(","):
            name, colon, rest = (part.strip() for part in item.partition(":"))
            if colon and (_TAKES_A_VALUE.fullmatch(name) or " " in name):
                continue
            agent, words = (name, rest) if colon else (agent, name)
            if agent in (AGENT, "*"):
                found.update(*(_MEANINGS.get(word, []) for word in re.split(r"[\s;]+", words)))
    return frozenset(found)
