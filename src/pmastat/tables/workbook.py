"""Workbooks and data frames to sheets."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pmastat.errors import InputError
from pmastat.tables.sheet import BLANK, Codes, Sheet, TextPool, Texts, check_size

MAX_WORKBOOK_CELLS = 30_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
UNCALCULATED = "#FORMULA WITHOUT A SAVED VALUE!"
_THOUSANDS_POINT = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


class Workbook:
    """An xlsx, xls or ods file, whose sheets are read when asked for."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
            members = self._archive.infolist() if self._archive else []
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
                    "Save the sheet as CSV, or split it."
                )
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except (CalamineError, zipfile.BadZipFile) as error:
            raise self._unreadable(error) from error
        self._is_ods = any(member.filename == "content.xml" for member in members)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def sheet(self, title: str) -> Sheet:
        name = f"{self._name}, sheet {title}" if len(self.titles) > 1 else self._name
        try:
            cells = self._book.get_sheet_by_name(title, load_merged_cells=not self._is_ods)
        except CalamineError as error:
            raise self._unreadable(error) from error
        check_size(name, cells.total_height + 1, cells.total_width + 1, MAX_WORKBOOK_CELLS)
        rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
        pool = TextPool()
        values = np.fromiter(map(_distinguished, chain.from_iterable(rows)), dtype=object)
        codes = _encode(values, pool).reshape(len(rows), len(rows[0]) if rows else 0)
        for row, column in self._uncalculated(title):
            codes[row : row + 1, column : column + 1] = pool.encode([UNCALCULATED])
        if not self._is_ods:
            _fill_merged_labels(codes, cells, values.reshape(codes.shape))
        typed = (cell for cell in pd.unique(values) if type(cell) is str)
        grouped = frozenset(filter(_THOUSANDS_POINT.fullmatch, map(str.strip, typed)))
        return replace(pool.sheet(name, np.asfortranarray(codes)), typed=grouped)

    def _uncalculated(self, title: str) -> list[tuple[int, int]]:
        """The formulas that a script wrote without their values, which calamine gives as blanks."""
        part = f"xl/worksheets/sheet{self.titles.index(title) + 1}.xml"  # as scripts name them
        if self._archive is None or part not in self._archive.namelist():
            return []
        xml = self._archive.read(part)
        if b"</f>" not in xml:
            return []
        from xlsxwriter.utility import xl_cell_to_rowcol  # slow to load, so only for formulas

        return [xl_cell_to_rowcol(address.decode()) for address in _BARE_FORMULA.findall(xml)]

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(
            f"{self._name} cannot be opened as a workbook ({error}). Copy the table into a new "
            "workbook without a password, or save it as CSV."
        )


def frame_sheet(name: str, frame: pd.DataFrame) -> Sheet:
    """A data frame as it would be saved: the header, then its rows, numbered from 0."""
    check_size(name, *frame.shape)
    index = frame.index
    is_position = index.names == [None] and index.equals(pd.RangeIndex(len(index)))
    levels = [] if is_position else range(index.nlevels)
    pool = TextPool()
    columns = [_encode(index.get_level_values(level), pool) for level in levels]
    columns += [_encode(column, pool) for _, column in frame.items()]

    # A level with one label, as pivot_table leaves, says nothing about the columns.
    labels = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels)]
    labels = [level for level in labels if level.nunique() > 1] or labels[-1:]
    corner = [index.names[level] for level in levels]
    if len(labels) == 1:
        header = [[*corner, *labels[0]]]
    else:
        header = [[*[level.name for _ in corner], *level] for level in labels]
    top = np.array([pool.encode(map(_as_text, row)) for row in header], dtype=np.int32)
    body = np.array(columns, dtype=np.int32).reshape(len(columns), len(frame))
    return pool.sheet(name, np.hstack([top.T, body]).T, first_row=-len(header))


def _encode(values: "Texts | pd.Index | pd.Series", pool: TextPool) -> Codes:
    index, distinct = pd.factorize(values)
    # The index of a missing value is -1, which picks the added blank.
    codes: Codes = pool.encode([*map(_as_text, distinct.tolist()), ""])[index]
    return codes


def _distinguished(cell: object) -> object:
    """The cell, as text if it would otherwise pass for a number or a blank."""
    if type(cell) is CellError:
        return cell.value
    return str(cell).upper() if type(cell) is bool else cell


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _fill_merged_labels(codes: Codes, cells: CalamineSheet, values: Texts) -> None:
    """Repeat a merged label over its cells. Merged titles and numbers stay in their first cell."""
    for (top, left), (bottom, right) in cells.merged_cell_ranges:
        if top >= codes.shape[0] or left >= codes.shape[1] or isinstance(values[top, left], float):
            continue
        if np.count_nonzero(codes[top] != BLANK) > 1:
            codes[top : bottom + 1, left : right + 1] = codes[top, left]
