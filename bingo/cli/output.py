"""Printing text, tables and JSON, and handling output that cannot be written."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table

from bingo.errors import BingoError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def strip_controls(value: object) -> str:
    """Remove control characters, so that crawled text cannot send escape sequences to the terminal."""
    return _CONTROL.sub("", str(value))


class _Stdout(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())  # or what is buffered would fail again
            self.on_failure(error)
            return len(data)

    def on_failure(self, error: OSError) -> None:
        if isinstance(error, BrokenPipeError):
            raise error  # Typer ends the command without a message
        raise BingoError(f"Cannot write the output: {error.strerror}.") from error


class _Stderr(_Stdout):
    def on_failure(self, error: OSError) -> None:
        """Ignored, so that a crawl continues when its progress cannot be shown."""


def guard_streams() -> None:
    """From now on, output that cannot be written raises `BingoError`, wherever it is printed."""
    sys.stdout = _reopened(sys.stdout, _Stdout, "utf-8")  # regardless of the locale, as under cron
    sys.stderr = _reopened(sys.stderr, _Stderr, None)


def _reopened(stream: TextIO | None, kind: type[_Stdout], encoding: str | None) -> TextIO:
    if stream is None:  # it was closed before the program started
        return io.TextIOWrapper(io.BufferedWriter(kind(os.devnull, "w")), encoding, "replace")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    file = io.BufferedWriter(kind(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(file, encoding or stream.encoding, "replace", line_buffering=by_line)


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 200  # do not wrap in a log or a pipe
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def say(text: object = "", style: str | None = None) -> None:
    console().print(strip_controls(text), style=style, soft_wrap=True)


def warn(text: object) -> None:
    console(stderr=True).print(strip_controls(text), style="yellow", soft_wrap=True)


def print_json(rows: Iterable[Mapping[str, object]]) -> None:
    for row in rows:
        print(json.dumps(row, ensure_ascii=False, default=json_value))


def json_value(value: object) -> str:
    return f"{value:%Y-%m-%dT%H:%M:%S}Z" if isinstance(value, datetime) else str(value)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers are right-aligned. Floats get two decimals, times show minutes, and None is a dash."""
    body = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        numeric = any(isinstance(row[index], int | float) for row in body)
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in body:
        table.add_row(*map(_cell, row))
    console().print(table)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return f"{value:.2f}" if isinstance(value, float) else strip_controls(value)
