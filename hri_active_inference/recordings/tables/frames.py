"""Small tables, in and out."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from hri_active_inference.errors import HriError

from . import workbook
from .cells import MAYBE_THOUSANDS, SPREADSHEET_TRUTHS, Cells, Header, to_numbers
from .delimited import DelimitedFile
from .text import naming

MAX_CELLS = 20_000_000
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_UNKNOWN = frozenset({"nan", "na", "n/a", "#n/a", "null", "none", "-"})
_SUFFIXES = frozenset({".csv", ".tsv", ".txt", *workbook.SUFFIXES})


def is_table(path: Path) -> bool:
    """Whether it is a file that is named like one."""
    return path.is_file() and not _SUFFIXES.isdisjoint(s.lower() for s in path.suffixes[-2:])


def read_text_table(path: Path | str) -> pd.DataFrame:
    """A user's table, delimited or .xlsx, with every cell as text. An empty one is "".

    Names are in lower case, with underscores for spaces and hyphens. `attrs["lines"]` holds each
    row's line in the file.
    """
    with naming(Path(path)):
        return _with_lines(_cells(DelimitedFile(Path(path))).map(unescape))


def read_table(
    path: Path | str, text: Collection[str] = (), where: Collection[str] = ()
) -> pd.DataFrame:
    """As `read_text_table`, but a column is numbers or truth values if all of its cells are.

    `id`, `*_id`, those in `text` and those with leading zeros stay text. An empty cell is NaN.
    Only rows that meet the conditions in `where` are kept.
    """
    with naming(Path(path)):
        file = DelimitedFile(Path(path))
        cells = _cells(file, where)
        columns = {
            name: _typed(cells[name], file, name in text or name == "id" or name.endswith("_id"))
            for name in cells.columns
        }
    return _with_lines(pd.DataFrame(columns).dropna(how="all"))


def _cells(file: DelimitedFile, where: Collection[str] = ()) -> pd.DataFrame:
    """Indexed by their lines, without empty rows."""
    names = [
        re.sub(r"(?<=\w)[\s-]+(?=\w)", "_", unescape(header).rstrip("\0").lower())
        for header in file.names
    ]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise HriError(f"two columns are named '{repeated[0]}'")
    chunks, size, conditions = [], 0, list(map(Header(file.names).condition, where))
    for chunk in file.read(file.names, file.names):
        chunks.append(chunk[Cells(chunk, file).holds(conditions)])
        if (size := size + chunk.size) > MAX_CELLS:
            raise HriError(f"a table that is not of gaze may have at most {MAX_CELLS:,} cells")
    if where and not any(map(len, chunks)):
        raise HriError(f"no row meets {' and '.join(where)}")
    if file.cut_line:
        raise HriError(f"line {file.cut_line}, the last, is cut off; complete or delete it")
    cells = pd.concat(chunks) if chunks else pd.DataFrame(columns=file.names, dtype=object)
    cells = cells.set_axis(names, axis=1).fillna("").astype(str)
    cells = pd.DataFrame({name: cells[name].str.strip().str.normalize("NFC") for name in names})
    return cells[(cells != "").any(axis=1)]


def _with_lines(frame: pd.DataFrame) -> pd.DataFrame:
    lines = _Lines(frame.index)
    frame = frame.reset_index(drop=True)
    frame.attrs["lines"] = lines
    return frame


def write_table(path: Path | str, frame: pd.DataFrame) -> None:
    """Write CSV in which NaN is an empty cell and no text is a formula."""
    # A lone carriage return, which would begin a new row, is quoted only if lines end with one.
    text = escaped(frame).to_csv(index=False, lineterminator="\r\n")
    Path(path).write_bytes(text.replace("\r\n", "\n").encode())


def escaped(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy(deep=False)
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype(object).map(_escape)
    return safe.rename(columns=_escape)


class _Lines(tuple[int, ...]):
    """pandas copies `attrs` deeply at every step, which would cost more than the step."""

    def __deepcopy__(self, memo: object) -> "_Lines":
        return self


def _escape(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _typed(column: "pd.Series[Any]", file: DelimitedFile, is_text: bool) -> "pd.Series[Any]":
    cells = column[column != ""]
    if not is_text:
        lower = cells.str.lower()
        known = cells[~lower.isin(_UNKNOWN)]
        numbers = to_numbers(known, file.decimal)
        _refuse_unclear_thousands(known, file)
        if numbers.notna().all() and not known.str.match(r"0\d+$").any():
            return numbers.reindex(column.index)
        if lower.isin(SPREADSHEET_TRUTHS).all():
            return lower.map(SPREADSHEET_TRUTHS).reindex(column.index)
    return cells.map(unescape).reindex(column.index)


def _refuse_unclear_thousands(cells: "pd.Series[Any]", file: DelimitedFile) -> None:
    """Where nothing in the file shows that the mark in 1,000 or 1.000 is a decimal point."""
    is_whole = cells.str.fullmatch(r"[-+]?\d{1,3}")
    marked = cells[~is_whole]
    if marked.empty or not marked.str.fullmatch(MAYBE_THOUSANDS.pattern).all():
        return
    mark = marked.iloc[0][-4]
    if mark in file.certain_marks or (mark, file.separator) == (".", ","):
        return
    drops = (cells[is_whole].astype(int).abs() >= 100).any()  # as from 995 to 1,000
    if drops or file.certain_marks or mark == file.separator:
        raise HriError(
            f"line {marked.index[0]}: {cells.name} is '{marked.iloc[0]}', which may have a decimal "
            "mark or a thousands separator; save the numbers without thousands separators, and "
            "with one kind of decimal mark"
        )
