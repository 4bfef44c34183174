"""What models ask of one source of node information."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from kronlink._checks import check_count
from kronlink._memory import require_memory
from kronlink._types import Bools, Floats, Ints, Matrix, Sparse, State
from kronlink.network.arrays import as_dense, row_blocks
from kronlink.network.names import Names
from kronlink.network.neighbors import strongest


class Similarity(ABC):
    """A symmetric similarity over one axis of a network, in the network's order of nodes.

    Attributes
    ----------
    size : int
        The number of nodes.
    covered : ndarray of bool
        The nodes that the source describes. The others are similar to nothing, even themselves.
    cache : dict
        Where models keep factorisations between fits. It is neither saved nor pickled.
    """

    def __init__(self, covered: Bools) -> None:
        covered.flags.writeable = False
        self.size = len(covered)
        self.covered = covered
        self.cache: dict[Any, Any] = {}
        self._graphs: dict[int, Sparse] = {}

    def __getstate__(self) -> State:
        return {**self.__dict__, "cache": {}, "_graphs": {}}

    @property
    def factor(self) -> Matrix | None:
        """A dense or CSR matrix U such that the similarity is U Uᵀ, where one is at hand."""
        return None

    @abstractmethod
    def matrix(self) -> Matrix:
        """Return the whole similarity, as a C-ordered float64 array or as CSR. Do not change it."""

    @abstractmethod
    def pairs(self, i: ArrayLike, j: ArrayLike) -> Floats:
        """Return the similarity of each node in `i` to the one beside it in `j`."""

    @abstractmethod
    def to_new(self, data: Any, names: Names) -> tuple[pd.Index, Floats]:
        """Return the names of unseen nodes, and their similarities to the known nodes `names`.

        `data` is of the kind that this source was given as: similarities or distances to the
        known nodes, features, or sequences. It is scaled as the source was.
        """

    @abstractmethod
    def to_state(self) -> State:
        """Return plain data from which the similarity can be rebuilt."""

    def block(self, rows: ArrayLike) -> Floats:
        """Return some rows of the similarity, as a new dense array."""
        chosen = np.asarray(rows, np.int64)
        require_memory(8 * len(chosen) * self.size, "a block of similarities", "take fewer rows")
        return as_dense(self._rows(chosen))

    def neighbors(self, k: int) -> Sparse:
        """Return a CSR array whose row i holds i's similarity to its `k` nearest other nodes.

        Ties are kept, entries that are not positive are left out, and it is not symmetrised.
        The result is cached: do not change it.
        """
        check_count("k", k)
        if k not in self._graphs:
            parts, entries = [], 0
            for rows in self._blocks():
                parts.append(strongest(self._rows(rows), k, exclude=rows))
                entries += parts[-1].nnz
                way_out = "give node information with fewer ties"
                require_memory(32 * entries, "the graph of nearest neighbours", way_out)
            self._graphs[k] = sparse.csr_array(sparse.vstack(parts, format="csr"))
        return self._graphs[k]

    @abstractmethod
    def _rows(self, rows: Ints) -> Matrix:
        """Return some rows, as CSR if the similarity is sparse."""

    def _blocks(self) -> Iterator[Ints]:
        return row_blocks(self.size, self.size)


def mask_of(positions: Ints, size: int) -> Bools:
    """Return a mask that is true at `positions`."""
    mask = np.zeros(size, bool)
    mask[positions] = True
    return mask


def spread_rows(table: Matrix, positions: Ints, size: int, fill: float = 0.0) -> Matrix:
    """Return a matrix of `size` rows with those of `table` at `positions`."""
    if sparse.issparse(table):
        entries = table.tocoo()
        placed = entries.data, (positions[entries.row], entries.col)
        return sparse.csr_array(placed, shape=(size, table.shape[1]))
    spread = np.full((size, table.shape[1]), fill, float)
    spread[positions] = table
    return spread
