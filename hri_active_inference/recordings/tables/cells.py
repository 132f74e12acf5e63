"""Columns by name, and their cells as numbers, stamps, vectors and truth values."""

import io
import operator
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Protocol
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hri_active_inference.errors import HriError
from hri_active_inference.recordings.mapping import NS_PER_UNIT, TimeUnit
from hri_active_inference.stamps import LAST_STAMP_NS
from hri_active_inference.values import Stamps, Vectors

Flags = NDArray[np.bool_]

_TRUE_AND_FALSE = {  # as spreadsheets spell them in their users' languages
    "true": "false",
    "wahr": "falsch",
    "vrai": "faux",
    "verdadero": "falso",
    "verdadeiro": "falso",
    "vero": "falso",
    "waar": "onwaar",
    "sant": "falskt",
    "sand": "falsk",
    "sann": "usann",
    "tosi": "epätosi",
    "prawda": "fałsz",
    "pravda": "nepravda",
    "igaz": "hamis",
    "истина": "ложь",
}
SPREADSHEET_TRUTHS = {
    **dict.fromkeys(_TRUE_AND_FALSE, True),
    **dict.fromkeys(_TRUE_AND_FALSE.values(), False),
}
TRUTH_WORDS = {
    **SPREADSHEET_TRUTHS,
    **dict.fromkeys(("1", "1.0", "yes", "y", "valid", "ok", "ja", "oui"), True),
    **dict.fromkeys(("0", "0.0", "no", "n", "invalid", "nein", "non"), False),
}
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_CONDITION = re.compile(r"(.+?)\s*(>=|<=|==|!=|>|<|=|&)\s*(.*)")
_COMPARISONS = {
    **{">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt},
    **{"==": operator.eq, "=": operator.eq, "!=": operator.ne},
    "&": lambda values, bits: np.nan_to_num(values).astype(np.int64) & int(bits) == bits,
}
# 1970 in ticks of 100 ns since the year 1 (.NET) and since 1601 (Windows).
_TICK_EPOCHS = (621_355_968_000_000_000, 116_444_736_000_000_000)
_THOUSANDS_AND_POINTS = ((",", "."), ("[.]", ","), ("[ \u00a0\u202f'’]", ".,"))
_BRACKETS = str.maketrans("", "", "()[]<>")
_MOST_NAMES_SHOWN = 120


class TableReader(Protocol):
    """Rows with named columns."""

    names: list[str]
    notes: list[str]
    place: str  # what the index of a chunk counts
    decimal: str

    def read(
        self, names: Collection[str], text: Collection[str] = (), *, progress: bool = False
    ) -> Iterator[pd.DataFrame]: ...


class MissingColumnError(HriError):
    """A source lacks a column that was asked for."""


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(name.rstrip("\0")[:60] for name in names[:_MOST_NAMES_SHOWN])
    return shown + (", ..." if len(names) > _MOST_NAMES_SHOWN else "")


class Header:
    """Finds columns whatever their letter case, spaces and punctuation."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._by_key: dict[str, list[str]] = {}
        for name in names:
            self._by_key.setdefault(_key(name), []).append(name)

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._by_key

    def has(self, vector: Sequence[str]) -> bool:
        try:
            self.vector(vector)
        except MissingColumnError:
            return False
        return True

    def one(self, name: str) -> str:
        matches = self._by_key.get(_key(name), [])
        if name.endswith("(*)"):  # whatever stands in the brackets
            matches = [n for n in self._names if _key(n.partition("(")[0]) == _key(name)]
        if not matches:
            raise MissingColumnError(f"it has no '{name}'; it has {listing(self._names)}")
        matches = [match for match in matches if match.rstrip("\0") == name] or matches
        if len(matches) > 1:
            raise HriError(f"{len(matches)} columns are named '{name}'")
        return matches[0]

    def vector(self, names: Sequence[str], parts: str = "xyz") -> list[str]:
        """A vector's columns, or the one column that holds it whole."""
        if len(names) == len(parts):
            return list(map(self.one, names))
        if len(names) != 1:
            raise HriError(f"'{','.join(names)}' must be one name or {len(parts)}")
        pattern = names[0] if "*" in names[0] else names[0] + ".*"
        for ends in (parts, "0123"[: len(parts)]):
            spelt = [pattern.replace("*", end) for end in ends]
            if all(name in self for name in spelt):
                return list(map(self.one, spelt))
        if "*" in names[0]:
            return [self.one(pattern.replace("*", end)) for end in parts]
        return [self.one(names[0])]

    def condition(self, text: str) -> tuple[str, str, str]:
        """Column, comparison and value. A column alone is compared with nothing."""
        found = None if text in self._names else _CONDITION.fullmatch(text)
        name, comparison, value = found.groups() if found else (text, "", "")
        return self.one(name), comparison, value


def loosely(name: str) -> str:
    """The same for spellings that differ only in case, or in how an accent is stored."""
    return normalize("NFKC", name).casefold()


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def to_numbers(cells: "pd.Series[Any]", decimal: str) -> "pd.Series[Any]":
    """Text as numbers, or NaN."""
    plain = cells.str.replace("\N{MINUS SIGN}", "-")
    numbers = pd.to_numeric(plain.str.replace(decimal, "."), errors="coerce")
    if not plain[numbers.isna()].str.contains(r"\d").any():
        return numbers
    for mark, point in _THOUSANDS_AND_POINTS:
        grouped = rf"[-+]?[1-9]\d{{0,2}}(?:{mark}\d{{3}})+"
        # 1,234 may be a decimal. Beside 1,234.5 it is not, and 1 234 never is.
        shown = rf"{grouped}[{point}]\d+" if len(point) == 1 else rf"{grouped}(?:[.,]\d+)?"
        if plain.str.fullmatch(shown).any():
            is_grouped = plain.str.fullmatch(rf"{grouped}(?:[{point}]\d+)?")
            plain = plain.mask(is_grouped, plain.str.replace(mark, "", regex=True))
            decimal = point if len(point) == 1 else decimal
            return pd.to_numeric(plain.str.replace(decimal, "."), errors="coerce")
    return numbers


def _whole_numbers(cells: "pd.Series[Any]") -> "pd.Series[Any] | None":
    """If every cell is the text of one; several times quicker than `pd.to_numeric`."""
    if cells.dtype != object or pd.api.types.infer_dtype(cells, skipna=False) != "string":
        return None
    digits = "".join(cells.tolist())
    if not (digits.isascii() and digits.isdigit()):  # `int` would also read 1_000
        return None
    try:
        return cells.astype(np.int64)
    except (ValueError, OverflowError):
        return None


class Cells:
    """One chunk of a source."""

    def __init__(self, frame: pd.DataFrame, source: TableReader) -> None:
        self._frame, self._source = frame, source
        self.places = frame.index.to_numpy(np.int64)

    def texts(self, name: str) -> list[str]:
        return ["" if pd.isna(cell) else str(cell).strip() for cell in self._frame[name]]

    def numbers(self, name: str) -> Vectors:
        """NaN where a cell is empty or a word, such as INVALID."""
        return self._numeric(self._frame[name]).to_numpy(np.float64, na_value=np.nan)

    def vectors(self, names: Sequence[str], size: int = 3) -> Vectors:
        """From one column each, or from cells such as `(x, y, z)`."""
        if len(names) > 1:
            return np.stack([self.numbers(name) for name in names], axis=1)
        column = self._frame[names[0]]
        # Splitting cell by cell would cost more than all else, so pandas parses them as a table.
        text = "\n".join(column.fillna("").astype(str).tolist()).translate(_BRACKETS)
        text = text.replace(", ", " ").replace(";", " ")
        text = text.replace(",", "." if re.search(r"\d +[-+]?\d", text[:10_000]) else " ")
        try:
            parts = pd.read_csv(
                io.StringIO(text + "\n"),
                sep=r"\s+",
                names=range(size + 1),
                skip_blank_lines=False,
                low_memory=False,
            ).set_axis(column.index)
        except ValueError:
            raise HriError(f"the cells of {column.name} are not {size} numbers each") from None
        numbers = [self._numeric(parts[index].rename(names[0])) for index in parts]
        values = np.stack([part.to_numpy(np.float64, na_value=np.nan) for part in numbers], axis=1)
        counts = np.isfinite(values).sum(axis=1)
        if (wrong := (counts > 0) & (counts != size)).any():
            raise self._refusal(column[wrong], f"which is not {size} numbers")
        return values[:, :size]

    def stamps(self, name: str, unit: TimeUnit) -> tuple[Stamps, Flags]:
        """Nanoseconds, and which rows have a time."""
        column = self._frame[name]
        if unit == "iso":
            dates = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
            self._refuse_garbled(column, dates, "which is not a date like 2026-01-31T12:00:00.250")
            times = dates.dropna().dt.as_unit("us").astype(np.int64)
            unit = "us"
        elif (counts := _whole_numbers(column)) is not None:
            times = counts
        else:
            times = self._numeric(column.dropna()).dropna()
            if (
                times.dtype.kind == "f" and column.dtype == object
            ):  # a word or a .0 made them inexact
                times = self._numeric(column[times.index].astype(str).str.removesuffix(".0"))
            times = times[np.isfinite(times)]
        values, scale = times.to_numpy(), NS_PER_UNIT[unit]
        for epoch in _TICK_EPOCHS if unit == "100ns" else ():
            values = np.where(values > epoch, values - epoch, values)
        if (too_large := np.abs(values.astype(np.float64)) * scale > LAST_STAMP_NS).any():
            raise self._refusal(column[times.index[too_large]], f"too large for a time in {unit}")
        whole = values.astype(np.int64)
        timed = np.asarray(column.index.isin(times.index))
        stamps = np.zeros(len(column), np.int64)
        stamps[timed] = whole * scale + np.rint((values - whole) * scale).astype(np.int64)
        return stamps, timed

    def holds(self, conditions: Sequence[tuple[str, str, str]]) -> Flags:
        """The rows in which all of these hold."""
        result = np.ones(len(self._frame), bool)
        for name, comparison, value in conditions:
            result &= self._compare(name, comparison, value) if comparison else self._truth(name)
        return result

    def _truth(self, name: str) -> Flags:
        column = self._frame[name].dropna()
        meanings = {cell: TRUTH_WORDS.get(str(cell).strip().lower()) for cell in column.unique()}
        if unclear := [cell for cell, meaning in meanings.items() if meaning is None]:
            raise self._refusal(
                column[column.isin(unclear)],
                f"neither true nor false. It holds {listing(list(map(str, meanings))[:8])}; give "
                f"a condition, such as '{name}==VALUE', '{name}>=0.6' or, for a bit mask, "
                f"'{name}&2'",
            )
        return np.asarray(self._frame[name].isin([c for c, meaning in meanings.items() if meaning]))

    def _compare(self, name: str, comparison: str, value: str) -> Flags:
        compare: Any = _COMPARISONS[comparison]
        is_equality = compare in (operator.eq, operator.ne)
        if is_equality and value and not pd.api.types.is_numeric_dtype(self._frame[name]):
            column = self._frame[name]
            same = [cell for cell in column.dropna().unique() if self._equals(cell, value)]
            return np.asarray(compare(column.isin(same), True))
        if re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", value):
            return np.asarray(compare(self.numbers(name), float(value)))
        if not is_equality:
            raise HriError(f"'{name}{comparison}{value}' must end in a number")
        if not value:
            return np.asarray(compare(self._frame[name].isna() | (self._frame[name] == ""), True))
        return np.asarray(
            compare(self.numbers(name), SPREADSHEET_TRUTHS.get(value.lower(), np.nan))
        )

    def _equals(self, cell: Any, value: str) -> bool:
        """As text in any case, as numbers, or as truth values in any language."""
        texts = [str(cell).strip().lower().replace(self._source.decimal, "."), value.lower()]
        if value.lower() in (texts[0], str(cell).strip().lower()):
            return True
        try:
            first, second = (float(SPREADSHEET_TRUTHS.get(text, text)) for text in texts)
        except ValueError:
            return False
        return first == second

    def _numeric(self, column: "pd.Series[Any]") -> "pd.Series[Any]":
        if pd.api.types.is_numeric_dtype(column):
            return column
        numbers = pd.to_numeric(column, errors="coerce")
        if (numbers.isna() & column.notna()).any():
            numbers = to_numbers(column.dropna().astype(str), self._source.decimal)
            numbers = numbers.reindex(column.index)
        self._refuse_garbled(column, numbers, "which is not a number")
        return numbers

    def _refuse_garbled(self, column: "pd.Series[Any]", parsed: "pd.Series[Any]", why: str) -> None:
        """A word means no value, but digits that cannot be read mean a lost one."""
        failed = column[parsed.isna() & column.notna()].astype(str)
        is_word = ~failed.str.contains(r"\d") | failed.str.contains(r"^#|1\.#", regex=True)
        if len(garbled := failed[~is_word & (failed != column.name)]):
            raise self._refusal(garbled, why)

    def _refusal(self, cells: "pd.Series[Any]", why: str) -> HriError:
        place = f"{self._source.place} {cells.index[0]}"
        return HriError(f"{place}: {cells.name} is '{str(cells.iloc[0])[:60]}', {why}")
