"""`bingo topic`: editing the tree."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.examples import as_address, as_setting
from bingo.cli.options import CWD, JsonOption, ProjectOption, open_project, read_project
from bingo.cli.output import print_json, print_table, say, warn
from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.project import Project
    from classifiers.model import Interval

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
    urls: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="File what fits, such as https://example.org/docs/*."),
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="The confidence that a page needs here.")] = None,
    project: ProjectOption = CWD,
) -> None:
    """Add a topic, or add to one."""
    from bingo.learning.examples import check_readable
    from bingo.settings import new_topic, topics

    current = open_project(project)
    topic = new_topic(
        path=path,
        examples=[as_setting(current, entry) for entry in examples or []],
        counterexamples=[as_setting(current, entry) for entry in counterexample or []],
        query=query,
        urls=urls or [],
        threshold=threshold,
    )
    for remark in check_readable(current, [topic]):
        warn(remark)
    topics.add(current.folder, [topic])
    saved = next(one for one in open_project(project).settings.topic if one.path == topic.path)
    counts = f"Examples: {len(saved.examples)}; counterexamples: {len(saved.counterexamples)}"
    say(f"Saved {saved.path}. {counts}{f'; rules: {len(saved.urls)}' if saved.urls else ''}.")
    if not (saved.examples or saved.query or saved.urls):
        warn("Before a crawl it needs examples, a query, --urls, or topics below it.")


@app.command()
def remove(
    path: TopicArgument,
    example: Annotated[
        list[str] | None,
        typer.Option(metavar="URL|FILE", help="Only this example, or else this counterexample."),
    ] = None,
    counterexample: Annotated[
        list[str] | None, typer.Option(metavar="URL|FILE", help="Only this counterexample.")
    ] = None,
    project: ProjectOption = CWD,
) -> None:
    """Remove a topic and those below it, or one of its examples. Stored documents are filed again."""
    from bingo.tuning import topic_examples
    from bingo.tuning.tree import remove_topic

    current = open_project(project)
    if example or counterexample:
        topic = current.topic(path)
        entries = [_entry(current, topic, typed, (True, False)) for typed in example or ()]
        entries += [_entry(current, topic, typed, (False,)) for typed in counterexample or ()]
        for entry, positive in entries:
            topic_examples.drop(current, topic, entry, positive=positive)
        removed = f"{', '.join(entry for entry, _ in entries)} from {topic}"
    else:
        removed = remove_topic(current, path)
    say(f"Removed {removed}. The next crawl, or `bingo retrain`, files the documents again.")


def _entry(project: "Project", topic: str, typed: str, sides: Sequence[bool]) -> tuple[str, bool]:
    """The entry as bingo.toml lists it, and whether it is a positive example. Its file need not exist."""
    from bingo.tuning.topic_examples import given

    settings, shown = given(project, topic), project.settings.url_secrets.redact
    lists = {True: list(map(shown, settings.examples)), False: list(map(shown, settings.counterexamples))}
    is_listed = typed in lists[True] or typed in lists[False]
    entry = typed if is_listed else as_address(project, typed).removeprefix("file:")
    for positive in sides:
        if entry in lists[positive]:
            return entry, positive
    raise InputError(f"bingo.toml does not list {entry} for {topic}.")


@app.command()
def move(
    path: TopicArgument,
    new_path: Annotated[str, typer.Argument(metavar="NEW")],
    project: ProjectOption = CWD,
) -> None:
    """Rename a topic, or move it in the tree. It keeps its documents and corrections."""
    from bingo.tuning.tree import move_topic

    say(f"Moved to {move_topic(open_project(project), path, new_path)}.")


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(metavar="FILE|FOLDER")],
    under: Annotated[str, typer.Option(metavar="TOPIC", help="Put the imported topics below this one.")] = "",
    project: ProjectOption = CWD,
) -> None:
    """Add topics from a browser's bookmark export, a CSV of topic and URL, or a tree of folders."""
    from bingo.learning.examples import address, read_examples
    from bingo.settings import new_topic, topics
    from bingo.tuning.imports import read_topics

    current = open_project(project)
    imported = read_topics(source, under).spelled_like(current.tree.topics)
    for remark in imported.remarks:
        warn(remark)
    found = imported.topics
    new = [new_topic(path=path, examples=[as_setting(current, one) for one in found[path]]) for path in found]
    unreadable = {one.url: one for one in read_examples(current, new).given if one.problem}
    for one in unreadable.values():
        warn(f"{one.problem_message} It was left out.")
    kept = []
    for topic in new:
        examples = [one for one in topic.examples if address(current.settings, one) not in unreadable]
        kept.append(new_topic(path=topic.path, examples=examples))
    topics.add(current.folder, kept)
    print_table(["Topic", "Examples"], [(topic.path, len(topic.examples)) for topic in kept])


@app.command("list")
def list_(json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Show the tree, with what is filed under each topic and how well it is learned."""
    from bingo.tuning.overview import overview
    from bingo.tuning.quality import estimate_fields

    topics = overview(read_project(project))
    rows = []
    for one in topics:
        counts = {"topic": one.topic, "pages": one.pages, "records": one.records}
        counts |= {"examples": one.examples, "counterexamples": one.counterexamples}
        described = {"query": one.given.query, "urls": one.given.urls}
        if json:
            figures = estimate_fields("precision", one.precision) | estimate_fields("recall", one.recall)
        else:
            figures = {"precision": estimate_text(one.precision), "recall": estimate_text(one.recall)}
            described["urls"] = " ".join(one.given.urls)
        rows.append(counts | figures | described)
    if json:
        print_json(rows)
    elif rows:
        print_table([name.title() for name in rows[0]], [list(row.values()) for row in rows])
    else:
        say("There are no topics yet. `bingo topic add` adds one.")


def estimate_text(estimate: "Interval | None") -> str | None:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})" if estimate else None
