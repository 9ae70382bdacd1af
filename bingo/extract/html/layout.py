"""A page as lines of text, with the blocks and links that they lie in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from turbohtml import Element

from bingo.extract.html.roles import BlockRole

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
TARGET = "data-bingo-target"  # an attribute: the anchor of a heading that has no id


@dataclass(slots=True, eq=False)
class Block:
    tag: str
    element: Element
    parent: "Block | None"
    start: int  # its first line
    is_heading: bool = False  # or inside one
    is_code: bool = False
    end: int = 0  # after its last line
    role: BlockRole | None = None


@dataclass(slots=True)
class Line:
    text: str
    linked: int  # how many of its characters
    is_link: bool  # for the most part
    block: Block


@dataclass(slots=True)
class Anchor:
    element: Element
    reference: str
    line: int
    start: int  # positions in `Layout.pieces`
    end: int


@dataclass
class Layout:
    lines: list[Line] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # the root, and all that have text
    anchors: list[Anchor] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)  # all the text, as it is written
    times: list[tuple[int, Element]] = field(default_factory=list)  # each <time> with its line
    targets: dict[int, str] = field(default_factory=dict)  # the anchors of headings and terms, by line

    @cached_property
    def leading_away(self) -> set[int]:
        """The lines that are a link to another page."""
        linking = {anchor.line for anchor in self.anchors if "#" not in anchor.reference}
        return {at for at in linking if at < len(self.lines) and self.lines[at].is_link}


def look(block: Block) -> tuple[str, str]:
    """Its tag and its first class, which blocks of one kind share."""
    return block.tag, "".join((block.element.attr("class") or "").split(None, 1)[:1])


def with_ancestors(blocks: Iterable[Block]) -> set[Block]:
    found: set[Block] = set()
    for start in blocks:
        block: Block | None = start
        while block and block not in found:
            found.add(block)
            block = block.parent
    return found


def outermost(blocks: Iterable[Block]) -> list[Block]:
    """Those that lie in none of the others, in their order on the page."""
    found: list[Block] = []
    for block in sorted(blocks, key=lambda one: (one.start, -one.end)):
        if not found or block.start >= found[-1].end:
            found.append(block)
    return found
