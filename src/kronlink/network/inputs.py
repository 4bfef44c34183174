"""Wrappers that say what a table holds, where its type alone does not."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kronlink._checks import check_choice, check_count

METRICS = ("cosine", "inner", "rbf", "tanimoto", "gower")
UNLISTED = (None, "nonlink", "unknown")
LONGEST_KMER = 12  # five bits a letter in a 64-bit code


@dataclass(frozen=True, eq=False)
class Edges:
    """A table with one pair of nodes in each row.

    Parameters
    ----------
    table : DataFrame, or anything that makes one
        The columns of an array or of a list of tuples are called 0, 1, 2, ...
    source, target : column name, optional
        The two ends. By default, the first columns that have no other role.
    type : column name, optional
        The type of each link.
    label : column name, optional
        1 for a link and 0 for a non-link. Pairs that are not listed are then unknown.
    weight : column name, optional
        The numbers that the network's ``values`` or ``link_if`` interpret, or the similarities.
    unlisted : {"nonlink", "unknown"}, optional
        The state of the pairs that are not listed.
    """

    table: Any = field(repr=False)
    source: Hashable = None
    target: Hashable = None
    type: Hashable = None
    label: Hashable = None
    weight: Hashable = None
    unlisted: str | None = None

    def __post_init__(self) -> None:
        check_choice("unlisted", self.unlisted, UNLISTED)
        if not isinstance(self.table, pd.DataFrame):
            # Objects, so that a column of whole ids with a gap is not rounded to floats.
            dtype = object if isinstance(self.table, list) else None
            object.__setattr__(self, "table", pd.DataFrame(self.table, dtype=dtype))
        columns = list(self.table.columns)
        roles = {r: getattr(self, r) for r in ("source", "target", "type", "label", "weight")}
        free = [column for column in columns if column not in roles.values()]
        for role, column in roles.items():
            if column is None and role in ("source", "target"):
                if not free:
                    raise ValueError(f"Edges needs a {role} column; the table has {columns}")
                object.__setattr__(self, role, free.pop(0))
            elif column is not None and columns.count(column) != 1:
                raise ValueError(f"{role} must name one of the columns {columns}; got {column!r}")
        if self.source == self.target:
            raise ValueError(f"source and target must be two columns; both are {self.source!r}")

    def numbers(self, column: Hashable) -> Any:
        """Return a column as floats, with NaN for its gaps."""
        try:
            return self.table[column].to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(f"the column {column!r} must hold numbers: {error}") from None


@dataclass(frozen=True, eq=False)
class Features:
    """A table with a row for each node, from which similarities are computed.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame
        A DataFrame's index names the nodes. Its columns may hold categories and gaps.
    metric : {"cosine", "inner", "rbf", "tanimoto", "gower"}, optional
        By default gower for a table with categories or gaps, tanimoto for one of 0 and 1, cosine
        for one that is mostly zeros, and otherwise rbf, which standardises the columns.
    names : list or path, optional
        The names of the rows.
    """

    X: Any = field(repr=False)
    metric: str | None = None
    names: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_choice("metric", self.metric, (None, *METRICS))


@dataclass(frozen=True, eq=False)
class Distances:
    """Distances between nodes, used as the similarities exp(−d² / mean d²).

    Parameters
    ----------
    D : array, sparse matrix, DataFrame or Edges
        Pairs that a sparse matrix or an edge list leaves out are infinitely far apart.
    """

    D: Any = field(repr=False)


@dataclass(frozen=True, eq=False)
class Sequences:
    """Protein or nucleotide sequences, compared by the cosine of their k-mer counts.

    Parameters
    ----------
    mapping : dict or Series
        Each node's sequence, by name. Case, white space, ``*``, ``-`` and ``.`` are ignored.
    k : int
        The length of the k-mers, at most 12.
    """

    mapping: Any = field(repr=False)
    k: int = 3

    def __post_init__(self) -> None:
        check_count("k", self.k)
        if self.k > LONGEST_KMER:
            raise ValueError(f"k must be at most {LONGEST_KMER}; got {self.k}")
        if not isinstance(self.mapping, Mapping | pd.Series):
            came = type(self.mapping).__name__
            raise TypeError(f"Sequences takes a dict of sequences by name; got a {came}")
