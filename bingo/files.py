"""The user's own files, read with a size limit and written in one step."""

import re
from pathlib import Path

import turbohtml
import turbohtml.detect  # registers the whatwg-* codecs
from w3lib.encoding import resolve_encoding

from bingo.errors import InputError

MAX_BYTES = 20 * 2**20
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_DECLARING_BYTES = 32_768  # in which a <meta> may name the charset


def decode(data: bytes, content_type: str | None = None) -> tuple[str, str]:
    """Python's name for the encoding, and the text, as a browser reads it.

    Without a `content_type` it is a user's file: too short to guess from, so Windows-1252 unless Unicode.
    """
    label = named[1] if (named := _CHARSET.search(content_type or "")) else None
    if not label and (text := _as_utf8(data)):
        return "utf-8", text
    sample = data[:3] if label else data[:_DECLARING_BYTES] + data[_DECLARING_BYTES:].replace(b"<", b" ")
    try:
        name = turbohtml.parse(sample, encoding=label, detect_encoding=bool(content_type)).encoding
    except LookupError:  # the label names no charset of the web
        return decode(data, "text/html")
    return resolve_encoding(name or "") or "utf-8", data.decode(f"whatwg-{name}").removeprefix("\ufeff")


def _as_utf8(data: bytes) -> str | None:
    """A file that was saved anew keeps its old <meta>, and one damaged byte does not change its encoding."""
    text = data.decode(errors="replace")
    return text.removeprefix("\ufeff") if len(data) - len(text) > 4 * text.count("\ufffd") else None


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20} MB.")
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit))[1]


def write_text(path: Path, text: str) -> None:
    """Replace a file so that a reader sees the old text or the new one, never a part."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.touch(path.stat().st_mode if path.exists() else 0o666)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
