"""A wrapper: a transducer that marks a page's values, and the shape that makes records of them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.labels import Record, check_labels
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.pages.page import Page
from portal_wrapping.wrappers.paper.transducer import PaperTransducer
from portal_wrapping.wrappers.profile import Profile
from portal_wrapping.wrappers.records.shape import Shape
from portal_wrapping.wrappers.rules.transducer import RuleTransducer

FORMAT = 1

_LARGEST_NUMBER = 10**9


@dataclass(frozen=True)
class Wrapper:
    shape: Shape
    transducer: Annotated[RuleTransducer | PaperTransducer, Field(discriminator="method")]
    profile: Profile

    @property
    def fields(self) -> tuple[str, ...]:
        """The labels of the values. Those of nested values are paths, such as `collection.name`."""
        return self.shape.fields

    def apply(self, html: str) -> list[Record]:
        """The page's records, in page order."""
        return [self.shape.nest(marks) for marks in self.mark(Page(html))]

    def drift(self, html: str) -> str | None:
        """Why this result page suggests that the site has changed. None if it is normal or really empty."""
        return self.read(html)[1]

    def read(self, html: str) -> tuple[list[Record], str | None]:
        """The answers of `apply` and `drift`, in one pass."""
        page = Page(html)
        records = self.mark(page)
        return list(map(self.shape.nest, records)), self.profile.drift(page, records)

    def mark(self, page: Page) -> list[list[Mark]]:
        return self.shape.group(page, self.transducer.marks(page, self.shape.listing))

    def renamed(self, names: Mapping[str, str]) -> "Wrapper":
        """The same wrapper with some fields renamed, given as {old: new}."""
        if unknown := names.keys() - set(self.fields):
            known = ", ".join(self.fields)
            raise WrapperError(f"There is no field {min(unknown)!r}. The fields are {known}.")
        names = {field: names.get(field, field) for field in self.fields}
        check_labels(list(names.values()))
        return Wrapper(self.shape.renamed(names), self.transducer.renamed(names), self.profile.renamed(names))

    def describe(self) -> str:
        """The rules, for a person to read."""
        return "\n".join(self.transducer.describe())

    def to_json(self) -> str:
        content = _schema().dump_python(self, mode="json")
        return json.dumps({"format": FORMAT, **content}, ensure_ascii=False, indent=1) + "\n"

    @staticmethod
    def from_json(text: str) -> "Wrapper":
        try:
            content = json.loads(text, parse_int=_integer, parse_float=_number, parse_constant=_number)
            json.dumps(content, ensure_ascii=False).encode()  # rejects escapes of lone surrogates
        except (ValueError, RecursionError) as error:
            raise WrapperError(f"This is not a wrapper, which is JSON: {error}.") from error
        if not isinstance(content, dict) or "format" not in content:
            raise WrapperError("This is not a wrapper: it has no format number.")
        if content["format"] != FORMAT:
            raise WrapperError(f"The wrapper has format {content['format']!r}; this version reads {FORMAT}.")
        try:
            wrapper = _schema().validate_python(content)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise WrapperError(f"The wrapper is damaged at {place}: {first['msg']}.") from error
        if not wrapper.transducer.labels == set(wrapper.fields) == set(wrapper.profile.fields):
            raise WrapperError("The wrapper is damaged: its rules and its fields have different names.")
        check_labels(wrapper.fields)
        return wrapper


def _integer(text: str) -> int:
    return int(_number(text))


def _number(text: str) -> float:
    if not abs(number := float(text)) <= _LARGEST_NUMBER:
        raise ValueError(f"the number {text[:20]} is out of range")
    return number


@cache
def _schema() -> TypeAdapter[Wrapper]:
    return TypeAdapter(Wrapper)
