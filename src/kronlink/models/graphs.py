"""The graphs that links propagate over: from node information, and from the links themselves."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink import _core
from kronlink._native import native_csr, thread_count
from kronlink._types import Matrix, Sparse
from kronlink.network import Cells, Similarity
from kronlink.network.arrays import as_dense, stored
from kronlink.solvers import Graph
from kronlink.solvers.paths import reciprocal, scaled

_MOST_TIED = 20  # times k: the leaves of a hub all tie, and would make a huge clique
_LINK_WEIGHT = 0.5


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
    return scaled(matrix, np.sqrt(reciprocal(matrix.multiply(matrix).sum(axis=1))))


def cosine_graph(unit: Sparse, k: int | None) -> Sparse:
    """Return the symmetric graph of the `k` nearest among rows of length 1, with self-loops."""
    size = unit.shape[0]
    k = min(k or size, size)
    ends = native_csr(unit), native_csr(sparse.csr_array(unit.T))
    threads = thread_count(cells=10 * unit.nnz)
    lengths, indices, values = _core.nearest_of_product(*ends, k, _MOST_TIED * k, threads)
    nearest = sparse.csr_array((values, indices, np.r_[0, lengths.cumsum()]), shape=(size, size))
    nearest.sort_indices()
    return sparse.csr_array(nearest.maximum(nearest.T) + sparse.eye_array(size))


def topology_graph(cells: Cells, axis: int, k: int | None) -> Sparse:
    """Return the graph in which nodes or types with like links are neighbours."""
    return cosine_graph(unit_rows(profiles(cells, axis)), k)


def joined(cells: Cells) -> Sparse:
    """Return the 0/1 graph of the nodes of one set that a link of any type or direction joins."""
    links = cells.adjacency()
    return sparse.csr_array(links if cells.symmetric else links + links.T).sign()


def link_graph(cells: Cells, axis: int, k: int | None) -> Sparse:
    """Return all the similarity that the links give: like links and, in one set, a link itself."""
    graph = topology_graph(cells, axis, k)
    if axis == 2 or not cells.one_set or cells.shape[1] > 1 or cells.real:
        return graph
    return sparse.csr_array(graph + _LINK_WEIGHT * joined(cells))


def normalized(graph: Sparse) -> Sparse:
    """Return D^(−1/2) W D^(−1/2), with 1 on the diagonal for a node similar to nothing."""
    degrees = graph.sum(axis=1)
    roots = np.sqrt(reciprocal(degrees))
    return sparse.csr_array(scaled(graph, roots, roots) + sparse.diags_array(1.0 * (degrees <= 0)))


def _has_negatives(matrix: Matrix) -> bool:
    return bool(stored(matrix).min(initial=0) < 0)
