"""The lines that are a page's main text."""

from collections import defaultdict
from functools import cached_property
from itertools import accumulate, compress

from bingo.extract.html.boilerplate import ENOUGH, SENTENCE, Sieve
from bingo.extract.html.claims import Claims
from bingo.extract.html.entries import Entries, cited
from bingo.extract.html.layout import Block, Layout, look, with_ancestors
from bingo.extract.html.trimming import trim

_PARAGRAPHS = frozenset("p pre li ul ol dl dd dt blockquote table tr th h1 h2 h3 h4 h5 h6".split())
_BOILERPLATE_COST = 0.3  # of each character, where one of a link costs as much as one of prose gains
_ARTICLE_SHARE = 0.85  # of the best score, with which a smaller block is preferred
_MIN_SHARE = 0.7  # of the prose, on a page that is no article
_MAX_LEAD_LINES = 3


def main_lines(layout: Layout, headline: Block | None, claims: Claims) -> list[int]:
    """Their numbers. An article is cut closely; of any other page, what is in doubt is kept."""
    sieve, entries = Sieve(layout, headline, claims), Entries(layout)
    sieve.sift()
    lines = layout.lines
    is_text = [
        not dropped and (not line.is_link or line.block.is_heading or entries.is_described(line))
        for line, dropped in zip(lines, sieve.dropped, strict=True)
    ]
    if sieve.total < ENOUGH:
        return [at for at, keep in enumerate(is_text) if keep]
    is_plain = not sieve.is_article and headline and _has_all(headline, is_text)
    root = layout.blocks[0] if is_plain else _Roots(layout, sieve, is_text).choose(headline)
    inside = range(root.start, root.end)
    links = [at for at in inside if not is_text[at] and not sieve.dropped[at]]
    kept = sorted([*compress(inside, is_text[root.start :]), *cited(links, lines, is_text, sieve.is_article)])
    if headline and headline.end <= root.start:
        lead = [at for at in range(headline.end, root.start) if sieve.prose[at] >= 1.5 * SENTENCE]
        title = [at for at in range(headline.start, headline.end) if not sieve.dropped[at]]
        kept = [*title, *lead[:_MAX_LEAD_LINES], *kept]
    return trim(kept, layout, sieve, headline)


def _has_all(headline: Block, is_text: list[bool]) -> bool:
    """Whether a section starts with the headline and has all the text that is left, as in a manual."""
    section = headline
    while section.parent and section.parent.start == headline.start and section.parent.parent:
        section = section.parent
    return not any(is_text[: section.start]) and not any(is_text[section.end :])


class _Roots:
    """Finds the block that holds the text: the one with the most prose and the least else."""

    def __init__(self, layout: Layout, sieve: Sieve, is_text: list[bool]) -> None:
        self._sieve, self._quarter = sieve, sieve.total / 4
        scores = [
            prose if keep else -min(len(line.text), SENTENCE) * (_BOILERPLATE_COST if dropped else 1)
            for line, prose, keep, dropped in zip(
                layout.lines, sieve.prose, is_text, sieve.dropped, strict=True
            )
        ]
        self._sums = [0.0, *accumulate(scores)]
        self._blocks = sieve.with_prose([one for one in layout.blocks if one.tag not in _PARAGRAPHS])

    def choose(self, headline: Block | None) -> Block:
        large = [one for one, weight in self._blocks if weight >= self._quarter]
        best = max(large, key=lambda one: (self._score(one), one.end - one.start))
        return self._narrowed(best, large) if self._sieve.is_article else self._widened(best, headline)

    @cached_property
    def _children(self) -> dict[Block | None, list[Block]]:
        children = defaultdict(list)
        for block, _ in self._blocks:
            children[block.parent].append(block)
        return children

    def _score(self, block: Block) -> float:
        return self._sums[block.end] - self._sums[block.start]

    def _narrowed(self, best: Block, blocks: list[Block]) -> Block:
        enough = _ARTICLE_SHARE * max(self._score(best), 0.9 * self._sieve.weight(best))
        inner = (one for one in blocks if best.start <= one.start and one.end <= best.end)
        close = sorted(
            (one for one in inner if self._score(one) >= enough), key=lambda one: one.end - one.start
        )
        root = close[0] if close else best
        for block in sorted(
            with_ancestors([root]) - with_ancestors([best]), key=lambda one: one.end - one.start
        ):
            if block.parent and self._has_twin(block):
                root = block.parent
        return root

    def _widened(self, root: Block, headline: Block | None) -> Block:
        """Links may outweigh a short chapter or a short post, which belongs to the text all the same."""
        titled = with_ancestors([headline] if headline else [])
        while root.parent and (
            self._sieve.weight(root) < _MIN_SHARE * self._sieve.total
            or (root not in titled and (root.parent in titled or self._has_twin(root)))
        ):
            root = root.parent
        return root

    def _has_twin(self, block: Block) -> bool:
        """Whether it is one of several posts, sections or parts of a text."""
        return any(one is not block and look(one) == look(block) for one in self._children[block.parent])
