"""Value types that the sections of a config share."""

import os
import re
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from dimflow.core.errors import InputError, suggestion


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _several(value: Any) -> Any:
    return value if isinstance(value, list | tuple) or value is None else [value]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError("expected a number, not true or false.")
    return value


def _name(value: Any) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name := str(value)):
        raise InputError(f"'{name}' cannot name a folder. Use only letters, digits, '_', '-' and '.'.")
    return name


def _label(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(
            f"put {value} in quotes, as it is spelt in the data: YAML reads 010 as the number 8."
        )
    return value


def _separator(value: str) -> str:
    names = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
    if len(value := names.get(value.lower(), value)) != 1:
        raise InputError(f"give one character, or tab or space, not '{value}'.")
    return value


def _band(edges: tuple[float, float]) -> tuple[float, float]:
    if edges[0] >= edges[1]:
        raise InputError("give the lower edge first, as in [1, 80].")
    return edges


AnyCase = BeforeValidator(_lower)
# YAML reads an unquoted 1000 as a number.
Text = Annotated[str, BeforeValidator(str)]
OneOrMore = BeforeValidator(_several)
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_not_boolean)]
Name = Annotated[str, BeforeValidator(_name)]
Labels = Annotated[list[Annotated[str, BeforeValidator(_label)]], OneOrMore]
Band = Annotated[tuple[Positive, Positive], AfterValidator(_band)]
Separator = Annotated[str, AfterValidator(_separator)]
UserPath = Annotated[str, Field(min_length=1), AfterValidator(os.path.expanduser)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise InputError(f"unknown key '{key}'. {suggestion(str(key), cls.model_fields)}")
        return given


AnySection = TypeVar("AnySection", bound=Section)


def validated(section: type[AnySection], given: Any) -> AnySection:
    try:
        return section.model_validate(given)
    except ValidationError as error:
        raise InputError(_first_problem(error)) from None


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    # Pydantic adds the branches of a union to the path, in brackets.
    place = ".".join(part for part in problem["loc"] if isinstance(part, str) and "[" not in part)
    if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
        message = str(cause)
    elif problem["type"] == "missing":
        message = "a value is missing. Add it; see config/README.md."
    else:
        message = (
            f"{problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r}. See"
            " config/README.md."
        )
    return f"{place}: {message}" if place else message
