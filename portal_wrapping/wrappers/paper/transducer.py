"""The paper's two transducers, on real pages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from portal_wrapping.wrappers.pages.cuts import Cut
from portal_wrapping.wrappers.pages.marks import Mark, MarkedPage
from portal_wrapping.wrappers.pages.page import BLOCKS, Page, Slot, tidy
from portal_wrapping.wrappers.paper.prefixes import (
    DUMMY,
    Occurrence,
    Token,
    Window,
    is_deterministic,
    minimal_prefixes,
    prefix_tree,
)
from portal_wrapping.wrappers.paper.tokens import STOP, Lexeme, Output, labelled_tokens, tokenize
from portal_wrapping.wrappers.paper.windows import minimal_windows
from portal_wrapping.wrappers.rules.learning import field_cut

MAX_CONTEXT = 100  # tokens on either side; the paper's longest prefix has 65

_Trie = dict[Any, Any]
_SUFFIXES, _LABEL = 0, 1  # keys that no token equals


@dataclass(frozen=True)
class WindowRule:
    symbol: str
    label: str
    window: Window

    def __str__(self) -> str:
        before = " ".join(map(str, reversed(self.window.prefix)))
        return f"{before} [{self.symbol}] {' '.join(self.window.suffix)}".strip()


@dataclass(frozen=True)
class PaperTransducer:
    method: Literal["prefix", "window"]
    rules: tuple[WindowRule, ...]
    outputs: dict[str, tuple[Output, ...]]  # by label
    cuts: dict[str, Cut]  # by field
    conflicts: int = 0  # tokens of the samples that no context could label
    deterministic: bool = True  # whether the samples' prefix tree is deterministic

    @property
    def labels(self) -> set[str]:
        return {output.field for outputs in self.outputs.values() for output in outputs} | set(self.cuts)

    def marks(self, page: Page, listing: bool) -> list[Mark]:
        lexemes = list(tokenize(page))
        values: list[tuple[str, Slot, list[str]]] = []
        latest: dict[str, tuple[int, list[str]]] = {}
        for at, label in self._transduce([lexeme.symbol for lexeme in lexemes]):
            for field, part in self.outputs.get(label, ()):
                slot = lexemes[at].slot
                if part.startswith("@"):
                    value = dict(slot.element.items()).get(part[1:], "")
                    values.append((field, Slot(slot.element, part), [value]))
                    continue
                if part == "more" and field in latest:
                    previous, pieces = latest[field]
                    pieces.append(_gap(lexemes[previous + 1 : at]))
                else:
                    values.append((field, slot, pieces := []))
                pieces += slot.pieces()
                latest[field] = at, pieces
        return [
            Mark(field, slot, value)
            for field, slot, pieces in values
            for value in self.cuts.get(field, Cut()).apply(tidy("".join(pieces)))
        ]

    def renamed(self, names: Mapping[str, str]) -> "PaperTransducer":
        outputs = {
            label: tuple(Output(names[field], part) for field, part in outputs)
            for label, outputs in self.outputs.items()
        }
        return replace(self, outputs=outputs, cuts={names[field]: cut for field, cut in self.cuts.items()})

    def describe(self) -> Iterator[str]:
        for label in [*self.outputs, STOP, DUMMY]:
            if rules := [f"  {rule}" for rule in self.rules if rule.label == label]:
                yield f"{label or '(dummy)'}:"
                yield from rules

    def _transduce(self, symbols: Sequence[str]) -> Iterator[tuple[int, str]]:
        tokens = [Token(symbol) for symbol in symbols]
        for at, symbol in enumerate(symbols):
            if symbol in self._tries and (label := _look_up(self._tries[symbol], Occurrence(tokens, at))):
                if label == STOP:
                    return
                tokens[at] = Token(symbol, label)
                yield at, label

    @cached_property
    def _tries(self) -> dict[str, _Trie]:
        """For each symbol a trie of prefixes, whose nodes hold tries of suffixes."""
        tries: dict[str, _Trie] = {}
        for rule in self.rules:
            node = tries.setdefault(rule.symbol, {})
            for key in (*rule.window.prefix, _SUFFIXES, *rule.window.suffix):
                node = node.setdefault(key, {})
            node[_LABEL] = rule.label
        return tries


def learn_paper(
    pages: Sequence[MarkedPage], fields: Sequence[str], method: Literal["prefix", "window"], stop: bool
) -> PaperTransducer:
    names: dict[tuple[Output, ...], str] = {}
    samples = [labelled_tokens(page, names, stop) for page in pages]
    induce = minimal_prefixes if method == "prefix" else minimal_windows
    rules: list[WindowRule] = []
    conflicts = 0
    for symbol in sorted({token.symbol for sample in samples for token in sample if token.label}):
        induced = induce(samples, symbol, MAX_CONTEXT)
        conflicts += len(induced.conflicts)
        for label in sorted(induced.sets):
            rules += [WindowRule(symbol, label, window) for window in sorted(induced.sets[label])]
    outputs = {name: outputs for outputs, name in names.items()}
    cuts = {field: field_cut(pages, field) for field in fields}
    deterministic = is_deterministic(prefix_tree(samples))
    return PaperTransducer(method, tuple(rules), outputs, cuts, conflicts, deterministic)


def _look_up(trie: _Trie, occurrence: Occurrence) -> str:
    """The label of the longest window that fits. On the samples, all that fit agree."""
    best = (-1, DUMMY)
    node: _Trie | None = trie
    k = 0
    while node is not None:
        ahead, n = node.get(_SUFFIXES), 0
        while ahead is not None:
            if _LABEL in ahead:
                best = max(best, (k + n, ahead[_LABEL]))
            n += 1
            ahead = ahead.get(occurrence.after(n))
        k += 1
        node = node.get(occurrence.before(k))
    return best[1]


def _gap(between: Sequence[Lexeme]) -> str:
    """A space if the tags between two fragments of a value break the line or have white space beside them."""
    for symbol, slot in between:
        beside = slot.element.tail if symbol.startswith("</") else slot.element.text
        if slot.element.tag in BLOCKS or (beside or "").isspace():
            return " "
    return ""
