"""Scores that count weighted paths: products of sparse matrices that are never formed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import pairwise
from operator import matmul
from typing import Any

import numpy as np
from scipy import sparse

from kronlink import _core
from kronlink._native import native_csr, thread_count
from kronlink._scaling import reciprocal, scaled
from kronlink._types import Floats, Ints, Sparse

_BLOCK_ENTRIES = 1 << 22


class Chain:
    """The product of two or more sparse matrices."""

    def __init__(self, *factors: Sparse) -> None:
        self.factors = [sparse.csr_array(factor) for factor in factors]

    def at(self, rows: Ints, cols: Ints) -> Floats:
        """Return single cells."""
        order = np.argsort(rows, kind="stable")
        ends = rows[order].astype(np.int64), cols[order].astype(np.int64)
        scores = np.empty(len(rows))
        scores[order] = _core.chain_at(*self._native, *ends, thread_count(cells=20 * len(rows)))
        return scores

    def rows(self, rows: Ints) -> Sparse:
        """Return whole rows."""
        return reduce(matmul, self.factors[1:], self.factors[0][rows])

    def blocks(self, rows: Ints) -> Iterator[Ints]:
        """Split rows into runs that hold a bounded number of entries."""
        paths = np.ones(self.factors[-1].shape[1])
        for factor in reversed(self.factors):
            paths = factor.astype(bool) @ paths
        ends = np.cumsum(np.minimum(paths[rows], self.factors[-1].shape[1])) // _BLOCK_ENTRIES
        cuts = [0, *np.flatnonzero(np.diff(ends)) + 1, len(rows)]
        return (rows[first:last] for first, last in pairwise(cuts))

    @cached_property
    def _native(self) -> tuple[list[Any], Any]:
        *left, right = self.factors
        return [native_csr(factor) for factor in left], native_csr(sparse.csr_array(right.T))


def common_neighbors(graph: Sparse) -> Chain:
    """Count the neighbours that two nodes of an undirected 0/1 graph share."""
    return Chain(graph, graph)


def adamic_adar(graph: Sparse) -> Chain:
    """Count shared neighbours, each divided by the logarithm of its degree."""
    logarithms = np.log(np.maximum(graph.sum(axis=1), 1))
    return Chain(scaled(graph, cols=reciprocal(logarithms)), graph)


def resource_allocation(graph: Sparse) -> Chain:
    """Count shared neighbours, each divided by its degree."""
    return Chain(scaled(graph, cols=reciprocal(graph.sum(axis=1))), graph)


def l3(links: Sparse) -> Chain:
    """Count paths of three links, each divided by the root of its two inner nodes' degrees."""
    roots = (np.sqrt(reciprocal(links.sum(axis=axis))) for axis in (0, 1))
    return Chain(links, scaled(links.T, *roots), links)
