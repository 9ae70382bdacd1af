"""Which blocks of a page are not its own content: frames, comments, teasers and the like."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, filterfalse

from bingo.extract.html.claims import Claims
from bingo.extract.html.layout import Block, Layout, Line, outermost, with_ancestors
from bingo.extract.html.neighbours import accordions, chapters, is_thread
from bingo.extract.html.roles import BlockRole

SENTENCE = 60  # characters, from which a line is taken for prose
ENOUGH = 250  # characters of prose that make a text
_LONGEST_TEASER = 500
_SHORTEST_TEASER_TITLE = 20
_MIN_ALIKE = 3
_CARD_TAGS = ("div", "li", "article", "section")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[$€£¥₹円]|(?:USD|EUR|GBP|CHF|kr|zł)\b)|\b(?:USD|EUR|GBP|CHF) ?\d")


def _prose(lines: list[Line]) -> list[float]:
    """How much each line speaks for the block that it is in."""
    return [
        0
        if line.is_link
        else n
        if (n := len(line.text) - line.linked) >= SENTENCE or line.block.is_code
        else n / 4
        for line in lines
    ]


class Sieve:
    """Drops blocks in turns, from the surest kind on, and weighs each against what is still left."""

    def __init__(self, layout: Layout, headline: Block | None, claims: Claims) -> None:
        self._layout, self._claims = layout, claims
        self.prose = _prose(layout.lines)  # 0 for a line that was dropped
        self.dropped = bytearray(len(layout.lines))
        self._sums = [0.0, *accumulate(self.prose)]
        self._blocks: dict[BlockRole, list[Block]] = defaultdict(list)
        for block in layout.blocks:
            if block.role:
                self._blocks[block.role].append(block)
        self._mains = with_ancestors(self._blocks[BlockRole.MAIN])
        self._titled = with_ancestors([headline] if headline else [])
        bodies = outermost(self._blocks[BlockRole.BODY])
        body = [one for one in sorted(bodies, key=self.weight)[-1:] if self.weight(one) >= ENOUGH]
        self._bodies = with_ancestors(body)
        self.is_article = claims.is_article or (bool(body) and len(bodies) == 1 and not claims.is_discussion)

    @property
    def total(self) -> float:
        return self._sums[-1]

    def weight(self, block: Block) -> float:
        return self._sums[block.end] - self._sums[block.start]

    def with_prose(self, blocks: list[Block]) -> list[tuple[Block, float]]:
        sums = self._sums
        return [(one, weight) for one in blocks if (weight := sums[one.end] - sums[one.start]) >= SENTENCE]

    def sift(self) -> None:
        self._keep_by_neighbours()
        blocks = self._blocks
        if frames := blocks[BlockRole.FRAME] + blocks[BlockRole.HEADER]:
            self._drop(filter(self._is_frame, frames))
        if blocks[BlockRole.COMMENTS]:
            self._drop_comments()
        self._drop(filterfalse(self._is_wrapper, blocks[BlockRole.HIDDEN] + blocks[BlockRole.SUSPECT]))
        if self.total >= 2 * ENOUGH:
            extras = (
                blocks[BlockRole.FORM]
                + (blocks[BlockRole.CAPTION] + blocks[BlockRole.DETAILS]) * self.is_article
            )
            self._drop_minor([one for one in extras if self.weight(one) < self.total / 3])
        self._drop_minor(self._teasers())

    def _keep_by_neighbours(self) -> None:
        blocks, layout = self._blocks, self._layout
        named = (
            blocks[BlockRole.COMMENTS]
            + blocks[BlockRole.SUSPECT]
            + blocks[BlockRole.CAPTION]
            + blocks[BlockRole.DETAILS]
        )
        if content := {
            *chapters(layout, named, self.is_article),
            *accordions(layout, blocks[BlockRole.HIDDEN]),
        }:
            for role, found in blocks.items():
                blocks[role] = [one for one in found if one not in content]

    def _drop(self, blocks: Iterable[Block]) -> None:
        if outer := outermost(blocks):
            for block in outer:
                self.dropped[block.start : block.end] = b"\1" * (block.end - block.start)
                self.prose[block.start : block.end] = [0] * (block.end - block.start)
            self._sums = [0.0, *accumulate(self.prose)]

    def _drop_minor(self, blocks: list[Block]) -> None:
        """Where they are much of the page, it is a gallery or a catalogue."""
        if not blocks:
            return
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
        if block.role is BlockRole.HEADER:
            return block not in self._titled and not block.element.closest("article, main, section")
        is_inset = block.tag == "aside" and block.parent and block.parent.tag == "section"
        return self.is_article or not is_inset or weight < SENTENCE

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
        comments = outermost(one for one in self._blocks[BlockRole.COMMENTS] if one not in holders)
        rest = self.total - sum(map(self.weight, comments))
        if not self._claims.is_article and is_thread(
            [one for one in comments if self.weight(one)], self._layout
        ):
            self.is_article = False
        elif not self._claims.is_discussion and rest >= (SENTENCE if self.is_article else ENOUGH):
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
        long_rows = (row for row in rows.values() if len(row) >= _MIN_ALIKE)
        return [card for row in long_rows if not self._is_listing(row) for card in row]

    def _is_listing(self, row: list[Block]) -> bool:
        """Whether these are what the page is about: the items of a list article, or of a catalogue."""
        if 2 * sum(map(self._has_paragraphs, row)) > len(row) and self._is_below_headline(row[0]):
            return True
        if self.is_article:
            return False
        cards = [[line.text for line in self._layout.lines[card.start : card.end]] for card in row]
        priced = sum(any(len(text) < SENTENCE and _PRICE.search(text) for text in card) for card in cards)
        length = sum(len(text) for card in cards for text in card)
        return 2 * priced > len(row) or 2 * length > self.total - sum(map(self.weight, row))

    def _has_paragraphs(self, card: Block) -> bool:
        """A teaser has one at most."""
        return sum(weight >= SENTENCE for weight in self.prose[card.start : card.end]) > 1

    def _is_below_headline(self, card: Block) -> bool:
        """Whether it or its list is in a block with the headline or the body of the article."""
        around = (card.parent, card.parent and card.parent.parent)
        return any(one in self._titled or one in self._bodies for one in around)

    def _linked_titles(self) -> list[Block]:
        lines = self._layout.lines
        return [
            line.block
            for at, line in enumerate(lines)
            if line.is_link
            and (line.block.is_heading or (self.is_article and line.block.tag not in ("li", "p", "ul", "ol")))
            and len(line.text) >= _SHORTEST_TEASER_TITLE
            and not self.dropped[at]
            and at in self._layout.leading_away
        ]
