"""What an administrator does with a portal's wrapper: rename its fields, or label pages for a new one."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from bingo import files, wrappers
from bingo.errors import InputError
from bingo.fetch import Fetcher
from bingo.ingest.record_values import RecordTyper
from bingo.model.urls import key
from bingo.portals.html.controls import is_search_answer
from bingo.portals.html.exclusion import without_excluded
from bingo.portals.html.maintenance import MAX_SAMPLES, SAMPLES
from bingo.portals.html.samples import Samples
from bingo.portals.html.session import FormSession
from bingo.project import Project
from bingo.store.portals import portal_records, portal_wrappers, portals
from bingo.store.portals.portal_wrappers import SamplePage, WrapperVersion
from bingo.store.portals.portals import Portal
from bingo.wrappers.files import as_input_error
from portal_wrapping.results import has_more_than
from portal_wrapping.service import Values
from portal_wrapping.wrappers import Record, Wrapper, WrapperError

_FIXED_FIELDS = ("title", "url")


def versions(project: Project, portal: Portal) -> list[WrapperVersion]:
    """The latest first."""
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


def use_wrapper(project: Project, portal: Portal, wrapper: Wrapper) -> None:
    """The next harvest reads all the portal's records again, so that they get the new fields."""
    with project.store.transaction() as db:
        samples = portal_wrappers.samples(db, portal.id)[1]
        if "title" not in wrapper.fields:
            raise InputError('A portal\'s wrapper needs a field named "title". Label it, and learn again.')
        if samples and not any(wrapper.apply(sample.html) for sample in samples):
            raise InputError(f'The wrapper finds no record on the stored result pages of "{portal.name}".')
        portal_wrappers.add(db, portal.id, wrapper.to_json(), "given by an administrator", labelled=True)
        portals.change(db, portal.id, unwrapped=None, renames={}, off_topic_for=None)


async def fetch_sample(project: Project, fetcher: Fetcher, portal: Portal, query: Values) -> SamplePage:
    """A query's page, if it has results. An outage's page must not take the place of a stored one."""
    session = FormSession(project, fetcher, portal)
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


def stored_pages(project: Project, portal: Portal) -> dict[str, SamplePage]:
    """By a digest, since a harvest may replace them while they are being labelled."""
    with project.store.transaction() as db:
        samples = portal_wrappers.samples(db, portal.id)[1]
    return {f"{abs(key(sample.html)):x}": sample for sample in samples}


def present_wrapper(project: Project, portal: Portal) -> Wrapper | None:
    with project.store.transaction() as db:
        latest = portal_wrappers.latest(db, portal.id)
    return Wrapper.from_json(latest.data) if latest else None


def learn(
    pages: Mapping[str, SamplePage], labels: Mapping[str, Sequence[Record]]
) -> tuple[Wrapper, list[str]]:
    """The wrapper for the records that are labelled on some of the pages, and remarks on it."""
    if labels.keys() - pages.keys():
        raise InputError("A harvest has replaced the labelled pages. Reload, and label the new ones.")
    labelled = [
        wrappers.Sample(page.html, labels[digest], f"Page {number}")
        for number, (digest, page) in enumerate(pages.items(), 1)
        if labels.get(digest)
    ]
    if not labelled:
        raise InputError("Nothing is labelled yet. Click the title of the first result.")
    others = [page.html for digest, page in pages.items() if not labels.get(digest)]
    with as_input_error():
        wrapper = wrappers.induce(labelled, unlabelled=others)
        return wrapper, list(wrappers.review(wrapper, labelled))


def write_samples(project: Project, portal: Portal, folder: Path) -> list[Path]:
    """The stored result pages, each beside what the present wrapper reads from it, as labels to correct."""
    samples, wrapper = stored_pages(project, portal).values(), present_wrapper(project, portal)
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
