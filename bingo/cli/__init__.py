"""The `bingo` command. Commands import what they need when they run, so that `--help` is quick."""

import contextlib
import gc
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from bingo.cli import (
    admin,
    browser,
    classify,
    crawl,
    demo,
    embed,
    export,
    init,
    log,
    ontology,
    operations,
    page,
    portal,
    read,
    search,
    serve,
    status,
    topic,
    topic_tuning,
    why,
    wrapper,
)
from bingo.cli.output import console, guard_streams, strip_controls, warn
from bingo.errors import BingoError, StoppedError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    init.init,
    crawl.crawl,
    status.status,
    read.read,
    classify.classify,
    why.why,
    page.retrain,
    embed.embed,
    log.log,
    operations.doctor,
    operations.metrics,
    operations.backup,
    operations.move,
    operations.prune,
    operations.sql_index,
):
    app.command()(command)
app.command(context_settings=search.SETTINGS)(search.search)
topic.app.command()(topic_tuning.show)
topic.app.command()(topic_tuning.clusters)
app.add_typer(topic.app, name="topic")
app.add_typer(page.app, name="page")
app.add_typer(export.app, name="export")
app.command()(serve.serve)
app.add_typer(admin.app, name="admin")
app.add_typer(portal.app, name="portal")
app.add_typer(ontology.app, name="ontology")
app.add_typer(browser.app, name="browser")
app.add_typer(wrapper.app, name="wrapper")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"bingo {version('bingo-crawler')}")
        raise typer.Exit


@app.callback()
def _options(
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder with bingo.toml.")] = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the release.")
    ] = False,
) -> None:
    """A focused Deep-Web crawler: from a few example documents to a searchable directory."""
    if project:
        os.environ["BINGO_PROJECT"] = str(project)


class _WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


def _run() -> None:
    try:
        app()
    except SystemExit:  # how Typer ends every command
        try:
            sys.stdout.flush()
        except BrokenPipeError:
            sys.exit(1)
        raise


def main() -> None:
    guard_streams()
    logging.getLogger().addHandler(_WarningHandler(logging.WARNING))
    try:
        _run()
    except BingoError as error:
        console(stderr=True).print(f"bingo: {strip_controls(error.with_tip)}", style="red", soft_wrap=True)
        with contextlib.suppress(BingoError, BrokenPipeError):
            sys.stdout.flush()
        if isinstance(error, StoppedError):
            os._exit(error.exit_code)  # Python would wait for the threads that still train or fetch
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # or Python would free every object, one by one, before it exits
