"""Turning feature tables and sequences into rows of numbers, alike for known and new nodes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kronlink._types import Floats, Ints, Matrix, Sparse
from kronlink.network.arrays import as_csr, as_dense, as_numbers, require_finite, stored
from kronlink.network.inputs import Distances, Edges, Features, Sequences
from kronlink.network.names import Names, examples

_IGNORED_IN_SEQUENCES = str.maketrans("", "", " \t\r\n*-.")


@dataclass(frozen=True, eq=False)
class TableEncoder:
    """How the columns of a feature table are coded and scaled.

    Attributes
    ----------
    metric : str
        The similarity that the encoded rows are meant for.
    columns : Names
        The names of the features.
    categories : dict
        The categories of each column that has them, by its position. They are coded 0, 1, 2, ...
    offset, scale : ndarray
        A value x is encoded as (x − offset) / scale.
    """

    metric: str
    columns: Names
    categories: dict[int, Names]
    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, features: Features, what: str) -> tuple[TableEncoder, Names, Matrix]:
        """Choose the metric and the scaling. Return them, the rows' names and the encoded rows."""
        table, names, columns = _unpack(features, what)
        categories = _categories(table, what) if isinstance(table, pd.DataFrame) else {}
        numbers = _coded(table, categories, what)
        metric = features.metric or _default_metric(numbers, categories)
        if categories and metric != "gower":
            raise ValueError(
                f"{what}: metric={metric!r} needs numbers, and the columns "
                f"{examples(columns.index[list(categories)])} hold categories: use metric='gower'"
            )
        _check_numbers(numbers, metric, what)
        offset, scale = _scaling(numbers, metric)
        offset[list(categories)], scale[list(categories)] = 0, 1
        encoder = cls(metric, columns, categories, offset, scale)
        return encoder, names, encoder._scaled(numbers)

    @property
    def width(self) -> int:
        """The length of an encoded row."""
        return len(self.columns)

    def encode(self, data: Any, what: str) -> tuple[Names, Matrix]:
        """Return the names and the encoded rows of new nodes."""
        if isinstance(data, Distances | Edges | Sequences):
            raise TypeError(f"{what} must be features; got {type(data).__name__}")
        features = data if isinstance(data, Features) else Features(data)
        if isinstance(features.X, pd.Series) and (self.width > 1 or len(features.X) == 1):
            features = replace(features, X=features.X.to_frame().T)
        elif not sparse.issparse(features.X) and np.ndim(features.X) == 1 and self.width > 1:
            features = replace(features, X=[features.X])
        table, names, columns = _unpack(features, what)
        if columns.named and self.columns.named:
            table = table.iloc[:, columns.positions(self.columns.index, f"{what} lacks columns")]
        elif len(columns) != self.width:
            raise ValueError(f"{what} must have {self.width} columns; got {len(columns)}")
        numbers = _coded(table, self.categories, what)
        _check_numbers(numbers, self.metric, what)
        return names, self._scaled(numbers)

    def _scaled(self, numbers: Matrix) -> Matrix:
        if self.metric == "cosine":
            return unit_rows(numbers)
        if self.metric not in ("rbf", "gower"):
            return numbers
        if sparse.issparse(numbers) and self.metric == "rbf" and not self.offset.any():
            return as_csr(numbers @ sparse.diags_array(1 / self.scale))
        return (as_dense(numbers) - self.offset) / self.scale


@dataclass(frozen=True, eq=False)
class SpectrumEncoder:
    """The k-mers of the known sequences, as sorted codes with five bits a letter (A is 0)."""

    k: int
    kmers: Ints
    metric = "cosine"

    @classmethod
    def fit(cls, sequences: Sequences, what: str) -> tuple[SpectrumEncoder, Names, Sparse]:
        """Return the encoder, the sequences' names and their k-mer counts at unit length."""
        items = list(sequences.mapping.items())
        names = Names.of([name for name, _ in items], what)
        texts = [_letters(name, text, what) for name, text in items]
        k = int(sequences.k)
        letters = np.frombuffer("".join(texts).encode(), np.uint8) - ord("A")
        owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        starts = np.flatnonzero(owners[: max(len(owners) - k + 1, 0)] == owners[k - 1 :])
        if not len(starts):
            raise ValueError(f"{what} has no sequence of at least k={k} letters")
        codes = np.zeros(len(starts), np.int64)
        for step in range(k):
            codes = codes << 5 | letters[starts + step]
        columns, kmers = pd.factorize(codes, sort=True)
        entries = np.ones(len(starts)), (owners[starts], columns)
        counts = sparse.csr_array(entries, shape=(len(texts), len(kmers)))
        return cls(k, kmers), names, unit_rows(counts)

    @property
    def width(self) -> int:
        """The length of an encoded row."""
        return len(self.kmers)

    def encode(self, data: Any, what: str) -> tuple[Names, Sparse]:
        """Return the names and the encoded rows of new sequences."""
        mapping = data.mapping if isinstance(data, Sequences) else data
        own, names, rows = self.fit(Sequences(mapping, self.k), what)
        # Unseen k-mers have counted towards each row's length, and only now drop out.
        _, theirs, ours = np.intersect1d(own.kmers, self.kmers, return_indices=True)
        shared = sparse.csr_array((np.ones(len(ours)), (theirs, ours)), (own.width, self.width))
        return names, rows @ shared


def row_dots(left: Matrix, right: Matrix) -> Floats:
    """Return the inner product of each row of `left` with the same row of `right`."""
    if sparse.issparse(left):
        return np.asarray(left.multiply(right).sum(axis=1)).ravel()
    return np.asarray(np.einsum("ij,ij->i", left, right))


def unit_rows(table: Matrix) -> Matrix:
    """Return the table with its rows at unit length. Empty rows stay empty."""
    lengths = np.sqrt(row_dots(table, table))
    lengths[lengths == 0] = 1
    if sparse.issparse(table):
        return as_csr(sparse.diags_array(1 / lengths) @ table)
    return table / lengths[:, None]


def _letters(name: object, sequence: object, what: str) -> str:
    text = str(sequence).translate(_IGNORED_IN_SEQUENCES).upper()
    if pd.api.types.is_scalar(sequence) and pd.isna(sequence):
        return ""
    if text and not (text.isascii() and text.isalpha()):
        stray = next(letter for letter in text if not "A" <= letter <= "Z")
        raise ValueError(f"{what}: the sequence of {name!r} must be letters; it holds {stray!r}")
    return text


def _unpack(features: Features, what: str) -> tuple[Any, Names, Names]:
    """Return a DataFrame or a numeric matrix, with the names of its rows and columns."""
    table = features.X
    if isinstance(table, pd.Series | dict | list) or (
        isinstance(table, np.ndarray) and table.dtype.kind in "OUS"
    ):
        table = pd.DataFrame(table)
    if isinstance(table, pd.DataFrame):
        names = Names.of_axis(table.index, what) if features.names is None else Names(len(table))
        columns = Names.of_axis(table.columns, f"the header of {what}")
    else:
        table = as_numbers(table, what)
        table = table.reshape(-1, 1) if table.ndim == 1 else table
        if table.ndim != 2:
            raise ValueError(f"{what} must be a nodes × features table; got shape {table.shape}")
        names, columns = Names(table.shape[0]), Names(table.shape[1])
    if 0 in table.shape:
        raise ValueError(f"{what} is an empty table, of shape {table.shape}")
    if features.names is not None:
        names = Names.of(features.names, what)
        if len(names) != table.shape[0]:
            raise ValueError(f"{what} has {table.shape[0]} rows and {len(names)} names")
    return table, names, columns


def _categories(table: pd.DataFrame, what: str) -> dict[int, Names]:
    found = {}
    for position, dtype in enumerate(table.dtypes):
        if pd.api.types.is_numeric_dtype(dtype):
            continue
        present = table.iloc[:, position].dropna()
        declared = isinstance(dtype, pd.CategoricalDtype)
        if declared or pd.to_numeric(present, errors="coerce").isna().any():
            found[position] = Names.factorize(present, what)[1]
    return found


def _coded(table: Any, categories: dict[int, Names], what: str) -> Matrix:
    """Return a float64 copy, with NaN for gaps and −1 for categories that were not seen."""
    if sparse.issparse(table) and not categories:
        return as_csr(table)
    if not categories:
        return np.array(as_numbers(table, what), float, order="C")
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(as_dense(table))
    numbers = np.full(frame.shape, np.nan)
    numeric = [position for position in range(frame.shape[1]) if position not in categories]
    numbers[:, numeric] = as_numbers(frame.iloc[:, numeric], what)
    for position, known in categories.items():
        column = frame.iloc[:, position]
        codes, distinct = Names.factorize(column.dropna(), what)
        numbers[column.notna().to_numpy(), position] = known.find(distinct)[codes]
    return numbers


def _default_metric(numbers: Matrix, categories: dict[int, Names]) -> str:
    entries = stored(numbers)
    if categories or np.isnan(entries).any():
        return "gower"
    nonzero = np.count_nonzero(entries)
    if nonzero == np.count_nonzero(entries == 1):
        return "tanimoto"
    return "cosine" if 2 * nonzero < numbers.shape[0] * numbers.shape[1] else "rbf"


def _check_numbers(numbers: Matrix, metric: str, what: str) -> None:
    entries = stored(numbers)
    gaps = np.isnan(entries)
    if gaps.any() and metric != "gower":
        raise ValueError(f"{what} has gaps (NaN), which need metric='gower'; got {metric!r}")
    require_finite(entries[~gaps], what)
    if metric == "tanimoto" and entries.min(initial=0) < 0:
        raise ValueError(f"{what}: metric='tanimoto' needs values from 0 up; got {entries.min():g}")


def _scaling(numbers: Matrix, metric: str) -> tuple[Floats, Floats]:
    n_rows, n_cols = numbers.shape
    offset, scale = np.zeros(n_cols), np.ones(n_cols)
    if metric == "gower":
        dense = as_dense(numbers)
        offset = np.nan_to_num(np.fmin.reduce(dense))
        scale = np.nan_to_num(np.fmax.reduce(dense)) - offset
    elif metric == "rbf":
        mean = numbers.sum(axis=0) / n_rows
        if sparse.issparse(numbers):
            scale = np.sqrt(np.maximum(numbers.power(2).sum(axis=0) / n_rows - mean**2, 0))
        else:
            offset, scale = mean, numbers.std(axis=0)
        varies = as_dense(numbers.max(axis=0) - numbers.min(axis=0)).ravel() > 0
        # The mean squared distance between two rows is then 1.
        scale = scale * varies * np.sqrt(2 * varies.sum())
    return offset, np.where(scale > 0, scale, 1.0)
