"""The parameter files and `-p` options on a node's command line.

A node reads these itself. ROS would take the partner `007` for the number 7, refuse an empty list,
and let an earlier value win over a later one of another type or section.
"""

from collections.abc import Iterable
from pathlib import Path

from hri_active_inference.errors import ParameterError

from .config import EVERY_NODE, Entry, read_entries
from .declared import from_text


def split_ros_arguments(arguments: Iterable[str]) -> tuple[list[Entry], list[str]]:
    """The settings, in the order given, and the arguments that are left for ROS."""
    entries: list[Entry] = []
    others: list[str] = []
    remaining, is_for_ros = iter(arguments), False
    for argument in remaining:
        if is_for_ros and argument in ("-p", "--param"):
            entries.append(_option(next(remaining, "")))
        elif is_for_ros and argument == "--params-file":
            entries += _file(Path(next(remaining, "")))
        else:
            is_for_ros = argument == "--ros-args" or (is_for_ros and argument != "--")
            others.append(argument)
    return entries, others


def _option(option: str) -> Entry:
    target, separator, text = option.partition(":=")
    if not separator:
        raise ParameterError(f"expected -p name:=value, got '{option}'")
    node, _, name = target.rpartition(":")
    return Entry(f"{EVERY_NODE}/{node}", name, from_text(name, text))


def _file(path: Path) -> list[Entry]:
    entries = read_entries(path)
    for entry in entries:
        if entry.section is None:
            raise ParameterError(
                f"{path}: '{entry.name}' is in no node's section; put it below "
                f"`{EVERY_NODE}:` and `ros__parameters:`"
            )
    return entries
