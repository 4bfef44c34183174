"""The closed form at μ = 1, where each mode's eigenvectors diagonalise the system."""

import numpy as np

from kronlink._types import Floats
from kronlink.solvers.system import System


def holds(system: System) -> bool:
    """Whether the system has the closed form: μ = 1, and the sum or a normalised product."""
    normalized = all((factor.degrees == 1).all() for factor in system.factors)
    return system.mu == 1 and (system.kronecker == "sum" or normalized)


def cost(system: System) -> float:
    """Estimate the work, in float64 multiply-adds of a matrix product."""
    sizes = [factor.size for factor in system.factors if not factor.is_neutral]
    distinct = {factor for factor in system.factors if not factor.is_neutral}
    # A small eigendecomposition runs far below the rate of a matrix product.
    eigen = sum(10 * factor.size**3 + 4000 * factor.size**2 for factor in distinct)
    return float(eigen + system.cells.size * (2 * sum(sizes) + 200))


def solve(system: System) -> Floats:
    """Return F, as in section 5 of Kashima et al. (2009) but for any number of types."""
    modes = {m: f.spectrum for m, f in enumerate(system.factors) if not f.is_neutral}
    tensor = system.dense_targets()
    for mode, (_, vectors) in modes.items():
        tensor = _multiply(tensor, vectors.T, mode)
    rows, types, cols = (
        modes[mode][0] if mode in modes else np.zeros(size)
        for mode, size in enumerate(tensor.shape)
    )
    for row, value in zip(tensor, rows, strict=True):
        if system.kronecker == "sum":
            row /= 1 + system.sigma * (value + types[:, None] + cols)
        else:
            row /= 1 + system.sigma * (1 - (1 - value) * np.outer(1 - types, 1 - cols))
    for mode, (_, vectors) in modes.items():
        tensor = _multiply(tensor, vectors, mode)
    # A cell that no link reaches must score exactly 0, not a rounding error.
    tensor[np.abs(tensor) < 1e-14 * np.abs(tensor).max()] = 0
    return tensor


def _multiply(tensor: Floats, matrix: Floats, mode: int) -> Floats:
    if mode == 0:
        return (matrix @ tensor.reshape(len(tensor), -1)).reshape(tensor.shape)
    if mode == 1:
        return matrix @ tensor
    return (tensor.reshape(-1, len(matrix)) @ matrix.T).reshape(tensor.shape)
