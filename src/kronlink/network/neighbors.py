"""Keeping the strongest entries of each row of a similarity."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink._checks import check_count
from kronlink._types import Floats, Ints, Matrix, Sparse
from kronlink.network.arrays import ROUNDING


def strongest(block: Matrix, k: int, exclude: Ints | None = None) -> Sparse:
    """Keep each row's `k` largest positive entries, and those that tie with the last of them.

    Entries tie if they differ by rounding alone, so the order of the nodes does not matter.

    Parameters
    ----------
    block : ndarray or CSR array
        Rows of a similarity. It is not changed, and a sparse one is not made dense.
    k : int
        The number of entries to keep.
    exclude : ndarray of int, optional
        For each row, a column to pass over: its own node. By default every column competes.
    """
    check_count("k", k)
    if sparse.issparse(block):
        return _strongest_sparse(sparse.csr_array(block), k, exclude)
    return _strongest_dense(np.asarray(block), k, exclude)


def _strongest_dense(block: Floats, k: int, exclude: Ints | None) -> Sparse:
    n_rows, n_cols = block.shape
    floor = np.full(n_rows, np.nextafter(0, 1))
    if k < n_cols:
        ranked = np.array(block, float, order="C")
        if exclude is not None:
            ranked[np.arange(n_rows), exclude] = 0
        ranked.partition(n_cols - k, axis=1)
        floor = np.maximum(floor, ranked[:, n_cols - k] * (1 - ROUNDING))
    kept = block >= floor[:, None]
    if exclude is not None:
        kept[np.arange(n_rows), exclude] = False
    rows, cols = np.divmod(np.flatnonzero(kept), n_cols)
    return sparse.csr_array((block[rows, cols], (rows, cols)), shape=block.shape, dtype=float)


def _strongest_sparse(block: Sparse, k: int, exclude: Ints | None) -> Sparse:
    n_rows = block.shape[0]
    rows = np.repeat(np.arange(n_rows), np.diff(block.indptr))
    usable = block.data > 0
    if exclude is not None:
        usable &= block.indices != exclude[rows]
    rows, cols, values = rows[usable], block.indices[usable], block.data[usable]
    counts = np.bincount(rows, minlength=n_rows)
    crowded = counts > k
    floor = np.zeros(n_rows)
    floor[crowded] = values[np.lexsort((values, rows))[np.cumsum(counts)[crowded] - k]]
    kept = values >= floor[rows] * (1 - ROUNDING)
    entries = values[kept], (rows[kept], cols[kept])
    return sparse.csr_array(entries, shape=block.shape, dtype=float)
