"""`bingo page` and `bingo retrain`: correcting the directory."""

from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.common import HERE, JsonOption, ProjectOption, print_json, print_table, say
from bingo.cli.topic import TopicArgument

if TYPE_CHECKING:
    from bingo.crawl.web import Web

app = typer.Typer(no_args_is_help=True, help="Correct where a page is filed.")

_NEXT = "`bingo retrain`, or the next crawl, carries the lesson to the other pages."


@app.command()
def move(url: str, topic: TopicArgument, project: ProjectOption = HERE) -> None:
    """File a fetched page under a topic, and make it an example there."""
    from bingo.project import Project
    from bingo.tuning.corrections import move_page

    opened = Project(project)
    move_page(opened, url, path := opened.topic(topic))
    say(f"It is filed under {path}, as an example. {_NEXT}")


@app.command()
def reject(
    url: str,
    topic: Annotated[str | None, typer.Option(help="Only from this topic.")] = None,
    project: ProjectOption = HERE,
) -> None:
    """Take a page out of the directory, and make it a counterexample."""
    from bingo.project import Project
    from bingo.tuning.corrections import reject_page

    opened = Project(project)
    path = opened.topic(topic) if topic else None
    reject_page(opened, url, path)
    say(f"It is a counterexample of {path or 'every topic'}. {_NEXT}")


def retrain(json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Learn again and refile all stored pages. Only examples that are new are fetched."""
    from bingo.crawl.engine import errand
    from bingo.crawl.seeds import sow
    from bingo.project import Project
    from bingo.tuning.corrections import filed_topics, moves, refile_all

    async def job(web: "Web") -> None:
        refile_all((await sow(web)).filer)

    opened = Project(project)
    with opened.lock():
        before = filed_topics(opened)
        errand(opened, job)
        moved = moves(before, filed_topics(opened)).most_common()
    if json:
        print_json({"from": move.old, "to": move.new, "pages": count} for move, count in moved)
    elif moved:
        print_table(["From", "To", "Pages"], [(move.old, move.new, count) for move, count in moved])
    else:
        say("No page has moved.")
