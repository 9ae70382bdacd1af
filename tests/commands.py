"""Runs the `bingo` command.

Its imports take longer than most tests' work, so each run is a fork of a process that has made them.
`BINGO` is the installed program, for tests that need a process from its very start.
"""

import json
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.waiting import wait_for

BINGO = Path(sys.executable).with_name("bingo")

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def environment(**variables):
    inherited = {
        key: value for key, value in os.environ.items() if key not in ("BINGO_DATABASE", "BINGO_PROJECT")
    }
    return inherited | {"PYTHONWARNINGS": "error::DeprecationWarning"} | variables


class Running:
    """`patched` maps dotted names to the values that they have in the command's process."""

    def __init__(self, folder, *arguments, patched=None, **variables):
        self._output = tempfile.TemporaryDirectory()
        words = [str(BINGO), *map(str, arguments)]
        setting = (str(folder), words, environment(**variables), patched or {}, self._output.name)
        self.process = _FORKS.Process(target=_main, args=setting, daemon=False)
        self.process.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()
        self._output.cleanup()

    def signal(self, number):
        os.kill(self.process.pid, number)

    def first_line(self):
        """Of its standard output, once it is there."""

        def printed():
            return (file := Path(self._output.name, "1")).exists() and file.read_text("utf-8")

        wait_for(lambda: "\n" in (printed() or "") or not self.process.is_alive())
        return (printed() or self.end().stdout).partition("\n")[0]

    def end(self, code=0, seconds=180):
        self.process.join(seconds)
        out, err = (Path(self._output.name, name).read_text("utf-8") for name in ("1", "2"))
        assert "Traceback" not in err, err
        assert self.process.exitcode == code, err
        return subprocess.CompletedProcess([], code, out, err)


def _main(folder, words, variables, patched, output):
    from bingo.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(os.open(Path(output, str(stream)), os.O_WRONLY | os.O_CREAT), stream)
    for name, value in patched.items():
        owner, _, attribute = name.rpartition(".")
        getattr(pkgutil.resolve_name(owner), attribute)
        setattr(pkgutil.resolve_name(owner), attribute, value)
    sys.argv = words
    main()


def bingo(folder, *arguments, code=0, **options):
    with Running(folder, *arguments, **options) as running:
        return running.end(code)


def rows(folder, *arguments, **options):
    return [json.loads(line) for line in bingo(folder, *arguments, **options).stdout.split("\n") if line]
