"""`tests.commands`, but commands that fetch nothing run in this process, which spares their imports."""

import json
from types import SimpleNamespace

from typer.testing import CliRunner

from bingo.cli import app
from bingo.errors import BingoError
from tests import commands

# Scrapy's engine runs only once in a process.
_FETCHING = {"crawl", "harvest", "query", "add", "inspect", "--live", "learn"}


def bingo(folder, *arguments, code=0, **variables):
    if _FETCHING.intersection(arguments):
        return commands.bingo(folder, *arguments, code=code, **variables)
    try:
        given = [*map(str, arguments), "--project", str(folder)]
        done = CliRunner().invoke(app, given, env=variables, catch_exceptions=False)
    except BingoError as error:
        done = SimpleNamespace(exit_code=error.exit_code, stdout="", stderr=error.with_tip)
    assert done.exit_code == code, done.stderr
    return done


def rows(folder, *arguments, **variables):
    return [json.loads(line) for line in bingo(folder, *arguments, **variables).stdout.splitlines()]
