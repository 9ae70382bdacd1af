"""Wrappers for a record's own page: induced from its rows of key and value and its metadata, or labelled."""

import json

from portal_wrapping.details.taught import TaughtWrapper, teach_details
from portal_wrapping.details.wrapper import PairWrapper, induce_details
from portal_wrapping.wrappers import Record, Wrapper, WrapperError

__all__ = ["DetailWrapper", "PairWrapper", "induce_details", "load_details", "read_details", "teach_details"]

DetailWrapper = PairWrapper | TaughtWrapper | Wrapper
"""All have `fields`, `apply` and `to_json`."""


def load_details(text: str) -> DetailWrapper:
    """A stored wrapper of any kind."""
    content = json.loads(text)
    if "pairs" in content:
        return TaughtWrapper.from_dict(content)
    return PairWrapper.from_dict(content) if "keys" in content else Wrapper.from_json(text)


def read_details(wrapper: DetailWrapper, html: str) -> Record | None:
    """The page's fields. None if a labelled wrapper finds none, or signs that the site has changed."""
    try:
        if not isinstance(wrapper, Wrapper):
            return next(iter(wrapper.apply(html)), {})
        records, drift = wrapper.read(html)
    except WrapperError:
        return None
    return records[0] if records and not drift else None
