"""Tables that are matrices: telling them from edge lists, and finding their names."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import scipy.sparse

from kronlink._memory import require_memory
from kronlink._text.cells import (
    as_names,
    as_numbers,
    counts_up,
    ends_with_total,
    is_binary,
    is_gap,
    is_id,
    is_number,
    is_value,
    refuse_notes,
)
from kronlink._text.names import NameList
from kronlink._text.source import TOO_BIG
from kronlink._text.titles import is_plain_title, is_title_row
from kronlink._types import Matrix
from kronlink.io.table import Table, filled_rows
from kronlink.network import Edges

_JUDGED_COLUMNS = 50


@dataclass
class Grid:
    """A matrix, with the names that its file has for the rows and the columns."""

    values: Matrix
    rows: list[str] | None = None
    cols: list[str] | None = None

    def labelled(self, rows: NameList | None, cols: NameList | None, *, one_set: bool) -> Matrix:
        """Return a DataFrame, `Edges` for named sparse values, or bare values without names."""
        values = self.values
        row_names = rows.label(self.rows, values.shape[0], "rows") if rows else self.rows
        col_names = cols.label(self.cols, values.shape[1], "columns") if cols else self.cols
        if row_names is None and col_names is None:
            return values
        if values.ndim != 2:
            raise ValueError("names cannot be put on an array with 3 axes: give them to Network")
        if scipy.sparse.issparse(values) and row_names and col_names and (values.data != 1).any():
            # A dense table would make a measured 0 of every pair that the file leaves out.
            entries = values.tocoo()
            ends = (
                np.array(row_names, object)[entries.row],
                np.array(col_names, object)[entries.col],
            )
            table = pd.DataFrame({"source": ends[0], "target": ends[1], "weight": entries.data})
            return Edges(table, source="source", target="target", weight="weight")
        if scipy.sparse.issparse(values):
            way_out = "read it without names, and give those to Network"
            require_memory(8 * values.shape[0] * values.shape[1], "a labelled matrix", way_out)
            values = values.toarray()
        if row_names is None or col_names is None:
            square = values.shape[0] == values.shape[1]
            if not (square and (one_set or np.array_equal(values, values.T, equal_nan=True))):
                raise ValueError(
                    "the columns have names but the rows have none: give row_names="
                    if row_names is None
                    else "the rows have names but the columns have none: give col_names=, "
                    "or header=True if the first row has them"
                )
            row_names = col_names = row_names or col_names
        return pd.DataFrame(values, index=row_names, columns=col_names)


def find_layout(table: Table, *, similarity: bool) -> str:
    """Tell from the first rows whether a table is ``"edges"`` or a ``"matrix"``."""
    rows = [row[table.first_names() :] for row in table.rows]
    first, body, width = rows[0], rows[1:] or rows, len(rows[0])
    inner = [cell for row in body for cell in row[1:_JUDGED_COLUMNS]]
    names, second = [row[0] for row in body], [row[min(1, width - 1)] for row in body]
    if width < 2 or 2 * sum(map(is_value, second)) <= len(second):
        return "edges"
    if first[1] in names and not is_value(first[1]) and len(set(names)) == len(names):
        return "matrix"
    titled = is_title_row(first[:3]) and not any(cell[-1:] == "3" for cell in first)
    if [cell.lower() for cell in first[:2]] == ["source", "target"]:
        return "edges"
    if titled and all(map(is_id, second)) and not (width > 2 and all(map(is_binary, inner))):
        return "edges"
    if not first[0]:
        ends = [cell for row in body for cell in row[1:3]]
        listed = counts_up(names) and 2 < width <= 4 and len(body) >= width
        ids = all(map(is_id, ends)) and not all(map(is_binary, ends))
        if ids and listed:
            return "edges"
        rest = [cell for row in body for cell in row[3:_JUDGED_COLUMNS]]
        counts = width > 4 and all(map(is_id, rest)) and not all(map(is_binary, rest))
        if ids and table.numbered and all(map(is_id, names)) and width > 2 and not counts:
            raise _unclear(width, table.numbered)  # a sorted or filtered table keeps its old index
        return "matrix"
    if width > 2 and all(map(is_binary, inner)):
        return "edges" if width == 3 and _repeats_names(names) else "matrix"
    if not all(map(is_id, second)) or not all(is_id(n) or not is_number(n) for n in names):
        return "matrix" if len(set(names)) == len(names) or all(map(is_value, names)) else "edges"
    if _repeats_names(names) or any(not all(map(is_value, c)) for c in _columns(body)[2:4]):
        return "edges" if width <= 4 or _repeats_names(names) else "matrix"
    square = len(rows) == width
    if width == 2:
        return (
            "matrix"
            if square and (similarity or all(map(is_binary, [*first, *body[0]])))
            else "edges"
        )
    if square and (similarity or width > 4) and _columns(rows)[0] == first:
        return "matrix"
    numbered = all(map(is_id, names))
    if width == 3 and not square and (numbered or all(map(is_value, first[1:]))):
        return "edges"
    if similarity and numbered and len(rows) >= width > 3 and not all(map(is_binary, second)):
        raise _unclear(width, int(all(is_id(row[2]) for row in body)))
    if width > 4 or (similarity and width > 3) or (not numbered and not is_value(first[1])):
        return "matrix"
    if width == 3 and all(map(is_binary, _columns(body)[2])):
        return "edges"
    raise _unclear(width, int(width > 3 and counts_up(names) and len(names) > 2))


def _unclear(width: int, source: int) -> ValueError:
    return ValueError(
        f"these {width} columns of numbers may be a matrix or an edge list: say layout='matrix', "
        f"or name the columns, as in source={source}, target={source + 1}"
    )


def read_grid(table: Table, header: bool | None) -> Grid:
    """Read a table as a matrix, with or without names along its edges."""
    skip = table.first_names()
    rows = [row[skip:] for row in table.rows]
    if header is None:
        header = skip > 0 or _has_header(rows)
    named = skip > 0 or _has_row_names(rows, header)
    start = skip + named
    names, blocks, places, empty, cells_read = [], [], [], [], 0
    for lines, cells in islice(table.blocks(whole_rows=True), header, None):
        cells_read += cells.size
        require_memory(16 * cells_read, "the matrix", TOO_BIG)
        if named:
            names += list(as_names(cells[:, skip]))
            if "" in names:
                raise ValueError(f"line {lines[names.index('') - len(names)]} has no row name")
        places.append(lines)
        empty.append(~filled_rows(cells[:, start:]))
        blocks.append(as_numbers(cells[:, start:], lines, table.decimal))
    if not cells_read or table.width == start:
        raise ValueError("the file has names but no values")
    cols = list(as_names(np.array(rows[0][named:], dtype=object))) if header else None
    if cols and "" in cols:
        raise ValueError(f"column {cols.index('') + start} (from 0) has no name in the header")
    if named:
        refuse_notes(names, np.concatenate(places), np.concatenate(empty))
    values = np.concatenate(blocks)
    if ends_with_total(names, values):
        names, values = names[:-1], values[:-1]
    if cols and ends_with_total(cols, values.T):
        cols, values = cols[:-1], values[:, :-1]
    if cols == [f"V{at + 1}" for at in range(values.shape[1])] and counts_up(names):
        return Grid(values)  # what R writes for a matrix that has no names
    return Grid(values, names if named else None, cols)


def mirror_triangle(values: Matrix) -> Matrix:
    """Fill in a square matrix of which one triangle was left blank."""
    if scipy.sparse.issparse(values) or values.shape != values.shape[::-1] or values.ndim != 2:
        return values
    gaps = np.isnan(values)
    if gaps.any() and any(
        side[np.tri(len(gaps), k=-1, dtype=bool)].all() for side in (gaps, gaps.T)
    ):
        return np.where(gaps, values.T, values)
    return values


def _columns(rows: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*rows, strict=True)]


def _repeats_names(names: list[str]) -> bool:
    return len(set(names)) < len(names) and not all(map(is_value, names))


def _distinct_ids(cells: list[str]) -> bool:
    return all(map(is_id, cells)) and len(set(cells)) == len(cells)


def _unlike_values(edge: list[str], rows: list[list[str]]) -> bool:
    """Tell whether the numbers along an edge of a matrix must be ids, given those within."""
    inner = [cell for row in rows[1:] for cell in row[1:_JUDGED_COLUMNS]]
    if not _distinct_ids(edge) or all(map(is_binary, edge)):
        return False
    fractions = (is_binary(cell) or cell.lstrip("-").startswith(("0.", "0,")) for cell in inner)
    return all(fractions) or any(len(cell) > 1 and cell.startswith("0") for cell in edge)


def _has_header(rows: list[list[str]]) -> bool:
    corner, *top = rows[0]
    side = [row[0] for row in rows[1:]]
    if 2 * sum(map(is_value, top)) <= len(top) and not all(map(is_value, top)):
        return True
    if not side or not _distinct_ids(top):
        return (
            not corner
            and all(top)
            and len(set(top)) == len(top)
            and not is_value(side[0] if side else "")
        )
    if not corner or _unlike_values(top, rows) or (len(top) > 2 and top[: len(side)] == side):
        return True
    if is_value(corner):
        return False
    return all(map(is_value, side)) or is_plain_title(corner)


def _has_row_names(rows: list[list[str]], header: bool) -> bool:
    corner, *top = rows[0]
    side = [row[0] for row in rows[header:]]
    if 2 * sum(map(is_value, side)) <= len(side) and not all(map(is_value, side)):
        return True
    if not header:
        return False
    if is_gap(corner) or top[: len(side)] == side or _unlike_values(side, rows):
        return True
    if len(set(side)) < len(side) or all(map(is_binary, side)) or is_value(corner):
        return False
    return is_plain_title(corner) or (_distinct_ids(side) and all(map(is_id, top)))
