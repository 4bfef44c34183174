"""Renumbering a graph's nodes so that neighbours lie together in memory."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kronlink._types import Ints, Sparse

_LEVELS = 3


def cluster_order(graph: Sparse) -> Ints:
    """Return the nodes cluster by cluster. Each level joins every cluster to its closest other."""
    levels = [np.arange(graph.shape[0])]
    for _ in range(_LEVELS):
        graph = sparse.csr_array(graph - sparse.diags_array(graph.diagonal()))
        lengths = np.diff(graph.indptr)
        strongest = np.maximum.reduceat(np.append(graph.data, 0), graph.indptr[:-1])
        chosen = np.flatnonzero(graph.data == np.repeat(strongest, lengths))
        rows, first = np.unique(
            np.searchsorted(graph.indptr, chosen, "right") - 1, return_index=True
        )
        joins = sparse.csr_array(
            (np.ones(len(rows)), (rows, graph.indices[chosen[first]])), graph.shape
        )
        labels = connected_components(joins, directed=False)[1]
        levels.append(labels[levels[-1]])
        members = sparse.csr_array(
            (np.ones(len(labels), graph.dtype), (np.arange(len(labels)), labels))
        )
        graph = sparse.csr_array(members.T) @ (graph @ members)
    return np.lexsort(levels)


def permuted(matrix: Sparse, rows: Ints, cols: Ints) -> Sparse:
    """Return the matrix with its rows and columns in these orders. Its indices are not sorted."""
    moved = sparse.csr_array(matrix)[rows]
    places = np.argsort(cols).astype(moved.indices.dtype)
    return sparse.csr_array((moved.data, places[moved.indices], moved.indptr), matrix.shape)
