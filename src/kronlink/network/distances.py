"""Turning distances into similarities, and noticing distances that were given as similarities."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink._types import Floats, Matrix
from kronlink.network.arrays import as_csr, as_dense, stored

_NEGLIGIBLE = 1e-6  # of the largest entry: 1 − correlation is seldom exactly 0 on the diagonal
_SAMPLE = 100
_CLEAR_SIGN = 3.0  # standard deviations


def similarity_of_distances(distances: Matrix, what: str) -> tuple[Matrix, float]:
    """Return the Gaussian similarity of a symmetric matrix of distances, and its width."""
    entries = stored(distances).ravel()
    if not _is_hollow(distances, entries.max(initial=0)):
        raise ValueError(
            f"{what}: Distances must have a zero diagonal; pass similarities without the wrapper"
        )
    size = distances.shape[0]
    if not sparse.issparse(distances):
        width = float(np.linalg.norm(entries) / size) or 1.0
        return gaussian(distances, width, what), width
    listed = distances.tocoo()
    others = np.count_nonzero(listed.row != listed.col)
    width = float(np.linalg.norm(entries) / np.sqrt(others + size)) or 1.0
    similarity = gaussian(distances, width, what)
    return as_csr(similarity + sparse.diags_array(1 - similarity.diagonal())), width


def gaussian(distances: Matrix, width: float, what: str) -> Matrix:
    """Return exp(−(d / width)²) for the stored entries."""
    result = distances.astype(float)
    entries = stored(result)
    if entries.min(initial=0) < -_NEGLIGIBLE * width:
        raise ValueError(f"{what}: distances must not be negative; got {entries.min():g}")
    entries /= width
    entries *= -entries
    np.exp(entries, out=entries)
    return result


def looks_like_distances(matrix: Matrix, has_diagonal: bool) -> bool:
    """Tell distances from similarities, those with a zero diagonal included.

    Distances have a zero diagonal and few other zeros. Among such matrices, the sign of
    `_transitivity` decides where it is clear, and the triangle inequality where it is not.
    Weak similarities obey that inequality too, so it counts only beside a stated zero diagonal.
    """
    size = matrix.shape[0]
    if size < 3 or not _is_hollow(matrix, matrix[:3].max()):
        return False
    nodes = np.linspace(0, size - 1, min(size, _SAMPLE)).astype(int)
    sample = as_dense(matrix[np.ix_(nodes, nodes)])
    zero = _NEGLIGIBLE * sample.max()
    positive = sample[sample > zero]
    if (
        sample.min() < -zero
        or 2 * len(positive) <= len(nodes) * (len(nodes) - 1)
        or positive.min() == positive.max()  # an adjacency matrix
    ):
        return False
    sample = np.maximum(sample, 0) / sample.max()
    np.fill_diagonal(sample, 0)
    sign = _transitivity(sample)
    if abs(sign) > _CLEAR_SIGN or not has_diagonal:
        return sign < -_CLEAR_SIGN
    # Squared and cosine distances obey the inequality only after a square root.
    sample = np.sqrt(sample) if sign < -1 else sample
    detours = (sample[:, :, None] + sample).min(axis=1)
    return bool((sample <= detours + _NEGLIGIBLE).all())


def _is_hollow(matrix: Matrix, scale: float) -> bool:
    """Tell whether most of the diagonal is zero: 1 − S of real scores has a few exceptions."""
    zeros = np.count_nonzero(np.abs(matrix.diagonal()) <= _NEGLIGIBLE * scale)
    return bool(2 * zeros > matrix.shape[0])


def _transitivity(matrix: Floats) -> float:
    """Return the sum over triangles of the centred entries' products, in its noise's deviations.

    Two nodes that are like a third are like each other. That makes the sum positive where large
    values mean alike, and negative where small values do.
    """
    size = len(matrix)
    totals = matrix.sum(axis=1) / (size - 2)
    centred = matrix - totals - totals[:, None] + totals.sum() / (size - 1)
    np.fill_diagonal(centred, 0)
    spread = np.sqrt(np.mean(centred**2))
    if spread < _NEGLIGIBLE:
        return 0.0
    return float(np.sum(centred @ centred * centred) / spread**3 / np.sqrt(6 * size**3))
