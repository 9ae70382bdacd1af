"""Runs the real `bingo` command."""

import json
import os
import subprocess
import sys
from pathlib import Path

BINGO = Path(sys.executable).with_name("bingo")


def environment(**variables):
    inherited = {
        key: value for key, value in os.environ.items() if key not in ("BINGO_DATABASE", "BINGO_PROJECT")
    }
    return inherited | {"PYTHONWARNINGS": "error::DeprecationWarning"} | variables


def bingo(folder, *arguments, code=0, **variables):
    done = subprocess.run(
        [BINGO, *map(str, arguments)],
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def rows(folder, *arguments, **variables):
    return [json.loads(line) for line in bingo(folder, *arguments, **variables).stdout.split("\n") if line]
