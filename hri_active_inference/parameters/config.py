"""Settings in files and on the command line."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from hri_active_inference.errors import ParameterError
from hri_active_inference.resources import CONFIG_DIR

from .declared import as_declared, check_names, from_text, groups, is_ros_own, text_settings
from .yaml_reader import read_yaml

EVERY_NODE = "/**"
_ROS_KEY = "ros__parameters"
_WILDCARDS = {"**": r"(/\w+)*", "*": r"/\w+"}
# No offline result depends on the settings that these modules declare.
_NODES_ONLY = ("table", "devices", "nodes", "robot")


class Entry(NamedTuple):
    """One setting, as a file or an option gives it."""

    section: str | None  # the nodes that it is for, such as `/**/inference`; None in plain YAML
    name: str
    value: Any

    def is_for(self, node: str) -> bool:
        """`node` is a fully qualified name."""
        parts = filter(None, (self.section or EVERY_NODE).split("/"))
        pattern = "".join(_WILDCARDS.get(part) or f"/{re.escape(part)}" for part in parts)
        return re.fullmatch(pattern, node) is not None


def values_for(node: str, entries: Iterable[Entry]) -> dict[str, Any]:
    """What a node of this fully qualified name is given. The last entry wins."""
    return {entry.name: entry.value for entry in entries if entry.is_for(node)}


def find_config(path: Path) -> Path:
    """A config file, or the packaged one that a bare name such as `paper` stands for."""
    packaged = CONFIG_DIR / f"{path.name}.yaml"
    if path.is_file():
        return path
    if len(path.parts) == 1 and packaged.is_file():
        return packaged
    raise ParameterError(f"{path}: no such config file")


def read_entries(path: Path) -> list[Entry]:
    """What a ROS parameter file, or a plain YAML mapping, holds. Names are not checked."""
    document = read_yaml(path, text_keys=text_settings())
    if not isinstance(document, dict | None):
        raise ParameterError(f"{path}: expected `name: value` lines")
    entries = []
    for keys, value in _leaves(document or {}):
        if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
            raise ParameterError(f"{path}: '{keys[-1]}' must be a flat list")
        if _ROS_KEY in keys[:-1]:
            split = keys.index(_ROS_KEY)
            entries.append(Entry("/".join(keys[:split]), ".".join(keys[split + 1 :]), value))
        else:
            entries.append(Entry(None, keys[-1], value))
    return entries


def _leaves(section: dict[Any, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _leaves(value, *above, str(key))
        else:
            yield (*above, str(key)), value


def load_config(
    path: Path, *, settled: Collection[str] = (), needed: Collection[str] = ()
) -> dict[str, Any]:
    """Read a file into one flat config, whichever nodes its sections name.

    A setting with different values for different nodes is left out if only nodes use it, or if it
    is `settled` elsewhere. Any other, and any that is `needed`, must have one value.
    """
    given: dict[str, list[Any]] = {}
    for entry in read_entries(path):
        if not is_ros_own(entry.name):
            given.setdefault(entry.name.rpartition(".")[2], []).append(entry.value)
    may_differ = {*settled} | _nodes_only_settings() - {*needed}
    config = {}
    try:
        check_names(given)
        for name, (first, *others) in given.items():
            differing = [value for value in others if value != first]
            if not differing:
                config[name] = first
            elif name in may_differ:
                for value in (first, *differing):
                    as_declared(name, value)
            else:
                raise ParameterError(
                    f"'{name}' is set to both {first!r} and {differing[0]!r}, and this command "
                    f"takes one value; choose it with --set {name}=VALUE"
                )
    except ParameterError as error:
        raise ParameterError(f"{path}: {error}") from None
    return config


def _nodes_only_settings() -> set[str]:
    chosen = (group for group in groups() if group.__module__.rpartition(".")[2] in _NODES_ONLY)
    return {name for group in chosen for name in group.own_fields()}


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `name=value` options. Values stay text for their group to convert; `[a,b]` is a list."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ParameterError(f"expected name=value, got '{assignment}'")
        values[name] = from_text(name, text)
    check_names(values)
    return values


def write_config(path: Path, values: Mapping[str, Any]) -> None:
    """Write a file that every node and command loads."""
    path.write_text(yaml.safe_dump({EVERY_NODE: {_ROS_KEY: dict(values)}}), encoding="utf-8")
