"""Telling from its bytes that a page has text of its own, which spares most pages a second parse."""

import re

from bingo.extract.barriers import MAX_SHELL_WORDS, MAX_WORDS, MOUNT_IDS

_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_MOUNT = re.compile(rb"""<app-root|\bid=["']?(?:%s)["'\s>]""" % "|".join(MOUNT_IDS).encode())
_UNSHOWN = b"|".join(
    rb"<%s\b(?:[^<]++|<(?!/%s))*+" % (tag, tag)
    for tag in b"script style noscript template svg title select".split()
)
# Each match is the markup up to the next text, and that text.
_TEXT = re.compile(
    rb"(?:\s++|%s|<!--.*?(?:-->|\Z)|<[^>]*+>?)*+(?P<text>[^<]*+)" % _UNSHOWN, re.DOTALL | re.IGNORECASE
)


def may_be_shell(body: bytes) -> bool:
    """False if the page is certainly not empty without JavaScript."""
    if not has_scripts(body):
        return False
    words = 0
    for found in _TEXT.finditer(body):
        words += len(found["text"].split(maxsplit=MAX_WORDS))
        if words > MAX_WORDS:
            return False
    return words <= MAX_SHELL_WORDS or bool(_MOUNT.search(body))


def has_scripts(body: bytes) -> bool:
    return bool(_SCRIPT.search(body))
