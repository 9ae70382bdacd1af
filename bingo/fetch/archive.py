"""The answers of a run, as a WARC file."""

import re
import time
from collections.abc import Mapping
from http.client import responses
from io import BytesIO
from itertools import islice
from pathlib import Path

from scrapy.http import Response
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from bingo.errors import BingoError
from bingo.extract.markup import UnreadableError, parse
from bingo.model.redaction import is_secret_field, replace_all, replacements

_LEFT_OUT = (b"set-cookie", b"transfer-encoding")  # the one may be a login, and the other has been undone
_HIDDEN = re.compile(rb"hidden", re.IGNORECASE)
_MOST_SECRETS = 100  # of one page, since each costs a pass over it


class Archive:
    """Requests are not recorded, since they hold the credentials. Bodies are recorded unpacked."""

    def __init__(self, folder: Path, worker: int, software: str) -> None:
        self._path = folder / f"bingo-{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-{worker}.warc.gz"
        writer = BufferWARCWriter(warc_version="1.1")
        writer.write_record(writer.create_warcinfo_record(self._path.name, {"software": software}))
        self._append(writer)

    def add(self, response: Response) -> None:
        response = redacted(response, replacements(_hidden_secrets(response.body)))
        if "Content-Length" in response.headers:
            response = response.replace(headers={**response.headers, b"Content-Length": len(response.body)})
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


def redacted(response: Response, secrets: Mapping[str, str]) -> Response:
    """`secrets` has what stands in the place of each."""
    if not secrets:
        return response
    headers = {
        name: [replace_all(value, secrets) for value in values] for name, values in response.headers.items()
    }
    url = replace_all(response.url.encode(), secrets).decode()
    return response.replace(url=url, headers=headers, body=replace_all(response.body, secrets))


def _hidden_secrets(body: bytes) -> list[tuple[str, str]]:
    if not _HIDDEN.search(body):
        return []
    try:
        fields = parse(body.decode(errors="replace"), styling=False).iter("input")
    except UnreadableError:
        return []
    hidden = (
        (one.get("name", ""), one.get("value", ""))
        for one in fields
        if one.get("type", "").lower() == "hidden"
    )
    return list(islice((pair for pair in dict.fromkeys(hidden) if is_secret_field(*pair)), _MOST_SECRETS))
