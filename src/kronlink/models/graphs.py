"""The graphs that links propagate over: from node information, and from the links themselves."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink._types import Matrix, Sparse
from kronlink.network import Cells, Similarity
from kronlink.network.arrays import as_dense, row_blocks, stored
from kronlink.network.neighbors import strongest
from kronlink.solvers import Graph


def whole_graph(similarity: Similarity, name: str) -> Graph:
    """Return a similarity as it is, through its features where they are few."""
    root = similarity.factor
    if root is not None and 2 * root.shape[1] < similarity.size and not _has_negatives(root):
        return Graph(root=as_dense(root))
    matrix = similarity.matrix()
    if _has_negatives(matrix):
        raise ValueError(
            f"the similarity {name!r} has negative entries (down to {matrix.min():.3g}), and whole "
            "similarities must be non-negative: set neighbors=10, which leaves them out"
        )
    return Graph(matrix)


def neighbor_graph(similarity: Similarity, k: int) -> Sparse:
    """Return the symmetric graph of each node's `k` nearest, with self-loops, free of scale."""
    nodes = np.arange(similarity.size)
    nearest = similarity.neighbors(k)
    nearest = nearest.maximum(nearest.T)
    # Where the diagonal is missing, a node is as like itself as it is like its nearest neighbour.
    selves = similarity.pairs(nodes, nodes)
    selves = np.where(selves > 0, selves, nearest.max(axis=1).toarray().ravel())
    graph = sparse.csr_array(nearest + sparse.diags_array(selves))
    return graph / selves[selves > 0].mean() if selves.any() else graph


def profiles(cells: Cells, axis: int) -> Sparse:
    """Return the links as a matrix with a row for each row (0), column (1) or type (2)."""
    keys, values = cells.links()
    positions = list(cells.unravel(keys))
    sizes = [cells.shape[0], cells.shape[2], cells.shape[1]]
    own, size = positions.pop(axis), sizes.pop(axis)
    # Only pairs that occur get a column: a type's profile would otherwise span all cells.
    others = positions[0] * sizes[1] + positions[1]
    if axis == 2:
        others = np.unique(others, return_inverse=True)[1]
    values = values - values.mean() if cells.real else values
    width = sizes[0] * sizes[1] if axis < 2 else int(others.max()) + 1
    return sparse.csr_array((values, (own, others)), shape=(size, width))


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale rows to length 1. Empty ones stay empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix)


def topology_graph(cells: Cells, axis: int, k: int | None) -> Sparse:
    """Return the graph of the cosine of link profiles, with self-loops."""
    unit = unit_rows(profiles(cells, axis))
    size, transposed = unit.shape[0], sparse.csr_array(unit.T)
    blocks = [
        strongest(unit[rows] @ transposed, k or size, exclude=rows)
        for rows in row_blocks(size, min(size, 2000))
    ]
    nearest = sparse.vstack(blocks, format="csr")
    return sparse.csr_array(nearest.maximum(nearest.T) + sparse.eye_array(size))


def _has_negatives(matrix: Matrix) -> bool:
    return bool(stored(matrix).min(initial=0) < 0)
