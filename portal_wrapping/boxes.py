"""Search boxes that a script runs, with or without a form, and the buttons that belong to them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree

from portal_wrapping.forms import Purpose, judge, read_forms, words
from portal_wrapping.forms.words import spaced

MAX_INPUTS = 100
MAX_BUTTONS = 3000

_HINTS = ("type", "role", "name", "id", "class", "placeholder", "aria-label", "title", "enterkeyhint")
_NEAR = 3  # elements around a box
_MORE = re.compile(
    r"(?:(?:load|show|view|see) )?(?:\d+ )?more(?: \w+){0,2}|(?:mehr|weitere)(?: \w+)?(?: laden| anzeigen)?"
)
_UNDOING = re.compile(r"\b(?:clear|reset|close|zurücksetzen|schließen)\b")
_ARROWS = ("\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}", "\N{RIGHTWARDS ARROW}", ">", "»")


def search_boxes(tree: etree._Element) -> list[etree._Element]:
    """The inputs that say that they search, and show no sign of writing. The page's own come first."""
    texts = (one for one in tree.iter("input") if (one.get("type") or "text").lower() in ("text", "search"))
    found = [one for one in islice(texts, MAX_INPUTS) if _searches(one) and not _may_write(one)]
    return sorted(found, key=lambda one: next(one.iterancestors("header", "nav", "aside"), None) is not None)


def is_sent_by_form(box: etree._Element) -> bool:
    form = next(box.iterancestors("form"), None)
    return bool(box.get("name")) and form is not None and "javascript:" not in form.get("action", "").lower()


def box_identity(box: etree._Element, host: str) -> str:
    """The same on each page of a host. Frameworks number their ids anew each time."""
    return f"BOX {host} {box.get('name', '')} {box.get('placeholder', '')}"[:500]


def search_buttons(scope: etree._Element) -> list[etree._Element]:
    """Those that open a search box, or run it."""
    labelled = ((one, _label(one, "class", "id")) for one in _buttons(scope) if one.tag != "a")
    return [one for one, label in labelled if words.SEARCH.search(label) and not _UNDOING.search(label)]


def more_buttons(tree: etree._Element) -> list[etree._Element]:
    """Such as "Load more". One that each record has, or that opens a menu or a tab, is no such button."""
    found = [one for one in _buttons(tree) if _MORE.fullmatch(_label(one)) and not _opens_something(one)]
    labels = list(map(_label, found))
    return [one for one, label in zip(found, labels, strict=True) if labels.count(label) <= 2][::-1]


def next_buttons(tree: etree._Element, number: int) -> list[etree._Element]:
    """Those that may lead from page `number` to the next."""
    buttons = list(_buttons(tree))
    texts = ["".join(map(str, one.itertext())).strip() for one in buttons]
    named = [one for one in buttons if one.get("rel") == "next" or _says_next(one)]
    signs = (
        one
        for sign in (*_ARROWS[:3], str(number + 1), _ARROWS[3])
        for one, text in zip(buttons, texts, strict=True)
        if text == sign
    )
    return [*named, *signs]


def _searches(box: etree._Element) -> bool:
    around = list(islice(box.iterancestors(), _NEAR))
    alone = [one for one in around if len(list(islice(one.iter("input"), 2))) == 1 and one.tag != "body"]
    hints = spaced(*(one.get(name, "") for one in alone for name in ("role", "class", "id")))
    labels = spaced(*(_label(label) for one in alone[:1] for label in one.iter("label", "button")))
    names, following = {box.get("name", ""), box.get("id", "")} - {"text"}, box.getnext()
    is_named = any(map(words.QUERY_NAME.fullmatch, names))
    beside = _label(following) if following is not None and following.tag == "button" else ""
    return is_named or any(map(words.SEARCH.search, (_hints(box), hints, labels, beside)))


def _may_write(box: etree._Element) -> bool:
    if words.write_action(spaced(*(box.get(name, "") for name in ("name", "id", "placeholder")))):
        return True
    if (form := next(box.iterancestors("form"), None)) is None:
        return False
    markup = etree.tostring(form, method="html", encoding="unicode", with_tail=False)
    return any(
        judge(one).purpose is Purpose.WRITE for one in read_forms(markup, "http://localhost/", "utf-8")
    )


def _hints(box: etree._Element) -> str:
    return spaced(*(box.get(name, "") for name in _HINTS))


def _buttons(scope: etree._Element) -> Iterable[etree._Element]:
    return islice((one for one in _pressable(scope) if not words.write_action(_label(one))), MAX_BUTTONS)


def _pressable(scope: etree._Element) -> Iterator[etree._Element]:
    for one in scope.iter(etree.Element):
        is_input = one.tag == "input" and one.get("type") in ("submit", "button")
        is_button = one.tag in ("a", "button") or is_input or one.get("role") == "button"
        if is_button and one.get("aria-disabled") != "true":
            yield one


def _opens_something(button: etree._Element) -> bool:
    is_toggle = any(name in button.attrib for name in ("aria-haspopup", "aria-expanded", "aria-selected"))
    return is_toggle or button.get("role") in ("tab", "switch")


def _says_next(button: etree._Element) -> bool:
    return any(
        words.NEXT.fullmatch(label.removeprefix("go to "))
        for label in (_label(button), spaced(button.get("aria-label", "")))
    )


def _label(button: etree._Element, *hints: str) -> str:
    text = spaced(*map(str, islice(button.itertext(), 20)))
    own = text or spaced(*(button.get(name, "") for name in ("aria-label", "title", "value")))
    return spaced(own, *(button.get(name, "") for name in hints))
