"""A portal as data: its named, typed parameters, and how to submit them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from portal_wrapping.forms import Option

FORMAT = 1

Values = tuple[tuple[str, str], ...]
"""Arguments of a service, as pairs of a parameter's name and a value. A range is written "1985..1990"."""


def as_values(pairs: Iterable[Sequence[str]]) -> Values:
    """Convert the nested lists that JSON returns back to `Values`."""
    return tuple((name, value) for name, value in pairs)


class ServiceError(ValueError):
    """A call or an edit that the service cannot take."""


class Kind(StrEnum):
    """How a portal is asked, and how it answers."""

    FORM = "form"
    FEED = "feed"  # OpenSearch, with Atom or RSS
    REPOSITORY = "repository"  # OAI-PMH
    BOX = "box"  # a search box that needs JavaScript, and is yet to be tried
    JSON = "json"  # the endpoint behind such a box
    DRIVEN = "driven"  # such a box without one, which is worked in the browser


class Type(StrEnum):
    TEXT = "text"
    ENUMERATION = "enumeration"
    BOOLEAN = "boolean"
    NUMBER = "number"
    RANGE = "range"
    DATE = "date"
    CONSTANT = "constant"


class Role(StrEnum):
    KEYWORDS = "keywords"  # takes any search words
    FILTER = "filter"
    PAGE_SIZE = "page size"
    PAGE = "page"
    OFFSET = "offset"
    SORT = "sort"
    SETTING = "setting"
    TOKEN = "token"  # must come from a fresh copy of the form


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    label: str
    type: Type
    role: Role
    fields: tuple[str, ...]  # the form's own names: one, or a range's two
    default: Values = ()  # what those fields send when left alone
    options: tuple[Option, ...] = ()
    quantity: str = ""  # "year", "date" or "number"
    concept: str = ""  # set by an administrator, in place of the label
    fixed: str | None = None  # a constant value set by an administrator

    @property
    def is_open(self) -> bool:
        return self.type is not Type.CONSTANT and self.fixed is None

    @property
    def meaning(self) -> str:
        return self.concept or self.name.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Edit:
    """An administrator's changes to the parameter that fills a field."""

    name: str | None = None
    fixed: str | None = None
    concept: str | None = None


@dataclass(frozen=True, slots=True)
class Service:
    identity: str
    page: str  # the URL of the page with the form
    action: str
    method: str
    parameters: tuple[Parameter, ...]
    encoding: str = "utf-8"
    multipart: bool = False
    plain_text: bool = False
    kind: Kind = Kind.FORM
    protocol: str = ""  # JSON: what else its kind needs to ask it

    @property
    def inputs(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.is_open]

    @property
    def needs_session(self) -> bool:
        """Whether the form must be loaded first, for its cookies and tokens."""
        has_tokens = any(parameter.role is Role.TOKEN for parameter in self.parameters)
        return self.kind is Kind.FORM and (self.method == "POST" or has_tokens)

    @property
    def needs_wrapper(self) -> bool:
        """Whether it answers with pages, and not with data."""
        return self.kind in (Kind.FORM, Kind.DRIVEN)

    def with_role(self, *roles: Role) -> list[Parameter]:
        return [parameter for parameter in self.inputs if parameter.role in roles]

    def parameter(self, name: str) -> Parameter:
        """Find a parameter by its name, or else by the name of its form field."""
        named = [parameter for parameter in self.parameters if parameter.name == name.lower()]
        if found := named or [parameter for parameter in self.parameters if name in parameter.fields]:
            return found[0]
        known = ", ".join(parameter.name for parameter in self.inputs)
        raise ServiceError(f'There is no parameter "{name}". The parameters are: {known}.')

    def edited(self, edits: Mapping[str, Edit]) -> Self:
        """Apply edits. They are keyed by form field, so that they survive when the form is read again."""

        def apply(parameter: Parameter) -> Parameter:
            edit = edits.get(parameter.fields[0], Edit())
            name = edit.name or parameter.name
            return replace(parameter, name=name, fixed=edit.fixed, concept=edit.concept or "")

        return replace(self, parameters=tuple(map(apply, self.parameters)))

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        if data.pop("format") != FORMAT:
            raise ServiceError("This service was described by a newer version of the program.")
        parameters = tuple(map(_parameter, data["parameters"]))
        return cls(**data | {"parameters": parameters, "kind": Kind(data.get("kind", Kind.FORM))})


def _parameter(data: dict[str, Any]) -> Parameter:
    typed: dict[str, Any] = {
        "type": Type(data["type"]),
        "role": Role(data["role"]),
        "fields": tuple(data["fields"]),
        "default": as_values(data["default"]),
        "options": tuple(Option(**option) for option in data["options"]),
    }
    return Parameter(**data | typed)
