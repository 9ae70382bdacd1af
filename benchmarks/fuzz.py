"""Fuzzes one of bingo's own parsers. Anything but its own clean error is a fault, and so is a slow input.

    uv pip install --group benchmarks
    python benchmarks/fuzz.py TARGET [--seconds 150] [--faults DIR]
    python benchmarks/fuzz.py TARGET --replay FILE

It goes on after a fault, keeps the first input of each kind, and exits with 1 if there was any.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
import traceback
import zlib
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["bingo", "classifiers", "ontology", "portal_wrapping"]):
    from fuzz_targets import TARGETS, Target

MEGABYTES = 1500
SLOW = 3.0  # CPU seconds, with instrumentation
HUNG = 60  # seconds, after which libFuzzer ends the run
LONGEST = 8000  # bytes, before stretching
STRETCHED = 50_000
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    10**400,
    "",
    " ",
    ".",
    "@",
    "{",
    "*",
    "\0",
    "\ud800",
    "a.b",
    [],
    {},
]


def stretched(data: bytes) -> bytes:
    """One input in 300 has a piece repeated, since short inputs cannot show that a parser is quadratic."""
    dice = random.Random(zlib.crc32(data))
    if not data or dice.randrange(300):
        return data
    start = dice.randrange(len(data))
    piece = data[start : start + dice.choice([1, 2, 10, 40, 150])]
    return data[:start] + piece * (STRETCHED // len(piece)) + data[start:]


def mutate(data: bytes, size: int, seed: int) -> bytes:
    """Changed bytes are seldom still JSON, so half of the time a JSON input has one value replaced."""
    dice = random.Random(seed)
    try:
        content = json.loads(data) if dice.random() < 0.5 else None
    except (ValueError, RecursionError):
        content = None
    if not (spots := _spots(content)):
        return atheris.Mutate(data, size)
    (holder, key), (other, other_key) = dice.choice(spots), dice.choice(spots)
    holder[key] = json.loads(json.dumps(dice.choice([other[other_key], dice.choice(ODD_VALUES)])))
    return json.dumps(content).encode()[:size]


def _spots(content: Any) -> list[tuple[Any, Any]]:
    spots, holders = [], [content]
    for holder in holders:
        for key in (
            holder if isinstance(holder, dict) else range(len(holder) if isinstance(holder, list) else 0)
        ):
            spots.append((holder, key))
            holders.append(holder[key])
    return spots


class Run:
    def __init__(self, target: Target, seconds: float, folder: Path) -> None:
        self._target, self._folder = target, folder
        self._end = time.monotonic() + seconds
        self._executions = 0
        self._faults: set[str] = set()

    def __call__(self, data: bytes) -> None:
        data, start = stretched(data), time.process_time()
        try:
            self._target.read(data)
        except self._target.clean:
            pass
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            self._note(f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}", data)
        if time.process_time() - start > SLOW:
            self._note(f"slow, {time.process_time() - start:.0f} s", data)
        self._executions += 1
        if time.monotonic() > self._end:
            print(f"{self._executions:,} executions, {len(self._faults)} kinds of fault", flush=True)
            os._exit(bool(self._faults))  # libFuzzer never returns

    def _note(self, fault: str, data: bytes) -> None:
        if fault not in self._faults:
            self._faults.add(fault)
            file = self._folder / f"fault-{len(self._faults)}"
            file.write_bytes(data)
            print(f"{fault}: {file}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=150)
    parser.add_argument("--faults", type=Path, help="where to work; by default a new temporary folder")
    parser.add_argument("--replay", type=Path, help="read this one input, and show any error")
    options = parser.parse_args()
    replayed = options.replay and options.replay.read_bytes()
    folder = (options.faults or Path(tempfile.mkdtemp(prefix="bingo-fuzz-"))).resolve()
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    target = TARGETS[options.target]
    if options.replay:
        target.read(replayed)
        return
    for number, seed in enumerate(target.seeds):
        Path(f"corpus/seed-{number}").write_text(seed, encoding="utf-8")
    limits = [f"-rss_limit_mb={MEGABYTES}", f"-timeout={HUNG}", f"-max_len={LONGEST}", "-verbosity=0"]
    atheris.Setup(
        [sys.argv[0], "corpus", *limits], Run(target, options.seconds, folder), custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
