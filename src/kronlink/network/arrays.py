"""Turning users' matrices into arrays, and the full passes over dense ones."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kronlink import _core
from kronlink._native import native_doubles, thread_count
from kronlink._types import Floats, Ints, Matrix, Sparse
from kronlink.network.names import Names, examples, mismatch_hint

ROUNDING = 1e-9  # relative differences below this are not the user's doing
_BLOCK_CELLS = 2**21


def as_numbers(data: Any, what: str) -> Matrix:
    """Return a numeric array, or the sparse matrix as it is. It may share the input's memory."""
    if isinstance(data, str | os.PathLike):
        raise TypeError(
            f"{what} must be data, not the path {data!r}: use a kronlink.read_ function"
        )
    try:
        if isinstance(data, pd.DataFrame):
            return data.to_numpy(dtype=float, na_value=np.nan)
        if isinstance(data, np.ma.MaskedArray):
            return np.ma.filled(data.astype(float), np.nan)
        array = data if sparse.issparse(data) else np.asarray(data)
        if array.dtype.kind in "OUS":
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{what} must be a matrix of numbers, or else be wrapped in Edges, Features or "
            f"Sequences: {error}"
        ) from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{what} must hold real numbers; got {array.dtype}")
    return array


def as_square(data: Any, what: str, advice: str) -> tuple[Matrix, Names]:
    """Return a matrix with the same nodes in the same order on both sides, and their names."""
    matrix = as_numbers(data, what)
    if matrix.ndim < 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{what} must be a square matrix; got shape {matrix.shape}. {advice}")
    if not isinstance(data, pd.DataFrame):
        return matrix, Names(matrix.shape[0])
    rows, cols = Names.of_axis(data.index, what), Names.of_axis(data.columns, what)
    if not (rows.named and cols.named):
        return matrix, rows if rows.named else cols
    order = cols.find(rows)
    if (order < 0).any():
        strays = rows.take(order < 0)
        raise ValueError(
            f"{what} must have the same names on its rows and columns; the columns lack "
            f"{examples(strays.index)}{mismatch_hint(strays, cols)}. {advice}"
        )
    return matrix if is_identity(order, len(rows)) else matrix[:, order], rows


def as_csr(matrix: Any) -> Sparse:
    """Return a float64 CSR copy with sorted, distinct entries."""
    copy = sparse.csr_array(matrix, dtype=float, copy=True)
    copy.sum_duplicates()
    return copy


def as_dense(matrix: Matrix) -> Floats:
    """Return a dense array, the same one if it is dense already."""
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def stored(matrix: Matrix) -> Floats:
    """Return the entries that a dense or CSR matrix holds, without a copy."""
    return np.asarray(matrix.data if sparse.issparse(matrix) else matrix)


def require_finite(matrix: Matrix, what: str) -> None:
    """Refuse NaN and infinity."""
    entries = stored(matrix)
    if not np.isfinite(entries).all():
        raise ValueError(
            f"{what} must hold finite numbers; got {np.isnan(entries).sum():,} NaN and "
            f"{np.isinf(entries).sum():,} infinite entries"
        )


def is_identity(positions: Ints, size: int) -> bool:
    """Tell whether `positions` are 0, 1, ..., `size` − 1."""
    return len(positions) == size and bool((positions == np.arange(size)).all())


def row_blocks(n_rows: int, width: float) -> Iterator[Ints]:
    """Yield runs of rows whose `width` columns take a few megabytes."""
    step = max(1, int(_BLOCK_CELLS / max(width, 1)))
    for start in range(0, n_rows, step):
        yield np.arange(start, min(start + step, n_rows))


def symmetrized(matrix: Floats) -> tuple[Floats, float]:
    """Return (A + Aᵀ) / 2 as a new C-ordered float64 array, and the largest |A − Aᵀ| / 2.

    The second is not finite if any entry is not.
    """
    return _core.mean_with_transpose(native_doubles(matrix), thread_count(cells=matrix.size))


def is_symmetric(tensor: Floats) -> bool:
    """Tell whether a nodes × types × nodes array equals its mirror exactly, NaN matching NaN."""
    return _core.slices_are_symmetric(native_doubles(tensor), thread_count(cells=tensor.size))
