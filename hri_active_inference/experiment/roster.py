"""The table of a study's pairs."""

import re
from collections.abc import Mapping
from pathlib import Path

from hri_active_inference.errors import HriError
from hri_active_inference.recordings import read_text_table
from hri_active_inference.recordings.tables.text import naming

from .design import Design
from .design.section import folded
from .protocol import AGENT, BOT, Pair, assigned, pair_sessions

_OWN_COLUMNS = ("pair", "first", "second", "category")
_ID = re.compile(r"\w[\w.-]{0,31}")  # ids become folder names


def read_roster(path: Path, design: Design) -> list[Pair]:
    """One pair a row. An empty or missing `category` or `order` is counterbalanced."""
    table = read_text_table(path)
    needed = _OWN_COLUMNS[: 3 if _has_two_people(design) else 2]
    with naming(path):
        for column in needed:
            if column not in table:
                raise HriError(f"it has no column '{column}'; it needs {', '.join(needed)}")
        if table.empty:
            raise HriError("it lists no pair")
        pairs: list[Pair] = []
        lines: dict[tuple[str, str], int] = {}
        for line, cells in zip(table.attrs["lines"], table.to_dict("records"), strict=True):
            try:
                pair = _pair({str(key): cells[key] for key in cells}, design, len(pairs))
                _claim_names(pair, design, line, lines)
            except (HriError, ValueError) as error:
                raise HriError(f"line {line}: {error}") from None
            pairs.append(pair)
    return pairs


def _has_two_people(design: Design) -> bool:
    return any(condition.partner == "human" for condition in design.conditions)


def _pair(row: Mapping[str, str], design: Design, index: int) -> Pair:
    name, first, second, category = (row.get(column, "") for column in _OWN_COLUMNS)
    _check_id("pair", name)
    for person in (first, second) if second or _has_two_people(design) else (first,):
        _check_id("person", person)
    usual_category, usual_order = assigned(design, index)
    order = _order(row.get("order", ""), design) or usual_order
    columns = {column: cell for column, cell in row.items() if column not in _OWN_COLUMNS}
    return Pair(name, first, second, design.category(category or usual_category), order, columns)


def _order(cell: str, design: Design) -> tuple[str, ...] | None:
    """The order that a cell asks for: by its number, or by conditions, which trade places."""
    usual = design.orders[0]
    words = [folded(word) for word in re.findall(r"\w+", cell)]
    if len(set(words)) == len(words) > 1 and set(words) <= set(usual):
        named = iter(words)
        return tuple(next(named) if name in words else name for name in usual)
    count = len(design.orders)
    if count > 1 and cell.isdecimal() and 1 <= int(cell) <= count:
        return design.orders[int(cell) - 1]
    parts = {*words, *(part for word in words for part in word.split("_"))}
    if parts & set(usual) or (cell and count > 1):
        numbers = f", or give a number from 1 to {count}" if count > 1 else ""
        raise HriError(
            f"the order '{cell}' is not understood; list conditions in their order, such as "
            f"'{' '.join(usual[:-3:-1])}'{numbers}"
        )
    return None


def _check_id(kind: str, text: str) -> None:
    if not _ID.fullmatch(text):
        raise HriError(f"{text!r} cannot name a {kind}; use 1 to 32 letters, digits or . _ -")
    if kind == "person" and (name := text.casefold()) in (BOT, AGENT):
        raise HriError(f"'{name}' is the {name}'s id, and cannot name a person")


def _claim_names(pair: Pair, design: Design, line: int, lines: dict[tuple[str, str], int]) -> None:
    names = [("pair", pair.name), *(("person", who) for who in (pair.first, pair.second) if who)]
    for kind, text in (*names, *(("session name", s.stem) for s in pair_sessions(pair, design))):
        key = kind, text.casefold()  # some file systems ignore case
        if key in lines:
            raise HriError(f"the {kind} '{text}' is on line {lines[key]} already")
        lines[key] = line
