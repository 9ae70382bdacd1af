"""Learn wrappers and apply them. This package is public, and needs no project.

    >>> from bingo import wrappers
    >>> page = "<ul><li><a href='/1'>Barn owl</a></li><li><a href='/2'>Osprey</a></li></ul>"
    >>> wrapper = wrappers.induce([wrappers.Sample(page, [{"name": "Barn owl", "url": "/1"}])])
    >>> wrapper.apply(page)
    [{'name': 'Barn owl', 'url': '/1'}, {'name': 'Osprey', 'url': '/2'}]

Functions on text raise `WrapperError`. Those on files raise `InputError`, which names the file.
"""

from bingo.errors import InputError
from bingo.wrappers.files import load, read_page, read_sample, save
from portal_wrapping.wrappers import (
    Record,
    Sample,
    Wrapper,
    WrapperError,
    induce,
    induce_unlabelled,
    repair,
    review,
)

__all__ = [
    "InputError",
    "Record",
    "Sample",
    "Wrapper",
    "WrapperError",
    "induce",
    "induce_unlabelled",
    "load",
    "read_page",
    "read_sample",
    "repair",
    "review",
    "save",
]
