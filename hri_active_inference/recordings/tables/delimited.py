"""Delimited text as people save it. pandas parses it; this finds the header and the separator."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from hri_active_inference.errors import HriError

from .cells import MAYBE_THOUSANDS
from .text import MAX_LINE, open_text
from .workbook import is_workbook, sheet_text

MAX_COLUMNS = 5000
_SAMPLE_LINES = 300
_MOST_NUMBERED_TITLES = 3  # rows above the header that look like data
_CELLS_A_CHUNK = 1_000_000
_SEPARATORS = ("\t", ";", "|", ",", " ")  # of two that fit equally well, the first wins
_MISSING = ["", "NaN", "nan", "NA", "N/A", "null", "None", "INVALID"]  # other words cost more
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL = re.compile(r"[-+]?\d+([.,])\d+([eE][-+]?\d+)?")
# Two decimals, or a number and a truth value. Dates and thousands have other groups of digits.
_FUSED = re.compile(r"-?\d+\.\d{3,}\.(\d{1,2}|\d{4,})|-?\d+\.\d{4,}\.\d+|-?[\d.]+(True|False)")


class DelimitedFile:
    """Rows are indexed by their line numbers. `names` are for tab-separated rows with no header."""

    place = "line"

    def __init__(self, path: Path, names: Sequence[str] = ()) -> None:
        self._path = path
        self._sheet, self.notes = sheet_text(path) if is_workbook(path) else (b"", [])
        self.cut_line = 0  # the number of a last line that was dropped as cut off
        self.short_lines: list[int] = []  # of the last `read`: rows that may have lost a cell
        with self._open() as file:
            lines = list(islice(iter(lambda: file.readline(MAX_LINE), ""), _SAMPLE_LINES))
        if any(len(line) == MAX_LINE for line in lines):
            raise HriError(f"a line may hold at most {MAX_LINE:,} characters")
        if any("\0" in line for line in lines[:-1] or lines):  # a crash may leave some at the end
            raise HriError("it holds NUL characters, so it is not text; save it as CSV in UTF-8")
        if not any(map(str.strip, lines)):
            raise HriError("it is empty")
        separators = ("\t",) if names or self._sheet else _SEPARATORS
        self._shape = shape = max(
            (_Shape.of(lines, separator) for separator in separators), key=lambda shape: shape.fit
        )
        self.separator = shape.separator
        self.names, self._skipped = (list(names), 0) if names else shape.header()
        if len(self.names) > MAX_COLUMNS:
            raise HriError(f"a table may have at most {MAX_COLUMNS} columns")
        self._first_rows = {n + 1: row for n, row in shape.rows.items() if n >= self._skipped}
        cells = {cell for row in self._first_rows.values() for cell in row}
        decimals = list(filter(None, map(_DECIMAL.fullmatch, cells)))
        marks = {found[1] for found in decimals}
        self.certain_marks = {d[1] for d in decimals if not MAYBE_THOUSANDS.fullmatch(d[0])}
        self._usual_decimal = "," if marks == {","} else "."
        # The first rows may be all zeros, and show neither.
        self.decimal = self._usual_decimal if marks or shape.separator == "," else ","
        if self._sheet and "," in self.certain_marks:  # numbers typed as text, among true ones
            self.decimal = ","

    def read(
        self, names: Collection[str], text: Collection[str] = (), *, progress: bool = False
    ) -> Iterator[pd.DataFrame]:
        """These columns, in chunks and without empty rows. Those in `text` are left as they are."""
        spaced = self._shape.separator == " "
        # Columns for what follows a row's last name, which must be empty.
        spare = [f"\0{n}" for n in range(max(1, self._shape.width - len(self.names)))]
        with self._open(progress) as file, self._explained():
            for _ in range(self._skipped):
                file.readline()
            lines = _WholeLines(file, self.separator, len(self.names), self._ends_in_remarks())
            # Every column is parsed, because with `usecols` a row that is too long passes.
            chunks = pd.read_csv(
                lines,
                sep=r"\s+" if spaced else self._shape.separator,
                names=[*self.names, *spare],
                dtype=dict.fromkeys(text, object),
                decimal=self._usual_decimal,
                index_col=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values={n: [""] if n in text else _MISSING for n in [*self.names, *spare]},
                low_memory=False,
                chunksize=max(100, _CELLS_A_CHUNK // len(self.names)),
            )
            next_line = self._skipped + 1
            while (chunk := _next_strictly(chunks)) is not None:
                chunk.index = pd.RangeIndex(next_line, next_line + len(chunk))
                next_line += len(chunk)
                if (overflowing := chunk[spare].notna().any(axis=1)).any():
                    raise _too_long(int(chunk.index[overflowing][0]))
                chunk = chunk[list(names)]
                yield chunk[chunk.notna().any(axis=1)]
        self.short_lines = [self._skipped + number for number in lines.short]
        if lines.was_cut:
            self.cut_line = next_line
            self.notes.append(f"dropped line {next_line}, the last, which is cut off")

    def refuse_fused_cells(self, used: Collection[str]) -> None:
        """Two values with no separator between them shift the later columns."""
        before = self.names[: max(map(self.names.index, used))]
        for line, row in self._first_rows.items():
            for name, cell in zip(before, row, strict=False):
                if _FUSED.fullmatch(cell) and "version" not in name.lower():
                    raise HriError(
                        f"line {line}: {name} is '{cell}', two values with no separator between "
                        "them, so the cells after it stand under the wrong names; mend the header "
                        "and the rows, or delete that column if they are right"
                    )

    def _open(self, progress: bool = False) -> AbstractContextManager[IO[str]]:
        if self._sheet:
            return io.TextIOWrapper(io.BytesIO(self._sheet), "utf-8")
        return open_text(self._path, progress=progress)

    def _ends_in_remarks(self) -> bool:
        """Whether the last column holds no numbers, so a row that ends in one just lacks it."""
        width = len(self.names)
        last = [row[width - 1] for row in self._first_rows.values() if len(row) >= width]
        return bool(last) and not _has_number(last)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except pd.errors.ParserWarning:
            raise _too_long(self._skipped + 1) from None
        except pd.errors.ParserError as error:
            if found := re.search(r"fields in line (\d+)", str(error)):
                raise _too_long(int(found[1]) + self._skipped) from None
            raise HriError("a quotation mark is opened and never closed") from None


def _next_strictly(chunks: Iterator[pd.DataFrame]) -> pd.DataFrame | None:
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)  # all it gives for a first row
        return next(chunks, None)


def _too_long(line: int) -> HriError:
    return HriError(
        f"line {line} has more cells than the header has names. If numbers have decimal commas, "
        "save the file with another separator, such as ;"
    )


def _split(lines: list[str], separator: str) -> dict[int, list[str]]:
    """The rows that are not empty, by their first line, from 0. A quoted cell may span lines."""
    if separator == " ":
        lines = [line.strip().replace("\t", " ") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line = {}, 0
    with suppress(csv.Error):  # a cell too long for this separator to be the right one
        for cells in reader:
            if any(row := [cell.strip() for cell in cells]):
                rows[line] = row
            line = reader.line_num
    return rows


@dataclass(frozen=True)
class _Shape:
    """The first lines of a file, split at one separator."""

    separator: str
    rows: dict[int, list[str]]  # by line, from 0; no empty ones
    width: int  # of most rows
    fit: int  # how many rows have that width

    @staticmethod
    def of(lines: list[str], separator: str) -> "_Shape":
        rows = _split(lines, separator)
        widths = Counter(map(len, rows.values()))
        width, fit = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
        if separator == " ":
            padded = sum(row[0].endswith(_SEPARATORS) for row in rows.values()) > len(rows) / 2
            if padded or not any(map(_has_number, rows.values())):
                fit = 0  # these spaces follow another separator, or lie between words
        return _Shape(separator, rows, width, fit if width > 1 else 0)

    def header(self) -> tuple[list[str], int]:
        """The columns' names, and how many lines lie above the data.

        The header is the fullest row without numbers near the top. With none, columns are named
        by their numbers.
        """
        above: dict[int, list[str]] = {}
        data: list[int] = []
        for line, row in self.rows.items():
            if not _has_number(row):
                above[line] = row
            elif len(row) >= self.width and _filled(row) > self.width / 2:
                data.append(line)
            if len(data) == _MOST_NUMBERED_TITLES:
                break
        if not above:
            first = min(data or self.rows, default=0)
            return [str(number + 1) for number in range(self.width)], first
        line = max(above, key=lambda n: (len(above[n]) >= self.width - 1, _filled(above[n])))
        names = above[line]
        names[0] = names[0].removeprefix("#").strip() or names[0]
        while not names[-1] and len(names) > 1:
            names.pop()
        seen: Counter[str] = Counter()
        for index, name in enumerate(names):
            name = name or str(index + 1)
            seen[name] += 1
            names[index] = name + "\0" * (seen[name] - 1)  # pandas wants them unique
        return names, line + 1


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _has_number(row: list[str]) -> bool:
    return any(map(_NUMBER.fullmatch, row))


class _WholeLines(io.TextIOBase):
    """A file without a last line that has no line end and too few cells."""

    def __init__(self, file: IO[str], separator: str, width: int, ends_in_remarks: bool) -> None:
        self._file, self._separator, self._width = file, separator, width
        self._ends_in_remarks, self._lines = ends_in_remarks, 0
        self.was_cut = False
        self.short: list[int] = []  # the other lines with too few cells, from 1

    def read(self, size: int | None = -1) -> str:
        text = self._file.read(size or -1) + self._file.readline(MAX_LINE)
        whole, end, last = text.rpartition("\n")
        if len(last) >= MAX_LINE:
            raise HriError(f"a line may hold at most {MAX_LINE:,} characters")
        self._find_short(whole + end)
        if any(len(row) < self._width for row in _split([last], self._separator).values()):
            self.was_cut = True
            return whole + end
        return text

    def _find_short(self, text: str) -> None:
        count, width = text.count("\n"), self._width
        first, self._lines = self._lines + 1, self._lines + count
        if self._separator == " ":
            if len(text.split()) == count * width:
                return
        elif text.count(self._separator) in (count * (width - 1), count * width):
            return
        self.short += [
            first + line
            for line, row in _split(text.split("\n"), self._separator).items()
            if len(row) < width and not (self._ends_in_remarks and _has_number(row[-1:]))
        ]
