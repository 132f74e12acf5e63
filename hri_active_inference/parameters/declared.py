"""What the package's modules declare: the groups of settings, their names and their types."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from hri_active_inference.errors import ParameterError

from .base import Parameters, describe_problem, refuse_truth_as_number, unknown_name
from .yaml_reader import parse_yaml

_ROS_SWITCHES = ("use_sim_time", "start_type_description_service")


@cache
def groups() -> tuple[type[Parameters], ...]:
    """Every group that a module of this package declares."""
    found: list[type[Parameters]] = []
    for entry in pkgutil.iter_modules([str(Path(__file__).parent)]):
        module = import_module(f"{__package__}.{entry.name}")
        found += [
            group
            for group in vars(module).values()
            if isinstance(group, type) and issubclass(group, Parameters)
            if group.__module__ == module.__name__ and group.model_fields
        ]
    return tuple(found)


@cache
def _types() -> dict[str, Any]:
    fields = (item for group in groups() for item in group.model_fields.items())
    return {name: field.annotation for name, field in fields} | dict.fromkeys(_ROS_SWITCHES, bool)


@cache
def text_settings() -> frozenset[str]:
    """The settings that hold text, or a list of it."""

    def is_text(kind: Any) -> bool:
        if get_origin(kind) is list:
            return is_text(*get_args(kind))
        return kind is str or get_origin(kind) is Literal

    return frozenset(name for name, kind in _types().items() if is_text(kind))


def is_ros_own(name: str) -> bool:
    return name in _ROS_SWITCHES or name.startswith("qos_overrides.")


def check_names(names: Iterable[str]) -> None:
    """Refuse a name that nothing in the package declares."""
    for name in names:
        if name not in _types() and not is_ros_own(name):
            raise unknown_name(name, _types())


def from_text(name: str, text: str) -> Any:
    """A value from a command line. It stays text for its group to convert, or a list of text."""
    is_list = get_origin(_types().get(name)) is list and text.startswith("[")
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    if not (is_list or is_quoted or text.startswith("!!str ")):
        return text
    try:
        return parse_yaml(f"value: {text}", {"value"})["value"]
    except ParameterError as error:
        raise ParameterError(f"parameter '{name}' cannot be {text}: {error}") from None


def as_declared(name: str, value: Any) -> Any:
    """A setting's value in its declared type. Its range is for its group to check."""
    kind = _types().get(name, Any)
    if get_origin(kind) is list and isinstance(value, str):
        value = from_text(name, value)
    try:
        return TypeAdapter(kind).validate_python(refuse_truth_as_number(value, kind))
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
        problem = {"msg": cause, "loc": (name,), "input": value}
        raise ParameterError(describe_problem(problem)) from None
