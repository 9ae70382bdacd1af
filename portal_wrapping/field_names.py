"""Names for fields that their page does not label."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count

from portal_wrapping.queries.sources import choices, menus
from portal_wrapping.service import Service

UNNAMED = "field"
MAX_NAME = 40
DAY = (
    r"\d{1,4}[-./] ?\d\d?[-./] ?\d{2,4}|\d\d?(?:\.|st|nd|rd|th)?[ -]\w{3,9}\.?,?[ -]\d{4}"
    r"|\w{3,9}\.? \d\d?\w{0,2},? \d{4}"
)

_MIN_SHARE = 0.8
_UNNAMED = re.compile(rf"{UNNAMED}(?:_\d+)?")
_NUMBER = r"\d[\d.,' ]{0,12}"
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF)"
_KINDS = {
    name: re.compile(rf"\W{{0,2}}(?:{pattern})\W{{0,3}}")
    for name, pattern in {
        "year": r"(?:1[5-9]|20)\d\d",
        "date": rf".{{0,20}}?(?<![\d.])(?:{DAY}).{{0,30}}",
        "price": rf"{_CURRENCY} ?{_NUMBER}-?|{_NUMBER}-? ?{_CURRENCY}",
        "size": rf"{_NUMBER}(?:[KMG]i?B?|kB|[bB]ytes?)",
        "duration": rf"{_NUMBER}(?i:min|minutes|minuten|h|hours|std)|\d\d?:\d\d(?::\d\d)?",
        "age": rf"(?:{_NUMBER}|an? )\w+(?:, \d+ \w+)? ago|vor (?:{_NUMBER}|eine[mr] )\w+",
        "percent": rf"{_NUMBER}%",
        "isbn": r"97[89](?:-?\d){10}",
        "doi": r"10\.\d{4,9}/\S+",
        "author": r"(?:[Bb]y|[Vv]on) [A-ZÄÖÜ].{2,80}|.{0,60}\w(?:@| at | \(at\) )[\w-]{1,40}\.[\w.-]{2,40}",
    }.items()
}
_RANKINGS = re.compile(r"rank(?:ing)?|score|relevan(?:ce|cy|z)|match|position|percent")
_SCORE = re.compile(r"\W?[\d.,]{1,12} ?%?\W?")
_COUNTED = re.compile(rf"\W?{_NUMBER}([^\W\d_]{{3,15}})\W{{0,2}}")
_NAME_PART = r"(?:[A-ZÀ-ÞĀ-Ž][\w'\u2019.-]*|van|von|de[lr]?|d[aiu]|la|ten|zu)"
_PERSON = re.compile(rf"{_NAME_PART}(?:,? {_NAME_PART}){{1,3}}")
_BETWEEN = re.compile(r" ?(?:[,;|/·•&\n]| and | und ) ?")
# Words in a class that say what an element holds. Most classes only say how it looks.
_MEANINGS = re.compile(
    r"authors?|creators?|sender|editors?|publishers?|directors?|artists?|cast|date|year|price|tags?|genres?"
    r"|categor(?:y|ies)|keywords|subjects?|languages?|series|rating|isbn|doi|journal|source|location|city"
    r"|country|company|brand|status|version|licen[cs]e|duration|pages|views|format|published|updated"
    r"|description|abstract|summary|autor(?:en)?|verlag|datum|jahr|preis|kategorien?|sprache|ort"
)
_STYLES = re.compile(
    r"small|large|bold|muted|light|dark|left|right|center|text|line|item|cell|meta|info|details?|content"
    r"|value|label|badge|link|button|inner|outer|wrapper|first|last|even|odd|gr[ae]y|green|blue|result|entry"
    r"|data|body|block|inline|searchable|highlight|extra|more|note|primary|secondary|active|hidden|column"
)
_SYNONYMS = {"by": "author", "from": "author", "von": "author", "byline": "author", "sender": "author"}


def as_name(label: str) -> str:
    """A label in lower case, with "_" between its words."""
    return "_".join(re.findall(r"[^\W_]+", label.lower()))[:MAX_NAME].rstrip("_")


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def is_passing(name: str, text: str) -> bool:
    """Whether it changes while the record does not, as "3 days ago" does, or a hit's relevance."""
    return bool(_KINDS["age"].fullmatch(text) or (_RANKINGS.fullmatch(name) and _SCORE.fullmatch(text)))


def free_name(name: str, taken: Collection[str]) -> str:
    return next(each for each in chain([name], (f"{name}_{n}" for n in count(2))) if each not in taken)


def by_word(text: str) -> str:
    """What a word such as "by" introduces, or ""."""
    return _SYNONYMS.get(as_name(text), "")


def by_class(classes: str) -> str:
    """What an element's classes say that it holds, or ""."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", classes[:200]).lower())
    return next(filter(_MEANINGS.fullmatch, reversed(words)), "") or next(
        filter(None, map(by_word, words)), ""
    )


def by_plain_class(classes: str) -> str:
    """A class that is one ordinary word, and no style."""
    is_word = re.fullmatch(r"(?:[^\W\d_A-Zaeiou]{0,3}[aeiouyäöü]{1,2})+[a-z]{0,3}", classes[:16])
    return classes if is_word and 4 <= len(classes) < 16 and not _STYLES.search(classes) else ""


def by_kind(texts: Sequence[str]) -> str:
    """The name of what the values plainly are, or ""."""
    short = [text[:120] for text in texts]
    if name := next((name for name, form in _KINDS.items() if _mostly(map(form.fullmatch, short))), ""):
        return name
    units = [match[1].lower() if (match := _COUNTED.fullmatch(text)) else "" for text in short]
    unit = max(units, key=units.count, default="")
    return unit if _mostly(each and each[:3] == unit[:3] for each in units) else ""


def are_people(texts: Sequence[str]) -> bool:
    short = (text[:300] for text in texts)
    return _mostly(
        _PERSON.fullmatch(text) or all(map(_PERSON.fullmatch, _BETWEEN.split(text))) for text in short
    )


def names_for(fields: Mapping[str, Sequence[str]], service: Service) -> dict[str, str]:
    """New names for those fields that have none, given the texts of all."""
    names: dict[str, str] = {}
    for field, texts in fields.items():
        if is_unnamed(field) and texts:
            name = _by_parameter(texts, service) or by_kind(texts) or _by_look(texts)
            names[field] = free_name(name, {*fields, *names.values()})
    return names


def _by_parameter(texts: Sequence[str], service: Service) -> str:
    """The menu whose options the field shows."""
    for menu in menus(service):
        offered = {text.casefold() for option in choices(menu) for text in (option.label, option.value)}
        worded = {text for text in offered if not text.isdecimal() or len(text) == 4}
        shown = ((text.casefold(), *_BETWEEN.split(text.casefold())) for text in texts)
        if _mostly(not worded.isdisjoint(parts) for parts in shown):
            return menu.name
    return ""


def _by_look(texts: Sequence[str]) -> str:
    if _mostly(re.fullmatch(rf"\W?{_NUMBER}\W?", text) for text in texts):
        return "number"
    if are_people(texts):
        return "author"
    if _mostly(" " not in text and any(map(str.isdigit, text)) for text in texts):
        return "code"
    if any("\n" in text for text in texts):
        return "tags"
    return "category" if 2 * len(set(texts)) <= len(texts) else "note"


def _mostly(tests: Iterable[object]) -> bool:
    passed = list(map(bool, tests))
    return bool(passed) and sum(passed) / len(passed) >= _MIN_SHARE
