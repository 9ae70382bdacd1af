from pathlib import Path
from typing import TYPE_CHECKING

from bingo.cli.examples import PagesArgument
from bingo.cli.options import CWD, JsonOption, ProjectOption
from bingo.cli.output import print_json, say
from bingo.errors import BingoError, InputError

if TYPE_CHECKING:
    from bingo.fetch.http import HttpFetcher
    from bingo.model.document import ParsedDocument
    from bingo.tuning.explain import Decision


def classify(pages: PagesArgument, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Say where pages would be filed, and why. They are not stored."""
    from bingo.crawl.seeds import ready_classifier
    from bingo.ingest.incoming import as_stored
    from bingo.model.urls import is_web
    from bingo.project import Project
    from bingo.tuning.explain import decide
    from spiders.runner import run_job

    async def job(opened: Project, fetcher: "HttpFetcher") -> None:
        classifier = await ready_classifier(opened, fetcher)
        for page in pages:
            document = await read_page(fetcher, page)
            _print(page, decide(classifier, as_stored(document)), json)

    run_job(Project(project), job, needs_contact=any(map(is_web, pages)))


async def read_page(fetcher: "HttpFetcher", page: str) -> "ParsedDocument":
    """Fetch or read a URL or a file named on the command line."""
    from bingo.fetch.errors import FetchError
    from bingo.fetch.reading import fetch_document
    from bingo.model.urls import is_web

    try:
        return await fetch_document(fetcher, page) if is_web(page) else read_file(page)
    except FetchError as error:
        raise BingoError(f"{page} was not fetched: {error}.") from error


def read_file(page: str) -> "ParsedDocument":
    from bingo.extract import UnreadableError, read
    from bingo.files import read_bytes

    try:
        return read(f"file:{page}", read_bytes(Path(page)))
    except UnreadableError as error:
        raise InputError(f"{page} is {error}.") from error


def _print(page: str, decision: "Decision", json: bool) -> None:
    best = decision.filings[0] if decision.filings else None
    if json:
        confidence = best.confidence if best else max(decision.confidences.values(), default=0.0)
        topics = [filing.topic for filing in decision.filings]
        row = {"page": page, "topic": best and best.topic, "confidence": confidence, "topics": topics}
        print_json([row | {name: getattr(decision, name) for name in ("reason", "words", "confidences")}])
    else:
        say(page, "bold")
        print_decision(decision)


def print_decision(decision: "Decision") -> None:
    topics = " and ".join(filing.topic for filing in decision.filings)
    say(f"  {f'Filed under {topics}' if topics else 'Not filed'}: {decision.reason}.")
    if decision.confidences:
        confidences = (f"{topic} {value:.2f}" for topic, value in decision.confidences.items())
        say("  Confidence: " + ", ".join(confidences))
    if decision.words:
        say("  Telling words: " + ", ".join(decision.words))
