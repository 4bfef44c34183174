"""Turning cells of text into names and numbers."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kronlink._types import Bools, Floats, Ints

Cells: TypeAlias = NDArray[Any]  # Python strings

GAPS = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "?", "-", ".", "–", "—"})
# What a spreadsheet would run. `write_table` puts an apostrophe before it; reading takes it off.
FORMULA = r"'*\s*[=+\-@]"
_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f\u2009](?=\d{3})")
_NUMBER = re.compile(r"[+\-−]?((\d+([.,]\d+)*[.,]?|[.,]\d+)(e[+\-−]?\d+)?|inf(inity)?)", re.I)
_COMMA_NUMBER = re.compile(r"[+\-−]?[\d.]*,\d+(e[+\-−]?\d+)?", re.I)
GUARDED = re.compile(f"'{FORMULA}")
_GROUPED = {
    ".": re.compile(r"[+\-−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+\-−]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def is_gap(cell: str) -> bool:
    """Tell whether a cell stands for a missing value."""
    return cell.lower() in GAPS


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number in any spelling, or a truth value."""
    return bool(_NUMBER.fullmatch(_THOUSANDS_SPACE.sub("", cell))) or cell.lower() in _TRUTHS


def is_value(cell: str) -> bool:
    """Tell whether a cell could stand in a matrix."""
    return is_gap(cell) or is_number(cell)


def is_binary(cell: str) -> bool:
    """Tell whether a cell is 0, 1 or missing."""
    return is_gap(cell) or cell.lower() in _TRUTHS or bool(re.fullmatch(r"[01]([.,]0*)?", cell))


def is_id(cell: str) -> bool:
    """Tell whether a cell is a whole number that could name a node."""
    return cell.isdecimal()


def counts_up(cells: Iterable[str]) -> bool:
    """Tell whether cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    numbers = list(cells)
    return any(numbers == [str(n + base) for n in range(len(numbers))] for base in (0, 1))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return a comma if these cells prove it to be their decimal mark, and otherwise None."""
    marked = [cell for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    comma = any(_COMMA_NUMBER.fullmatch(c) and not _GROUPED["."].fullmatch(c) for c in marked)
    point = any("." in cell and not _GROUPED[","].fullmatch(cell) for cell in marked)
    return "," if comma and not point else None


def as_names(cells: Cells) -> Cells:
    """Return cells without their padding. Equal names come to share one string."""
    codes, names = number_names(cells)
    return names[codes]


def number_names(cells: Cells) -> tuple[Ints, Cells]:
    """Return a number for each cell, and the distinct names that the numbers stand for."""
    codes, distinct = pd.factorize(cells.ravel())
    merged, names = pd.factorize(np.array([as_name(cell) for cell in distinct], dtype=object))
    return merged[codes].reshape(cells.shape), names


def as_name(cell: str) -> str:
    """Return a name in the one spelling of all that look alike: accents, spaces, padding."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ").replace("\u200b", "")
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and GUARDED.match(cell) else cell


def ends_with_total(names: list[str] | None, values: Floats) -> bool:
    """Tell whether the last row is a spreadsheet's total: called so, and the sum of the rest."""
    if not names or not re.fullmatch(r"(grand )?(total|sum)s?:?", names[-1], re.I):
        return False
    sums, last = np.nansum(values[:-1], axis=0), values[-1]
    return bool((np.isclose(sums, last, rtol=1e-3, atol=1e-2) | np.isnan(last)).all())


def refuse_notes(names: Iterable[str], lines: Ints, empty: Bools) -> None:
    """Stop at an `empty` row that may be a note: set apart at the end, or unlike the names."""
    if empty.all() or not empty.any():
        return
    rows = list(names)
    filled = np.flatnonzero(~empty)
    most_words = max(len(rows[at].split()) for at in filled)
    marks = set("".join(rows[at] for at in filled))
    spacing = np.diff(lines[: filled[-1] + 1]).max(initial=1)
    for at in np.flatnonzero(empty):
        apart = at > filled[-1] and lines[at] - lines[at - 1] > spacing
        if apart or len(rows[at].split()) > most_words or set(rows[at]) & (set(":*†=") - marks):
            raise ValueError(
                f"line {lines[at]} has only {rows[at][:60]!r}, which may be a note or a node: "
                "start a note with '# ', or write NA in a cell of a node without values"
            )


def as_numbers(cells: Cells, lines: Ints, decimal: str | None) -> Floats:
    """Return cells as floats, with NaN for gaps. `lines` has the line number of each row."""
    if decimal != ",":
        try:
            return cells.astype(np.float64)
        except ValueError:
            pass  # gaps or other spellings: look at each distinct cell
    codes, distinct = pd.factorize(cells.ravel())
    codes = codes.reshape(cells.shape)
    spellings = [_THOUSANDS_SPACE.sub("", cell.strip()) for cell in distinct]
    decimal = decimal or decimal_mark(spellings)
    values = np.empty(len(distinct))
    for code, cell in enumerate(spellings):
        try:
            values[code] = _number(cell, decimal)
        except ValueError as error:
            line = lines[np.argwhere(codes == code)[0, 0]]
            raise ValueError(f"line {line} has {cell[:60]!r}, {error}") from None
    return np.asarray(values[codes])


def _number(cell: str, decimal: str | None) -> float:
    if is_gap(cell):
        return np.nan
    if not is_number(cell):
        raise ValueError("where a number was expected")
    mark, other = (",", ".") if decimal == "," else (".", ",")
    if other in cell:
        if not _GROUPED[mark].fullmatch(cell):
            raise ValueError(f"but the decimal mark elsewhere is {mark!r}: use one throughout")
        if decimal is None and mark not in cell:
            raise ValueError(
                "whose comma may mark decimals or thousands: say decimal=',' or decimal='.'"
            )
    plain = _TRUTHS.get(cell.lower(), cell).replace(other, "").replace(mark, ".").replace("−", "-")
    if plain.count(".") > 1:
        raise ValueError("where a number was expected")
    return float(plain)
