"""`bingo admin`: who may administer the portal."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from bingo.cli.common import HERE, JsonOption, ProjectOption, print_json, print_table, say, warn

app = typer.Typer(no_args_is_help=True, help="Manage who may administer the portal.")


@app.command()
def password(
    name: Annotated[str, typer.Argument(help="The name to log in with.")] = "admin",
    project: ProjectOption = HERE,
) -> None:
    """Add an administrator, or change a password. It is asked for, or read from standard input."""
    from bingo.administration import accounts
    from bingo.project import Project

    opened = Project(project)
    if sys.stdin.isatty():
        typed = typer.prompt(f"New password for {name}", hide_input=True, confirmation_prompt=True, err=True)
    else:
        typed = sys.stdin.readline(2 * accounts.LONGEST_PASSWORD).rstrip("\r\n")
    accounts.set_password(opened, name, typed)
    say(f"{name} can log in at /admin of `bingo serve`.")


@app.command()
def token(
    name: Annotated[str, typer.Argument(help="What it is for, such as cron.")], project: ProjectOption = HERE
) -> None:
    """Print a new token, with which a program controls crawls. It replaces one of the same name."""
    from bingo.administration import accounts
    from bingo.project import Project

    say(accounts.new_token(Project(project), name))
    warn('Send it as "Authorization: Bearer TOKEN". It cannot be shown again.')


@app.command("list")
def list_(json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Show the names of all administrators and tokens."""
    from bingo.administration import accounts
    from bingo.project import Project

    found = accounts.listed(Project.for_reading(project))
    if json:
        print_json(map(asdict, found))
    elif found:
        rows = ((each.name, each.kind, f"{each.made_at:%Y-%m-%d %H:%M}") for each in found)
        print_table(["Name", "Kind", "Set (UTC)"], rows)
    else:
        say("Nobody can log in yet. `bingo admin password` sets the first password.")


@app.command()
def remove(name: str, project: ProjectOption = HERE) -> None:
    """Take away the password, the logins and the token of this name, at once."""
    from bingo.administration import accounts
    from bingo.project import Project

    accounts.remove(Project(project), name)
    say(f"Removed {name}.")
