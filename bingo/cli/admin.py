"""`bingo admin`: who may administer the site."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, open_project, read_project
from bingo.cli.output import print_json, print_table, say, warn

app = typer.Typer(no_args_is_help=True, help="Manage who may administer the site.")


@app.command()
def password(
    name: Annotated[str, typer.Argument(help="The name to log in with.")] = "admin",
    project: ProjectOption = CWD,
) -> None:
    """Add an administrator, or change a password. It is asked for, or read from standard input."""
    from bingo.administration import accounts

    current = open_project(project)
    if sys.stdin.isatty():
        typed = typer.prompt(f"New password for {name}", hide_input=True, confirmation_prompt=True, err=True)
    else:
        typed = sys.stdin.readline(2 * accounts.LONGEST_PASSWORD).rstrip("\r\n")
    accounts.set_password(current, name, typed)
    say(f"{name} can log in at /admin of `bingo serve`.")


@app.command()
def token(
    name: Annotated[str, typer.Argument(help="What it is for, such as cron.")], project: ProjectOption = CWD
) -> None:
    """Print a new token, with which a program controls crawls. It replaces one of the same name."""
    from bingo.administration import accounts

    say(accounts.new_token(open_project(project), name))
    warn('Send it as "Authorization: Bearer TOKEN". It cannot be shown again.')


@app.command("list")
def list_(json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Show the names of all administrators and tokens."""
    from bingo.administration import accounts

    found = accounts.listed(read_project(project))
    if json:
        print_json(map(asdict, found))
    elif found:
        print_table(["Name", "Kind", "Set (UTC)"], ((each.name, each.kind, each.made_at) for each in found))
    else:
        say("Nobody can log in yet. `bingo admin password` sets the first password.")


@app.command()
def remove(name: str, project: ProjectOption = CWD) -> None:
    """Take away the password, the logins and the token of this name, at once."""
    from bingo.administration import accounts

    accounts.remove(open_project(project), name)
    say(f"Removed {name}.")
