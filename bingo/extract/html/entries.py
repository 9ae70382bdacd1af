"""Lines that are only a link, and text nonetheless."""

from itertools import accumulate

from bingo.extract.html.layout import Block, Layout

_MAX_LEVELS = 4  # from a link up to its entry
_MAX_LINES = 30  # of an entry; a longer row lays out the page
_DESCRIPTION = 15  # characters
_MAX_CITED = 3  # links in a row


class Entries:
    def __init__(self, layout: Layout) -> None:
        self._lines = layout.lines
        self._unlinked = [0, *accumulate(0 if line.is_link else len(line.text) for line in layout.lines)]

    def is_described(self, at: int) -> bool:
        """Whether the link names a term, a row or an item that goes on to say something."""
        own = self._lines[at].block
        block: Block | None = own
        for _ in range(_MAX_LEVELS):
            if block is None or block.end - block.start > _MAX_LINES:
                break
            if block.tag == "dt":
                return self._is_defined(block)
            if block.tag in ("ul", "ol"):
                break
            if block.tag == "tr":
                return self._says(block.start, block.end) > 0 and own.end - own.start <= _MAX_CITED
            if block.tag == "li":
                return self._says(block.start, block.end) >= _DESCRIPTION
            block = block.parent
        line = self._lines[at]
        return own.tag == "li" and len(line.text) - line.linked >= _DESCRIPTION

    def is_cited(self, at: int, is_text: list[bool], is_article: bool) -> bool:
        """Whether the link stands amid the text. In an article those advertise, unless they are addresses."""
        line = self._lines[at]
        if line.text.startswith(("http://", "https://", "www.")):
            return True
        is_followed = any(is_text[at + 1 : at + _MAX_CITED + 1])
        is_sentence = line.block.tag == "p" and line.linked < len(line.text) and line.text.endswith(".")
        return not is_article and (is_sentence or (is_followed and any(is_text[max(at - _MAX_CITED, 0) : at]) and self._is_alone(line.block)))

    def _is_alone(self, block: Block) -> bool:
        return block.tag in ("p", "dt", "dd", "td", "th")

    def _is_defined(self, term: Block) -> bool:
        for line in self._lines[term.end : term.end + _MAX_CITED]:
            if line.block.tag != "dt":
                return not line.is_link and "dd" in (line.block.tag, line.block.parent and line.block.parent.tag)
        return False

    def _says(self, start: int, end: int) -> int:
        return self._unlinked[end] - self._unlinked[start]
