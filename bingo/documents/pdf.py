"""PDF, through PDFium."""

import ctypes
import threading
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bingo.documents.document import Document, UnreadableError, one_line
from bingo.documents.text import read_text
from bingo.urls import LONGEST_URL

MOST_PAGES = 200

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe


def read_pdf(url: str, data: bytes) -> Document:
    try:
        with _ONE_AT_A_TIME, pdfium.PdfDocument(data) as pdf:
            title = one_line(pdf.get_metadata_value("Title"))
            pages = [pdf[number] for number in range(min(len(pdf), MOST_PAGES))]
            text = "\n".join(page.get_textpage().get_text_range() for page in pages)
            targets = [target for page in pages for target in _link_targets(pdf, page)]
    except (pdfium.PdfiumError, UnicodeError) as error:
        raise UnreadableError(f"a PDF that cannot be opened: {error}") from error
    return read_text(url, text, "application/pdf", title, targets)


def _link_targets(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    address = ctypes.create_string_buffer(LONGEST_URL)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 0 < raw.FPDFAction_GetURIPath(pdf, action, address, LONGEST_URL) <= LONGEST_URL:
            yield address.value.decode(errors="replace")
