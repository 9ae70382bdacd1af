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
class Control:
    """One field or button. Radio buttons or check boxes of one name are one control with options."""

    kind: str  # an input's type, or "select" or "textarea"
    name: str
    label: str = ""
    values: tuple[str, ...] = ()  # what it sends when left alone; for a button, when pressed
    options: tuple[Option, ...] = ()
    hints: str = ""  # id, class, placeholder and the like
    override: str = ""  # a button's own action or method


@dataclass(frozen=True, slots=True)
class Form:
    page: str
    action: str  # absolute
    method: str  # GET or POST
    encoding: str
    multipart: bool
    controls: tuple[Control, ...]
    hints: str = ""
    heading: str = ""
    has_action: bool = True
    oversized: str = ""  # which limit it exceeds, if any; it then has no controls

    def of_kind(self, kinds: frozenset[str]) -> list[Control]:
        return [control for control in self.controls if control.kind in kinds]

    @property
    def identity(self) -> str:
        """A key that is the same on every page that shows the form, whatever tokens or filters it adds."""
        fields = self.of_kind(BOXES) or self.of_kind(MENUS)
        target = urlsplit(self.action)
        # A form without an action submits to the page that shows it, so its path varies.
        path = target.path.partition(";")[0] if self.has_action else ""
        names = sorted({field.name for field in fields if field.name})
        return " ".join([self.method, target.netloc + path, *names])
