"""Telling known forms from new ones without reading them."""

from itertools import islice

from turbohtml import Document

from portal_wrapping.forms.limits import MAX_CONTROLS, MAX_FORMS
from portal_wrapping.forms.owners import CONTROL_TAGS


def fingerprints(tree: Document) -> frozenset[int]:
    """A hash of each form's target and the names of its fields."""
    hashes = set()
    for form in islice(tree.iter_elements("form"), MAX_FORMS):
        fields = form if len(form) else form.closest("table") or form  # a form between table rows is empty
        names = (field.attr("name") for field in islice(fields.iter_elements(CONTROL_TAGS), MAX_CONTROLS))
        hashes.add(hash((form.attr("action"), form.attr("method"), *names)))
    return frozenset(hashes)
