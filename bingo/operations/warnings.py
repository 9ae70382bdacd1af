"""Warnings about a run, for the operator to look into."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import islice

from bingo.extract.barriers import CHALLENGE, LOGIN, NEEDS_SCRIPTS
from bingo.run.progress import EndReason
from bingo.store import Db
from bingo.store.crawl import host_reports, log, outages
from bingo.store.crawl.host_reports import HostInRun
from bingo.store.crawl.log import ReachedBy, Result
from bingo.store.crawl.outages import LONGEST_FAILURE, Outage
from bingo.store.crawl.runs import KILLED, Run
from bingo.store.portals import portal_records, portals

_MIN_REQUESTS = 20  # with fewer, a run's rates mean nothing
_MUCH_WORSE = 0.33
_MANY_FAILURES = 0.25
_MIN_PAGES = 3
_MAX_NAMED = 5
_EVER = datetime(1970, 1, 1)
_NEW_PAGES = (Result.FILED, Result.FETCHED, Result.COPY)
_OBSTACLES = {
    "lie behind a login; a [[host]] table can give it credentials": [
        LOGIN,
        "the server answered 401 Unauthorized",
    ],
    "are denied to crawlers": [CHALLENGE, "the server answered 403 Forbidden"],
}


def warnings(db: Db, run: Run, hosts: Sequence[HostInRun], earlier: Run | None) -> list[str]:
    current = [
        one for one in outages.load_all(db) if not one.given_up_at or one.given_up_at >= run.started_at
    ]
    found = [*(run.warnings or ()), *_outages(db, current), *_failed_portals(db, run)]
    down = {outage.host for outage in current}
    if earlier and run.outcome:
        if earlier.outcome == KILLED:
            found.append(f"The run before, {earlier.id}, was killed or lost its database.")
        found += _worse_rates(log.results(db, run), log.results(db, earlier))
        found += _slower(run, earlier)
        up = [one for one in hosts if one.host not in down]
        found += islice(_lost_hosts(up, host_reports.in_run(db, earlier, as_logged=True)), _MAX_NAMED)
    found += islice(_unrendered_hosts(hosts), _MAX_NAMED)
    for obstacle, reasons in _OBSTACLES.items():
        found += islice(_blocked_hosts(hosts, obstacle, reasons), _MAX_NAMED)
    return [*found, *gone_examples(db, run.started_at)]


def gone_examples(db: Db, since: datetime = _EVER) -> Iterator[str]:
    urls = host_reports.gone_examples(db, since)
    for url in urls[:_MAX_NAMED]:
        yield f"The example {url} is gone. It still teaches from its stored text, but leads to no new page."
    if rest := urls[_MAX_NAMED:]:
        yield f"{len(rest)} more examples are gone."


def _outages(db: Db, current: Sequence[Outage]) -> Iterator[str]:
    """Hosts without filed pages are skipped. Those with the most come first."""
    filed = {outage.host: outages.count_filed(db, outage.host) for outage in current}
    relevant = [one for one in current if filed[one.host] or one.given_up_at]
    relevant.sort(key=lambda one: -filed[one.host])
    for outage in relevant[:_MAX_NAMED]:
        end = outage.since + timedelta(seconds=LONGEST_FAILURE)
        stay = f"Its filed pages ({filed[outage.host]}) stay; any that still fail on {end:%Y-%m-%d} leave."
        effect = "Its pages have left the directory." if outage.given_up_at else stay
        yield f"{outage.host} has been out of order since {outage.since:%Y-%m-%d}: {outage.reason}. {effect}"
    if rest := relevant[_MAX_NAMED:]:
        yield f"{len(rest)} more hosts are out of order, such as {rest[0].host}."


def _failed_portals(db: Db, run: Run) -> Iterator[str]:
    """Only portals that the run queried."""
    counts = portal_records.counts(db)
    failed = {one.name: text for one in portals.load(db) if (text := one.setback(counts.get(one.id, 0)))}
    details = log.details(db, run, ReachedBy.QUERY) if failed else []
    asked = {detail.removeprefix("portal ").partition(":")[0] for detail in details}
    return islice((text for name, text in failed.items() if name in asked), _MAX_NAMED)


def _worse_rates(now: Mapping[Result, int], then: Mapping[Result, int]) -> Iterator[str]:
    if min(_tried(now), _tried(then)) < _MIN_REQUESTS:
        return
    failures, before = _failure_rate(now), _failure_rate(then)
    if failures >= _MANY_FAILURES and before <= _MUCH_WORSE * failures:
        yield f"{failures:.0%} of the URLs failed, against {before:.0%} in the run before."
    if _new_pages(now) >= _MIN_REQUESTS and _harvest_rate(now) < _MUCH_WORSE * _harvest_rate(then):
        filed = f"{_harvest_rate(now):.0%} of the new pages were filed"
        yield f"{filed}, against {_harvest_rate(then):.0%} in the run before."


def _slower(run: Run, earlier: Run) -> Iterator[str]:
    is_comparable = run.outcome == EndReason.TIME and earlier.requests >= _MIN_REQUESTS
    if is_comparable and _speed(run) < _MUCH_WORSE * _speed(earlier):
        yield f"Time was up after {run.requests} requests; the run before made {earlier.requests}, faster."


def _lost_hosts(now: Sequence[HostInRun], then: Sequence[HostInRun]) -> Iterator[str]:
    filed = {each.host: each.filed for each in then if each.filed >= _MIN_PAGES and not _is_lost(each)}
    for each in now:
        if each.host in filed and _is_lost(each):
            reason = next(iter(each.problems), "no reason is known")
            yield (
                f"{each.host} gave {filed[each.host]} filed pages in the run before, and now "
                f"{each.failed + each.refused} of its {each.urls} URLs were not fetched: {reason}."
            )


def _is_lost(host: HostInRun) -> bool:
    return _is_most(host.failed + host.refused, host.urls)


def _blocked_hosts(hosts: Sequence[HostInRun], obstacle: str, reasons: Sequence[str]) -> Iterator[str]:
    for each in hosts:
        count = sum(each.problems.get(reason, 0) for reason in reasons)
        if _is_most(count, each.urls - each.refused):
            yield f"{count} pages of {each.host} {obstacle}."


def _unrendered_hosts(hosts: Sequence[HostInRun]) -> Iterator[str]:
    """One page is enough, since it has no links that would lead to others."""
    for each in hosts:
        if 2 * (count := each.problems.get(NEEDS_SCRIPTS, 0)) > each.urls - each.refused:
            cure = "`bingo doctor` says why they were not rendered"
            yield f"{count} pages of {each.host} are empty without JavaScript; {cure}."


def _is_most(part: int, whole: int) -> bool:
    return part >= _MIN_PAGES and 2 * part > whole


def _tried(results: Mapping[Result, int]) -> int:
    return sum(results.values()) - results[Result.REFUSED]


def _new_pages(results: Mapping[Result, int]) -> int:
    return sum(results[result] for result in _NEW_PAGES)


def _failure_rate(results: Mapping[Result, int]) -> float:
    return (results[Result.FAILED] + results[Result.POSTPONED]) / _tried(results)


def _harvest_rate(results: Mapping[Result, int]) -> float:
    return results[Result.FILED] / max(_new_pages(results), 1)


def _speed(run: Run) -> float:
    return run.requests / max(run.seconds, 1)
