"""The user's own files, read with a size limit and written in one step."""

from pathlib import Path

from charset_normalizer import from_bytes
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from bingo.errors import InputError

MAX_BYTES = 20 * 2**20
_NO_CHARSETS = ("punycode", "idna")  # Python has these codecs, and they take quadratic time


def decode(data: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The encoding and the text of a page."""
    if (http_content_type_encoding(content_type) or html_body_declared_encoding(data)) in _NO_CHARSETS:
        content_type = "text/html; charset=utf-8"
    return html_to_unicode(content_type, data, auto_detect_fun=_western_encoding)


def _western_encoding(data: bytes) -> str:
    match = from_bytes(data, cp_isolation=["utf_8"], threshold=1.0).best()
    return "utf-8" if match else "cp1252"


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
