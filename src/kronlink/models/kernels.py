"""Dense kernels between the nodes of one side: from their information, and from their links."""

from collections.abc import Collection

import numpy as np

from kronlink._memory import require_memory
from kronlink._scaling import reciprocal
from kronlink._types import Floats
from kronlink.network import Similarity
from kronlink.network.arrays import as_dense


def given_kernel(sources: Collection[Similarity], size: int, unit_diagonal: bool = True) -> Floats:
    """Return the mean of similarities, each scaled by `kernel_scales`; zeros if there are none."""
    require_memory(32 * size**2, "a dense node kernel", "use LinkPropagation")
    total = np.zeros((size, size))
    for source in sources:
        matrix = as_dense(source.matrix())
        # Where the diagonal is missing, a node is as like itself as like its nearest neighbour.
        squares = np.where(matrix.diagonal() > 0, matrix.diagonal(), matrix.max(axis=1))
        scales = kernel_scales(squares, unit_diagonal) / np.sqrt(len(sources))
        total += matrix * np.outer(scales, scales)
        total[np.diag_indices(size)] += (squares - matrix.diagonal()) * scales**2
    return total


def kernel_scales(squares: Floats, unit_diagonal: bool) -> Floats:
    """Return the nodes' factors that make each entry of a diagonal 1, or else its mean."""
    return np.sqrt(reciprocal(squares if unit_diagonal else np.full_like(squares, squares.mean())))


def profile_kernel(links: Floats) -> Floats:
    """Return the Gaussian kernel of rows of links (van Laarhoven et al. 2011)."""
    dots = links @ links.T
    squares = dots.diagonal()
    return np.asarray(np.exp((2 * dots - squares - squares[:, None]) / (squares.mean() or 1)))
