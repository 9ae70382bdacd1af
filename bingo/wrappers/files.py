"""Saved pages, the labels beside them, and wrapper files."""

import email
import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bingo.errors import InputError
from bingo.files import decode, read_bytes, read_text, write_text
from bingo.wrappers.labels import PARSERS
from portal_wrapping.wrappers import Sample, Wrapper, WrapperError

ARCHIVES = (".mht", ".mhtml")
PAGES = (".htm", ".html", ".xhtml", *ARCHIVES)


def read_page(path: Path | str) -> str:
    """The HTML of a page, also of one that a browser saved as a single file."""
    path = Path(path)
    if path.suffix.lower() not in ARCHIVES:
        return read_text(path)
    for part in email.message_from_bytes(read_bytes(path)).walk():
        body = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(body, bytes):
            return decode(body, str(part["Content-Type"]))[1]
    raise InputError(f"{path} holds no HTML page. Save the page again, as HTML only.")


def label_files(page: Path) -> list[Path]:
    siblings = (file for file in page.parent.glob(f"{glob.escape(page.stem)}.*") if file != page)
    return sorted(file for file in siblings if file.stem == page.stem and file.suffix.lower() in PARSERS)


def read_sample(path: Path | str) -> Sample:
    """A page with its labels, which are in a .json or a .csv file of the same name."""
    path = Path(path)
    html = read_page(path)
    match label_files(path):
        case [file]:
            return Sample(html, PARSERS[file.suffix.lower()](file), str(path))
        case []:
            raise InputError(
                f"{path} has no labels. Put them in {path.stem}.json or {path.stem}.csv beside it, "
                "or learn with --unlabelled."
            )
        case files:
            raise InputError(f"{path} has labels in both {files[0].name} and {files[1].name}. Remove one.")


def load(path: Path | str) -> Wrapper:
    with as_input_error(path):
        return Wrapper.from_json(read_text(Path(path)))


def save(wrapper: Wrapper, path: Path | str) -> None:
    write_text(Path(path), wrapper.to_json())


@contextmanager
def as_input_error(path: Path | str | None = None) -> Iterator[None]:
    try:
        yield
    except WrapperError as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from error
