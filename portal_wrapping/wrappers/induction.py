"""From labelled pages to a wrapper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from portal_wrapping.wrappers.alignment import align
from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.labels import Sample, check_labels, list_labels, values
from portal_wrapping.wrappers.marks import MarkedPage
from portal_wrapping.wrappers.paper import learn_paper
from portal_wrapping.wrappers.partial import looks_partial
from portal_wrapping.wrappers.shape import learn_shape
from portal_wrapping.wrappers.weighing import learn_rules
from portal_wrapping.wrappers.wrapper import Wrapper

Method = Literal["context", "prefix", "window"]


def induce(samples: Sequence[Sample], method: Method = "context", *, stop: bool = False) -> Wrapper:
    records = [record for sample in samples for record in sample.records]
    fields = list(dict.fromkeys(label for record in records for label, _ in values(record)))
    if not fields:
        raise WrapperError("The labels hold no value. Label at least one record.")
    check_labels(fields)
    lists = {label for record in records for label in list_labels(record)}
    pages = [replace(page, partial=looks_partial(page)) for page in align(samples)]
    return from_marks(pages, fields, lists, method, stop)


def from_marks(
    pages: Sequence[MarkedPage],
    fields: Sequence[str],
    lists: set[str],
    method: Method = "context",
    stop: bool = False,
) -> Wrapper:
    shape = learn_shape(pages, fields, lists)
    if method != "context":
        return Wrapper(shape, learn_paper(pages, fields, method, stop))
    return Wrapper(shape, learn_rules(pages, fields))
