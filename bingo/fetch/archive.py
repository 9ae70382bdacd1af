"""The replies of a run, as a WARC file."""

import re
import time
from collections.abc import Mapping
from dataclasses import replace
from http.client import responses
from io import BytesIO
from itertools import islice
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from bingo.errors import BingoError
from bingo.extract.markup import UnreadableError, parse
from bingo.model.http import Reply
from bingo.model.redaction import is_secret_field, replace_all, replacements

_LEFT_OUT = ("Set-Cookie", "Transfer-Encoding")  # the one may be a login, and the other has been undone
_HIDDEN = re.compile(rb"hidden", re.IGNORECASE)
_MAX_SECRETS = 100  # of one page, since each costs a pass over it


class Archive:
    """Requests are not recorded, since they hold the credentials. Bodies are recorded unpacked."""

    def __init__(self, folder: Path, worker: int, software: str) -> None:
        self._path = folder / f"bingo-{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-{worker}.warc.gz"
        writer = BufferWARCWriter(warc_version="1.1")
        writer.write_record(writer.create_warcinfo_record(self._path.name, {"software": software}))
        self._append(writer)

    def add(self, reply: Reply) -> None:
        reply = redacted(reply, replacements(_hidden_secrets(reply.body)))
        kept = {name: reply.header(name) for name in reply.headers if name not in _LEFT_OUT}
        if "Content-Length" in kept:
            kept["Content-Length"] = [str(len(reply.body))]
        headers = [(name, value) for name, values in kept.items() for value in values]
        head = StatusAndHeaders(f"{reply.status} {responses.get(reply.status, '')}", headers, "HTTP/1.1")
        writer, body = BufferWARCWriter(warc_version="1.1"), BytesIO(reply.body)
        record = writer.create_warc_record(reply.url, "response", body, len(reply.body), http_headers=head)
        writer.write_record(record)
        self._append(writer)

    def _append(self, writer: BufferWARCWriter) -> None:
        """In one write, so that a crawl that is killed leaves no half of a record."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(writer.get_contents())
        except OSError as error:
            raise BingoError(f"Cannot write the archive {self._path}: {error.strerror}.") from error


def redacted(reply: Reply, secrets: Mapping[str, str]) -> Reply:
    """`secrets` maps each to its placeholder."""
    if not secrets:
        return reply
    headers = {name: [replace_all(one, secrets) for one in values] for name, values in reply.headers.items()}
    url = replace_all(reply.url.encode(), secrets).decode()
    return replace(reply, url=url, headers=headers, body=replace_all(reply.body, secrets))


def _hidden_secrets(body: bytes) -> list[tuple[str, str]]:
    if not _HIDDEN.search(body):
        return []
    try:
        fields = parse(body.decode(errors="replace")).iter("input")
    except UnreadableError:
        return []
    hidden = (one for one in fields if one.get("type", "").lower() == "hidden")
    pairs = dict.fromkeys((one.get("name", ""), one.get("value", "")) for one in hidden)
    return list(islice((pair for pair in pairs if is_secret_field(*pair)), _MAX_SECRETS))
