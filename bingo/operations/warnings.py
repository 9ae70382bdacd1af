"""What somebody should look into after a run."""

from collections.abc import Iterator, Mapping
from itertools import islice

from bingo.crawl.progress import Outcome
from bingo.documents.barriers import CHALLENGE, LOGIN, NEEDS_SCRIPTS
from bingo.store import Db, log
from bingo.store.log import Result
from bingo.store.runs import KILLED, Run

_FEWEST_REQUESTS = 20  # for a run's rates to mean anything
_MUCH_WORSE = 0.33
_MANY_FAILURES = 0.25
_FEWEST_PAGES = 3
_MOST_HOSTS = 5
_ANSWERED = (Result.FILED, Result.FETCHED, Result.COPY)
_HINDRANCES = {
    "are empty without JavaScript, which bingo does not run": [NEEDS_SCRIPTS],
    "lie behind a login; a [[host]] table can give it credentials": [
        LOGIN,
        "the server answered 401 Unauthorized",
    ],
    "are denied to crawlers": [CHALLENGE, "the server answered 403 Forbidden"],
}


def warnings(db: Db, run: Run, earlier: Run | None) -> list[str]:
    found = list(_against(db, run, earlier)) if earlier and run.outcome else []
    for hindrance, details in _HINDRANCES.items():
        hosts = log.hosts_where_most(db, run, details, _FEWEST_PAGES).items()
        found += [f"{count} pages of {host} {hindrance}." for host, count in islice(hosts, _MOST_HOSTS)]
    return found


def _against(db: Db, run: Run, earlier: Run) -> Iterator[str]:
    if earlier.outcome == KILLED:
        yield f"The run before, {earlier.id}, was killed or lost its database."
    now, then = log.results(db, run), log.results(db, earlier)
    if min(_tried(now), _tried(then)) >= _FEWEST_REQUESTS:
        if _failing(now) >= _MANY_FAILURES and _failing(then) <= _MUCH_WORSE * _failing(now):
            yield f"{_failing(now):.0%} of the URLs failed, against {_failing(then):.0%} in the run before."
        if _answered(now) >= _FEWEST_REQUESTS and _harvest(now) < _MUCH_WORSE * _harvest(then):
            filed = f"{_harvest(now):.0%} of the new pages were filed"
            yield f"{filed}, against {_harvest(then):.0%} in the run before."
    is_slow = run.outcome == Outcome.TIME and run.requests / _seconds(
        run
    ) < _MUCH_WORSE * earlier.requests / _seconds(earlier)
    if is_slow and earlier.requests >= _FEWEST_REQUESTS:
        yield f"Time was up after {run.requests} requests; the run before made {earlier.requests}, faster."


def _tried(results: Mapping[Result, int]) -> int:
    return sum(results.values()) - results[Result.REFUSED]


def _answered(results: Mapping[Result, int]) -> int:
    return sum(results[result] for result in _ANSWERED)


def _failing(results: Mapping[Result, int]) -> float:
    return (results[Result.FAILED] + results[Result.POSTPONED]) / _tried(results)


def _harvest(results: Mapping[Result, int]) -> float:
    return results[Result.FILED] / max(_answered(results), 1)


def _seconds(run: Run) -> float:
    return max(run.seconds, 1)
