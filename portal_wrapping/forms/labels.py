"""Finds the visible label of a form control."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lxml import etree

Element = etree._Element

CONTROL_TAGS = ("input", "select", "textarea", "button")
_HIGHLIGHTS = frozenset({"b", "strong", "label", "legend", "th", "dt", "h1", "h2", "h3", "h4", "h5", "h6"})
_SKIPPED = frozenset({"script", "style", "template", *CONTROL_TAGS})
_MAX_LENGTH = 80
_MAX_LABEL_STEPS = 100


def shorten(text: str) -> str:
    return " ".join(text[: 20 * _MAX_LENGTH].split())[:_MAX_LENGTH]


def text_of(element: Element) -> str:
    return shorten(" ".join(str(piece) for piece in islice(element.itertext(), 40)))


@dataclass(frozen=True, slots=True)
class _Text:
    words: str
    highlighted: bool


class Labels:
    """The labels of a form's controls, from one pass that collects the text between them."""

    def __init__(self, form: Element) -> None:
        self._before: dict[Element, list[_Text]] = {}
        self._after: dict[Element, list[_Text]] = {}
        self._tags = {label.get("for"): label for label in form.iter("label") if label.get("for")}
        between: list[_Text] = []
        for item in _flow(form):
            if isinstance(item, _Text):
                between.append(item)
            else:
                self._before[item] = between
                self._after[item] = between = []

    def of_field(self, field: Element) -> str:
        label = self._declared(field) or self.of_group(field)
        return label or shorten(field.get("placeholder") or field.get("title") or "")

    def of_choice(self, choice: Element) -> str:
        """The label of a radio button or check box usually follows it."""
        following = self._after.get(choice)
        return self._declared(choice) or (following[0].words if following else "")

    def of_group(self, first: Element) -> str:
        """Highlighted text just before a control, or else whatever text is there."""
        near = self._before.get(first, [])[-2:]
        near = [text for text in near if text.highlighted] or near
        return near[-1].words if near else ""

    def _declared(self, field: Element) -> str:
        label = self._tags.get(field.get("id"))
        if label is None:
            label = next(islice(field.iterancestors("label"), 1), None)
        texts = () if label is None else islice(_flow(label, _MAX_LABEL_STEPS), 10)
        own = shorten(" ".join(text.words for text in texts if isinstance(text, _Text)))
        return own or shorten(field.get("aria-label", ""))


def _flow(root: Element, most_steps: int | None = None) -> Iterator[_Text | Element]:
    """Visible controls and texts in reading order. Mere punctuation is left out."""
    highlights = 0
    walker = etree.iterwalk(root, events=("start", "end", "comment"))
    for event, element in islice(walker, most_steps):
        if event == "start" and element.tag in _SKIPPED:
            walker.skip_subtree()
            if element.tag in CONTROL_TAGS and element.get("type", "").lower() != "hidden":
                yield element
            continue
        if element.tag in _HIGHLIGHTS:
            highlights += 1 if event == "start" else -1
        text = element.text if event == "start" else element.tail if element is not root else None
        if text and any(map(str.isalnum, words := shorten(text))):
            yield _Text(words, highlights > 0)
