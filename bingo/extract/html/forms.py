"""Telling known forms from new ones without reading them."""

from itertools import islice

from turbohtml import Document, Element

from portal_wrapping.boxes import MAX_INPUTS
from portal_wrapping.forms.limits import MAX_CONTROLS, MAX_FORMS
from portal_wrapping.forms.owners import CONTROL_TAGS


def fingerprints(tree: Document) -> frozenset[int]:
    """A hash of each form's target and the names of its fields, and of each box that has no form."""
    hashes, forms, inputs = set(), list[Element](), list[Element]()
    for element in tree.iter_elements(("form", "input")):
        (forms if element.tag == "form" else inputs).append(element)
    for box in inputs[:MAX_INPUTS]:
        if (box.attr("type") or "text").lower() in ("text", "search") and not box.closest("form"):
            hashes.add(hash((box.attr("name"), box.attr("placeholder"))))
    for form in forms[:MAX_FORMS]:
        fields = form if len(form) else form.closest("table") or form  # a form between table rows is empty
        names = (field.attr("name") for field in islice(fields.iter_elements(CONTROL_TAGS), MAX_CONTROLS))
        hashes.add(hash((form.attr("action"), form.attr("method"), *names)))
    return frozenset(hashes)
