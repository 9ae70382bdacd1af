"""Reads a PDF's text, links, heading and properties. It is run by `capped_process`."""

import contextlib
import ctypes
import math
import sys
from collections.abc import Iterator
from itertools import groupby, islice
from statistics import median_low

import pypdfium2 as pdfium
import pypdfium2.raw as raw

MAX_PAGES = 200

_LONGEST_URL = 2000
_PROPERTIES = ("Title", "Author", "Subject", "Keywords", "CreationDate", "doi")
_PROPERTY_BYTES = 20_000
_HEADING_WITHIN = 3000  # characters of the first page
_HEADING_SCALE = 1.15  # of the size of the body text


def read(data: bytes, most_characters: int, most_links: int) -> dict[str, object]:
    pdf = _open(data)
    text, heading, targets = "", "", list[str]()
    for number in range(min(len(pdf), MAX_PAGES)):
        with contextlib.suppress(pdfium.PdfiumError), contextlib.closing(pdf[number]) as page:
            letters = page.get_textpage()
            heading = heading if text.strip() else _heading(letters)
            text += letters.get_text_range() + "\n"
            targets += islice(_link_targets(pdf, page), most_links - len(targets))
        if len(text) >= most_characters:
            break
    if not text:
        sys.exit("all its pages are damaged")
    properties = {name: _property(pdf, name) for name in _PROPERTIES}
    return {"text": text[:most_characters], "heading": heading, "links": targets, "properties": properties}


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        sys.exit("it is locked with a password" if is_locked else "it is damaged")


def _property(pdf: pdfium.PdfDocument, name: str) -> str:
    """Empty if it is too long. PDFium's own wrapper raises on half a surrogate pair."""
    value = ctypes.create_string_buffer(_PROPERTY_BYTES)
    raw.FPDF_GetMetaText(pdf, name.encode(), value, _PROPERTY_BYTES)
    return value.raw.decode("utf-16-le", "ignore").rstrip("\0")


def _heading(letters: pdfium.PdfTextPage) -> str:
    """The first lines in the page's largest type, if that is larger than most of its text."""
    lines = [(size, text) for size, text in _lines(letters) if sum(map(str.isalpha, text)) > 2]
    if not lines:
        return ""
    largest = max(size for size, _ in lines)
    if largest < _HEADING_SCALE * median_low(size for size, text in lines for _ in text):
        return ""
    runs = groupby(lines, key=lambda line: line[0] >= 0.95 * largest)
    return next(" ".join(text for _, text in run) for is_large, run in runs if is_large)


def _lines(letters: pdfium.PdfTextPage) -> Iterator[tuple[float, str]]:
    """The size and the text of each line."""
    count = min(letters.count_chars(), _HEADING_WITHIN)
    codes = [min(raw.FPDFText_GetUnicode(letters, at), sys.maxunicode) for at in range(count)]
    for is_break, line in groupby(enumerate(map(chr, codes)), key=lambda item: item[1] in "\r\n"):
        characters = dict(line)
        sizes = [_size(letters, at) for at, character in characters.items() if character.isalpha()]
        if sizes and not is_break:
            yield median_low(sizes), "".join(characters.values())


def _size(letters: pdfium.PdfTextPage, at: int) -> float:
    """Zero for a letter that is turned, as in a stamp in the margin or a watermark."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(letters, at, matrix)
    size = abs(raw.FPDFText_GetFontSize(letters, at) * matrix.d)
    return float(size) if math.isfinite(size) and abs(matrix.b) <= 0.1 * abs(matrix.a) else 0.0


def _link_targets(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    address = ctypes.create_string_buffer(_LONGEST_URL)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 0 < raw.FPDFAction_GetURIPath(pdf, action, address, _LONGEST_URL) <= _LONGEST_URL:
            yield address.value.decode(errors="replace")
