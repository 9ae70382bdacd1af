"""`bingo topic show` and `bingo topic clusters`"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, open_project, read_project
from bingo.cli.output import print_json, say
from bingo.cli.topic import TopicArgument, estimate_text

if TYPE_CHECKING:
    from bingo.tuning.report import Report, ReportedPage

_SHOWN = 10
_TITLES = 4


def show(path: TopicArgument, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Show what a topic has learned, how well, and what to label next."""
    from bingo.crawl.seeds import ready_classifier
    from bingo.tuning.quality import estimate_fields
    from bingo.tuning.report import report
    from spiders.runner import run_job

    opened = open_project(project)
    topic = opened.topic(path)
    found = report(run_job(opened, ready_classifier), topic)
    if json:
        figures = estimate_fields("precision", found.precision) | estimate_fields("recall", found.recall)
        print_json([asdict(found) | figures])
    else:
        _print_report(found)


def _print_report(report: "Report") -> None:
    say(f"{report.topic}, filed from a confidence of {report.threshold:.2f}", "bold")
    say(f"Telling words: {', '.join(report.words)}")
    if report.precision and report.recall:
        figures = f"precision {estimate_text(report.precision)}, recall {estimate_text(report.recall)}"
        say(f"Estimated for the crawled pages: {figures}")
    else:
        say(
            "Precision and recall are estimated from 3 examples and 20 crawled pages on, unless rules decide."
        )
    if report.confused_with:
        others = (f"{topic} ({count} pages)" for topic, count in report.confused_with.items())
        say("Confused with: " + ", ".join(others))
    _print_pages("Examples, with their confidence when held out", report.examples)
    _print_pages("Doubtful examples: `bingo topic remove --example`, or add more like them", report.doubtful)
    _print_pages("Counterexamples", report.counterexamples)
    for reason in dict.fromkeys(mention.note for mention in report.archetypes):
        _print_pages(f"Archetypes, {reason}", [one for one in report.archetypes if one.note == reason])
    _print_pages("Authorities", report.authorities)
    _print_pages("Worth labelling next, with `bingo page move` or `reject`", report.worth_labelling)


def _print_pages(heading: str, mentions: Sequence["ReportedPage"]) -> None:
    if mentions:
        say(f"\n{heading}", "bold")
    for mention in mentions[:_SHOWN]:
        note = f"  ({mention.note})" if mention.note not in f"{heading} given in bingo.toml" else ""
        say(f"  {mention.value or 0:.2f}  {mention.title[:50]}  {mention.url}{note}")
    if len(mentions) > _SHOWN:
        say(f"  and {len(mentions) - _SHOWN} more; --json lists all")


def clusters(
    path: TopicArgument,
    count: Annotated[int | None, typer.Option(help="How many groups. Default: the clearest.")] = None,
    adopt: Annotated[int | None, typer.Option(metavar="N", help="Make group N a subtopic.")] = None,
    name: Annotated[str, typer.Option(help="The name of that subtopic.")] = "",
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Group a topic's pages, and turn a group into a subtopic."""
    from bingo.tuning import clusters as clustering

    current = read_project(project)
    topic = current.topic(path)
    groups = clustering.groups(current, topic, count)
    if adopt is not None:
        subtopic = clustering.adopt(current, topic, groups, adopt, name)
        if json:
            print_json([subtopic.model_dump()])
        else:
            say(f"Added {subtopic.path} with {len(subtopic.examples)} examples. `bingo retrain` fills it.")
        return
    for number, group in enumerate(groups, 1):
        if json:
            print_json([{"group": number, "words": group.words, "pages": [page.url for page in group.pages]}])
        else:
            say(f"{number}. {', '.join(group.words)} ({len(group.pages)} pages)", "bold")
            say(f"   {'; '.join(page.title[:50] for page in group.pages[:_TITLES])}")
