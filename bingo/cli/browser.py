"""`bingo browser`: the Chromium that renders pages."""

import typer

from bingo.cli.output import say

app = typer.Typer(no_args_is_help=True, help="Fetch the browser for pages that need JavaScript.")


@app.command()
def fetch() -> None:
    """Install Chromium for this user, unless one is already there. Needs no project."""
    from bingo.operations.browser import fetch_chromium

    say(f"Chromium is at {fetch_chromium().path}.")
