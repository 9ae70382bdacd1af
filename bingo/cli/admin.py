"""`bingo admin`"""

import typer

app = typer.Typer(no_args_is_help=True, help="Manage who may administer the portal.")
