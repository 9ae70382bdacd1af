"""Which blocks of a page are not its own content: frames, comments, teasers and the like."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from bingo.extract.html.claims import Claims
from bingo.extract.html.layout import Block, Layout, Line, outermost, with_ancestors
from bingo.extract.html.roles import Role

SENTENCE = 60  # characters, from which a line is taken for prose
ENOUGH = 250  # characters of prose that make a text
_LONGEST_TEASER = 500
_SHORTEST_TEASER_TITLE = 20
_MIN_ALIKE = 3
_CARD_TAGS = ("div", "li", "article", "section")


def _prose(line: Line) -> float:
    """How much a line speaks for the block that it is in."""
    if line.is_link:
        return 0
    own = len(line.text) - line.linked
    return own if own >= SENTENCE or line.block.is_code else own / 4


class Sieve:
    """Drops blocks in turns, from the surest kind on, and weighs each against what is still left."""

    def __init__(self, layout: Layout, headline: Block | None, claims: Claims) -> None:
        self._layout, self._claims = layout, claims
        self.prose = list(map(_prose, layout.lines))  # 0 for a line that was dropped
        self.dropped = bytearray(len(layout.lines))
        self._sums = [0.0, *accumulate(self.prose)]
        self._blocks: dict[Role, list[Block]] = defaultdict(list)
        for block in layout.blocks:
            if block.role and block.start < block.end:
                self._blocks[block.role].append(block)
        self._mains = with_ancestors(self._blocks[Role.MAIN])
        self._titled = with_ancestors([headline] if headline else [])
        bodies = outermost(self._blocks[Role.BODY])
        body = [one for one in sorted(bodies, key=self.weight)[-1:] if self.weight(one) >= ENOUGH]
        self._bodies = with_ancestors(body)
        self.is_article = claims.is_article or (bool(body) and len(bodies) == 1 and not claims.is_discussion)

    @property
    def total(self) -> float:
        return self._sums[-1]

    def weight(self, block: Block) -> float:
        return self._sums[block.end] - self._sums[block.start]

    def sift(self) -> None:
        blocks = self._blocks
        self._drop(one for one in blocks[Role.FRAME] + blocks[Role.HEADER] if self._is_frame(one))
        self._drop_comments()
        self._drop(one for one in blocks[Role.HIDDEN] + blocks[Role.SUSPECT] if not self._is_wrapper(one))
        if self.total >= 2 * ENOUGH:
            extras = blocks[Role.FORM] + (blocks[Role.CAPTION] + blocks[Role.DETAILS]) * self.is_article
            self._drop_minor([one for one in extras if self.weight(one) < self.total / 3])
        self._drop_minor(self._teasers())

    def _drop(self, blocks: Iterable[Block]) -> None:
        if outer := outermost(blocks):
            for block in outer:
                self.dropped[block.start : block.end] = b"\1" * (block.end - block.start)
                self.prose[block.start : block.end] = [0] * (block.end - block.start)
            self._sums = [0.0, *accumulate(self.prose)]

    def _drop_minor(self, blocks: list[Block]) -> None:
        """Where they are much of the page, it is a gallery or a catalogue."""
        blocks = outermost(one for one in blocks if one not in self._titled)
        weight = sum(map(self.weight, blocks))
        if self.total - weight >= max(ENOUGH, weight * (0.5 if self.is_article else 2)):
            self._drop(blocks)

    def _is_frame(self, block: Block) -> bool:
        """One that was left open holds the content too."""
        weight = self.weight(block)
        is_all = weight >= ENOUGH and self.total - weight < SENTENCE and block.tag != "dialog"
        if block in self._mains or is_all or (block in self._titled and weight > self.total / 2 > ENOUGH):
            return False
        if block.role is Role.HEADER:
            return block not in self._titled and not block.element.closest("article, main, section")
        return True

    def _is_wrapper(self, block: Block) -> bool:
        """Whether a block that looks like boilerplate has too much of the content to be that."""
        weight = self.weight(block)
        if block in self._mains or (block in self._bodies and weight > self.total / 4):
            return True
        if weight < ENOUGH:
            return False
        return weight > self.total * (0.2 if block in self._titled else 0.8 if self._bodies else 0.5)

    def _drop_comments(self) -> None:
        """Where they are all there is, they are a forum's posts."""
        holders = self._titled | self._mains
        comments = outermost(one for one in self._blocks[Role.COMMENTS] if one not in holders)
        rest = self.total - sum(map(self.weight, comments))
        if not self._claims.is_discussion and rest >= (SENTENCE if self.is_article else ENOUGH):
            self._drop(comments)

    def _teasers(self) -> list[Block]:
        """Small blocks in a row, each with the title of another page."""
        cards: set[Block] = set()
        for title in self._linked_titles():
            block: Block | None = title
            while block and block not in cards and self.weight(block) < _LONGEST_TEASER:
                cards.add(block)
                block = block.parent
        rows: dict[tuple[Block | None, str], list[Block]] = defaultdict(list)
        for card in cards:
            if card.tag in _CARD_TAGS and card.end - card.start > 1:
                rows[card.parent, card.tag].append(card)
        return [card for row in rows.values() if len(row) >= _MIN_ALIKE for card in row]

    def _linked_titles(self) -> list[Block]:
        lines = (self._layout.lines[at] for at in self._layout.leading_away if not self.dropped[at])
        return [
            line.block
            for line in lines
            if len(line.text) >= _SHORTEST_TEASER_TITLE
            and (line.block.is_heading or (self.is_article and line.block.tag not in ("li", "p")))
        ]
