"""How a group of settings is declared and checked."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from hri_active_inference.errors import ParameterError

Group = TypeVar("Group", bound="Parameters")


def setting(
    default: Any, meaning: str, *, unit: str = "", live: bool = False, **range_: Any
) -> Any:
    """Declare one setting. `range_` takes ge, gt, le and lt; `live` ones can change in a run."""
    extra: dict[str, Any] = {"unit": unit, "live": live}
    return Field(default, description=meaning, json_schema_extra=extra, **range_)


def is_live(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and bool(field.json_schema_extra["live"])


def unknown_name(name: str, known: Iterable[str]) -> ParameterError:
    close = get_close_matches(name, list(known), n=1)
    hint = f"did you mean '{close[0]}'?" if close else "docs/parameters.md lists them all"
    return ParameterError(f"unknown parameter '{name}'; {hint}")


class Parameters(BaseModel):
    """An immutable group of settings. Its docstring heads its table in the docs.

    A setting is a bool, int, float, str, Literal of str, or list of one of these: what a ROS
    parameter can hold.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, **values: Any) -> None:
        fields = type(self).model_fields
        for name in values.keys() - fields.keys():
            raise unknown_name(name, fields)
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise ParameterError("; ".join(map(describe_problem, error.errors()))) from None

    @classmethod
    def pick(cls: type[Group], values: "Mapping[str, Any] | Parameters") -> Group:
        """Build this group from a flat config that may hold other groups' settings too."""
        return cls(**{name: v for name, v in dict(values).items() if name in cls.model_fields})

    @classmethod
    def own_fields(cls) -> dict[str, FieldInfo]:
        """The settings that this group declares, less those that it inherits."""
        inherited = {name for base in cls.__bases__ for name in getattr(base, "model_fields", ())}
        return {name: field for name, field in cls.model_fields.items() if name not in inherited}

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_truth_as_number(cls, value: Any, info: ValidationInfo) -> Any:
        return refuse_truth_as_number(value, cls.model_fields[str(info.field_name)].annotation)


def refuse_truth_as_number(value: Any, declared: Any) -> Any:
    # YAML reads `on` and `yes` as true, which would otherwise pass as 1.
    if isinstance(value, bool) and declared is not bool:
        raise ValueError("it is not a switch")
    return value


def describe_problem(problem: Mapping[str, Any]) -> str:
    cause = str(problem["msg"]).removeprefix("Value error, ")
    if problem.get("type") == "string_type":  # `ros2 param set` reads 007 as a number
        cause = "it must be text; put it in quotes, as in \"'007'\""
    if not problem["loc"]:
        return cause
    return f"parameter '{problem['loc'][0]}' cannot be {problem['input']!r}: {cause}"
