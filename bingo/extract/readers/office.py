"""Text documents, slides, spreadsheets and e-books, through anydoc."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from bingo.extract.markup import one_line
from bingo.extract.readers import Reader, capped
from bingo.extract.readers.office_properties import COMPOUND, RTF, ZIP, properties_of
from bingo.extract.readers.text import read_text
from bingo.model.document import Link, ParsedDocument
from bingo.model.urls import resolve

_SCRIPT = Path(__file__).with_name("office_process.py")
_PADDING = b" \t\r\n" + codecs.BOM_UTF8  # that a server's script may print before the file
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."


@dataclass(eq=False)
class OfficeReader(Reader):
    """Formats share their containers, so each of these reads all, and the content decides the media type."""

    name: str
    container: bytes  # its signature
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]
    is_binary = is_slow = True

    def __post_init__(self) -> None:
        self.label = self.name.upper()

    def has_signature(self, data: bytes) -> bool:
        return self.container in data[:64] and data.lstrip(_PADDING).startswith(self.container)

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        data = data.lstrip(_PADDING)
        found = capped.run(_SCRIPT, data, "an office file")
        name = "xls" if found["format"] == "xlsx" and data.startswith(COMPOUND) else found["format"]
        reader = next((one for one in OFFICE_READERS if one.name == name), self)
        properties = properties_of(data)
        title = properties.best_title(found["headings"], found["text"])
        document = read_text(url, found["text"], reader.media_types[0], title, found["links"])
        return replace(document, links=_anchored(document, found["links"]), metadata=properties.metadata)


def _anchored(document: ParsedDocument, anchors: Mapping[str, str]) -> tuple[Link, ...]:
    by_url = {resolve(document.url, reference): anchor for reference, anchor in anchors.items()}
    return tuple(link._replace(anchor=one_line(by_url.get(link.url, ""))) for link in document.links)


OFFICE_READERS = (
    OfficeReader("doc", COMPOUND, ("application/msword",), (".doc",)),
    OfficeReader("docx", ZIP, (_OFFICE + "wordprocessingml.document",), (".docx", ".docm")),
    OfficeReader("odt", ZIP, (_OPEN + "text",), (".odt",)),
    OfficeReader("rtf", RTF, ("application/rtf", "text/rtf"), (".rtf",)),
    OfficeReader("ppt", COMPOUND, ("application/vnd.ms-powerpoint",), (".ppt", ".pps")),
    OfficeReader("pptx", ZIP, (_OFFICE + "presentationml.presentation",), (".pptx", ".pptm", ".ppsx")),
    OfficeReader("odp", ZIP, (_OPEN + "presentation",), (".odp",)),
    OfficeReader("xls", COMPOUND, ("application/vnd.ms-excel",), (".xls",)),
    OfficeReader("xlsx", ZIP, (_OFFICE + "spreadsheetml.sheet",), (".xlsx", ".xlsm")),
    OfficeReader("ods", ZIP, (_OPEN + "spreadsheet",), (".ods",)),
    OfficeReader("epub", ZIP, ("application/epub+zip",), (".epub",)),
)
