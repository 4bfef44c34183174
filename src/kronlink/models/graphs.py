"""The graphs that links propagate over: from node information, and from the links themselves."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink import _core
from kronlink._native import native_csr, thread_count
from kronlink._scaling import reciprocal, scaled
from kronlink._types import Floats, Matrix, Sparse
from kronlink.network import Cells, Similarity
from kronlink.network.arrays import as_dense, stored
from kronlink.solvers import Graph
from kronlink.solvers.paths import common_neighbors

_BUSIEST_PARTNER = 10_000  # links: sharing a busier one says next to nothing, at quadratic cost
_MOST_TIED = 20  # times k: the leaves of a hub all tie, and would make a huge clique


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
    """Return the links with a row for each row (0), column (1) or type (2).

    A node's row holds one type after another. Real values get a mean of 0, and weights of 1.
    """
    keys, values = cells.links()
    rows, cols, types = cells.unravel(keys)
    n_rows, n_types, n_cols = cells.shape
    values = values - values.mean() if cells.real else values / values.mean()
    if axis == 2:
        # Only pairs that occur get a column: a type's profile would otherwise span all cells.
        pairs, slots = np.unique(rows * n_cols + cols, return_inverse=True)
        return sparse.csr_array((values, (types, slots)), shape=(n_types, len(pairs)))
    own, other, size, width = (cols, rows, n_cols, n_rows) if axis else (rows, cols, n_rows, n_cols)
    return sparse.csr_array((values, (own, types * width + other)), shape=(size, n_types * width))


def unit_rows(matrix: Sparse) -> Sparse:
    """Scale rows to length 1. Empty ones stay empty."""
    return scaled(matrix, np.sqrt(reciprocal(matrix.multiply(matrix).sum(axis=1))))


def nearest_graph(left: Sparse, right: Sparse, k: int | None) -> Sparse:
    """Return the symmetric graph of each row's `k` largest in left · rightᵀ, and self-loops."""
    size = left.shape[0]
    k = min(k or size, size)
    ends = native_csr(left), native_csr(sparse.csr_array(right.T))
    threads = thread_count(cells=10 * left.nnz)
    lengths, indices, values = _core.nearest_of_product(*ends, k, _MOST_TIED * k, threads)
    nearest = sparse.csr_array((values, indices, np.r_[0, lengths.cumsum()]), shape=(size, size))
    nearest.sort_indices()
    return sparse.csr_array(nearest.maximum(nearest.T) + sparse.eye_array(size))


def topology_graph(cells: Cells, axis: int, k: int | None) -> Sparse:
    """Return the graph in which nodes or types with like links are neighbours.

    Likeness is near the cosine of two nodes' links. A shared partner counts for less if it has many
    links, and a neighbour for more, since it has more to tell.
    """
    links = profiles(cells, axis)
    if axis < 2:
        links = scaled(links, cols=1.0 * (np.diff(links.tocsc().indptr) <= _BUSIEST_PARTNER))
        links.eliminate_zeros()
    if cells.real or cells.shape[1] > 1:
        return nearest_graph(unit_rows(links), unit_rows(links), k)
    links = scaled(links, cols=reciprocal(links.sum(axis=0)) ** 0.25)
    inverse_squares = reciprocal(links.multiply(links).sum(axis=1))
    return nearest_graph(
        scaled(links, inverse_squares**0.5), scaled(links, inverse_squares**0.25), k
    )


def joined(cells: Cells) -> Sparse:
    """Return the 0/1 graph of the nodes of one set that a link of any type or direction joins."""
    links = cells.adjacency()
    return sparse.csr_array(links if cells.symmetric else links + links.T).sign()


def link_graph(cells: Cells, axis: int, k: int | None) -> Sparse:
    """Return all the similarity that the links give: like links and, in one set, a link itself."""
    graph = topology_graph(cells, axis, k)
    if axis == 2 or not _is_plain_graph(cells):
        return graph
    # Where neighbours tend to be linked to each other, a link is itself a strong likeness.
    return sparse.csr_array(graph + (0.5 + 30 * mean_clustering(cells) ** 4) * joined(cells))


def mean_clustering(cells: Cells) -> float:
    """Return the mean of `clustering` where it is defined, or 0 unless the links form one graph."""
    if not _is_plain_graph(cells):
        return 0.0
    links = joined(cells)
    defined = clustering(links)[links.sum(axis=1) > 1]
    return float(defined.mean()) if len(defined) else 0.0


def clustering(graph: Sparse) -> Floats:
    """Return the share of each node's pairs of neighbours that are linked, in a 0/1 graph."""
    (rows, cols), degrees = graph.nonzero(), graph.sum(axis=1)
    # Each link is counted from its better linked end, whose row is spread out only once.
    kept = (degrees[rows] > degrees[cols]) | ((degrees[rows] == degrees[cols]) & (rows < cols))
    rows, cols = rows[kept], cols[kept]
    shared = common_neighbors(graph).at(rows, cols)
    closed = np.bincount(rows, shared, len(degrees)) + np.bincount(cols, shared, len(degrees))
    return np.asarray(closed * reciprocal(degrees * (degrees - 1)))


def normalized(graph: Sparse) -> Sparse:
    """Return D^(−1/2) W D^(−1/2), with 1 on the diagonal for a node similar to nothing."""
    degrees = graph.sum(axis=1)
    roots = np.sqrt(reciprocal(degrees))
    return sparse.csr_array(scaled(graph, roots, roots) + sparse.diags_array(1.0 * (degrees <= 0)))


def _is_plain_graph(cells: Cells) -> bool:
    return cells.one_set and cells.shape[1] == 1 and not cells.real


def _has_negatives(matrix: Matrix) -> bool:
    return bool(stored(matrix).min(initial=0) < 0)
