"""The tree that a browser builds."""

from time import thread_time

from turbohtml import Document, IncrementalParser, parse

from bingo.extract.markup import UnreadableError

_SAFE_LENGTH = 200_000
_CHUNK = 8192
_SECONDS_A_MILLION = 2.0  # characters; real pages take a hundredth of that
_UNSHOWN = "template svg style noframes noembed datalist annotation annotation-xml rp".split()


def build_tree(markup: str) -> Document:
    """Without what is never shown."""
    tree = parse(markup, positions=False) if len(markup) <= _SAFE_LENGTH else _parse_in_time(markup)
    for element in list(tree.iter_elements(_UNSHOWN)):
        element.extract()
    return tree


def _parse_in_time(markup: str) -> Document:
    """The standard's algorithm takes quadratic time for some nestings, such as lists in endless <div>s."""
    deadline = thread_time() + _SECONDS_A_MILLION * (1 + len(markup) / 1e6)
    parser = IncrementalParser(positions=False)
    for start in range(0, len(markup), _CHUNK):
        parser.feed(markup[start : start + _CHUNK])
        if thread_time() > deadline:
            raise UnreadableError("HTML that is nested too deeply to parse")
    return parser.close()
