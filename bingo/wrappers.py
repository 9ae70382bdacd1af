"""Wrappers for saved pages. This module is public, and needs no project."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bingo.errors import InputError
from bingo.files import read_text, write_text
from portal_wrapping.wrappers import Method, Record, Sample, Wrapper, WrapperError, induce, induce_unlabelled


def learn(pages: Sequence[Path], method: Method = "context") -> Wrapper:
    samples = [
        Sample(read_text(p), json.loads(read_text(p.with_suffix(".json")))["records"], str(p)) for p in pages
    ]
    with _as_input_error():
        return induce(samples, method)


def learn_unlabelled(pages: Sequence[Path], method: Method = "context") -> Wrapper:
    with _as_input_error():
        return induce_unlabelled([read_text(page) for page in pages], method=method)


def apply(wrapper: Wrapper, page: Path) -> list[Record]:
    with _as_input_error(page):
        return wrapper.apply(read_text(page))


def load(path: Path) -> Wrapper:
    with _as_input_error(path):
        return Wrapper.from_json(read_text(path))


def save(wrapper: Wrapper, path: Path) -> None:
    write_text(path, wrapper.to_json())


@contextmanager
def _as_input_error(path: Path | None = None) -> Iterator[None]:
    try:
        yield
    except WrapperError as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from error
