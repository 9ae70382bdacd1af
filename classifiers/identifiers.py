"""Technical words that punctuation would split: C++, C#, pg_stat_activity and asyncio.gather.

Their terms have only letters and digits, like all others.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from string import ascii_letters, digits

MAX_LENGTH = 100
MAX_PARTS = 4  # between dots

IDENTIFIER = re.compile(r"(?<![\w.])_*[a-z][a-z0-9]*(?:(?:_+|\._*)[a-z0-9]+)+_*|\b__[a-z0-9]+__", re.A | re.I)

_ALPHANUMERIC = ascii_letters + digits
_SIGNS = {".": "0d0", "_": "0u0", "++": "0p0", "#": "0s0"}
# Both begin with the sign, so that the search for them skips quickly over prose.
_PLUSES = re.compile(r"\+\+(?<=[a-zA-Z]\+\+)(?![a-zA-Z+])")
_SHARP = re.compile(r"#(?<=\b[a-zA-Z]#)(?![\w#])")
_TAIL = re.compile(r"([._]\w[\w.]*)", re.ASCII)


def with_signs_spelled(text: str) -> str:
    """The text with "C++" and "C#" as single words. In "C++11", the number is another."""
    return _SHARP.sub(_SIGNS["#"], _PLUSES.sub(f"{_SIGNS['++']} ", text))


def term(identifier: str) -> str:
    return identifier.lower().replace(".", _SIGNS["."]).replace("_", _SIGNS["_"])


def written(word: str) -> str:
    """The reverse of `term` and of `with_signs_spelled`."""
    for sign, spelled in _SIGNS.items():
        word = word.replace(spelled, sign)
    return word


def terms(text: str) -> list[str]:
    """Those of all identifiers in a text. "os.path.join" also has the terms of "os.path" and "path.join"."""
    pieces = _TAIL.split(text)  # each tail follows a piece that ends in its head
    words = (
        before[len(before.rstrip(_ALPHANUMERIC)) :] + tail
        for before, tail in zip(pieces[::2], pieces[1::2], strict=False)
    )
    return list(chain.from_iterable(map(_terms_of, (word for word in words if len(word) <= MAX_LENGTH))))


@lru_cache(maxsize=20_000)
def _terms_of(word: str) -> Sequence[str]:
    parts = word.lower().strip(".").replace("_", _SIGNS["_"]).split(".")
    found = [part for part in parts if _SIGNS["_"] in part]
    for start in range(len(parts) - 1):
        if not word[0].isdigit() or start:  # not a number
            ends = range(start + 2, min(start + MAX_PARTS, len(parts)) + 1)
            found += [_SIGNS["."].join(parts[start:end]) for end in ends]
    return found
