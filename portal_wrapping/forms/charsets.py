"""The charset in which a form is sent."""

import re

from w3lib.encoding import resolve_encoding

_STANDARD_NAMES = {  # by the start of Python's name
    "utf-8$": "UTF-8",
    "cp866": "IBM866",
    "cp932|shift_jis.*": "Shift_JIS",
    "cp949|euc_kr": "EUC-KR",
    "cp(?=[0-9])": "windows-",
    "iso8859": "ISO-8859",
    "iso2022.*": "ISO-2022-JP",
    "koi8-r": "KOI8-R",
    "koi8-u": "KOI8-U",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
    "euc_j.*": "EUC-JP",
    "gb.*": "GBK",
    "big5.*": "Big5",
}


def charset(accepted: str, fallback: str) -> str:
    """Python's name for the first of the accepted charsets in which a browser would send a form."""
    names = map(resolve_encoding, [*accepted.replace(",", " ").split(), fallback])
    return next((name for name in names if name and standard_name(name)), "utf-8")


def standard_name(encoding: str) -> str:
    """What a browser calls it; "" if it sends no forms in it."""
    starts = ((re.match(pattern, encoding), name) for pattern, name in _STANDARD_NAMES.items())
    return next((name + encoding[start.end() :] for start, name in starts if start), "")
