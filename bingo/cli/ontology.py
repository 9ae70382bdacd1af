"""`bingo ontology`: the word lists that match topics and queries to portals."""

import typer

from bingo.cli.common import say

app = typer.Typer(no_args_is_help=True, help="Fetch WordNet, and explain words and matches.")


@app.command()
def fetch() -> None:
    """Install WordNet for this user, unless it is already there. Needs no project."""
    from bingo.portals.downloads import fetch_wordnet
    from ontology import find_wordnet

    say(f"WordNet is in {find_wordnet() or fetch_wordnet()}.")
