"""Joins letters with the accents that TeX prints over them as characters of their own."""

import re
import unicodedata

_MARKS = {
    "\N{DIAERESIS}": "\N{COMBINING DIAERESIS}",
    "\N{ACUTE ACCENT}": "\N{COMBINING ACUTE ACCENT}",
    "\N{GRAVE ACCENT}": "\N{COMBINING GRAVE ACCENT}",
    "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}": "\N{COMBINING CIRCUMFLEX ACCENT}",
    "\N{SMALL TILDE}": "\N{COMBINING TILDE}",
    "\N{CARON}": "\N{COMBINING CARON}",
    "\N{BREVE}": "\N{COMBINING BREVE}",
    "\N{DOT ABOVE}": "\N{COMBINING DOT ABOVE}",
    "\N{RING ABOVE}": "\N{COMBINING RING ABOVE}",
    "\N{DOUBLE ACUTE ACCENT}": "\N{COMBINING DOUBLE ACUTE ACCENT}",
    "\N{MACRON}": "\N{COMBINING MACRON}",
    "\N{CEDILLA}": "\N{COMBINING CEDILLA}",
    "\N{OGONEK}": "\N{COMBINING OGONEK}",
}
_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_ACUTE = "\N{ACUTE ACCENT}"
# The grave accent is also a quotation mark, and the acute an apostrophe.
_NO_ACCENT = rf"(?<![^\W\d])`(?![aA] )|`[^aeiouAEIOU{_DOTLESS_I}]|{_ACUTE}(?:s\b|[mrlM])"
_BEFORE = re.compile(rf"(?=[{''.join(_MARKS)}])(?!{_NO_ACCENT})(?P<accent>.)(?P<letter>[A-Za-z{_DOTLESS_I}])")
_AFTER = re.compile("(?P<letter>[cCsStT](?=\N{CEDILLA}[^cst])|[aAeE](?=\N{OGONEK}[^ae]))(?P<accent>.)")


def join_accents(text: str) -> str:
    """An accent comes before its letter, but one that hangs below may follow it."""
    return _BEFORE.sub(_joined, _AFTER.sub(_joined, text))


def _joined(pair: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", pair["letter"].replace(_DOTLESS_I, "i") + _MARKS[pair["accent"]])
    return letter if len(letter) == 1 else pair[0]
