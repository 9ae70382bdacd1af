"""`bingo page` and `bingo retrain`: correcting the directory."""

import os
from typing import Annotated

import typer

from bingo.cli.examples import PageArgument, as_address
from bingo.cli.options import CWD, JsonOption, ProjectOption, open_project, read_project
from bingo.cli.output import print_json, print_table, say
from bingo.cli.topic import TopicArgument

app = typer.Typer(no_args_is_help=True, help="Correct where a page is filed, and its title.")

_NEXT = "`bingo retrain`, or the next crawl, carries the lesson to the other pages."


@app.command()
def move(page: PageArgument, topic: TopicArgument, project: ProjectOption = CWD) -> None:
    """File a fetched page under a topic, and make it an example there."""
    from bingo.tuning.corrections import move_page, page_id

    current = open_project(project)
    path = current.topic(topic)
    move_page(current, page_id(current, as_address(current, page)), path)
    say(f"It is filed under {path}, as an example. {_NEXT}")


@app.command()
def reject(
    page: PageArgument,
    topic: Annotated[str | None, typer.Option(help="Only from this topic.")] = None,
    project: ProjectOption = CWD,
) -> None:
    """Take a page out of the directory, and make it a counterexample."""
    from bingo.tuning.corrections import page_id, reject_page

    current = open_project(project)
    path = current.topic(topic) if topic else None
    reject_page(current, page_id(current, as_address(current, page)), path)
    say(f"It is a counterexample of {path or 'every topic'}. {_NEXT}")


@app.command()
def title(
    page: PageArgument,
    title: Annotated[str, typer.Argument(help="An empty one gives the page its own back.")],
    project: ProjectOption = CWD,
) -> None:
    """Correct the title under which the directory shows a page."""
    from bingo.tuning.corrections import page_id
    from bingo.tuning.titles import correct_title

    current = open_project(project)
    correct_title(current, page_id(current, as_address(current, page)), title)
    say("The title is corrected." if title.strip() else "It has its own title again.")


@app.command()
def remove(
    target: Annotated[str, typer.Argument(metavar="URL|HOST|FILE", help="In a URL, * stands for any text.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would go.")] = False,
    project: ProjectOption = CWD,
) -> None:
    """Delete a page, a whole host or an example file from the store, and never fetch it again."""
    from bingo.tuning import removal

    current = read_project(project) if dry_run else open_project(project)
    target = as_address(current, target) if os.path.isfile(target) else target  # noqa: PTH113 - never raises
    found = (removal.plan if dry_run else removal.remove)(current, target)
    say(f"{'Would remove' if dry_run else 'Removed'} {found}.")
    for loss in found.losses:
        say(loss)
    if found.patterns:
        say(f"crawl.exclude {'would gain' if dry_run else 'has'} {', '.join(found.patterns)}")


def retrain(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would move.")] = False,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Learn again and refile all that is stored. Only examples that are new are fetched."""
    from bingo.project import Project
    from bingo.tuning import retraining
    from spiders.runner import run_job

    moves = run_job(Project(project), retraining.dry_run if dry_run else retraining.retrain)
    if json:
        print_json(
            {"from": one.old, "to": one.new, "pages": one.pages, "records": one.records, "some": one.some}
            for one in moves
        )
    elif moves:
        rows = [(move.old, move.new, move.pages, move.records) for move in moves]
        print_table(["From", "To", "Pages", "Records"], rows)
    else:
        say("No page would move." if dry_run else "No page has moved.")
