"""Finding low-rank forms of a dense similarity: an exact one, or a near one."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import lapack

from kronlink import _core
from kronlink._types import Floats

if TYPE_CHECKING:
    from kronlink.solvers.factor import Factor

_ROUNDING = 1e-13
_HIGHEST_RANK = 320


def exact_root(matrix: Floats, max_rank: int) -> Floats | None:
    """Return U with ``U @ U.T == matrix`` to rounding, if `max_rank` columns are enough."""
    size, max_rank = len(matrix), min(max_rank, _HIGHEST_RANK)
    rng = np.random.default_rng(0)
    # A principal submatrix of full rank settles the matter in a millisecond.
    sample = np.sort(rng.choice(size, min(size, max_rank + 1), replace=False))
    if lapack.dpstrf(matrix[np.ix_(sample, sample)])[2] > max_rank:
        return None
    root = _pivoted_cholesky(matrix, max_rank)
    if root is None:
        return None
    # Cholesky reads only a few rows. Random probes test every entry, each row at its own scale.
    probes = np.column_stack([np.ones(size), rng.standard_normal((size, 3))])
    images = matrix @ probes
    errors = np.abs(images - root @ (root.T @ probes))
    return root if (errors <= _ROUNDING * images[:, :1]).all() else None


def _pivoted_cholesky(matrix: Floats, max_rank: int) -> Floats | None:
    left = matrix.diagonal().copy()
    negligible = _ROUNDING * left.max()
    columns = np.empty((max_rank, len(matrix)))
    for rank in range(max_rank + 1):
        pivot = int(np.argmax(left))
        if left[pivot] <= negligible:
            return columns[:rank].T.copy() if rank else None
        if rank < max_rank:
            column = matrix[pivot] - columns[:rank, pivot] @ columns[:rank]
            columns[rank] = column / np.sqrt(left[pivot])
            left -= columns[rank] ** 2
    return None


def top_eigenpairs(factor: "Factor", rank: int, threads: int) -> tuple[Floats, Floats]:
    """Return U and V with ``U @ V.T`` near W, from one pass of subspace iteration."""

    def times(vectors: Floats) -> Floats:
        lines = np.ascontiguousarray(vectors.T)[:, None]
        return _core.mode_product(lines, factor, 2, threads)[:, 0].T

    start = times(np.random.default_rng(0).standard_normal((factor.size, rank)))
    # The system is nearly singular along the smoothest vector, so there the sketch must be exact.
    start[:, 0] = factor.smoothest
    basis = np.linalg.qr(start)[0]
    image = times(basis)
    values, vectors = np.linalg.eigh(basis.T @ image)
    kept = np.abs(values) > 1e-8 * np.abs(values).max()
    v = image @ vectors[:, kept]
    return np.ascontiguousarray(v / values[kept]), np.ascontiguousarray(v)
