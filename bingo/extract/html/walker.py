"""From a tree to its layout, in one pass."""

from collections.abc import Iterator

from turbohtml import Element, Node, Text

from bingo.extract.html.layout import HEADINGS, Anchor, Block, Layout, Line
from bingo.extract.html.roles import role_of
from bingo.extract.markup import one_line

_CODE = frozenset("pre listing xmp plaintext".split())
_BLOCKS = HEADINGS | _CODE | frozenset(
    "address article aside blockquote button caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form header hgroup legend li main menu nav noscript ol p section summary "
    "table td th tr ul".split()
)  # fmt: skip
_TEXTLESS = frozenset("script select textarea title img input video audio canvas".split())
_EMBEDDING = {"area": "href", "frame": "src", "iframe": "src"}
_SET_APART = "[class*=caption], [class*=credit], [class*=sr-only], [class*=screen-reader], [class*=ly-hidden]"
_INLINE = f"span:not({_SET_APART}), code, em, strong, b, i, u, tt, font, kbd, var, samp, sub, sup, a:not([href])"
_PERMALINKS = frozenset("¶#🔗")
_SOFT_HYPHEN = "\xad"
_LONGEST_LINK = 600  # characters; a longer one was left open


def lay_out(root: Element) -> Layout:
    """Modifies the tree: the library unwraps inline elements far quicker than Python steps over them."""
    root.strip_tags(_INLINE).normalize()
    return _Walker(root).walk()


class _Walker:
    def __init__(self, root: Element) -> None:
        self._block = Block("html", root, None, None, 0)
        self._layout = Layout(blocks=[self._block])
        self._pieces, self._lines = self._layout.pieces, self._layout.lines
        self._line_start = self._linked = 0
        self._link: Anchor | None = None
        self._reference, self._link_length = "", 0  # the parser repeats an unclosed link in every block

    def walk(self) -> Layout:
        root, pieces = self._block, self._pieces
        above: list[tuple[Iterator[Node], Block | Anchor | Element]] = []
        nodes = iter(root.element)
        while True:
            for node in nodes:
                if type(node) is Text:
                    if self._link or self._block.is_code:
                        self._add(node.data)
                    elif len(pieces) > self._line_start or not node.data.isspace():
                        pieces.append(node.data)
                elif type(node) is Element and (opened := self._open(node)):
                    above.append((nodes, opened))
                    nodes = iter(node)
                    break
            else:
                if not above:
                    self._close(root)
                    return self._layout
                nodes, opened = above.pop()
                self._close(opened)

    def _open(self, element: Element) -> Block | Anchor | Element | None:
        """What there is to close after the element's children, or None to skip them."""
        tag = element.tag
        if tag in _BLOCKS:
            return self._open_block(element, tag)
        if tag == "a":
            return self._open_link(element)
        if tag in ("br", "hr"):
            self._end_line()
        elif tag in _EMBEDDING:
            self._anchor(element, element.attr(_EMBEDDING[tag]) or "")
        elif tag == "span" or "-" in tag:
            return self._open_block(element, tag) if role_of(element, tag) else element
        elif tag not in _TEXTLESS:
            if tag == "time":
                self._layout.times.append((len(self._lines), element))
            return element
        return None

    def _open_block(self, element: Element, tag: str) -> Block:
        if len(self._pieces) > self._line_start:
            self._end_line()
        parent = self._block
        is_plain = parent.is_code or (parent.is_heading and tag == "button")
        role = None if is_plain else role_of(element, tag)
        is_heading, is_code = parent.is_heading or tag in HEADINGS, parent.is_code or tag in _CODE
        self._block = Block(tag, element, role, parent, len(self._lines), 0, is_heading, is_code)
        self._layout.blocks.append(self._block)
        return self._block

    def _open_link(self, element: Element) -> Anchor | None:
        reference = element.attr("href") or ""
        if "#" in reference and len(element) == 1 and getattr(element[0], "data", "") in _PERMALINKS:
            return None
        if self._link:
            self._link.end = len(self._pieces)
        if reference != self._reference:
            self._reference, self._link_length = reference, 0
        self._link = self._anchor(element, reference)
        return self._link

    def _anchor(self, element: Element, reference: str) -> Anchor:
        anchor = Anchor(element, reference, len(self._lines), len(self._pieces), len(self._pieces))
        self._layout.anchors.append(anchor)
        return anchor

    def _close(self, opened: Block | Anchor | Element) -> None:
        if type(opened) is Block:
            if len(self._pieces) > self._line_start:
                self._end_line()
            opened.end = len(self._lines)
            self._block = opened.parent or opened
        elif self._link and opened is self._link:
            self._link.end, self._link = len(self._pieces), None

    def _add(self, text: str) -> None:
        if self._block.is_code:
            *whole, text = text.split("\n")
            for line in whole:
                self._pieces.append(line)
                self._end_line()
        else:
            length = len(" ".join(text.split()))
            self._link_length += length
            self._linked += length if self._link_length < _LONGEST_LINK else 0
        self._pieces.append(text)

    def _end_line(self) -> None:
        if text := one_line("".join(self._pieces[self._line_start :]).replace(_SOFT_HYPHEN, "")):
            self._lines.append(Line(text, self._linked, 4 * self._linked >= 3 * len(text), self._block))
            self._pieces.append("\n")
        self._line_start, self._linked = len(self._pieces), 0
