"""From a tree to its layout, in one pass. Most of the time for a page is spent here."""

from collections.abc import Iterator

from turbohtml import Element, Node, Text
from turbohtml.clean import collapse_whitespace_node

from bingo.extract.html.layout import HEADINGS, TARGET, Anchor, Block, Layout, Line
from bingo.extract.html.roles import role_of
from bingo.extract.html.sections import mark_targets
from bingo.extract.markup import UnreadableError, one_line
from bingo.model.urls import route_of, without_anchor

_CODE = frozenset("pre listing xmp plaintext".split())
_LISTS = frozenset(["ul", "ol"])
_BLOCKS = HEADINGS | _CODE | _LISTS | frozenset(
    "address article aside blockquote button caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form header hgroup legend li main menu nav noscript p section summary "
    "table td th tr video audio canvas".split()
)  # fmt: skip
_CELLS = frozenset("td th dt dd".split())
_TARGETS = HEADINGS | {"dt"}
_PLAIN = frozenset("dt dd pre th tr".split())  # what these are called is of no account
_TEXTLESS = frozenset("script select textarea title meta link img input".split())
_EMBEDDING = {"area": "href", "frame": "src", "iframe": "src"}
_SET_APART = "[class*=caption], [class*=credit], [class*=sr-only], [class*=screen-reader]"
_UNWRAPPED = f"span:not({_SET_APART}), code, em, strong, b, i, font, acronym, tbody, thead, a:not([href])"
_NOT_IN_MENUS = (*HEADINGS, *_CODE, *_EMBEDDING, "div", "br", "time", "script")
_PERMALINKS = frozenset("¶#🔗")
_SOFT_HYPHEN = "\xad"
_LONGEST_LINK = 600  # characters; a longer one was left open
_MENU_LINES = 6  # stand for a menu that is no text anyway
_INDEX_LINKS, _INDEX_SHARE = 40, 0.9  # so long a list is a menu even with a few words between its links
_MAX_MENU_TRIES = 2  # in lists within lists
_SHORT_REFERENCE = 100
_MAX_REFERENCES = 30_000_000  # characters in all; only a link that the parser repeats comes to so many

Opened = Block | Anchor | Element


def lay_out(root: Element) -> Layout:
    """Modifies the tree: the library unwraps inline elements far quicker than Python steps over them."""
    mark_targets(root)
    root.strip_tags(_UNWRAPPED).normalize()
    collapse_whitespace_node(root)
    return _Walker(root).walk()


class _Walker:
    def __init__(self, root: Element) -> None:
        self._block = Block("html", root, None, 0)
        self._leaf = self._block  # stands for all plain cells or paragraphs of one parent
        self._layout = Layout(blocks=[self._block])
        self._pieces, self._lines = self._layout.pieces, self._layout.lines
        self._line_start = self._linked = self._lists = 0
        self._link: Anchor | None = None
        self._reference, self._link_length = "", 0  # the parser repeats an unclosed link in every block
        self._references: dict[str, str] = {}
        self._allowance = _MAX_REFERENCES

    def walk(self) -> Layout:
        root, pieces = self._block, self._pieces
        above: list[tuple[Iterator[Node], Opened]] = [(iter(()), root)]
        nodes = iter(root.element)
        while above:
            for node in nodes:
                if type(node) is Text:
                    if (text := node.data) == " " and len(pieces) == self._line_start:
                        continue
                    if self._link or self._block.is_code:
                        self._add(text)
                    else:
                        pieces.append(text)
                elif type(node) is Element:
                    tag = node.tag
                    if opened := self._open_block(node, tag) if tag in _BLOCKS else self._open(node, tag):
                        above.append((nodes, opened))
                        nodes = iter(node)
                        break
            else:
                nodes, opened = above.pop()
                if type(opened) is Block:
                    self._close_block(opened)
                elif self._link and opened is self._link:
                    self._link.end, self._link = len(pieces), None
        return self._layout

    def _open(self, element: Element, tag: str) -> Opened | None:
        """What there is to close after the element's children, or None to skip them."""
        if tag == "a":
            return self._open_link(element)
        if tag in _TEXTLESS:
            return None
        if tag in ("br", "hr"):
            self._end_line()
        elif tag in _EMBEDDING:
            self._anchor(element, element.attr(_EMBEDDING[tag]) or "", 0)
            return None
        elif tag == "time":
            self._layout.times.append((len(self._lines), element))
        elif (tag == "span" or "-" in tag) and not self._block.is_code and role_of(element, tag):
            return self._open_block(element, tag)
        return element

    def _open_block(self, element: Element, tag: str) -> Block | None:
        """Blocks that hold only text, only code or only links take short cuts."""
        if len(self._pieces) > self._line_start:
            self._end_line()
        if tag in _TARGETS and (anchor := element.attr("id") or element.attr(TARGET)):
            self._layout.targets[len(self._lines)] = anchor
        parent = self._block
        text = only.data if not self._link and len(element) == 1 and type(only := element[0]) is Text else ""
        if text and not parent.is_code and (tag in _CELLS or (tag == "p" and not element.attrs)):
            if self._leaf.parent is not parent or self._leaf.tag != tag:
                self._leaf = Block(tag, element, parent, len(self._lines), parent.is_heading)
            self._add_line(text, 0, self._leaf)
            return None
        is_heading, is_code = parent.is_heading or tag in HEADINGS, parent.is_code or tag in _CODE
        self._block = block = Block(tag, element, parent, len(self._lines), is_heading, is_code)
        if text and is_code:
            self._add_code(text)
        elif text:
            self._add_line(text, 0, block)
        elif tag not in _LISTS or not self._is_menu_added(element):
            return block
        self._close_block(block)
        return None

    def _close_block(self, block: Block) -> None:
        if len(self._pieces) > self._line_start:
            self._end_line()
        block.end, tag = len(self._lines), block.tag
        self._lists -= tag in _LISTS
        if parent := block.parent:
            self._block = parent
            if block.start < block.end:
                self._layout.blocks.append(block)
                if not (tag in _PLAIN or parent.is_code or (parent.is_heading and tag == "button")):
                    block.role = role_of(block.element, tag)

    def _add_code(self, code: str) -> None:
        self._lines += [Line(text, 0, False, self._block) for text in map(one_line, code.split("\n")) if text]
        self._pieces += (code, "\n")
        self._line_start = len(self._pieces)

    def _is_menu_added(self, element: Element) -> bool:
        self._lists += 1
        links = list(element.iter_elements("a")) if self._lists <= _MAX_MENU_TRIES and not self._link else []
        if not links or next(element.iter_elements(_NOT_IN_MENUS), None):
            return False
        texts = [link.text for link in links]
        linked, whole = (len(text) - text.count(" ") for text in ("".join(texts), element.text))
        if linked < whole * (_INDEX_SHARE if len(links) >= _INDEX_LINKS and not element.find("p") else 1):
            return False
        lines, pieces, anchors = self._lines, self._pieces, self._layout.anchors
        named = ""  # the page of the last link, if that was plain: its sections add nothing
        for link, text in zip(links, texts, strict=True):
            if len(reference := link.attr("href") or "") > _SHORT_REFERENCE:
                reference = self._shared(reference)
            page = without_anchor(reference)
            if page == reference or (page and page != named):
                anchors.append(Anchor(link, reference, len(lines), len(pieces), len(pieces) + 1))
                named = page if text.strip() and "rel" not in link.attrs else ""
            pieces += (text, "\n")
        is_announced = lines and lines[-1].text.endswith(":")
        shown = map(one_line, texts if is_announced else texts[:_MENU_LINES])
        lines += [Line(text, len(text), True, self._block) for text in shown if text]
        self._line_start = len(pieces)
        return True

    def _shared(self, reference: str) -> str:
        """One string for all copies of a long reference."""
        self._allowance -= len(reference)
        if self._allowance < 0:
            raise UnreadableError("HTML that repeats a long link too often")
        return self._references.setdefault(reference, reference)

    def _open_link(self, element: Element) -> Anchor | None:
        if len(reference := element.attr("href") or "") > _SHORT_REFERENCE:
            reference = self._shared(reference)
        if self._link:
            self._link.end, self._link = len(self._pieces), None
        if reference != self._reference:
            self._reference, self._link_length = reference, 0
        if len(element) != 1 or type(only := element[0]) is not Text or self._block.is_code:
            self._link = self._anchor(element, reference, 0)
        elif (text := only.data) not in _PERMALINKS or "#" not in reference:
            if not reference.startswith("#") or route_of(reference):
                self._anchor(element, reference, 1)
            self._add(text)
        return self._link

    def _anchor(self, element: Element, reference: str, pieces: int) -> Anchor:
        start = len(self._pieces)
        anchor = Anchor(element, reference, len(self._lines), start, start + pieces)
        self._layout.anchors.append(anchor)
        return anchor

    def _add(self, text: str) -> None:
        """Text in code, or else in a link."""
        if self._block.is_code:
            *whole, text = text.split("\n")
            for line in whole:
                self._pieces.append(line)
                self._end_line()
        else:
            length = len(text.strip())
            self._link_length += length
            self._linked += length if self._link_length < _LONGEST_LINK else 0
        self._pieces.append(text)

    def _end_line(self) -> None:
        self._add_line("".join(self._pieces[self._line_start :]), self._linked, self._block, "\n")

    def _add_line(self, written: str, linked: int, block: Block, piece: str = "") -> None:
        text = written.strip()
        if not text.isprintable() or "  " in text:
            text = one_line(text.replace(_SOFT_HYPHEN, ""))
        if text:
            self._lines.append(Line(text, linked, 4 * linked >= 3 * len(text), block))
        self._pieces.append(piece or f"{text}\n")
        self._line_start, self._linked = len(self._pieces), 0
