"""From labelled pages to a wrapper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.labelled.alignment import Labelled, align
from portal_wrapping.wrappers.labelled.partial import is_listed, looks_partial
from portal_wrapping.wrappers.labels import Sample, check_labels, check_samples, list_labels, values
from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import parse_all
from portal_wrapping.wrappers.paper.transducer import learn_paper
from portal_wrapping.wrappers.profile import learn_profile
from portal_wrapping.wrappers.records.learning import learn_shape
from portal_wrapping.wrappers.rules.learning import learn_rules
from portal_wrapping.wrappers.wrapper import Wrapper

Method = Literal["context", "prefix", "window"]


def induce(
    samples: Sequence[Sample],
    method: Method = "context",
    *,
    unlabelled: Sequence[str] = (),
    stop: bool = False,
    single: bool = False,
) -> Wrapper:
    """`unlabelled` are further pages of the site, as evidence. `stop` adds the paper's label Stop.

    With `single`, each page is known to show one record, and never a list.
    """
    return from_samples(samples, mark_samples(samples, unlabelled, single=single), method, stop, single)


def from_samples(
    samples: Sequence[Sample],
    pages: Sequence[MarkedPage],
    method: Method = "context",
    stop: bool = False,
    single: bool = False,
) -> Wrapper:
    records = [record for sample in samples for record in sample.records]
    lists = {label for record in records for label in list_labels(record)}
    return from_marks(pages, _fields(samples), lists, method, stop=stop, listing=False if single else None)


def mark_samples(
    samples: Sequence[Sample], unlabelled: Sequence[str] = (), *, single: bool = False
) -> list[MarkedPage]:
    check_samples(samples)
    if not (fields := _fields(samples)):
        raise WrapperError("The labels hold no value. Label at least one record.")
    check_labels(fields)
    pages = parse_all([*(sample.html for sample in samples), *unlabelled])
    labelled = [
        Labelled(page, [pairs for record in sample.records if (pairs := list(values(record)))], sample.name)
        for page, sample in zip(pages, samples, strict=False)
    ]
    marked = [
        replace(page, partial=not single and (sample.sparse or looks_partial(page)), sparse=sample.sparse)
        for page, sample in zip(align(labelled), samples, strict=True)
    ]
    return marked + [MarkedPage(page, [], partial=True) for page in pages[len(samples) :]]


def _fields(samples: Sequence[Sample]) -> list[str]:
    return list(dict.fromkeys(label for sample in samples for label, _ in values(list(sample.records))))


def from_marks(
    pages: Sequence[MarkedPage],
    fields: Sequence[str],
    lists: set[str],
    method: Method = "context",
    *,
    stop: bool = False,
    listing: bool | None = None,
) -> Wrapper:
    listing = any(map(_is_list, pages)) if listing is None else listing
    if any(page.partial for page in pages):
        rules = learn_rules(pages, fields, listing, draft=True)
        draft = Wrapper(learn_shape(pages, fields, lists, listing), rules, learn_profile(pages))
        pages = [_completed(page, draft) if page.partial else page for page in pages]
    shape, profile = learn_shape(pages, fields, lists, listing), learn_profile(pages)
    if method == "context":
        return Wrapper(shape, learn_rules(pages, fields, listing), profile)
    return Wrapper(shape, learn_paper(pages, fields, method, stop), profile)


def _is_list(page: MarkedPage) -> bool:
    return len(page.records) > 1 or any(page.partial or is_listed(record) for record in page.records)


def _completed(page: MarkedPage, draft: Wrapper) -> MarkedPage:
    """Add the records that a draft wrapper finds on the page. They reveal which clues were coincidences."""
    labelled = {(mark.label, mark.slot) for mark in page.marks()}
    found = [r for r in draft.mark(page.page) if labelled.isdisjoint((mark.label, mark.slot) for mark in r)]
    records = [sorted(record, key=lambda m: page.page.position(m.slot)) for record in page.records + found]
    records.sort(key=lambda record: page.page.position(record[0].slot))
    guessed = frozenset(mark.slot for record in found for mark in record) - {slot for _, slot in labelled}
    return replace(page, records=records, guessed=guessed)
