"""Lines that state several facts, such as "By Ada Lo on 4 May 2019" or "Oslo | 1984 | 90 min"."""

import re

from portal_wrapping.field_names import DAY, UNNAMED, as_name, by_kind, free_name

KEYED = re.compile(r"([^\W\d][\w ]{0,24}?) ?: (.+)")

_MAX_LINE = 200
_WHEN = rf"(?P<date>(?:[A-Z][a-z]{{1,9}}\.?, )?(?:{DAY})(?:,? (?:at |um )?\d\d?:\d\d[\w:+ -]{{0,12}}?)?)"
_WHO = r"(?P<author>[^\W\d][^|·•:]{0,80}?)"
_BY = r"(?:\w+ )?(?:[Bb]y|[Vv]on|[Ff]rom):? "
_GAP = r"(?:,| [-\u2013\u2014|·•@]| on| am| \(|,? [Dd]ate:|,? [Dd]atum:) ?"
_ON = r"(?:(?:\w+ )?(?:[Oo]n|[Aa]m) |[A-Z][a-z]+ed:? )?"
_BYLINES = [
    re.compile(rf"\W{{0,3}}{pattern}(?: ?\[[^\]]*\])?\W{{0,3}}")
    for pattern in (
        rf"{_BY}{_WHO}(?:{_GAP}| ){_WHEN}",
        rf"(?:\w+ ){{0,2}}{_WHEN}\W{{1,3}}{_BY}{_WHO}",
        rf"{_ON}(?!\w{{4,}}(?<!day)(?<!tag)(?<!woch), ){_WHEN}",  # a weekday may precede it, but no name
        rf"{_WHO}{_GAP}{_WHEN}",
        rf"{_WHEN}{_GAP}{_WHO}",
        rf"{_BY}{_WHO}",
    )
]
_SIGNED = re.compile(rf"(?<!\w){_BY}")
_SEPARATOR = re.compile(r" [|·•] ")


def parts(line: str) -> dict[str, str]:
    """By their names, so that a missing one shifts no other. Empty if none of them can be told."""
    if len(line) > _MAX_LINE:
        return {}
    byline = next(filter(None, (pattern.fullmatch(line) for pattern in _BYLINES)), None)
    return {name: text.strip() for name, text in byline.groupdict().items()} if byline else _separated(line)


def is_signed(line: str) -> bool:
    """Whether a word such as "by" says that it names an author."""
    return bool(_SIGNED.search(line[:_MAX_LINE]))


def _separated(line: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in filter(None, map(str.strip, _SEPARATOR.split(line))):
        keyed = KEYED.fullmatch(text)
        name, value = (as_name(keyed[1]), keyed[2]) if keyed else (by_kind([text]), text)
        found[free_name(name or UNNAMED, found)] = value
    return {} if all(name.startswith(UNNAMED) for name in found) else found
