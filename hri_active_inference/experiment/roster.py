"""The table of a study's pairs."""

import re
from pathlib import Path

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import read_table
from hri_active_inference.recordings.tables.text import naming

from .protocol import BOT, OTHER_CATEGORY, Pair

_COLUMNS = ("pair", "first", "second", "category")
_ID = re.compile(r"\w[\w.-]{0,31}")  # ids become folder names


def read_roster(path: Path) -> list[Pair]:
    """One pair a row. An empty or missing `category` alternates, starting with kitchen."""
    table = read_table(path, text=_COLUMNS)
    with naming(path):
        for column in _COLUMNS[:3]:
            if column not in table:
                raise HriError(f"it has no column '{column}'; it needs pair, first and second")
        if table.empty:
            raise HriError("it lists no pair")
        rows = table.reindex(columns=_COLUMNS).astype(object).fillna("").itertuples(index=False)
        pairs: list[Pair] = []
        lines: dict[tuple[str, str], int] = {}
        for line, (name, first, second, category) in zip(table.attrs["lines"], rows, strict=True):
            for kind, text in (("pair", name), ("person", first), ("person", second)):
                _check_id(kind, text, line)
                _claim(kind, text, line, lines)
            for person in (first, second):
                _claim("session name", f"{name}_{person}", line, lines)
            category = category.lower() or list(OTHER_CATEGORY)[len(pairs) % 2]
            if category not in OTHER_CATEGORY:
                raise HriError(f"line {line}: the category '{category}' is not kitchen or garage")
            pairs.append(Pair(name, first, second, category))
    return pairs


def _check_id(kind: str, text: str, line: int) -> None:
    if not _ID.fullmatch(text):
        raise HriError(
            f"line {line}: {text!r} cannot name a {kind}; use 1 to 32 letters, digits or . _ -"
        )
    if kind == "person" and text.casefold() == BOT:
        raise HriError(f"line {line}: '{BOT}' is the bot's id, and cannot name a person")


def _claim(kind: str, text: str, line: int, lines: dict[tuple[str, str], int]) -> None:
    key = kind, text.casefold()  # some file systems ignore case
    if key in lines:
        raise HriError(f"line {line}: the {kind} '{text}' is on line {lines[key]} already")
    lines[key] = line
