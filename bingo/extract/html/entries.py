"""Lines that are only a link, and text nonetheless."""

from itertools import groupby

from bingo.extract.html.layout import Block, Layout, Line

_MAX_LEVELS = 4  # from a link up to its entry
_MAX_LINES = 30  # of an entry; a longer row lays out the page
_DESCRIPTION = 15  # characters
_FEW = 3  # links in a row


class Entries:
    def __init__(self, layout: Layout) -> None:
        self._lines = layout.lines

    def is_described(self, line: Line) -> bool:
        """Whether the link names a term, a row or an item that goes on to say something."""
        block: Block | None = line.block
        for _ in range(_MAX_LEVELS):
            if block is None or block.tag in ("ul", "ol") or block.end - block.start > _MAX_LINES:
                break
            if block.tag == "dt":
                return self._is_defined(block)
            if block.tag == "tr":
                return line.block.end - line.block.start <= _FEW and self._is_data(block)
            if block.tag == "li":
                return max(self._said(block), len(line.text) - line.linked) >= _DESCRIPTION
            block = block.parent
        return False

    def _is_defined(self, term: Block) -> bool:
        for line in self._lines[term.end : term.end + _FEW]:
            if (block := line.block).tag != "dt":
                return not line.is_link and "dd" in (block.tag, block.parent and block.parent.tag)
        return False

    def _is_data(self, row: Block) -> bool:
        """A row of links alone is data where the table has a head."""
        first = self._lines[(row.parent or row).start].block
        return self._said(row) > 1 or any(block and block.tag == "th" for block in (first, first.parent))

    def _said(self, block: Block) -> int:
        return sum(len(line.text) for line in self._lines[block.start : block.end] if not line.is_link)


def cited(links: list[int], lines: list[Line], is_text: list[bool], is_article: bool) -> set[int]:
    """The links that the text refers to. In an article those advertise, unless they show an address."""
    found = {at for at in links if lines[at].text.startswith(("http://", "https://", "www."))}
    for _, pairs in groupby(enumerate(links), lambda pair: pair[1] - pair[0]) if not is_article else ():
        run = [at for _, at in pairs]
        if (
            run[0]
            and is_text[run[0] - 1]
            and not lines[run[0] - 1].is_link
            and _is_announced(run, lines, is_text)
        ):
            found.update(run)
    return found


def _is_announced(run: list[int], lines: list[Line], is_text: list[bool]) -> bool:
    before, first = lines[run[0] - 1], lines[run[0]]
    if before.text.endswith(":") and before.block.tag in ("p", "li"):
        return True
    is_amid = any(is_text[run[-1] + 1 : run[-1] + 2]) or first.text.endswith(".")
    return len(run) <= _FEW and (before.block.is_heading or (is_amid and first.block.tag == "p"))
