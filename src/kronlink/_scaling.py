"""Scaling the rows and columns of matrices, where some may be empty."""

import numpy as np
from scipy import sparse

from kronlink._types import Floats, Sparse


def reciprocal(values: Floats) -> Floats:
    """Return 1 / values, and 0 where a value is not positive."""
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)


def scaled(matrix: Sparse, rows: Floats | None = None, cols: Floats | None = None) -> Sparse:
    """Return diag(rows) matrix diag(cols)."""
    result = sparse.csr_array(matrix, dtype=float, copy=True)
    if rows is not None:
        result.data *= np.repeat(rows, np.diff(result.indptr))
    if cols is not None:
        result.data *= cols[result.indices]
    return result


def rows_summing_to_one(matrix: Sparse) -> Sparse:
    """Divide each row by its sum."""
    return scaled(matrix, reciprocal(matrix.sum(axis=1)))
