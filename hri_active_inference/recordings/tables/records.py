"""Nested records as rows: JSON logs, and a bag's messages. A column's name is a field's path."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hri_active_inference.errors import HriError
from hri_active_inference.messages import nanoseconds

from .text import MAX_LINE, open_text

MAX_DEPTH = 16
MAX_FIELDS = 5000
MAX_DOCUMENT = 200_000_000  # characters of a JSON log that is one document
_LONGEST_LIST = 64  # items that get a name
_CHUNK = 16384
_ROS_TIMES = ("builtin_interfaces/msg/Time", "builtin_interfaces/msg/Duration")

FieldPath = tuple[str | int, ...]


class Records:
    """`items(progress)` gives each record's place and raw form, which `parse` opens."""

    decimal = "."

    def __init__(
        self,
        items: Callable[[bool], Iterable[tuple[int, Any]]],
        parse: Callable[[Any], Any],
        place: str,
    ) -> None:
        self.place = place
        self.notes: list[str] = []
        self.ros_times: set[str] = set()  # the fields that are read as nanoseconds
        self._items, self._parse = items, parse
        self._paths: dict[str, FieldPath] = {}
        # A record leaves out what was not measured, so names are gathered from all over.
        for index, item in enumerate(items(False)):
            if index < 100 or index % 97 == 0:
                self._gather(self._open(item), ())
        self.names = list(self._paths)

    def read(
        self, names: Collection[str], text: Collection[str] = (), *, progress: bool = False
    ) -> Iterator[pd.DataFrame]:
        """Chunks of these fields. Those in `text` keep their types."""
        items = iter(self._items(progress))
        while chunk := list(islice(items, _CHUNK)):
            records, index = list(map(self._open, chunk)), [place for place, _ in chunk]
            columns = {}
            for name in names:
                cells = [_follow(record, self._paths[name]) for record in records]
                if name in self.ros_times:
                    cells = [cell and nanoseconds(cell) for cell in cells]
                columns[name] = pd.Series(cells, index, object if name in text else None)
            yield pd.DataFrame(columns)

    def _open(self, item: tuple[int, Any]) -> Any:
        try:
            return self._parse(item[1])
        except (ValueError, RecursionError):
            raise HriError(f"{self.place} {item[0]} is not valid JSON") from None

    def _gather(self, value: Any, path: FieldPath) -> None:
        if len(path) > MAX_DEPTH or len(self._paths) > MAX_FIELDS:
            raise HriError(f"a record may have {MAX_FIELDS} fields, nested {MAX_DEPTH} deep")
        name = ".".join(map(str, path))
        parts: Iterable[tuple[Any, Any]] = ()
        if getattr(value, "__msgtype__", "") in _ROS_TIMES:
            self._paths[name] = path
            self.ros_times.add(name)
        elif isinstance(value, list | np.ndarray):
            parts = enumerate(value[:_LONGEST_LIST])
        elif isinstance(value, dict) or hasattr(value, "__msgtype__"):
            parts = (value if isinstance(value, dict) else vars(value)).items()
        elif value is not None:
            self._paths[name] = path
        for key, part in parts:
            if key != "__msgtype__":
                self._gather(part, (*path, key))


def _follow(value: Any, path: FieldPath) -> Any:
    try:
        for key in path:
            value = value[key] if type(key) is int or type(value) is dict else vars(value)[key]
    except (LookupError, TypeError):
        return None
    return None if isinstance(value, list | dict) else value


def json_records(path: Path) -> Records:
    """One record a line, or one document that is, or holds, a list of them."""
    with open_text(path) as file:
        first, more = file.readline(MAX_LINE), file.read(1000)
        if not (more.strip() and _is_json(first)):
            rows = _document_rows(first + more + file.read(MAX_DOCUMENT))
            return Records(lambda _: enumerate(rows, 1), lambda row: row, "record")
    cut: set[int] = set()

    def lines(progress: bool) -> Iterator[tuple[int, str]]:
        with open_text(path, progress=progress) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise HriError(f"line {number} tops {MAX_LINE:,} characters")
                if line.strip() and (line.endswith("\n") or _is_json(line)):
                    yield number, line
                elif line.strip():
                    cut.add(number)

    records = Records(lines, json.loads, "line")
    records.notes += [f"dropped line {number}, the last, which is cut off" for number in cut]
    return records


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _document_rows(text: str) -> list[Any]:
    if len(text) > MAX_DOCUMENT:
        raise HriError(
            f"a JSON document may hold {MAX_DOCUMENT:,} characters; write one record a line"
        )
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HriError(f"it is not valid JSON, or is cut off ({error})") from None
    if isinstance(document, list):
        return document
    lists = [part for part in document.values() if isinstance(part, list)]
    return max(
        (part for part in lists if part and isinstance(part[0], dict)), key=len, default=[document]
    )
