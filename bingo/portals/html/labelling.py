"""What an administrator does with a portal's wrapper: rename its fields, replace it, or restore a version."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bingo import files
from bingo.errors import InputError
from bingo.fetch.rendering import RenderingFetcher
from bingo.ingest.record_values import RecordTyper
from bingo.portals.html.controls import is_search_answer
from bingo.portals.html.exclusion import without_excluded
from bingo.portals.html.maintenance import MAX_SAMPLES, SAMPLES
from bingo.portals.html.samples import Samples
from bingo.portals.scripted.session import session_for
from bingo.project import Project
from bingo.store.portals import portal_records, portal_wrappers, portals
from bingo.store.portals.portal_wrappers import PageKind, SamplePage, WrapperVersion
from bingo.store.portals.portals import Portal
from portal_wrapping.details import DetailWrapper, load_details
from portal_wrapping.results import has_more_than
from portal_wrapping.service import Values
from portal_wrapping.wrappers import Wrapper, WrapperError

_FIXED_FIELDS = ("title", "url")


@dataclass(frozen=True)
class NumberedVersion:
    number: int
    made_at: datetime
    cause: str
    fields: Sequence[str]


def history(project: Project, portal: Portal, kind: PageKind) -> list[NumberedVersion]:
    """The latest first."""
    with project.store.transaction() as db:
        found = portal_wrappers.versions(db, portal.id, kind=kind)
    return [
        NumberedVersion(len(found) - age, each.made_at, each.cause, load_details(each.data).fields)
        for age, each in enumerate(found)
    ]


def versions(project: Project, portal: Portal) -> list[WrapperVersion]:
    """The latest first."""
    _check_has_pages(portal)
    with project.store.transaction() as db:
        found = portal_wrappers.versions(db, portal.id)
    if not found:
        raise InputError(
            f'The portal "{portal.name}" has no wrapper yet. Harvest it, or give it one with --use.'
        )
    return found


def rename_fields(project: Project, portal: Portal, names: Mapping[str, str]) -> None:
    """In the wrapper, and in the records that are stored."""
    latest = versions(project, portal)[0]
    if set(_FIXED_FIELDS) & {*names, *names.values()}:
        raise InputError(
            '"title" and "url" keep their names. To read them elsewhere, use a labelled wrapper.'
        )
    try:
        wrapper = Wrapper.from_json(latest.data).renamed(dict(names))
    except WrapperError as error:
        raise InputError(str(error)) from error
    earlier = {first: names.get(now, now) for first, now in portal.renames.items()}
    renames = {old: new for old, new in names.items() if old not in portal.renames.values()} | earlier
    with project.store.transaction() as db:
        portal_wrappers.add(
            db, portal.id, wrapper.to_json(), "given new field names", labelled=latest.labelled
        )
        portal_records.rename_fields(db, portal.id, names)
        portals.change(db, portal.id, renames=renames)
    RecordTyper(project).revise(portal.id)


def use_wrapper(
    project: Project, portal: Portal, wrapper: DetailWrapper, kind: PageKind = PageKind.RESULTS
) -> None:
    """The next harvest reads all the portal's records again, so that they get the new fields."""
    _adopt(project, portal, wrapper, kind, "given by an administrator", labelled=True)


def restore(project: Project, portal: Portal, number: int, kind: PageKind = PageKind.RESULTS) -> None:
    """Make a copy of an earlier version the latest, so that this too can be undone."""
    with project.store.transaction() as db:
        found = portal_wrappers.versions(db, portal.id, kind=kind)
    if not 0 < number <= len(found):
        raise InputError(f"There is no version {number}: the latest is {len(found)}.")
    version, cause = found[-number], f"restored from version {number}"
    _adopt(project, portal, load_details(version.data), kind, cause, labelled=version.labelled)


def _adopt(
    project: Project, portal: Portal, wrapper: DetailWrapper, kind: PageKind, cause: str, *, labelled: bool
) -> None:
    with project.store.transaction() as db:
        if kind is PageKind.RESULTS:
            _check(wrapper, portal, portal_wrappers.samples(db, portal.id)[1])
            renames = {old: new for old, new in portal.renames.items() if new in wrapper.fields}
            portals.change(db, portal.id, unwrapped=None, renames=renames, off_topic_for=None)
        portal_wrappers.add(db, portal.id, wrapper.to_json(), cause, labelled=labelled, kind=kind)


def _check_has_pages(portal: Portal) -> None:
    if not portal.service.needs_wrapper:
        raise InputError(f'The portal "{portal.name}" names its fields itself, and has no result pages.')


def _check(wrapper: DetailWrapper, portal: Portal, samples: Sequence[SamplePage]) -> None:
    _check_has_pages(portal)
    if "title" not in wrapper.fields:
        raise InputError('A portal\'s wrapper needs a field named "title". Label it, and learn again.')
    if samples and not any(wrapper.apply(sample.html) for sample in samples):
        raise InputError(f'The wrapper finds no record on the stored result pages of "{portal.name}".')


async def fetch_sample(
    project: Project, fetcher: RenderingFetcher, portal: Portal, query: Values
) -> SamplePage:
    """A query's page, if it has results. An outage's page must not take the place of a stored one."""
    _check_has_pages(portal)
    session = session_for(project, fetcher, portal)
    page, samples = await session.ask(query), await asyncio.to_thread(Samples, project, portal, session)
    await samples.fetch_empty()
    if (
        page.status < 400
        and samples.empty_page is not None
        and has_more_than(page.html, samples.empty_page, query)
    ):
        return SamplePage(query, page.html)
    if not is_search_answer(page):
        await samples.fetch_control(page, SAMPLES)
    if page.status < 400 and samples.empty_page is None:
        return SamplePage(query, page.html)
    raise InputError("The portal found nothing for this query, so there is nothing to label.")


def keep_sample(project: Project, portal: Portal, page: SamplePage) -> None:
    """Store a result page for labelling, in place of the oldest or of one with the same query."""
    with project.store.transaction() as db:
        empty, samples = portal_wrappers.samples(db, portal.id)
        latest = portal_wrappers.latest(db, portal.id)
        wrapper = Wrapper.from_json(latest.data) if latest else None
        new = without_excluded([page], wrapper, portal, project.settings.crawl) if wrapper else [page]
        kept = [*(each for each in samples if each.query != page.query), *new]
        portal_wrappers.save_samples(db, portal.id, empty, kept[-MAX_SAMPLES:])


def present_wrapper(project: Project, portal: Portal) -> Wrapper | None:
    with project.store.transaction() as db:
        latest = portal_wrappers.latest(db, portal.id)
    return Wrapper.from_json(latest.data) if latest else None


def write_samples(project: Project, portal: Portal, folder: Path) -> list[Path]:
    """The stored result pages, each beside what the present wrapper reads from it, as labels to correct."""
    _check_has_pages(portal)
    with project.store.transaction() as db:
        samples = portal_wrappers.samples(db, portal.id)[1]
    wrapper = present_wrapper(project, portal)
    if not samples:
        raise InputError(f'No result pages of "{portal.name}" are stored yet. Harvest it first.')
    pages = [folder / f"{portal.name}-{number}.html" for number in range(1, len(samples) + 1)]
    if taken := next((page for page in pages if page.exists() or page.with_suffix(".json").exists()), None):
        raise InputError(f"{taken} or its labels exist already. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}.") from error
    for page, sample in zip(pages, samples, strict=True):
        files.write_text(page, f"\N{BYTE ORDER MARK}{sample.html}")  # which overrides its own charset
        labels = {"records": wrapper.apply(sample.html) if wrapper else []}
        files.write_text(page.with_suffix(".json"), json.dumps(labels, ensure_ascii=False, indent=2))
    return pages
