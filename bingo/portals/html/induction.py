"""Making a portal's wrapper from its sample pages and its stored records."""

from collections.abc import Collection, Sequence

from bingo.model.records import Fields, field_text, flat
from bingo.portals.html.samples import Samples
from bingo.portals.records.drift import disagreements
from bingo.project import Project
from bingo.store.portals import portal_records
from bingo.store.portals.portals import Portal
from portal_wrapping.field_names import names_for
from portal_wrapping.results import claimed_total
from portal_wrapping.wrappers import Record, Wrapper, WrapperError, induce_unlabelled, repair

_KNOWN_RECORDS = 2000
_A_LIST = 5
_MIN_AGREEING = 0.8


class WrapperInducer:
    """Its methods are slow, so call them in a thread."""

    def __init__(self, project: Project, portal: Portal, samples: Samples) -> None:
        self._store, self._portal, self._samples = project.store, portal, samples

    def induced(self, pages: Sequence[str]) -> Wrapper:
        """Without labels. Raises `WrapperError`."""
        empty = self._samples.empty_page
        wrapper = induce_unlabelled(pages, empty)
        read = [read_page(wrapper, page)[0] for page in pages]
        lists = [
            found for page, found in zip(pages, read, strict=True) if claimed_total(page, empty, _A_LIST)
        ]
        if lists and all(len(found) < 2 for found in lists):
            raise WrapperError("the pages claim many hits, but no list of records was found on them")
        records = [flat(record) for found in read for record in found]
        texts = {name: ["\n".join(one[name]) for one in records if name in one] for name in wrapper.fields}
        names = names_for(texts, self._portal.service)
        given = self._portal.renames  # by an administrator
        final = {
            name: given.get(name) or given.get(names.get(name, ""), names.get(name, name)) for name in texts
        }
        return wrapper.renamed(final if len(set(final.values())) == len(final) else names)

    def repaired(self, old: Wrapper, is_labelled: bool) -> Wrapper:
        """For the samples of a changed site. Raises `WrapperError`."""
        known = [record for sample in self._samples.stored()[1] for record in trusted(old, sample.html)]
        try:
            return repair(old, self._samples.pages, [*self._stored(), *known], self._samples.empty_page)
        except WrapperError:  # none of the known records is left
            if is_labelled:
                raise
            return self.induced(self._samples.pages)

    def realigned(
        self, old: Wrapper, others: Sequence[str], page: str, known: Sequence[Fields], names: Collection[str]
    ) -> Wrapper | None:
        """One that reads these fields on the page as they are `known`, if there is one."""
        records = [*map(dict, known), *(self._stored() if others else ())]
        try:
            new = repair(old, [page, *others], records, self._samples.empty_page)
        except WrapperError:
            return None
        pairs = _paired(known, read_page(new, page)[0])
        for name in names:
            agreeing = sum(name in stored and stored[name] == read.get(name) for stored, read in pairs)
            if agreeing < _MIN_AGREEING * sum(name in stored for stored in known):
                return None
        return new

    def is_better(self, new: Wrapper, old: Wrapper, html: str) -> bool:
        """Whether it reads the samples as before, and more of this page."""
        readings = [(read_page(old, page)[0], read_page(new, page)[0]) for page in self._samples.pages]
        pairs = [pair for before, after in readings for pair in _paired(before, after)]
        keeps = len(pairs) == sum(len(before) for before, _ in readings) and not disagreements(pairs)
        return (
            keeps and len(titles(new, html)) > len(titles(old, html)) and set(old.fields) <= set(new.fields)
        )

    def _stored(self) -> list[Record]:
        rows = self._store.retry_transaction(
            lambda db: portal_records.sample(db, self._portal.id, _KNOWN_RECORDS)
        )
        return [dict(row.listed) for row in rows]


def read_page(wrapper: Wrapper, html: str) -> tuple[list[Record], str | None]:
    """The records of a page and any sign of drift. A page past the wrapper's limits has neither."""
    try:
        return wrapper.read(html)
    except WrapperError:
        return [], None


def trusted(wrapper: Wrapper, html: str) -> list[Record]:
    """After a failed repair, the stored samples are already of the changed site."""
    found, drift = read_page(wrapper, html)
    return [] if drift else found


def titles(wrapper: Wrapper, html: str) -> set[str]:
    return {str(record.get("title")) for record in read_page(wrapper, html)[0]}


def _paired(before: Sequence[Fields], after: Sequence[Fields]) -> list[tuple[Fields, Fields]]:
    by_title = {field_text(record.get("title")): record for record in after}
    return [(one, by_title[title]) for one in before if (title := field_text(one.get("title"))) in by_title]
