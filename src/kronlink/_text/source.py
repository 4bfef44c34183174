"""Getting the bytes or the text out of a file, whatever it is packed in."""

import codecs
import csv
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from kronlink._memory import require_memory
from kronlink._text.cells import GUARDED

FilePath: TypeAlias = str | os.PathLike[str]

ZIP_MAGIC = b"PK\x03\x04"
TOO_BIG = "check that the file is the one you meant, or use a machine with more memory"
# Parsing holds the bytes, the text and a Python string for each name at the same time.
_BYTES_PER_TEXT_BYTE = 8
_BYTES_PER_SHEET_CELL = 64
# Tables pack 3 to 10 times, a matrix of zeros some hundreds. Deflate's own limit is about 1,030.
_MOST_DEFLATE_RATIO = 1030
_OTHER_FORMATS = {
    b"MATLAB": "a MATLAB file: load it with scipy.io.loadmat",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file: save it as xlsx or CSV",
    b"\x89HDF": "an HDF5 file: export the table as CSV, or the array as npy",
    b"PAR1": "a Parquet file: load it with pandas.read_parquet",
    b"\xfd7zXZ": "packed with xz: unpack it first",
    b"BZh91AY": "packed with bzip2: unpack it first",
}


@contextmanager
def about(path: FilePath) -> Iterator[None]:
    """Put the file's name before every complaint about its content."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, csv.Error) as error:
        raise ValueError(f"{path}: the file is damaged or cut short ({error})") from error
    except MemoryError as error:
        raise MemoryError(f"{path}: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error.__cause__


def read_bytes(path: FilePath) -> bytes:
    """Return a file's content, unpacked if it is gzip. It is opened once, so a pipe works."""
    file = Path(path).expanduser()
    require_memory(file.stat().st_size, "reading the file", TOO_BIG)
    data = file.read_bytes()
    if not data.startswith(b"\x1f\x8b"):
        return data
    # The trailer gives the size modulo 4 GiB, and in a damaged file anything at all: it serves
    # for a quick refusal, and the running count is what holds.
    declared = int.from_bytes(data[-4:], "little")
    if 100 * len(data) < declared <= _MOST_DEFLATE_RATIO * len(data):
        require_memory(declared * _BYTES_PER_TEXT_BYTE, "the unpacked file", TOO_BIG)
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(data)) as stream:
        while unpacked.write(stream.read(1 << 24)):
            require_memory(unpacked.tell() * _BYTES_PER_TEXT_BYTE, "the unpacked file", TOO_BIG)
    return unpacked.getvalue()


def as_text(data: bytes, encoding: str, sheet: str | int | None = None) -> str:
    """Return the text of a file with plain line ends. A worksheet comes tab-separated."""
    if data.startswith(ZIP_MAGIC):
        return _sheet_text(data, sheet)
    if sheet is not None:
        raise ValueError(f"sheet={sheet!r} was given, but this is no xlsx workbook")
    for magic, what in _OTHER_FORMATS.items():
        if data.startswith(magic) and b"\0" in data[:4096]:
            raise ValueError(f"this is {what}")
    require_memory(len(data) * _BYTES_PER_TEXT_BYTE, "reading the text", TOO_BIG)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and encoding == "utf-8":
        encoding = "utf-16"  # Excel's "Unicode Text", and PowerShell's redirection
    advice = "name its encoding, such as encoding='cp1252' or encoding='utf-16'"
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except LookupError:
        raise ValueError(f"encoding must name a text encoding; got {encoding!r}") from None
    except UnicodeError as error:
        raise ValueError(f"this is not {encoding} text ({error}): {advice}") from None
    if "\0" in text:
        raise ValueError(f"there are zero bytes in it: if it is a text file, {advice}")
    return text.replace("\ufeff", "")  # joined files have a byte order mark in the middle too


def open_zip(data: bytes, bytes_per_byte: int = 1) -> zipfile.ZipFile:
    """Open a zip archive, if what it holds fits in memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    require_memory(size * bytes_per_byte, "the unpacked file", TOO_BIG)
    return archive


def import_openpyxl() -> ModuleType:
    """Return openpyxl, or say how to get it."""
    try:
        import openpyxl
    except ImportError:
        raise ImportError("xlsx files need openpyxl: pip install 'kronlink[excel]'") from None
    module: ModuleType = openpyxl
    return module


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """Report whatever a format's parser raises on bad content, which no parser documents."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"this is no valid {kind} file ({error})") from error


def _sheet_text(data: bytes, sheet: str | int | None) -> str:
    if "xl/workbook.xml" not in open_zip(data, _BYTES_PER_TEXT_BYTE).namelist():
        raise ValueError("this is a zip archive, but no xlsx workbook: unpack it or save as xlsx")
    openpyxl = import_openpyxl()
    with damaged("xlsx"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for page in book.worksheets:
            page.reset_dimensions()  # the stated size is often wrong, either way
        filled = [
            page.title
            for page in book.worksheets
            if page.sheet_state == "visible" and any(set(row) - {None} for row in page.values)
        ]
    titles = [page.title for page in book.worksheets]
    if sheet is None:
        if len(filled) > 1:
            raise ValueError(f"it has the sheets {filled}: choose one, as in sheet={filled[0]!r}")
        sheet = filled[0] if filled else 0
    if sheet not in titles and str(sheet) not in map(str, range(len(titles))):
        raise ValueError(f"sheet must be one of {titles} or a position from 0; got {sheet!r}")
    page = book[sheet] if sheet in titles else book.worksheets[int(sheet)]
    rows, width = [], 0
    with damaged("xlsx"):
        for row in page.values:
            rows.append(["" if cell is None else cell for cell in row])
            width = max(width, len(row))
            require_memory(len(rows) * max(width, 1) * _BYTES_PER_SHEET_CELL, "the sheet", TOO_BIG)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        cells = [str(cell).replace("\r", " ").replace("\n", " ") for cell in row]
        # An apostrophe in a worksheet is the name's own, so it must outlast `as_names`.
        cells = [f"'{cell}" if GUARDED.match(cell) else cell for cell in cells]
        writer.writerow(cells + [""] * (width - len(row)) if any(cells) else [])
    return text.getvalue()
