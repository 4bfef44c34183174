"""Writing tables in which names stay text."""

import gzip
import math
import os
import re
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import pandas as pd

from kronlink._files import atomic_write
from kronlink._text.cells import FORMULA
from kronlink._text.source import FilePath, import_openpyxl

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_NOT_WRITTEN = {".xls", ".ods", ".xlsm", ".json", ".parquet", ".npy", ".npz", ".mtx", ".zip"}
_FORMULA = re.compile(rf"(?![+\-]\d+(\.\d+)?\Z){FORMULA}")


def write_table(frame: pd.DataFrame, path: FilePath | TextIO) -> None:
    """Write a table, so that a spreadsheet never takes a name in it for a formula.

    In CSV and TSV, text that starts with ``=``, ``+``, ``-`` or ``@`` gets an apostrophe before
    it, which kronlink's readers take off again. In xlsx all text is stored as text.

    Parameters
    ----------
    frame : DataFrame
        The table. Its index is written only if it has a name or holds text.
    path : str, path or text stream
        A name that ends in ``.csv`` or ``.xlsx`` picks that format, and a further ``.gz`` packs
        it. Anything else gets tab-separated UTF-8. A file is replaced only once it is whole.
    """
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        titles = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=titles, allow_duplicates=True)
    if not isinstance(path, str | os.PathLike):
        _guarded(frame).to_csv(path, sep="\t", index=False, lineterminator="\n")
        return
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix in _NOT_WRITTEN or name.endswith(".xlsx.gz"):
        raise ValueError(f"cannot write {path}: the name must end in .tsv, .csv or .xlsx")
    with atomic_write(Path(path).expanduser()) as file:
        if suffix == ".xlsx":
            _write_workbook(frame, file)
            return
        sep = "," if suffix == ".csv" else "\t"
        data = _guarded(frame).to_csv(sep=sep, index=False, lineterminator="\n").encode()
        file.write(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)


def _guard(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")  # csv may leave a lone CR unquoted
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _guarded(frame: pd.DataFrame) -> pd.DataFrame:
    guarded = frame.rename(columns=_guard)
    for at, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            guarded.isetitem(at, frame.iloc[:, at].astype(object).map(_guard))
    return guarded


def _write_workbook(frame: pd.DataFrame, file: BinaryIO) -> None:
    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise ValueError(
            f"a worksheet holds {_SHEET_ROWS - 1:,} rows of {_SHEET_COLUMNS:,} columns; "
            f"got {len(frame):,} of {frame.shape[1]:,}: write a .tsv or .csv file"
        )
    openpyxl = import_openpyxl()
    rows = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    illegal = openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE
    for text in {value for row in rows for value in row if isinstance(value, str)}:
        if len(text) > _CELL_CHARACTERS or illegal.search(text):
            raise ValueError(f"a worksheet cannot hold {text[:60]!r}: write a .tsv or .csv file")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if isinstance(value, float) and math.isinf(value):
            value = str(value)
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = openpyxl.cell.WriteOnlyCell(sheet, value)
        text.data_type, text.number_format = "s", "@"
        return text

    for row in rows:
        sheet.append([cell(value) for value in row])
    book.save(file)
