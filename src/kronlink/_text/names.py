"""Names that are kept in a file or list of their own."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from kronlink._text.cells import Cells, as_names, is_id
from kronlink._text.source import FilePath, about, as_text, read_bytes
from kronlink._text.titles import is_plain_title

NamesLike: TypeAlias = FilePath | Iterable[Any] | None


@dataclass(frozen=True)
class NameList:
    """Names in order, with the ids that they stand for if those were given."""

    names: list[str]
    ids: list[str] | None = None

    def label(self, own: list[str] | None, size: int, what: str) -> list[str]:
        """Return names for the rows or columns of a matrix, which may have its `own` ids."""
        if own is not None and own != self.names:
            return list(self.translate(np.array(own, dtype=object), None))
        if len(self.names) != size:
            raise ValueError(f"there are {size:,} {what}, but {len(self.names):,} names for them")
        return self.in_order()

    def in_order(self) -> list[str]:
        """Return the names by position: as listed, or by their ids if these count from 0 or 1."""
        if self.ids and all(map(is_id, self.ids)):
            positions = np.array([int(number) for number in self.ids])
            if positions.min() <= 1 and np.ptp(positions) == len(positions) - 1:
                return [self.names[at] for at in np.argsort(positions)]
        return self.names

    def translate(self, ids: Cells, index_base: int | None) -> Cells:
        """Return the name of each id."""
        codes, distinct = pd.factorize(ids)
        known = self.ids or self._positions(set(distinct), index_base)
        found = pd.Index(known, dtype=object).get_indexer(pd.Index(distinct, dtype=object))
        if (missing := distinct[found < 0]).size:
            raise ValueError(
                f"{len(missing):,} ids have no name, such as {list(missing[:3])}; "
                f"the names are for ids such as {known[:3]}"
            )
        names = np.array(self.names, dtype=object)[found]
        _require_distinct(names, "name", "would merge different ids")
        return np.asarray(names[codes])

    def _positions(self, ids: set[str], index_base: int | None) -> list[str]:
        size = len(self.names)
        if not all(map(is_id, ids)):
            raise ValueError(
                "a plain list of names needs ids that are positions in it: "
                "give rows of an id, a tab and a name"
            )
        if index_base is None:
            if "0" not in ids and str(size) not in ids:
                raise ValueError(
                    f"the ids may count the {size:,} names from 0 or from 1: "
                    "say index_base=0 or index_base=1"
                )
            index_base = int("0" not in ids)
        return [str(position + index_base) for position in range(size)]


def read_names(path: FilePath, *, header: bool | None = None, encoding: str = "utf-8") -> list[str]:
    """Read node names: one a line, or rows of an id and a name.

    Parameters
    ----------
    path : str or path
        A text file, which may be packed with gzip, or a workbook with one sheet.
    header : bool, optional
        Whether the first line is a title. By default only a usual title, such as ``name``, is.
    encoding : str, default "utf-8"
        The encoding of a text file.

    Returns
    -------
    list of str
        The names, in the order of the file, or of their ids if these count from 0 or 1.
    """
    return read_name_list(path, header, encoding).in_order()


def load_names(given: NamesLike, encoding: str) -> NameList | None:
    """Take names from a file, a list, or a dict from ids to names."""
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        return read_name_list(given, None, encoding)
    if isinstance(given, Mapping):
        return NameList(list(map(str, given.values())), list(map(str, given)))
    return NameList(list(map(str, given)))


def read_name_list(path: FilePath, header: bool | None = None, encoding: str = "utf-8") -> NameList:
    """Read a file of names, and keep any ids in it. See `read_names`."""
    with about(path):
        text = as_text(read_bytes(path), encoding)
        lines = [line.strip(" ").rstrip("\t,;") for line in text.split("\n")]
        lines = [line for line in lines if line.strip() and not re.match(r"#+(\s|$)", line)]
        if not lines:
            raise ValueError("the file has no names")
        if header is not False and _starts_with_made_up_title(lines):
            lines, header = lines[1:], False
        rows = _split(lines)
        if header is None:
            header = _has_header(rows)
        columns = [as_names(np.array(c, dtype=object)) for c in zip(*rows[header:], strict=True)]
        if not columns:
            raise ValueError("the file has a title but no names")
        if len(columns) == 1:
            return NameList(list(columns[0]))
        _require_distinct(columns[0], "id", "may have only one name")
        return NameList(list(columns[1]), list(columns[0]))


def _starts_with_made_up_title(lines: list[str]) -> bool:
    """Tell whether R or pandas wrote its own title above a list that had none."""
    if lines[0] == "0":
        return len(lines) > 1 and not any(map(is_id, lines[1:]))
    return len(lines) > 1 and lines[0] in ('"x"', '"V1"') and lines[1] not in ('"y"', '"V2"')


def _split(lines: list[str]) -> list[list[str]]:
    """Split lines into an id and a name, if all of them have that form."""
    for sep in "\t;,":
        if all(sep in line for line in lines):
            rows = [_cells(line, sep) for line in lines]
            if min(map(len, rows)) > 1 and (sep == "\t" or len(set(map(len, rows))) == 1):
                return [row[:2] for row in rows]
    rows = [line.split(maxsplit=1) for line in lines]
    numbered = [_unquoted(row[0]) for row in rows[1:] or rows]
    if all(len(row) == 2 for row in rows) and all(map(is_id, numbered)):
        return [list(map(_unquoted, row)) for row in rows]
    return [[_unquoted(line)] for line in lines]


def _cells(line: str, sep: str) -> list[str]:
    if line.count('"') % 2:
        return line.split(sep)
    return next(csv.reader([line], delimiter=sep, skipinitialspace=True))


def _unquoted(name: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', name.strip())
    return quoted[1].replace('""', '"') if quoted else name


def _has_header(rows: list[list[str]]) -> bool:
    first = [cell.strip() for cell in rows[0]]
    if len(rows) == 1:
        return False
    if len(first) == 2 and all(is_id(row[0].strip()) for row in rows[1:]):
        return not is_id(first[0])
    return all(map(is_plain_title, first))


def _require_distinct(values: Iterable[str], what: str, why: str) -> None:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"a repeated {what} {why}: {repeated[:3]} ({len(repeated):,} in all)")
