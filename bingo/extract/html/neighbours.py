"""Blocks that look like boilerplate by themselves, and like content among their neighbours."""

import re
from collections import defaultdict

from bingo.extract.html.layout import Block, Layout, Line, look, outermost
from bingo.extract.html.roles import is_named_by_id

_NO_LETTERS = re.compile(r"[\W\d_]+")
_LONGEST_LABEL = 250
_MIN_ALIKE = 3
_QUESTION_MARKS = ("?", "\uff1f")


def chapters(layout: Layout, suspects: list[Block], is_article: bool) -> list[Block]:
    """An id that repeats the block's heading names a subject. Below an article, it may name the comments."""
    found = [one for one in suspects if _is_anchored(one, layout) and is_named_by_id(one.element)]
    if not found:
        return []
    parents = {one.parent for one in found}
    siblings = (one for one in layout.blocks if one.parent in parents and not one.role)
    kinds = {(one.parent, look(one)) for one in siblings if _is_anchored(one, layout)}
    return [
        one
        for one in found
        if (one.parent, look(one)) in kinds
        or (not is_article and _slug(one) == _letters(layout.lines[one.start].text))
    ]


def _is_anchored(block: Block, layout: Layout) -> bool:
    """Whether it opens with a heading that has its id in it."""
    first = layout.lines[block.start]
    if not first.block.is_heading or block.end - block.start < 2:
        return False
    return bool(slug := _slug(block)) and slug in _letters(first.text)


def _slug(block: Block) -> str:
    return _letters(block.element.attr("id") or "")


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text[:_LONGEST_LABEL]).casefold()


def accordions(layout: Layout, hidden: list[Block]) -> list[Block]:
    """Like panels of text that each unfold below a label of their own, and the buttons of those labels."""
    rows: dict[tuple[str, str], dict[str, list[Block]]] = defaultdict(dict)
    for panel in outermost(hidden):
        label = layout.lines[panel.start - 1]
        has_text = any(not line.is_link for line in layout.lines[panel.start : panel.end])
        if panel.start and has_text and not _is_part_of_label(panel) and _is_label(label):
            rows[look(panel)].setdefault(label.text, [panel, *_buttons(label.block)])
    return [block for row in rows.values() if _is_accordion(row) for pair in row.values() for block in pair]


def _is_accordion(row: dict[str, list[Block]]) -> bool:
    return len(row) >= _MIN_ALIKE or sum(label.endswith(_QUESTION_MARKS) for label in row) > 1


def _is_part_of_label(block: Block) -> bool:
    return block.tag == "span" or block.is_heading or bool(_buttons(block))


def _is_label(line: Line) -> bool:
    is_control = bool(_buttons(line.block)) or line.block.tag == "dt"
    is_title = line.block.is_heading or line.text.endswith(_QUESTION_MARKS)
    return len(line.text) <= _LONGEST_LABEL and (is_control or is_title)


def _buttons(block: Block) -> list[Block]:
    return [one for one in (block, block.parent) if one and one.tag == "button"]


def is_thread(comments: list[Block], layout: Layout) -> bool:
    """A blog sets its comments apart in a section, while a forum's replies simply follow the first post."""
    rows: dict[tuple[Block | None, tuple[str, str]], list[Block]] = defaultdict(list)
    for block in outermost(comments):
        if block.end - block.start > 1 or not layout.lines[block.start].is_link:
            rows[block.parent, look(block)].append(block)
    return any(len(row) >= _MIN_ALIKE and not _has_title(row[0], layout) for row in rows.values())


def _has_title(block: Block, layout: Layout) -> bool:
    """Whether a heading such as "3 comments" is just above."""
    above = layout.lines[max(block.start - 1, 0)].block
    return block.start > 0 and above.is_heading and above.tag != "h1"
