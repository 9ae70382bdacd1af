"""How well and how quickly bingo finds the main text, the headline and the date of real pages.

    BINGO_TEST_DATA=DIR python -m benchmarks.reading [MANUAL_FOLDER...]

Each page lists passages of its main text and of its boilerplate. The rules were tuned on the even pages only.
Folders of HTML files are timed too.
"""

import json
import lzma
import os
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from bingo.extract.readers.html import HtmlReader
from bingo.model.document import ParsedDocument

Pair = tuple[dict[str, Any], ParsedDocument]


def read_all(pages: Sequence[bytes], folder: str) -> tuple[list[ParsedDocument], float]:
    """The documents, and the CPU milliseconds for each."""
    start = time.process_time()
    documents = [HtmlReader().read(f"{folder}{n}.html", page, None) for n, page in enumerate(pages)]
    return documents, 1000 * (time.process_time() - start) / len(pages)


def found(passages: list[str] | None, text: str) -> int:
    return sum(" ".join(passage.split()) in " ".join(text.split()) for passage in passages or [])


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def scores(pairs: Sequence[Pair]) -> str:
    right = sum(found(page["with"], got.text) for page, got in pairs)
    wrong = sum(found(page["without"], got.text) for page, got in pairs)
    wanted = sum(len(page["with"] or []) for page, _ in pairs)
    titles = mean(words(page["title"]) == words(got.title) for page, got in pairs if page["title"])
    days = [(page["date"], got.metadata.values.get("published")) for page, got in pairs if page["date"]]
    return (
        f"text F1 {2 * right / (right + wrong + wanted):.3f} "
        f"(precision {right / (right + wrong):.3f}, recall {right / wanted:.3f}), titles {titles:.3f}, "
        f"dates {mean(day == got for day, got in days):.3f} "
        f"(wrong {mean(got not in (day, None) for day, got in days):.3f})"
    )


def main() -> None:
    data = os.environ.get("BINGO_TEST_DATA") or sys.exit("Skipped: BINGO_TEST_DATA names no folder of pages.")
    with lzma.open(Path(data, "real-pages.jsonl.xz"), "rt", encoding="utf-8") as file:
        pages = [json.loads(line) for line in file]
    documents, milliseconds = read_all([page["bytes"].encode("latin-1") for page in pages], "file:")
    pairs = list(zip(pages, documents, strict=True))
    for name, part in {"tuned": pairs[::2], "held out": pairs[1::2], "all": pairs}.items():
        print(f"{name}: {scores(part)}")
    print(f"{milliseconds:.1f} ms a page")
    for folder in sys.argv[1:]:
        manual = [path.read_bytes() for path in sorted(Path(folder).rglob("*.html"))]
        print(f"{folder}: {read_all(manual, 'http://example.org/manual/')[1]:.2f} ms a page")


if __name__ == "__main__":
    main()
