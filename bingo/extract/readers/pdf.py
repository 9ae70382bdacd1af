"""PDF, through PDFium. It runs in a process of its own, so that a file cannot hang or crash the crawl."""

import json
import subprocess
import sys
from pathlib import Path

from bingo.extract.markup import MAX_CHARACTERS, MAX_LINKS, UnreadableError, one_line
from bingo.extract.readers import Reader
from bingo.extract.readers.text import read_text
from bingo.model.document import ParsedDocument

MAX_PAGES = 200
MAX_SECONDS = 30
MAX_MEMORY = 2**30

_SCRIPT = Path(__file__).with_name("pdf_process.py")


class PdfReader(Reader):
    name, label = "pdf", "PDF"
    media_types = ("application/pdf",)
    extensions = (".pdf",)
    signature = b"%PDF-"
    is_slow = True

    def read(self, url: str, data: bytes, content_type: str | None) -> ParsedDocument:
        limits = (MAX_PAGES, MAX_CHARACTERS, MAX_LINKS, MAX_SECONDS, MAX_MEMORY)
        command = [sys.executable, "-P", str(_SCRIPT), *map(str, limits)]
        try:
            done = subprocess.run(
                command, input=data, capture_output=True, timeout=MAX_SECONDS, start_new_session=True
            )
        except subprocess.TimeoutExpired as error:
            raise UnreadableError(f"a PDF that takes more than {MAX_SECONDS} seconds to read") from error
        if done.returncode:
            cause = one_line(done.stderr.decode(errors="replace"))[-200:] if done.returncode == 1 else ""
            cause = cause or "it is damaged, or needs over 1 GB"
            raise UnreadableError(f"a PDF that cannot be opened: {cause}")
        title, text, targets = json.loads(done.stdout)
        return read_text(url, text, "application/pdf", one_line(title), targets)
