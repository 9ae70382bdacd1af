"""Finds the visible label of a form control."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node, Text

from portal_wrapping.forms.owners import CONTROL_TAGS, Field

_HIGHLIGHTS = frozenset({"b", "strong", "label", "legend", "th", "dt", "h1", "h2", "h3", "h4", "h5", "h6"})
_SKIPPED = frozenset({"script", "style", "template", *CONTROL_TAGS})
_MAX_LENGTH = 80
_MAX_LABEL_STEPS = 100


def shorten(text: str) -> str:
    return " ".join(text[: 20 * _MAX_LENGTH].split())[:_MAX_LENGTH]


def text_of(element: Element) -> str:
    nodes = islice(element.descendants, _MAX_LABEL_STEPS)
    return shorten(" ".join(node.data for node in nodes if isinstance(node, Text)))


@dataclass(frozen=True, slots=True)
class _Text:
    words: str
    highlighted: bool


class Labels:
    """The labels of the controls in an element, from one pass that collects the text between them."""

    def __init__(self, scope: Element) -> None:
        self._before: dict[Element, list[_Text]] = {}
        self._after: dict[Element, list[_Text]] = {}
        self._tags = {name: label for label in scope.iter_elements("label") if (name := label.attr("for"))}
        between: list[_Text] = []
        for item in _flow(scope):
            if isinstance(item, _Text):
                between.append(item)
            else:
                self._before[item] = between
                self._after[item] = between = []

    def of_field(self, field: Field) -> str:
        label = self._declared(field) or self.of_group(field)
        return label or shorten(field.element.attr("placeholder") or field.element.attr("title") or "")

    def of_choice(self, choice: Field) -> str:
        """The label of a radio button or check box usually follows it."""
        following = self._after.get(choice.element)
        return self._declared(choice) or (following[0].words if following else "")

    def of_group(self, first: Field) -> str:
        """Highlighted text just before a control, or else whatever text is there."""
        near = self._before.get(first.element, [])[-2:]
        near = [text for text in near if text.highlighted] or near
        return near[-1].words if near else ""

    def _declared(self, field: Field) -> str:
        label = self._tags.get(field.element.attr("id") or "", field.context.label)
        texts = () if label is None else islice(_flow(label, _MAX_LABEL_STEPS), 10)
        own = shorten(" ".join(text.words for text in texts if isinstance(text, _Text)))
        return own or shorten(field.element.attr("aria-label") or "")


def _flow(root: Element, most_steps: int | None = None) -> Iterator[_Text | Element]:
    """Visible controls and texts in reading order. Mere punctuation is left out."""
    for node, highlighted in islice(_walk(root), most_steps):
        if isinstance(node, Text) and any(map(str.isalnum, words := shorten(node.data))):
            yield _Text(words, highlighted)
        elif isinstance(node, Element) and node.tag in CONTROL_TAGS and not is_hidden(node):
            yield node


def is_hidden(field: Element) -> bool:
    return field.tag == "input" and (field.attr("type") or "").lower() == "hidden"


def _walk(root: Element) -> Iterator[tuple[Node, bool]]:
    """Each node, and whether it is highlighted."""
    levels = [(iter(root), root.tag in _HIGHLIGHTS)]
    while levels:
        siblings, highlighted = levels[-1]
        if (node := next(siblings, None)) is None:
            levels.pop()
            continue
        yield node, highlighted
        if isinstance(node, Element) and node.tag not in _SKIPPED:
            levels.append((iter(node), highlighted or node.tag in _HIGHLIGHTS))
