"""Which fields belong to which form, as the HTML standard has it."""

import re
from bisect import bisect
from dataclasses import dataclass, replace
from operator import itemgetter

import turbohtml
from turbohtml import Document, Element, Namespace, Node, TokenType

CONTROL_TAGS = ("input", "select", "textarea", "button")

_Position = tuple[int, int]
_NOSCRIPT = re.compile(r"(?<=[</])n(?=oscript)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Ancestry:
    """What an element's ancestors mean to it."""

    form: Element | None = None
    label: Element | None = None
    in_template: bool = False
    in_disabled_fieldset: bool = False
    direction: str = "ltr"


@dataclass(frozen=True, slots=True)
class Field:
    element: Element
    context: Ancestry

    @property
    def is_disabled(self) -> bool:
        return self.context.in_disabled_fieldset or self.element.attr("disabled") is not None


class Owners:
    """The forms of a page, each with its fields in the order of the tree."""

    def __init__(self, markup: str) -> None:
        self.document: Document = turbohtml.parse(markup, allow_declarative_shadow_roots=False)
        self._contexts: dict[Node, Ancestry] = {}
        self._legends: dict[Element, Node | None] = {}
        self.fields: dict[Element, list[Field]] = {form.element: [] for form in self._live("form")}
        starts = [(form.position or (0, 0), form) for form in self.fields]
        self._pointer = sorted([*starts, *((end, None) for end in _form_ends(markup))], key=itemgetter(0))
        named = (one.element for one in self._live("[id]")) if self.document.select_one("[form]") else ()
        self._by_id = {element.attr("id"): element for element in reversed(list(named)) if element.attr("id")}
        for field in self._live(", ".join(CONTROL_TAGS)):
            if (owner := self._owner(field)) is not None and owner in self.fields:
                self.fields[owner].append(field)

    def _live(self, selector: str) -> list[Field]:
        """The HTML elements that are not in a template."""
        elements = (one for one in self.document.select(selector) if one.namespace is Namespace.HTML)
        found = (Field(element, self._context(element)) for element in elements)
        return [one for one in found if not one.context.in_template]

    def _owner(self, field: Field) -> Element | None:
        """The parser gives a field to the last form whose end tag it has not seen, wherever that form is."""
        if (named := field.element.attr("form")) is not None:
            return self._by_id.get(named)
        at = bisect(self._pointer, field.element.position or (0, 0), key=itemgetter(0))
        pointed = self._pointer[at - 1][1] if at else None
        return field.context.form if pointed is None else pointed

    def _context(self, element: Element) -> Ancestry:
        """Remembered for the ancestors too, so that deep pages take linear time."""
        unknown: list[Node] = []
        node: Node | None = element
        while node is not None and node not in self._contexts:
            unknown.append(node)
            node = node.parent
        context = Ancestry() if node is None else self._contexts[node]
        for node in reversed(unknown):
            context = self._contexts[node] = self._inherited(context, node)
        return context

    def _inherited(self, context: Ancestry, node: Node) -> Ancestry:
        if isinstance(node, Element) and (direction := (node.attr("dir") or "").lower()) in ("ltr", "rtl"):
            context = replace(context, direction=direction)
        if not isinstance(parent := node.parent, Element):
            return context
        match parent.tag:
            case "form":
                return replace(context, form=parent)
            case "label":
                return replace(context, label=parent)
            case "template":
                return replace(context, in_template=True)
            case "fieldset" if parent.attr("disabled") is not None and node != self._legend(parent):
                return replace(context, in_disabled_fieldset=True)
        return context

    def _legend(self, fieldset: Element) -> Node | None:
        if fieldset not in self._legends:
            legends = (one for one in fieldset.children if isinstance(one, Element) and one.tag == "legend")
            self._legends[fieldset] = next(legends, None)
        return self._legends[fieldset]


def _form_ends(markup: str) -> list[_Position]:
    """Where the end tags of forms are, also those that close no element, but not those in templates."""
    ends, templates = [], 0
    # Unlike the parser, the tokenizer takes the content of <noscript> for text.
    for token in turbohtml.tokenize(_NOSCRIPT.sub("x", markup), capture_attributes=False):
        if token.tag == "template":
            templates = max(templates + (1 if token.type is TokenType.START_TAG else -1), 0)
        elif token.tag == "form" and token.type is TokenType.END_TAG and not templates:
            ends.append((token.line, token.col))
    return ends
