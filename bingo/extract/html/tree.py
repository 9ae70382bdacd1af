"""The tree that a browser builds."""

from time import thread_time

from turbohtml import Document, IncrementalParser

from bingo.extract.markup import UnreadableError

_CHUNK = 8192
_SECONDS_A_MILLION = 2.0  # characters; real pages take a hundredth of that
_UNSHOWN = "template, svg, style, noframes, noembed, datalist, annotation, annotation-xml, rp"


def build_tree(markup: str) -> Document:
    """Without what is never shown. Some nestings take the standard quadratic time, so time is limited."""
    deadline = thread_time() + _SECONDS_A_MILLION * (1 + len(markup) / 1e6)
    parser = IncrementalParser(positions=False)
    for start in range(0, len(markup), _CHUNK):
        parser.feed(markup[start : start + _CHUNK])
        if thread_time() > deadline:
            raise UnreadableError("HTML that is nested too deeply to parse")
    return parser.close().remove(_UNSHOWN)
