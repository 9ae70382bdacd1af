import ctypes
import io
from collections.abc import Sequence

import pypdfium2 as pdfium
import pypdfium2.raw as raw


def write_pdf(lines: Sequence[str]) -> bytes:
    with pdfium.PdfDocument.new() as pdf:
        page = pdf.new_page(595, 842)
        for number, line in enumerate(lines):
            text = raw.FPDFPageObj_NewTextObj(pdf, b"Helvetica", 11)
            letters = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 60, 780 - 18 * number)
            raw.FPDFPage_InsertObject(page, text)
        page.gen_content()
        file = io.BytesIO()
        pdf.save(file)
    return file.getvalue()
