"""Data frames as the sheets of an Excel workbook."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import xlsxwriter

from pmastat.errors import InputError

MAX_ROWS = 1_048_575  # Excel's limits, less the header
MAX_COLUMNS = 16_384
MAX_WIDTH = 70


@dataclass(frozen=True)
class Sheet:
    """One sheet.

    Attributes:
        name: Its tab.
        frame: Its rows.
        percent: The columns that hold proportions.
        frozen_columns: How many columns stay in view when scrolling.
    """

    name: str
    frame: pd.DataFrame
    percent: Collection[str] = ()
    frozen_columns: int = 1


def write_workbook(sheets: Sequence[Sheet], path: Path) -> None:
    """Write numbers as numbers and text as text, never as a formula or a link."""
    for sheet in sheets:
        rows, columns = sheet.frame.shape
        if rows > MAX_ROWS or columns > MAX_COLUMNS:
            raise InputError(
                f"The {sheet.name} table has {rows:,} rows and {columns:,} columns, which is more "
                "than an Excel sheet holds. Write it as .csv."
            )
    with xlsxwriter.Workbook(path, {"nan_inf_to_errors": True}) as workbook:
        for sheet in sheets:
            _write_sheet(workbook, sheet)


def _write_sheet(workbook: xlsxwriter.Workbook, sheet: Sheet) -> None:
    worksheet = workbook.add_worksheet(sheet.name)
    heading = workbook.add_format({"bold": True, "bottom": 1})
    percent = workbook.add_format({"num_format": "0.0%"})
    for position, (name, column) in enumerate(sheet.frame.items()):
        worksheet.write_string(0, position, str(name), heading)
        cells = column.reset_index(drop=True).dropna()
        is_number = column.dtype.kind in "iuf"
        width = 8 if is_number else max((len(str(cell)) for cell in cells), default=0)
        width = min(max(width, len(str(name))) + 3, MAX_WIDTH)
        worksheet.set_column(position, position, width, percent if name in sheet.percent else None)
        for row, cell in zip(cells.index + 1, cells, strict=True):
            if is_number:
                worksheet.write_number(row, position, cell)
            else:
                worksheet.write_string(row, position, str(cell))
    worksheet.freeze_panes(1, sheet.frozen_columns)
