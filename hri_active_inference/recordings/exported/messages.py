"""Core values as rows: a column for each field, so that a new field or topic needs no code here."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from math import nan
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import pandas as pd

from hri_active_inference.errors import HriError

_DTYPES = {int: "Int64", bool: "Int64", float: "float64"}
_TRUTHS = {"0": False, "1": True}


class Column(NamedTuple):
    name: str
    path: str  # of the attribute, such as `pose.position`
    kind: Any
    is_optional: bool

    def cell(self, value: Any) -> Any:
        """Codes are words, and lists and mappings JSON."""
        if value is None:
            return None
        if isinstance(value, Enum):
            return value.name.lower()
        if get_origin(self.kind):
            plain = list(value) if get_origin(self.kind) is tuple else dict(value)
            return json.dumps(plain, ensure_ascii=False)
        return int(value) if self.kind is bool else value

    def value(self, cell: str) -> Any:
        if not cell and (self.is_optional or self.kind is float):
            return None if self.is_optional else nan
        if get_origin(self.kind):
            return (tuple if get_origin(self.kind) is tuple else dict)(json.loads(cell))
        if issubclass(self.kind, Enum):
            return self.kind[cell.upper()]
        return _TRUTHS[cell] if self.kind is bool else self.kind(cell)


@cache
def columns_of(kind: type) -> tuple[Column, ...]:
    return tuple(_columns(kind, ""))


def _columns(kind: type, prefix: str) -> Iterator[Column]:
    for name, hint in get_type_hints(kind).items():
        choices = get_args(hint) if isinstance(hint, UnionType) else (hint,)
        if isinstance(choices[0], type) and is_dataclass(choices[0]):
            yield from _columns(choices[0], f"{prefix}{name}.")
        else:
            path = prefix + name
            yield Column(path.replace(".", "_"), path, choices[0], NoneType in choices)


def as_table(kind: type, values: Sequence[Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            column.name: pd.Series(
                list(map(column.cell, map(attrgetter(column.path), values))),
                dtype=_DTYPES.get(column.kind, "string"),
            )
            for column in columns_of(kind)
        }
    )


def from_table(kind: type, cells: pd.DataFrame) -> list[Any]:
    """From cells of text. A field that an earlier release lacked keeps its default."""
    found = {c.path: _values(c, cells[c.name]) for c in columns_of(kind) if c.name in cells}
    try:
        build = _builder(kind, "", found)
        return [build(row) for row in range(len(cells))]
    except TypeError:
        missing = ", ".join(c.name for c in columns_of(kind) if c.path not in found)
        raise HriError(f"it lacks {missing}") from None


def _values(column: Column, cells: "pd.Series[str]") -> list[Any]:
    values = []
    for row, cell in enumerate(cells.tolist(), 1):
        try:
            values.append(column.value(cell))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise HriError(f"row {row}: '{cell[:40]}' is no value of {column.name}") from None
    return values


def _builder(kind: type, prefix: str, found: dict[str, list[Any]]) -> Callable[[int], Any]:
    hints, parts = get_type_hints(kind), dict[str, Callable[[int], Any]]()
    for name in (field.name for field in fields(kind)):
        if prefix + name in found:
            parts[name] = found[prefix + name].__getitem__
        elif is_dataclass(hints[name]):
            parts[name] = _builder(hints[name], f"{prefix}{name}.", found)
    return lambda row: kind(**{name: part(row) for name, part in parts.items()})
