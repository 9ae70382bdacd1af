"""The paper's simple tokenization: opening tags, closing tags, and C for element content."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from portal_wrapping.wrappers.pages.marks import MarkedPage
from portal_wrapping.wrappers.pages.page import Element, Page, Slot, tag
from portal_wrapping.wrappers.paper.prefixes import CONTENT, Token

STOP = "Stop"

_VOID = frozenset("area base br col embed hr img input link meta source wbr".split())


class Output(NamedTuple):
    """What a token yields: the start of a field's value, more of it, or one of the tag's attributes."""

    field: str
    part: str  # "start", "more", or "@href" and the like


class Lexeme(NamedTuple):
    symbol: str
    slot: Slot  # the text node, or the tag's element


def tokenize(page: Page) -> Iterator[Lexeme]:
    for event, element in etree.iterwalk(page.root, events=("start", "end")):
        if event == "start":
            yield Lexeme(f"<{tag(element)}>", Slot(element))
            if (element.text or "").strip():
                yield Lexeme(CONTENT, Slot(element, "text", None, next(iter(element), None)))
            continue
        if element.tag not in _VOID:
            yield Lexeme(f"</{tag(element)}>", Slot(element))
        if (element.tail or "").strip() and (parent := element.getparent()) is not None:
            yield Lexeme(CONTENT, Slot(parent, "text", element, element.getnext()))


def labelled_tokens(page: MarkedPage, names: dict[tuple[Output, ...], str], stop: bool) -> list[Token]:
    """The page as labelled tokens. `names` collects a label for each combination of a token's outputs.

    With `stop`, the first content after the last value is labelled Stop, and the rest is dropped.
    """
    lexemes = list(tokenize(page.page))
    outputs = _outputs(page, lexemes)
    tokens = [
        Token(lexeme.symbol, names.setdefault(outputs[at], _name(outputs[at])) if at in outputs else "")
        for at, lexeme in enumerate(lexemes)
    ]
    if not outputs or not stop:
        return tokens
    halt = next((at for at in range(max(outputs) + 1, len(tokens)) if tokens[at].symbol == CONTENT), None)
    return tokens if halt is None else [*tokens[:halt], Token(CONTENT, STOP)]


def _outputs(page: MarkedPage, lexemes: Sequence[Lexeme]) -> dict[int, tuple[Output, ...]]:
    texts = {(slot.element, slot.after): at for at, (symbol, slot) in enumerate(lexemes) if symbol == CONTENT}
    tags = {
        slot.element: at for at, (symbol, slot) in enumerate(lexemes) if symbol == f"<{tag(slot.element)}>"
    }
    outputs: dict[int, set[Output]] = {}
    for label, slot, *_ in page.marks():
        if slot.is_attribute:
            outputs.setdefault(tags[slot.element], set()).add(Output(label, slot.kind))
            continue
        for number, at in enumerate(sorted(texts[node] for node in _text_nodes(slot) if node in texts)):
            outputs.setdefault(at, set()).add(Output(label, "more" if number else "start"))
    return {at: tuple(sorted(found)) for at, found in outputs.items()}


def _text_nodes(slot: Slot) -> Iterator[tuple[Element | None, Element | None]]:
    yield slot.element, slot.after
    for element in (element for child in slot.children() for element in child.iter()):
        yield element, None
        yield element.getparent(), element


def _name(outputs: Sequence[Output]) -> str:
    """Fields that share a token get one joint label, as the paper suggests."""
    endings = {"start": "", "more": "..."}
    name = "+".join(field + endings.get(part, part) for field, part in outputs)
    return f"{name}." if name == STOP else name
