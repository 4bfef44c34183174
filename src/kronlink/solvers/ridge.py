"""Ridge regression with the Kronecker product of two kernels, in closed form."""

import numpy as np

from kronlink._types import Floats

Spectrum = tuple[Floats, Floats]


def spectrum_of(kernel: Floats) -> Spectrum:
    """Return eigenvalues and eigenvectors. Negative eigenvalues count as 0."""
    values, vectors = np.linalg.eigh(kernel)
    return np.maximum(values, 0), vectors


def leverages(rows: Spectrum, cols: Spectrum, penalty: float) -> Floats:
    """Return the weight of each cell's own target in its `kronecker_ridge` score."""
    (row_values, left), (col_values, right) = rows, cols
    values = np.outer(row_values, col_values)
    return left**2 @ (values / (values + penalty)) @ right.T**2


def kronecker_ridge(links: Floats, rows: Spectrum, cols: Spectrum, penalty: float) -> Floats:
    """Return K (K + penalty I)⁻¹ vec(links) as a matrix, where K is the kernels' product."""
    (row_values, left), (col_values, right) = rows, cols
    values = np.outer(row_values, col_values)
    return left @ (left.T @ links @ right * values / (values + penalty)) @ right.T
