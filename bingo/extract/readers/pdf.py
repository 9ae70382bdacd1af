"""PDF, through PDFium."""

import re
from dataclasses import replace
from pathlib import Path

from bingo.extract.readers import Reader, capped
from bingo.extract.readers.accents import join_accents
from bingo.extract.readers.properties import Properties
from bingo.extract.readers.text import read_text
from bingo.model.document import ParsedDocument

_SCRIPT = Path(__file__).with_name("pdf_process.py")
_HEADER, _END = b"%PDF-", b"%%EOF"
_LONGEST_NOTICE = 16_384  # that a server's script prints before the file
_BLANK = re.compile(rb"(?:\s|\xef\xbb\xbf)*")


class PdfReader(Reader):
    name, label = "pdf", "PDF"
    media_types = ("application/pdf", "application/x-pdf")
    extensions = (".pdf",)
    is_binary = is_slow = True

    def has_signature(self, data: bytes) -> bool:
        """After a notice, the end counts too, since a page about PDF may quote the header."""
        start = data.find(_HEADER, 0, _LONGEST_NOTICE)
        return start >= 0 and (bool(_BLANK.fullmatch(data, 0, start)) or data[-64:].rstrip().endswith(_END))

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        found = capped.run(_SCRIPT, data[max(data.find(_HEADER), 0) :], "a PDF")
        said, text = found["properties"], join_accents(found["text"])
        properties = Properties(
            said["Title"],
            [said["Author"]],
            said["Subject"],
            [said["Keywords"]],
            said["CreationDate"],
            said["doi"],
        )
        title = properties.best_title([join_accents(found["heading"])], text)
        document = read_text(url, text, self.media_types[0], title, found["links"])
        return replace(document, metadata=properties.metadata)
