"""`bingo topic`: editing the tree."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.common import HERE, JsonOption, ProjectOption, print_json, print_table, say, warn
from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.project import Project

app = typer.Typer(no_args_is_help=True, help="Edit and explain the topic tree.")

TopicArgument = Annotated[
    str, typer.Argument(metavar="TOPIC", help='Its full path, such as "Science/Birds".')
]


@app.command()
def add(
    path: TopicArgument,
    examples: Annotated[list[str] | None, typer.Argument(metavar="[URL|FILE|FOLDER]...")] = None,
    counterexample: Annotated[list[str] | None, typer.Option(help="A page that does not belong.")] = None,
    query: Annotated[str, typer.Option(help="Words that describe the topic.")] = "",
    threshold: Annotated[float | None, typer.Option(help="The confidence that a page needs here.")] = None,
    project: ProjectOption = HERE,
) -> None:
    """Add a topic, or add to one."""
    from bingo.project import Project
    from bingo.settings import new_topic, topics

    opened = Project(project)
    topic = new_topic(
        path=path,
        examples=[as_setting(opened, entry) for entry in examples or []],
        counterexamples=[as_setting(opened, entry) for entry in counterexample or []],
        query=query,
        threshold=threshold,
    )
    topics.add(opened.folder, [topic])
    saved = next(one for one in Project(project).settings.topic if one.path == topic.path)
    say(
        f"Saved {saved.path}. Examples: {len(saved.examples)}; counterexamples: {len(saved.counterexamples)}."
    )
    if not saved.examples and not saved.query:
        warn("Before a crawl it needs examples, a query, or topics below it.")


def as_setting(project: "Project", entry: str) -> str:
    """A file is typed as seen from here, and saved as seen from the project."""
    from bingo.urls import is_web

    if is_web(entry):
        return entry
    path = Path(os.path.abspath(entry))  # noqa: PTH100 - resolving would lose the name of a symbolic link
    if not path.exists():
        hint = " If it is a web page, begin it with https://." if "." in entry.partition("/")[0][:-4] else ""
        raise InputError(f'The example "{entry}" does not exist.{hint}')
    return (path.relative_to(project.folder) if path.is_relative_to(project.folder) else path).as_posix()


@app.command()
def remove(path: TopicArgument, project: ProjectOption = HERE) -> None:
    """Remove a topic and those below it. Their documents stay stored, and are filed again."""
    from bingo.project import Project
    from bingo.tuning.corrections import remove_topic

    path = remove_topic(Project(project), path)
    say(f"Removed {path}. The next crawl, or `bingo retrain`, files its documents again.")


@app.command()
def move(
    path: TopicArgument,
    new_path: Annotated[str, typer.Argument(metavar="NEW")],
    project: ProjectOption = HERE,
) -> None:
    """Rename a topic, or move it in the tree. It keeps its documents and corrections."""
    from bingo.project import Project
    from bingo.tuning.corrections import move_topic

    say(f"Moved to {move_topic(Project(project), path, new_path)}.")


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(metavar="FILE|FOLDER")],
    under: Annotated[str, typer.Option(metavar="TOPIC", help="Put the imported topics below this one.")] = "",
    project: ProjectOption = HERE,
) -> None:
    """Add topics from a browser's bookmark export, a CSV of topic and URL, or a tree of folders."""
    from bingo.project import Project
    from bingo.settings import new_topic, topics
    from bingo.tuning.imports import read_topics

    opened = Project(project)
    imported = read_topics(source, under)
    for remark in imported.remarks:
        warn(remark)
    found = imported.topics
    new = [new_topic(path=path, examples=[as_setting(opened, one) for one in found[path]]) for path in found]
    topics.add(opened.folder, new)
    print_table(["Topic", "Examples"], [(topic.path, len(topic.examples)) for topic in new])


@app.command("list")
def list_(json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Show the tree, with what is filed under each topic."""
    from bingo.project import Project
    from bingo.settings import TopicSettings
    from bingo.status import status

    opened = Project(project)
    given = {topic.path: topic for topic in opened.settings.topic}
    rows = []
    for count in status(opened, run_count=0).topics:
        topic = given.get(count.topic) or TopicSettings(path=count.topic)
        taught = {"examples": len(topic.examples), "counterexamples": len(topic.counterexamples)}
        rows.append(
            {
                "topic": topic.path,
                "pages": count.pages,
                "records": count.records,
                **taught,
                "query": topic.query,
            }
        )
    if json:
        print_json(rows)
    elif rows:
        print_table([name.title() for name in rows[0]], [list(row.values()) for row in rows])
    else:
        say("There are no topics yet. Add one, as in `bingo topic add Birds URL FILE...`.")
