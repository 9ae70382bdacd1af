"""The answers of a run, as a WARC file."""

import time
from http.client import responses
from io import BytesIO
from pathlib import Path

from scrapy.http import Response
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from bingo.errors import BingoError

_LEFT_OUT = (b"set-cookie", b"transfer-encoding")  # the one may be a login, and the other has been undone


class Archive:
    """Requests are not recorded, since they hold the credentials."""

    def __init__(self, folder: Path, worker: int, software: str) -> None:
        self._path = folder / f"bingo-{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-{worker}.warc.gz"
        writer = BufferWARCWriter(warc_version="1.1")
        writer.write_record(writer.create_warcinfo_record(self._path.name, {"software": software}))
        self._append(writer)

    def add(self, response: Response) -> None:
        kept = [(name, values) for name, values in response.headers.items() if name.lower() not in _LEFT_OUT]
        headers = [
            (name.decode("latin-1"), value.decode("latin-1")) for name, values in kept for value in values
        ]
        head = StatusAndHeaders(
            f"{response.status} {responses.get(response.status, '')}", headers, "HTTP/1.1"
        )
        writer, body = BufferWARCWriter(warc_version="1.1"), BytesIO(response.body)
        writer.write_record(
            writer.create_warc_record(response.url, "response", body, len(response.body), http_headers=head)
        )
        self._append(writer)

    def _append(self, writer: BufferWARCWriter) -> None:
        """In one write, so that a crawl that is killed leaves no half of a record."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(writer.get_contents())
        except OSError as error:
            raise BingoError(f"Cannot write the archive {self._path}: {error.strerror}.") from error
