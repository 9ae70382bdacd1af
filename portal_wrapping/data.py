"""What a portal answers as data, in XML or JSON. It names its own fields, and needs no wrapper."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from turbohtml import parse

from portal_wrapping.markup import xml_safe
from portal_wrapping.submission import Submission

MAX_TEXT = 20_000  # characters of one value
MAX_ITEMS = 200  # of a field with several values

_MARKUP = re.compile(r"</[a-zA-Z][\w-]*>|<[bB][rR] ?/?>")
_BREAK = re.compile(r"<(?=/?(?:br|p|div|li|tr|td|h\d)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class DataRecord:
    fields: Mapping[str, str | list[str]]  # with a "title", and with a "url" if it has a page
    key: str = ""  # by which the portal knows it, if not by its URL


@dataclass(frozen=True)
class DataPage:
    records: Sequence[DataRecord] = ()
    total: int | None = None
    following: Submission | None = None
    deleted: Sequence[str] = ()  # keys


def plain_text(value: str) -> str:
    """On one line. A value with HTML in it, such as highlighted words, gives its text."""
    text = xml_safe(value[:MAX_TEXT])
    if _MARKUP.search(text):
        page = parse(_BREAK.sub(" <", text))
        for hidden in list(page.iter_elements(("script", "style"))):
            hidden.extract()
        text = page.root.text if page.root else ""
    return " ".join(text.split())


def count(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,12}\s*", text) else None
