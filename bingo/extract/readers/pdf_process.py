"""A script that takes a PDF on standard input, and prints its title, text and links as JSON.

It imports nothing of bingo, so that it starts quickly.
"""

import contextlib
import ctypes
import json
import resource
import sys
from collections.abc import Iterator
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_LONGEST_URL = 2000


def main(most_pages: int, most_characters: int, most_links: int, most_seconds: int, most_memory: int) -> None:
    for kind, limit in ((resource.RLIMIT_CPU, most_seconds), (resource.RLIMIT_AS, most_memory)):
        with contextlib.suppress(ValueError):  # a lower limit is in force, or the system has none
            resource.setrlimit(kind, (limit, limit))
    try:
        pdf = pdfium.PdfDocument(sys.stdin.buffer.read())
        text, targets = "", list[str]()
        for page in islice(pdf, most_pages):
            text += page.get_textpage().get_text_range() + "\n"
            targets += islice(_link_targets(pdf, page), most_links - len(targets))
            page.close()
            if len(text) >= most_characters:
                break
        json.dump([pdf.get_metadata_value("Title"), text[:most_characters], targets], sys.stdout)
    except (pdfium.PdfiumError, UnicodeError, MemoryError) as error:
        sys.exit(str(error))


def _link_targets(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    address = ctypes.create_string_buffer(_LONGEST_URL)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 0 < raw.FPDFAction_GetURIPath(pdf, action, address, _LONGEST_URL) <= _LONGEST_URL:
            yield address.value.decode(errors="replace")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
