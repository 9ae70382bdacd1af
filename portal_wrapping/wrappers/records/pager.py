"""A list's last row or item is often its pager, in the markup of a record."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from portal_wrapping.wrappers.pages.dom import link
from portal_wrapping.wrappers.pages.marks import Mark

_MAX_LENGTH = 40
_STEP = (
    r"next|previous|prev|older|newer|first|last|back|(?:show |load )?more|weiter|weitere|zurück|vor|mehr"
    r"|(?:nächste|vorherige|vorige|erste|letzte)[rs]?|ältere|neuere|suivante?|précédente?|siguiente|anterior"
)
_NOUN = r"page|results?|hits|matches|entries|records|items|seite|treffer|ergebnisse|einträge"
_PAGER = re.compile(rf"[\W\d]*(?:(?:{_STEP}|{_NOUN})\b[\W\d]*)*", re.IGNORECASE)
_FOLDER = re.compile(r"(?:\w+://[^/?#]*)?/?(?:[^/?#]*/(?=[^?#]))?")
_PARAMETER = re.compile(r"[?&;]([^=&;#]+)=")


class _Target(NamedTuple):
    """What the links of one list have in common."""

    folder: str | None = None
    parameters: frozenset[str] | None = None


def without_pager(records: Sequence[list[Mark]], key: str, usual: Collection[str]) -> list[list[Mark]]:
    """A film may be called "Next" or "1984". But then it has the other records' fields and kind of link."""
    titles = [next(mark for mark in record if mark.label == key) for record in records]
    suspects = {n for n, title in enumerate(titles) if _is_step(title.value)}
    if not suspects:
        return list(records)
    targets = [_target(title) for n, title in enumerate(titles) if n not in suspects]
    folders = {target.folder for target in targets}
    parameters = {target.parameters for target in targets}
    numbers_are_titles = 2 * len(suspects) > len(records)

    def is_pager(title: Mark, record: Sequence[Mark]) -> bool:
        has_content = any(not m.slot.is_attribute and _is_content(m, title) for m in record)
        is_bare = not has_content and len(usual) > len({mark.label for mark in record})
        folder, names = _target(title)
        leads_elsewhere = bool(targets) and (
            names not in parameters or (len(folders) == 1 and folder not in folders)
        )
        if not any(map(str.isalpha, title.value)):
            return leads_elsewhere and not has_content and not numbers_are_titles
        return is_bare or (leads_elsewhere and not has_content)

    return [r for n, r in enumerate(records) if n not in suspects or not is_pager(titles[n], r)]


def _is_content(mark: Mark, title: Mark) -> bool:
    """Whether a value is more than a part of a pager, as its "Previous" is. A year counts."""
    return mark.slot != title.slot and not (_is_step(mark.value) and not mark.value.isdigit())


def _is_step(text: str) -> bool:
    return len(text) < _MAX_LENGTH and bool(_PAGER.fullmatch(text))


def _target(title: Mark) -> _Target:
    if (anchor := link(title.slot.element)) is None:
        return _Target()
    address = anchor.get("href", "").strip()
    folder = _FOLDER.match(address)
    return _Target(folder and folder[0], frozenset(_PARAMETER.findall(address)))
