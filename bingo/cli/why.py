from dataclasses import asdict

from bingo.cli.classify import print_decision
from bingo.cli.examples import PageArgument, as_address
from bingo.cli.log import log_row, log_text
from bingo.cli.options import CWD, JsonOption, ProjectOption, read_project
from bingo.cli.output import print_json, say


def why(page: PageArgument, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Say how the crawl came to a page and what became of it, or why it was not fetched."""
    from bingo.learning.training import stored_classifier
    from bingo.tuning.explain import decide, history, trail

    current = read_project(project)
    address = as_address(current, page)
    found, lines = trail(current, address), history(current, address)
    classifier = stored_classifier(current) if found.document else None
    decision = decide(classifier, found.document) if classifier and found.document else None
    if json:
        row = {"url": address, "state": found.state, "reason": found.reason}
        path, log = list(map(asdict, found.steps)), [log_row(*line) for line in lines]
        print_json([row | {"path": path, "filing": decision and asdict(decision), "log": log}])
        return
    for number, step in enumerate(found.steps, 1):
        filed = f"  [{step.topic or 'not filed'}]" if step.title is not None else ""
        say(f"{number:2}. {step.url}{filed}\n    {step.reached}")
    for line in lines:
        say(log_text(*line))
    say(found.reason, "bold")
    if decision:
        print_decision(decision)
    elif found.document:
        say("The topics have changed since. After `bingo retrain`, its filing is explained here.")
