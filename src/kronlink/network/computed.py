"""Similarities that are computed from features or sequences, a block at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from kronlink._memory import require_memory
from kronlink._types import Bools, Floats, Ints, Matrix, State
from kronlink.network import arrays
from kronlink.network.encoders import SpectrumEncoder, TableEncoder, row_dots
from kronlink.network.names import Names
from kronlink.network.similarity import Similarity, mask_of, spread_rows

_SPARSE_SHARE = 0.1  # of all pairs: above this, dense blocks are faster
_CANCELLED = 1e-13  # of the product of two lengths: a smaller inner product is rounding


class ComputedSimilarity(Similarity):
    """A similarity that is held as one encoded row of features a node.

    Attributes
    ----------
    table : ndarray or CSR array
        The encoded rows. Those of uncovered nodes are zero, or NaN for gower.
    metric : str
        How two rows are compared.
    """

    def __init__(
        self, table: Matrix, covered: Bools, encoder: TableEncoder | SpectrumEncoder
    ) -> None:
        super().__init__(covered)
        self.table, self.metric, self._encoder = table, encoder.metric, encoder
        self._squares = row_dots(table, table)
        self._signed = bool((arrays.stored(table) < 0).any())
        self._most_entries = float(self.size) ** 2
        self._transposed = table.T
        if not sparse.issparse(table):
            table.flags.writeable = False
            return
        self._transposed = sparse.csr_array(table.T)
        sharing = float(np.sum(np.diff(self._transposed.indptr).astype(float) ** 2))
        if self.factor is not None and sharing < _SPARSE_SHARE * self._most_entries:
            self._most_entries = sharing

    def __repr__(self) -> str:
        if isinstance(self._encoder, SpectrumEncoder):
            return f"sequences, k={self._encoder.k}"
        return f"{self._encoder.width:,} features, {self.metric}"

    def placed(self, positions: Ints, size: int, labelled: bool) -> ComputedSimilarity:
        """Return this similarity with its nodes at `positions` among `size` nodes."""
        if arrays.is_identity(positions, size):
            return self
        table = spread_rows(self.table, positions, size, np.nan if self.metric == "gower" else 0)
        return ComputedSimilarity(table, mask_of(positions, size), self._encoder)

    @property
    def factor(self) -> Matrix | None:
        """The encoded rows, if the similarity is their inner product."""
        return self.table if self.metric in ("cosine", "inner") else None

    def matrix(self) -> Matrix:
        """Compute all pairs: as CSR if few of them share a feature."""
        job = f"the similarity of all pairs of {self.size:,} nodes"
        require_memory(16 * self._most_entries, job, "use a model on nearest neighbours")
        if self._is_sparse:
            return arrays.as_csr(self.table @ self._transposed)
        whole = np.empty((self.size, self.size))
        for rows in self._blocks():
            whole[rows] = self._rows(rows)
        return arrays.symmetrized(whole)[0]  # BLAS rounds (i, j) and (j, i) differently

    def pairs(self, i: ArrayLike, j: ArrayLike) -> Floats:
        """Compute these pairs alone."""
        first, second = np.asarray(i, np.int64), np.asarray(j, np.int64)
        result = np.empty(len(first))
        for part in arrays.row_blocks(len(first), arrays.stored(self.table).size / self.size):
            a, b = first[part], second[part]
            left, right = self.table[a], self.table[b]
            if self.metric == "gower":
                result[part] = self._gower(left, right)
            else:
                result[part] = self._of_dots(
                    row_dots(left, right), self._squares[a], self._squares[b]
                )
        return result * (self.covered[first] & self.covered[second])

    def to_new(self, data: Any, names: Names) -> tuple[pd.Index, Floats]:
        """Encode new nodes as the known ones were, and compare the two."""
        new, table = self._encoder.encode(data, "the new nodes' table")
        job = "the new nodes' similarities"
        require_memory(32 * len(new) * self.size, job, "give fewer new nodes at a time")
        return new.index, self._against_all(table)

    def to_state(self) -> State:
        """Return the encoded rows and the encoding."""
        encoder = self._encoder
        shared = {"covered": self.covered, "table": self.table}
        if isinstance(encoder, SpectrumEncoder):
            return {"form": "sequences", **shared, "k": encoder.k, "kmers": encoder.kmers}
        return {
            "form": "features",
            **shared,
            "metric": encoder.metric,
            "columns": encoder.columns.to_state(),
            "categories": [
                {"column": column, "names": names.to_state()}
                for column, names in encoder.categories.items()
            ],
            "offset": encoder.offset,
            "scale": encoder.scale,
        }

    @property
    def _is_sparse(self) -> bool:
        return self._most_entries < float(self.size) ** 2

    def _blocks(self) -> Iterator[Ints]:
        return arrays.row_blocks(self.size, self._most_entries / self.size)

    def _rows(self, rows: Ints) -> Matrix:
        if self._is_sparse:
            return self.table[rows] @ self._transposed
        block = self._against_all(self.table[rows])
        block[~self.covered[rows]] = 0
        return block

    def _against_all(self, table: Matrix) -> Floats:
        if self.metric == "gower":
            return self._gower(table[:, None], self.table)
        dots = np.ascontiguousarray(arrays.as_dense(table @ self._transposed))
        block = self._of_dots(dots, row_dots(table, table)[:, None], self._squares)
        block[:, ~self.covered] = 0
        return block

    def _of_dots(self, dots: Floats, left: Floats, right: Floats) -> Floats:
        """Return similarities from inner products and the squared lengths of both sides."""
        if self.metric == "rbf":
            return np.asarray(np.exp(np.minimum(2 * dots - left - right, 0)))
        if self.metric == "tanimoto":
            return np.asarray(np.divide(dots, left + right - dots, out=dots, where=dots > 0))
        if self._signed:
            # Orthogonal rows must not become neighbours through the sign of a rounding error.
            dots[np.abs(dots) < _CANCELLED * np.sqrt(left) * np.sqrt(right)] = 0
        return dots

    def _gower(self, left: Floats, right: Floats) -> Floats:
        """Return the mean agreement over the columns that both sides have. Rows broadcast."""
        categories = self._encoder.categories if isinstance(self._encoder, TableEncoder) else {}
        shape = np.broadcast_shapes(left.shape, right.shape)[:-1]
        total, shared = np.zeros(shape), np.zeros(shape)
        for column in range(self._encoder.width):
            gap = np.abs(left[..., column] - right[..., column])
            shared += ~np.isnan(gap)
            total += gap == 0 if column in categories else np.fmax(1 - gap, 0)
        return total / np.maximum(shared, 1)
