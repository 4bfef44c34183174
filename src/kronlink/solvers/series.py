"""The solution at μ = 1 as a power series in sparse matrices, summed for single rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import comb

from kronlink import _core
from kronlink._native import native_csr, thread_count
from kronlink._progress import progress
from kronlink._types import Bools, Floats, Ints, Sparse
from kronlink.solvers.locality import cluster_order, permuted

EVERYTHING = 2**31 - 1  # a width that drops nothing
_SORTED_FROM = 64
_ROWS_A_CALL = 1 << 15


def series_weights(kronecker: str, sigma: float, remainder: float, terms: int = 2) -> Floats:
    """Return the normalised system's weights: `terms` orders, or all but a `remainder` of 1."""
    coupling = sigma * (2 if kronecker == "sum" else 1)
    ratio = coupling / (1 + coupling)
    orders = np.arange(max(terms, np.ceil(np.log(remainder) / np.log(ratio))))
    if kronecker == "product":
        return np.diag((1 - ratio) * ratio**orders)
    total = orders[:, None] + orders
    weights = (1 - ratio) * comb(total, orders) * (ratio / 2) ** total
    return np.where(total < len(orders), weights, 0.0)


@dataclass(frozen=True)
class Series:
    """F = Σ ``weights[a, b]`` Rᵃ A Cᵇ, for symmetric graphs R and C and links A, none negative.

    A row is summed from the left, and each step keeps about its `width` largest entries.
    """

    row_graph: Sparse
    links: Sparse
    col_graph: Sparse
    weights: Floats
    n_threads: int | None = None

    def transposed(self) -> Series:
        """Return the series of Fᵀ."""
        links = sparse.csr_array(self.links.T)
        return Series(self.col_graph, links, self.row_graph, self.weights.T.copy(), self.n_threads)

    def rows(self, rows: Ints, width: int) -> Floats:
        """Return whole rows."""
        threads = thread_count(self.n_threads)
        return _core.series_rows(self._native, width, rows.astype(np.int64), threads)

    def at(self, rows: Ints, cols: Ints, width: int) -> Floats:
        """Return single cells, at the cost of their rows."""
        order = np.argsort(rows, kind="stable")
        sources, counts = np.unique(rows, return_counts=True)
        starts, indices = np.r_[0, counts.cumsum()], cols[order].astype(np.int32)
        wanted = starts, indices, np.ones(len(rows), np.float32), self.links.shape[1]
        scores = np.empty(len(rows))
        scores[order] = _core.series_cells(
            self._native, width, sources.astype(np.int64), wanted, thread_count(self.n_threads)
        )
        return scores

    def best(self, rows: Ints, count: int, width: int, open_cols: Bools, closed: Sparse) -> Sparse:
        """Return a row for each of `rows`: its best cells in `open_cols` but not in `closed`."""
        count, threads = min(count, len(open_cols)), thread_count(self.n_threads)
        known, parts = native_csr(closed, np.float32), []
        for start in progress("solving", range(0, max(len(rows), 1), _ROWS_A_CALL)):
            block = rows[start : start + _ROWS_A_CALL].astype(np.int64)
            cols, scores = _core.series_best(
                self._native, width, block, count, open_cols, known, threads
            )
            entries = (
                scores.ravel(),
                cols.ravel(),
                count * np.arange(len(block) + 1, dtype=np.int32),
            )
            parts.append(sparse.csr_array(entries, shape=(len(block), len(open_cols))))
            parts[-1].eliminate_zeros()
            parts[-1].sort_indices()
        return sparse.vstack(parts, format="csr")

    def best_of_all(self, count: int, width: int, open_cols: Bools, closed: Sparse) -> Sparse:
        """Return `best` of every row, from a renumbered copy that stays in the cache better."""
        shared = self.col_graph is self.row_graph
        rows = cluster_order(self.row_graph)
        cols = rows if shared else cluster_order(self.col_graph)
        row_graph = permuted(self.row_graph, rows, rows)
        col_graph = row_graph if shared else permuted(self.col_graph, cols, cols)
        links, closed = permuted(self.links, rows, cols), permuted(closed, rows, cols)
        moved = Series(row_graph, links, col_graph, self.weights, self.n_threads)
        best = moved.best(np.arange(len(rows)), count, width, open_cols[cols], closed)
        best = permuted(best, np.argsort(rows), np.argsort(cols))
        best.sort_indices()
        return best

    def responses(self, row: int, col: int, rows: Ints, cols: Ints) -> Floats:
        """Return what a link of 1 in each of some cells adds to F[row, col], dropping nothing."""
        left = _walks(self.row_graph, row, self.weights.shape[0])
        right = self.weights @ _walks(self.col_graph, col, self.weights.shape[1])
        return np.asarray(sum(a[rows] * b[cols] for a, b in zip(left, right, strict=True)))

    @cached_property
    def _native(self) -> tuple[Any, ...]:
        rows = _largest_first(self.row_graph)
        cols = rows if self.col_graph is self.row_graph else _largest_first(self.col_graph)
        return rows, _largest_first(self.links), cols, np.ascontiguousarray(self.weights)


def _walks(graph: Sparse, node: int, count: int) -> Floats:
    walks = np.zeros((count, graph.shape[0]))
    walks[0, node] = 1
    for step in range(1, count):
        walks[step] = graph @ walks[step - 1]
    return walks


def _largest_first(matrix: Sparse) -> tuple[Ints, Ints, Floats, int]:
    """Order the long rows by size: the kernel reads only the start of a hub's row."""
    starts, indices, values, n_cols = native_csr(matrix.copy(), np.float32)
    for row in np.flatnonzero(np.diff(starts) >= _SORTED_FROM):
        own = slice(starts[row], starts[row + 1])
        order = np.argsort(-values[own], kind="stable")
        indices[own], values[own] = indices[own][order], values[own][order]
    return starts, indices, values, n_cols
