"""Reads a file in a process with limited time and memory, so that it cannot hang or crash the crawl."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from bingo.extract.markup import MAX_CHARACTERS, MAX_LINKS, UnreadableError, one_line

MAX_SECONDS = 30
MAX_MEMORY = 2**30

_LAUNCHER = Path(__file__).with_name("capped_process.py")


def run(script: Path, data: bytes, noun: str) -> dict[str, Any]:
    """What the script's function `read(data, most_characters, most_links)` returns.

    The script refuses a file by exiting with the cause. `noun` names the file in errors, as in "a PDF".
    """
    limits = (MAX_SECONDS, MAX_MEMORY, MAX_CHARACTERS, MAX_LINKS)
    command = [sys.executable, "-P", str(_LAUNCHER), str(script), *map(str, limits)]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=MAX_SECONDS, start_new_session=True
        )
    except subprocess.TimeoutExpired as error:
        raise UnreadableError(f"{noun} that takes more than {MAX_SECONDS} seconds to read") from error
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = one_line(last_line)[:200] if done.returncode == 1 else ""
        cause = cause or f"it is damaged, or needs over {MAX_MEMORY / 2**30:g} GB"
        raise UnreadableError(f"{noun} that cannot be opened: {cause}")
    return dict(json.loads(done.stdout))
