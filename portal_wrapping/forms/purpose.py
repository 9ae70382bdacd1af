"""Does a form search, or does it write? Any sign of writing outweighs all signs of searching."""

from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from portal_wrapping.forms import words
from portal_wrapping.forms.form import BOXES, BUTTONS, MENUS, Control, Form
from portal_wrapping.forms.ranges import ranges
from portal_wrapping.forms.vocabulary import is_known_button, is_known_label
from portal_wrapping.forms.words import spaced

_WRITING_KINDS = {
    "password": "asks for a password",
    "file": "uploads a file",
    "email": "asks for an e-mail address",
    "tel": "asks for a telephone number",
}
_NOT_UNDERSTOOD = "is in words that bingo does not know"


class Purpose(StrEnum):
    SEARCH = "search"
    UNSURE = "unsure"  # for a person to review
    WRITE = "write"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class FormVerdict:
    purpose: Purpose
    reason: str

    @property
    def searchable(self) -> bool:
        return self.purpose is Purpose.SEARCH


def judge(form: Form) -> FormVerdict:
    """Of what happens when its search button is pressed."""
    aimed = tuple(replace(control, target=form.target_of(control)) for control in form.controls)
    button = search_button(form)
    verdict = _judge(replace(form, target=form.target_of(button), controls=aimed))
    if verdict.searchable and button and _leads_elsewhere(form, button) and not _says_search(button):
        return _unsure(verdict.reason, "its button sends it elsewhere, and does not say that it searches")
    return verdict


def _leads_elsewhere(form: Form, button: Control) -> bool:
    return form.target_of(button) != form.target


def _judge(form: Form) -> FormVerdict:
    if reason := _writing_field(form) or _writing_button(form) or _writing_command(form):
        return FormVerdict(Purpose.WRITE, reason)
    if form.oversized:
        return FormVerdict(Purpose.OTHER, form.oversized)
    if form.method == "DIALOG":
        return FormVerdict(Purpose.OTHER, "it only closes a dialog")
    evidence = _clear_search(form)
    if reason := _personal_field(form) or _writing_name(form):
        is_doubtful = evidence and _presses_search(form)
        return _unsure(evidence, reason) if is_doubtful else FormVerdict(Purpose.WRITE, reason)
    if not form.of_kind(BOXES | MENUS):
        return FormVerdict(Purpose.OTHER, "it has no field to type in or choose from")
    if evidence := evidence or _likely_search(form):
        doubt = _ambiguous_button(form) or _confusable_button(form) or _unannounced_post(form)
        doubt = doubt or _unknown_button(form) or _unknown_labels(form)
        return _unsure(evidence, doubt) if doubt else FormVerdict(Purpose.SEARCH, evidence)
    if form.of_kind(BOXES):
        return FormVerdict(Purpose.UNSURE, "nothing says whether it searches or writes")
    return FormVerdict(Purpose.OTHER, "it only has menus, and nothing says that it searches")


def search_button(form: Form) -> Control | None:
    """The button that says "search", or else the one that the Enter key presses. Never one that writes."""
    buttons = [button for button in form.of_kind(BUTTONS - {"button"}) if not writes(button)]
    buttons.sort(key=lambda button: _leads_elsewhere(form, button))
    named = [button for button in buttons if words.SEARCH.search(spaced(button.label))]
    known = [button for button in named if is_known_button(button.label)]
    return next(iter(known or named or buttons), None)


def writes(button: Control) -> str:
    """What pressing the button does, if it is anything but reading."""
    if words.CODE.search(spaced(button.label)):
        return "runs code"
    by_name = "" if _says_search(button) else words.write_action(spaced(button.name))
    return words.write_action(spaced(button.label)) or by_name


def _unsure(evidence: str, doubt: str) -> FormVerdict:
    return FormVerdict(Purpose.UNSURE, f"{evidence}, but {doubt}")


def _says_search(control: Control) -> bool:
    prompt = control.values if control.kind in BOXES else ()
    return bool(words.SEARCH.search(spaced(control.label, control.hints, *prompt)))


def _presses_search(form: Form) -> bool:
    button = search_button(form)
    return button is not None and _says_search(button)


def _writing_field(form: Form) -> str:
    kinds = (control.kind for control in form.controls if control.kind in _WRITING_KINDS)
    return next((f"it {_WRITING_KINDS[kind]}" for kind in kinds), "")


def _writing_button(form: Form) -> str:
    """A search form may have a second button, such as "Save this search", which is never pressed."""
    for button in form.of_kind(BUTTONS):
        if (effect := writes(button)) and not _presses_search(form):
            return f'its button "{button.label or button.name}" {effect}'
    return ""


def _ambiguous_button(form: Form) -> str:
    button = search_button(form)
    if button and words.AMBIGUOUS.search(text := spaced(button.label)) and not words.SEARCH.match(text):
        return f'its button "{button.label}" may write'
    return ""


def _confusable_button(form: Form) -> str:
    """The server knows which button was pressed only by the names that they send."""
    pressed = search_button(form)
    is_anonymous_post = form.method == "POST" and not (pressed and pressed.name)
    for button in form.of_kind(BUTTONS - {"button"}):
        if button is pressed or button.target != form.target or (button.name and not is_anonymous_post):
            continue
        if effect := writes(button) or ("" if is_known_button(button.label) else _NOT_UNDERSTOOD):
            return f'the server may take it for "{button.label}", which {effect}'
    return ""


def _unknown_button(form: Form) -> str:
    """Without a button that submits, a script may do so for the only button, or for one about searching."""
    pressed, buttons = search_button(form), form.of_kind(BUTTONS)
    scripted = (one for one in buttons if len(buttons) == 1 or words.SEARCH.search(spaced(one.label)))
    unknown = (one for one in ([pressed] if pressed else scripted) if not is_known_button(one.label))
    if pressed and form.method == "POST" and _is_mere_symbol(pressed) and not _named_search(form):
        return "it posts with a button that has no words"
    return next((f'its button "{button.label}" {_NOT_UNDERSTOOD}' for button in unknown), "")


def _is_mere_symbol(button: Control) -> bool:
    return bool(button.label) and not spaced(button.label).strip() and not _says_search(button)


def _unknown_labels(form: Form) -> str:
    labels = [box.label for box in form.of_kind(BOXES) if box.label]
    is_announced = any(_says_search(one) and is_known_button(one.label) for one in form.of_kind(BUTTONS))
    if not labels or any(map(is_known_label, labels)) or is_announced or _is_built_as_search(form):
        return ""
    return f'its label "{labels[0]}" {_NOT_UNDERSTOOD}'


def _is_built_as_search(form: Form) -> bool:
    """By its markup, whatever its visible words say."""
    boxes, last_step = form.of_kind(BOXES), urlsplit(form.action).path.rstrip("/").rpartition("/")[2]
    if form.method == "GET" and len(boxes) == 1 and words.QUERY_NAME.fullmatch(boxes[0].name.lower()):
        return True
    hints = (box.hints.replace(box.label, "") for box in boxes)
    names = spaced(form.hints, last_step if form.target.has_action else "", *hints)
    return any(box.kind == "search" for box in boxes) or bool(words.SEARCH.search(names))


def _unannounced_post(form: Form) -> str:
    """A form for submitting a site or an event may also have a keywords field, so that is not enough."""
    posts_several = form.method == "POST" and len(form.of_kind(BOXES)) > 1
    if posts_several and search_button(form) and not (_presses_search(form) or _named_search(form)):
        return "it posts several fields with a button that does not say so"
    return ""


def _writing_command(form: Form) -> str:
    """Many programs take their command from a hidden field or from the action's query."""
    pairs = [(field.name, field.values[0]) for field in form.controls if field.is_fixed and field.values]
    pairs += parse_qsl(_target(form).query)
    pairs += [(button.name, button.values[0]) for button in [search_button(form)] if button and button.values]
    for name, value in pairs:
        if effect := words.commands_writing(name, value):
            return f'with "{name}={value[:40]}" it {effect}'
    return ""


def _personal_field(form: Form) -> str:
    if any(control.kind == "textarea" for control in form.controls):
        return "it has a box for a longer text"
    for box in form.of_kind(BOXES):
        name = spaced(box.name)
        asked = words.PERSONAL.search(name) or words.CODE.search(name)
        if not asked and not _says_search(box):
            asked = words.PERSONAL.search(spaced(box.label, box.hints, *box.values))
        if asked:
            return f'it asks for "{asked[0]}"'
    return ""


def _writing_name(form: Form) -> str:
    """Only the last segment of the action's path counts: earlier ones just name a section of the site."""
    steps = [step for step in unquote(_target(form).path).split("/") if step]
    for place, text in (("address", "".join(steps[-1:])), ("name", form.hints)):
        effect = words.write_action(spaced(text))
        if effect and not (words.SEARCH.search(spaced(text)) and _can_be_searched(effect)):
            return f'its {place} "{text[:60]}" says that it {effect}'
    return ""


def _can_be_searched(effect: str) -> bool:
    """Whether the action's word can name what is searched: "comment-search" reads, "save-search" writes."""
    return effect not in ("changes something", "subscribes")


def _target(form: Form) -> SplitResult:
    """The action URL. Empty for a GET form without one, as the address of its page says nothing about it."""
    return urlsplit(form.action if form.target.has_action or form.method == "POST" else "")


def _clear_search(form: Form) -> str:
    if button := next(filter(_says_search, form.of_kind(BUTTONS)), None):
        return f'its button "{button.label or button.name or "(a picture)"}" searches'
    if box := next((box for box in form.of_kind(BOXES) if box.kind == "search" or _says_search(box)), None):
        return f'its field "{box.label or box.name}" takes search words'
    return _named_search(form)


def _named_search(form: Form) -> str:
    path = unquote(urlsplit(form.action).path) if form.target.has_action else ""
    for place, text in (("address", path), ("name", form.hints), ("heading", form.heading)):
        if found := words.SEARCH.search(spaced(text)):
            return f'its {place} says "{found[0]}"'
    return ""


def _likely_search(form: Form) -> str:
    """Weaker signs of a search, which are trusted only for GET forms."""
    boxes = form.of_kind(BOXES)
    if form.method != "GET":
        return ""
    if box := next((box for box in boxes if words.QUERY_NAME.fullmatch(box.name.lower())), None):
        return f'it sends "{box.name}", a usual name for search words, with GET'
    hidden = (spaced(field.name, *field.values) for field in form.controls if field.kind == "hidden")
    if boxes and any(map(words.SEARCH.search, hidden)):
        return "a hidden field names a search, and it uses GET"
    if boxes and ranges(form):
        return "it filters by a range of values, with GET"
    return ""
