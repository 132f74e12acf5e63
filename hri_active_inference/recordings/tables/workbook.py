"""An Excel workbook's sheet as delimited text, so that it is read like any other table."""

import csv
import io
import zipfile
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from hri_active_inference.errors import HriError

from .text import refuse_expansion

SUFFIXES = (".xlsx", ".xlsm")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def sheet_text(path: Path) -> tuple[bytes, list[str]]:
    """The first visible sheet that holds a table, as tab-separated UTF-8; and any notes."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with zipfile.ZipFile(path) as parts:
            refuse_expansion(path.stat().st_size, sum(part.file_size for part in parts.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(map(book.get_sheet_by_name, names))
            text = io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="")
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            writer.writerows(
                map(_spelt, row) if row.count("") < len(row) else () for row in sheet.iter_rows()
            )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise HriError(f"it is not a readable .xlsx workbook ({error})") from None
    text.flush()
    notes = [f"of its sheets, '{sheet.name}' is read"] if len(names) > 1 else []
    return content.getvalue(), notes


def _first_table(sheets: Iterable[Any]) -> Any:
    """A sheet of one row or column is a note, unless there is no other."""
    notes = []
    for sheet in sheets:
        if min(sheet.height, sheet.width) > 1:
            return sheet
        notes += [sheet] if sheet.height else []
    if not notes:
        raise HriError("it is empty")
    return notes[0]


def _spelt(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell.isoformat() if isinstance(cell, date) else cell
