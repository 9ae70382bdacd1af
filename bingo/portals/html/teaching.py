"""From an administrator's labels on a portal's stored pages to its next wrapper, and what that reads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bingo.errors import InputError
from bingo.model.records import HEAD
from bingo.model.urls import key
from bingo.project import Project
from bingo.store.portals import portal_wrappers
from bingo.store.portals.portal_wrappers import PageKind
from bingo.store.portals.portals import Portal
from bingo.wrappers.files import as_input_error
from portal_wrapping.details import DetailWrapper, load_details, teach_details
from portal_wrapping.wrappers import Record, Sample, Wrapper, induce, review, revise, unlearned
from portal_wrapping.wrappers.doubts import Doubts
from portal_wrapping.wrappers.labels import values
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import Page


@dataclass(frozen=True)
class StoredSample:
    name: str
    about: str  # its query or address
    html: str


@dataclass(frozen=True)
class Labels:
    records: Mapping[str, Sequence[Record]]  # by the page's digest
    sparse: Collection[str] = ()  # the pages on which only values were clicked, in records that were known
    dropped: Collection[str] = ()  # fields of the present wrapper

    def __bool__(self) -> bool:
        return any(self.records.values())


@dataclass(frozen=True)
class PreviewRow:
    values: Sequence[tuple[str, str, int | None]]  # field, text, and the number of its first text node
    doubts: Mapping[str, str] = field(default_factory=dict)


class Teaching:
    """A portal's stored pages of one kind, and its present wrapper for them."""

    def __init__(self, project: Project, portal: Portal, kind: PageKind = PageKind.RESULTS) -> None:
        self._is_list = kind is PageKind.RESULTS
        with project.store.transaction() as db:
            latest = portal_wrappers.latest(db, portal.id, kind)
            if self._is_list:
                results = portal_wrappers.samples(db, portal.id)[1]
                stored = [(", ".join(map("=".join, page.query)), page.html) for page in results]
            else:
                stored = [(page.url, page.html) for page in portal_wrappers.detail_pages(db, portal.id)]
        self.present = load_details(latest.data) if latest else None
        # By a digest, since a harvest may replace them while they are being labelled.
        self.pages = {
            f"{abs(key(html)):x}": StoredSample(f"Page {number}", about or "the blank query", html)
            for number, (about, html) in enumerate(stored, 1)
        }

    def learn(self, labels: Labels) -> DetailWrapper:
        """The present wrapper, with the labelled fields learned anew."""
        samples = self._samples(labels)
        others = [page.html for digest, page in self.pages.items() if not labels.records.get(digest)]
        with as_input_error():
            if not self._is_list:
                _refuse_head(samples)
                return teach_details(self.present, samples, others, labels.dropped)
            if isinstance(self.present, Wrapper):
                return revise(self.present, samples, others, labels.dropped)
            return induce(samples, unlabelled=others)

    def remarks(self, wrapper: DetailWrapper, labels: Labels) -> list[str]:
        fields = self.present.fields if self.present else ()
        lost = [name for name in fields if name not in (*wrapper.fields, *labels.dropped)]
        gone = [f"The field {name} is left out, since the pages no longer show it." for name in lost]
        if self._is_list and isinstance(wrapper, Wrapper):
            return [*review(wrapper, self._samples(labels)), *gone]
        return [*self.unlearned(wrapper, labels), *gone]

    def unlearned(self, wrapper: DetailWrapper, labels: Labels) -> list[str]:
        return list(unlearned(wrapper.apply, self._samples(labels)))

    def preview(self, wrapper: DetailWrapper, labels: Labels) -> dict[str, list[PreviewRow]]:
        """For each page, its records in its own order."""
        with as_input_error():
            if self._is_list and isinstance(wrapper, Wrapper):
                return self._rows(wrapper, labels)
            read = {digest: wrapper.apply(page.html)[:1] for digest, page in self.pages.items()}
        return {
            digest: [PreviewRow([(*pair, None) for pair in values(record)]) for record in records]
            for digest, records in read.items()
        }

    def _rows(self, wrapper: Wrapper, labels: Labels) -> dict[str, list[PreviewRow]]:
        parsed = {digest: Page(page.html) for digest, page in self.pages.items()}
        marked = {digest: wrapper.mark(page) for digest, page in parsed.items()}
        taught = (pair for records in labels.records.values() for pair in values(list(records)))
        doubts = Doubts(wrapper, [record for records in marked.values() for record in records], taught)

        def row(page: Page, marks: Sequence[Mark]) -> PreviewRow:
            by_value = {(mark.label, mark.value): mark for mark in sorted(marks, key=lambda mark: mark.score)}
            shown = [by_value[pair] for pair in values(wrapper.shape.nest(marks)) if pair in by_value]
            return PreviewRow([(m.label, m.value, page.span(m.slot)[0]) for m in shown], doubts.about(shown))

        return {digest: [row(page, marks) for marks in marked[digest]] for digest, page in parsed.items()}

    def _samples(self, labels: Labels) -> list[Sample]:
        if any(records and digest not in self.pages for digest, records in labels.records.items()):
            raise InputError("A harvest has replaced the labelled pages. Reload, and label the new ones.")
        if not labels:
            raise InputError("Nothing is labelled yet. Choose a field, and click its value.")
        return [
            Sample(page.html, labels.records[digest], page.name, digest in labels.sparse or not self._is_list)
            for digest, page in self.pages.items()
            if labels.records.get(digest)
        ]


def _refuse_head(samples: Sequence[Sample]) -> None:
    if taken := {name for sample in samples for record in sample.records for name in record} & set(HEAD):
        raise InputError(f'A record has its "{min(taken)}" from the result page. Choose another name.')
