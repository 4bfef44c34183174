"""Tables that list pairs of nodes: which column is what."""

import re
from typing import TypeAlias

import numpy as np
import pandas as pd

from kronlink._text.cells import (
    Cells,
    as_names,
    as_numbers,
    counts_up,
    is_binary,
    is_id,
    is_number,
    is_value,
    number_names,
)
from kronlink._text.titles import is_title_row, starts_with_titles, words
from kronlink._types import Floats
from kronlink.io.table import Table

Column: TypeAlias = str | int | None

_END_TITLES = [("source", "target"), ("from", "to"), ("head", "tail"), ("subject", "object")]
_TYPE_WORDS = {"type", "relation", "predicate", "layer"}
_LABEL_WORDS = {"label", "class", "y", "interaction", "interacts", "link", "linked", "active"}
_MITAB_COLUMNS = 15
_MITAB_NEGATIVE = 35


class EdgeList:
    """The rows of a table, with `roles` giving the position of its source, target and so on."""

    def __init__(self, table: Table, header: bool | None, given: dict[str, Column]) -> None:
        if table.width < 2:
            raise ValueError(
                f"expected at least 2 columns; got 1, starting with {table.rows[0][0][:60]!r}. "
                "If there are more, name the separator with sep="
            )
        self._table = table
        self.mitab = is_mitab(table)
        self._lines, self._cells = table.read()
        given = {role: column for role, column in given.items() if column is not None}
        titles = table.rows[0]
        by_title = [c for c in given.values() if isinstance(c, str) and not c.isdecimal()]
        commented = table.commented_titles()
        if by_title and commented and {*by_title} <= {*commented} - {*titles}:
            titles, header = commented, False
        elif by_title and header is False:
            raise ValueError(f"with header=False, give columns by position; got {by_title[0]!r}")
        elif by_title or (header is None and table.numbered):
            header = True
        self.roles = {role: find_column(role, column, titles) for role, column in given.items()}
        if len(set(self.roles.values())) < len(self.roles):
            raise ValueError(f"each column can have only one use; got {given}")
        self.chosen = "source" in given and "target" in given
        self._find_ends(titles, header)
        ends = [self.roles["source"], self.roles["target"]]
        # Whole numbers stand in for the ends: comparing millions of strings is what takes time.
        self._ends, self._nodes = number_names(self._cells[:, ends])
        if header is None:
            others = [self._cells[:, at] for at in range(table.width) if at not in ends]
            header = self.mitab and ":" not in "".join(titles[:_MITAB_COLUMNS])
            header = header or starts_with_titles(self._ends, self._nodes, others)
        self.titles = titles if header or titles is commented else [""] * table.width
        if header:  # every copy of it, in case several files were joined
            differs = (self._ends != self._ends[0]).any(axis=1)
            keep = slice(1, None) if differs[1:].all() else differs
            self._lines, self._cells = self._lines[keep], self._cells[keep]
            self._ends = self._ends[keep]
        if not len(self._lines):
            raise ValueError("the file has a header but no rows")

    def spare(self) -> list[int]:
        """Return the columns that hold something and have no role."""
        return [
            at
            for at in range(self._table.numbered, self._table.width)
            if at not in self.roles.values() and (self._cells[:, at] != "").any()
        ]

    def names(self, role: str) -> Cells:
        """Return a column of names."""
        if role == "type":
            codes, names = number_names(self._cells[:, self.roles[role]])
        else:
            codes, names = self._ends[:, int(role == "target")], self._nodes
        if (empty := (names == "")[codes]).any():
            raise ValueError(
                f"line {self._lines[empty][0]} has no {role}, when split with "
                f"sep={self._table.sep!r}. Start notes with '# '"
            )
        return names[codes]

    def numbers(self, at: int) -> Floats:
        """Return a column of numbers."""
        return as_numbers(self._cells[:, at], self._lines, self._table.decimal)

    def is_numeric(self, at: int) -> bool:
        """Tell whether most of a column is numbers, so that any text in it is a slip."""
        sample = [cell for cell in self._sample(at) if is_number(cell) or not is_value(cell)]
        return 2 * sum(map(is_number, sample)) > len(sample)

    def frame(self) -> pd.DataFrame:
        """Return the columns that have a role, each under the name of its role."""
        columns = {r: self.names(r) for r in ("source", "target", "type") if r in self.roles}
        values = {r: self.numbers(self.roles[r]) for r in ("label", "weight") if r in self.roles}
        return pd.DataFrame(columns | values)

    def find_values(self) -> None:
        """Give a role to a column of labels or weights, or ask what the spare columns are."""
        spare = self.spare()
        if "label" in self.roles or "weight" in self.roles:
            if self.chosen or not spare:
                return
        elif self.chosen:
            # Choosing the ends leaves the rest out, but not labels: non-links would become links.
            labels = [at for at in spare if len(spare) == 1 or self._titled(at, _LABEL_WORDS)]
            labels = [at for at in labels if all(map(is_binary, self._sample(at)))]
            if len(labels) == 1 and not self._titled(labels[0], _TYPE_WORDS):
                self._take_values(labels[0], "label")
            return
        elif (
            len(spare) == 1
            and self.is_numeric(spare[0])
            and not self._titled(spare[0], _TYPE_WORDS)
            and not self._may_be_shifted(spare[0])
        ):
            self._take_values(spare[0], "label", "weight")
            return
        if spare:
            raise self._unclear(spare)

    def find_types(self) -> None:
        """Take a spare column of text, or one with a fitting title, as the link types."""
        spare = self.spare()
        types = [at for at in spare if self._titled(at, _TYPE_WORDS)]
        types = types or [at for at in spare if not self.is_numeric(at)]
        if len(types) > 1:
            raise self._unclear(types)
        if types:
            self.roles["type"] = types[0]

    def _unclear(self, spare: list[int]) -> ValueError:
        """Return the error for columns whose use cannot be told."""
        shown = [repr(title) if title else str(at) for at, title in enumerate(self.titles)]
        ends = f"source={shown[self.roles['source']]}, target={shown[self.roles['target']]}"
        if self._table.width > 3 and not self.chosen and self._sources_count_rows():
            ends = f"source={shown[1]}, target={shown[2]} if the first column only numbers the rows"
        example = [cell.strip()[:30] for cell in self._cells[0, :6]]
        if self._table.width == 3 and self._may_be_shifted(spare[0]):
            advice = (
                f"say source={shown[1]}, target={shown[2]} if the first column only numbers the "
                f"rows, or else weight={shown[spare[0]]}"
            )
        elif self._table.width == 3 and len(self.roles) == 2:
            triples = f"type={shown[1]} for rows of head, relation and tail, " * (spare != [1])
            advice = (
                f"say type={shown[spare[0]]} if it holds link types, {triples}"
                f"or {ends} to leave it out"
            )
        else:
            advice = f"name the columns to use, as in {ends}, and any of type=, label= and weight="
        return ValueError(f"the use of column {shown[spare[0]]} in {example} is unclear: {advice}")

    def mitab_labels(self) -> Floats | None:
        """Return 0 for the rows that PSI-MITAB marks as negative, if there are any."""
        if self._table.width <= _MITAB_NEGATIVE:
            return None
        negative = np.isin(as_names(self._cells[:, _MITAB_NEGATIVE]), ["true", "True", "TRUE"])
        return (~negative).astype(np.float64) if negative.any() else None

    def _take_values(self, at: int, binary: str, other: str | None = None) -> None:
        values = self.numbers(at)
        if not (values == 1).all():
            role = binary if np.isin(values[~np.isnan(values)], (0, 1)).all() else other
            if role:
                self.roles[role] = at

    def _find_ends(self, titles: list[str], header: bool | None) -> None:
        free = [at for at in range(len(titles)) if at not in self.roles.values()]
        while len(free) > 2 and free[0] < self._table.numbered:
            free = free[1:]
        if header or (header is None and is_title_row(titles)):
            lowered = [title.lower() for title in titles]
            for pair in _END_TITLES:
                if all(title in lowered and lowered.index(title) in free for title in pair):
                    free = [lowered.index(title) for title in pair]
        for role in ("source", "target"):
            if role not in self.roles:
                if not free:
                    raise ValueError(f"there is no column left to be the {role}")
                self.roles[role] = free.pop(0)

    def refuse_row_numbers(self) -> None:
        """Ask for the ends if the sources count the rows and a spare column could hold nodes."""
        if (
            not self.chosen
            and any(self._may_be_shifted(at) or not self.is_numeric(at) for at in self.spare())
            and self._sources_count_rows()
        ):
            raise ValueError(
                "the first column may only number the rows: name the ends with source= and target="
            )

    def _may_be_shifted(self, at: int) -> bool:
        """Tell whether rows of source, target and value may be rows of a number and two ids."""
        values = self._sample(at)
        ids = all(map(is_id, values)) and not all(map(is_binary, values))
        return ids and self._sources_count_rows()

    def _sources_count_rows(self) -> bool:
        return len(self._lines) > 2 and counts_up(self.names("source")[:1000])

    def _titled(self, at: int, wanted: set[str]) -> bool:
        return bool(wanted.intersection(words(self.titles[at])))

    def _sample(self, at: int) -> list[str]:
        return [cell.strip() for cell in self._cells[:: max(1, len(self._cells) // 1000), at]]


def is_mitab(table: Table) -> bool:
    """Tell whether a table is PSI-MITAB: 15 columns or more, with terms of its vocabulary."""
    if table.width < _MITAB_COLUMNS:
        return False
    return bool(re.search(r"MI:\d{4}|taxid:", " ".join(table.rows[-1][6:13])))


def find_column(option: str, column: Column, titles: list[str]) -> int:
    """Return the position of a column that is given by its title or position."""
    if isinstance(column, bool) or not isinstance(column, str | int | np.integer):
        raise TypeError(f"{option} must be a column's title or position; got {column!r}")
    if isinstance(column, str) and not column.isdecimal():
        for fold in (str, str.casefold):
            found = [at for at, title in enumerate(titles) if fold(title) == fold(column.strip())]
            if len(found) > 1:
                raise ValueError(f"{option}={column!r} fits the columns {found}: give a position")
            if found:
                return found[0]
    if str(column).isdecimal() and int(column) < len(titles):
        return int(column)
    raise ValueError(
        f"{option} must be one of the titles {titles[:20]} or a position from 0 to "
        f"{len(titles) - 1}; got {column!r}"
    )
