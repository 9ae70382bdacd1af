"""The data model of an HTML form."""

from dataclasses import dataclass
from urllib.parse import urlsplit

BUTTONS = frozenset({"submit", "image", "button"})
MENUS = frozenset({"select", "radio"})
BOXES = frozenset({"text", "search", "number", "range", "date", "month", "email", "tel", "url"})


@dataclass(frozen=True, slots=True)
class Option:
    value: str
    label: str


@dataclass(frozen=True, slots=True)
class Target:
    """Where a form is sent, and how."""

    action: str  # absolute
    method: str  # GET, POST, or DIALOG, which sends nothing
    multipart: bool = False
    plain_text: bool = False
    has_action: bool = True


@dataclass(frozen=True, slots=True)
class Control:
    """One field or button. Radio buttons or check boxes of one name are one control with options."""

    kind: str  # an input's type, or "select" or "textarea"
    name: str
    label: str = ""
    values: tuple[str, ...] = ()  # what it sends when left alone; for a button, when pressed
    options: tuple[Option, ...] = ()
    hints: str = ""  # id, class, placeholder and the like
    is_fixed: bool = False  # hidden or read-only
    target: Target | None = None  # of a button that has its own


@dataclass(frozen=True, slots=True)
class Form:
    page: str
    target: Target
    encoding: str
    controls: tuple[Control, ...] = ()
    hints: str = ""
    heading: str = ""
    key_names: tuple[str, ...] = ()  # of the fields by which it is recognised
    oversized: str = ""  # which limit it exceeds, if any; it then has no controls

    @property
    def action(self) -> str:
        return self.target.action

    @property
    def method(self) -> str:
        return self.target.method

    def of_kind(self, kinds: frozenset[str]) -> list[Control]:
        return [control for control in self.controls if control.kind in kinds]

    def target_of(self, button: Control | None) -> Target:
        return (button and button.target) or self.target

    @property
    def identity(self) -> str:
        """A key that is the same on every page that shows the form, whatever tokens or filters it adds."""
        url = urlsplit(self.action)
        # A form without an action submits to the page that shows it, so its path varies.
        path = url.path.partition(";")[0] if self.target.has_action else ""
        return " ".join([self.method, url.netloc + path, *self.key_names])
