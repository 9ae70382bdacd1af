"""The webs that focus and filing are measured on, each with the true topics of its pages."""

import json
import lzma
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from benchmarks.campus import Campus

QUERIES = {
    "Military": "war army battle military weapons",
    "Music": "music songs instruments composers bands",
    "Religion": "religion god church faith",
    "Computing": "computer software programming internet",
    "Mathematics": "mathematics theorem algebra geometry number",
    "Birds": "birds species nest feathers",
    "Chemistry": "chemistry element compound acid reaction",
    "Space": "astronomy planet star space orbit",
}
_DOC = Path("/usr/share/doc")
_UP = re.compile(r'accesskey="u" href="([^"]+)"')


@dataclass(frozen=True)
class Web:
    pages: dict[str, str]
    topics: dict[str, list[str]]


@cache
def encyclopedia() -> Web:
    data = os.environ.get("BINGO_TEST_DATA") or sys.exit("Skipped: BINGO_TEST_DATA names no folder of pages.")
    with lzma.open(Path(data, "wiki.jsonl.xz"), "rt", encoding="utf-8") as lines:
        rows = {unquote(row["path"]): row for row in map(json.loads, lines)}
    names = sorted({topic for row in rows.values() for topic in row["topics"]})
    topics = {
        name.rpartition("/")[2]: [path for path in rows if name in rows[path]["topics"]] for name in names
    }
    return Web({path: row["html"] for path, row in rows.items()}, topics)


@cache
def postgresql() -> Web:
    """A page belongs to the chapters that its "Up" links lead to."""
    pages = _read(_DOC / "postgresql-doc-15/html")

    def above(path: str) -> str:
        up = _UP.search(pages[path])
        return f"{path} {above(f'/{up[1]}')}" if up else path

    chapters = {
        "Replication": "high-availability|replica|logicaldecoding",
        "SQL commands": "/sql-commands",
        "System catalogs": r"/(catalogs|views)\.html",
        "Embedded SQL": r"/ecpg\.html",
    }
    return _labelled(pages, chapters, above)


@cache
def python() -> Web:
    chapters = {"asyncio": "/library/asyncio", "C API": "^/(c-api|extending)/", "What's new": "^/whatsnew/"}
    return _labelled(_read(_DOC / "python3.11/html"), chapters, str)


@cache
def campus() -> Web:
    generated = Campus(seed=2)
    return Web(generated.pages, generated.members)


def _read(folder: Path) -> dict[str, str]:
    pages = {
        f"/{file.relative_to(folder)}": file.read_text("utf-8") for file in sorted(folder.rglob("*.html"))
    }
    return pages or sys.exit(f"Skipped: no pages in {folder}. Install postgresql-doc-15 and python3.11-doc.")


def _labelled(pages: dict[str, str], patterns: dict[str, str], place: Callable[[str], str]) -> Web:
    topics = {name: [path for path in pages if re.search(own, place(path))] for name, own in patterns.items()}
    return Web(pages, topics)
