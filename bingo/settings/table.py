"""What all tables of `bingo.toml` have in common."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Language = Annotated[Literal["english", "german"], AnyCase]


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, str_strip_whitespace=True, allow_inf_nan=False
    )
