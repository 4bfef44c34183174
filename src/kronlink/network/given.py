"""Similarities and distances that the user gives pair by pair."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from kronlink._memory import require_memory
from kronlink._types import Bools, Floats, Ints, Matrix, Sparse, State
from kronlink.network import arrays
from kronlink.network.distances import gaussian, looks_like_distances, similarity_of_distances
from kronlink.network.inputs import Distances, Edges, Features, Sequences
from kronlink.network.listing import both_ends, merge_repeats
from kronlink.network.names import Names, examples, mismatch_hint
from kronlink.network.similarity import Similarity, mask_of, spread_rows


class GivenSimilarity(Similarity):
    """A similarity that is held as a dense or a CSR matrix.

    `width` is set if it was made from distances. `order` holds the node that each column of
    unlabelled new data stands for; it is None where that would be a guess.
    """

    def __init__(
        self, matrix: Matrix, covered: Bools, width: float | None, order: Ints | None
    ) -> None:
        super().__init__(covered)
        if not sparse.issparse(matrix):
            matrix.flags.writeable = False
        self._matrix, self._width, self._order = matrix, width, order

    def __repr__(self) -> str:
        return "similarities" if self._width is None else "distances"

    def placed(self, positions: Ints, size: int, labelled: bool) -> GivenSimilarity:
        """Return this similarity with its nodes at `positions` among `size` nodes."""
        if arrays.is_identity(positions, size):
            return self
        if sparse.issparse(self._matrix):
            matrix = spread_rows(spread_rows(self._matrix, positions, size).T, positions, size)
        else:
            require_memory(8 * size**2, "a dense similarity", "give it as a sparse matrix")
            matrix = np.zeros((size, size))
            matrix[np.ix_(positions, positions)] = self._matrix
        reordered = labelled and not arrays.is_identity(positions, len(positions))
        order = None if reordered else positions
        return GivenSimilarity(matrix, mask_of(positions, size), self._width, order)

    def matrix(self) -> Matrix:
        """Return the stored matrix."""
        return self._matrix

    def pairs(self, i: ArrayLike, j: ArrayLike) -> Floats:
        """Look pairs up in the stored matrix."""
        first, second = np.asarray(i, np.int64), np.asarray(j, np.int64)
        return arrays.as_dense(self._matrix[first, second]).ravel() if first.size else np.empty(0)

    def to_new(self, data: Any, names: Names) -> tuple[pd.Index, Floats]:
        """Align a new × known table of similarities or distances with the known nodes."""
        what = f"the new nodes' {self!r}"
        if isinstance(data, Features | Sequences) or (
            isinstance(data, Distances) and self._width is None
        ):
            raise TypeError(f"expected {what} to the known nodes; got {type(data).__name__}")
        data = data.D if isinstance(data, Distances) else data
        new, columns, table = _new_table(data, names, what)
        arrays.require_finite(table, what)
        if self._width is not None:
            table = gaussian(table, self._width, what)
        require_memory(16 * len(new) * self.size, what, "give fewer new nodes at a time")
        positions = self._columns(columns, new, names, what)
        result = np.zeros((len(new), self.size))
        result[:, positions[positions >= 0]] = arrays.as_dense(table[:, positions >= 0])
        return new.index, result

    def to_state(self) -> State:
        """Return the matrix and what `to_new` needs."""
        held = {"matrix": self._matrix, "width": self._width, "order": self._order}
        return {"form": "matrix", "covered": self.covered, **held}

    def _columns(self, columns: Names, new: Names, names: Names, what: str) -> Ints:
        """Return the known node of each column, or −1 for a column about a new node."""
        if columns.named:
            positions = names.find(columns)
            wanted = (positions >= 0) | (new.find(columns) < 0)
            names.positions(columns.index[wanted], f"the columns of {what}")
            if not wanted.any():
                raise ValueError(f"{what} has no column for a known node: {examples(names.index)}")
            return positions
        if self._order is None:
            raise ValueError(f"{what} must be a DataFrame whose columns name the known nodes")
        if len(columns) != len(self._order):
            raise ValueError(
                f"{what} must have {len(self._order)} columns, one for each node of the matrix "
                f"that the network was given; got {len(columns)}"
            )
        return self._order

    def _rows(self, rows: Ints) -> Matrix:
        return self._matrix[rows]

    def _blocks(self) -> Iterator[Ints]:
        return arrays.row_blocks(self.size, arrays.stored(self._matrix).size / self.size)


def read_given(data: Any, what: str) -> tuple[GivenSimilarity, Names, list[str]]:
    """Validate a similarity or `Distances`. Return it in its own order, with names and notes."""
    is_distance = isinstance(data, Distances)
    data = data.D if is_distance else data
    if isinstance(data, Edges):
        (matrix, names), gap = _from_edges(data, what), 0.0
    else:
        matrix, names, gap = _from_matrix(data, what, is_distance)
    notes, width = [], None
    diagonal = matrix.diagonal()
    if gap > arrays.ROUNDING * np.abs(diagonal).max():
        notes.append(f"{what}: made symmetric; pairs differed by up to {2 * gap:.3g}")
    if is_distance:
        matrix, width = similarity_of_distances(matrix, what)
    elif looks_like_distances(matrix, not isinstance(data, Edges) or _stores_diagonal(matrix)):
        raise ValueError(
            f"{what} looks like distances, not similarities: its diagonal is zero and nodes that "
            "are alike have small values. Pass Distances(D). If these are similarities, put each "
            "node's similarity to itself on the diagonal"
        )
    elif isinstance(data, Edges) and not diagonal.all():
        # Lists of pairs rarely say that a node is like itself, and the models rely on that.
        highest = max(1.0, matrix.max())
        matrix = arrays.as_csr(matrix + sparse.diags_array(highest * (diagonal == 0)))
        notes.append(
            f"{what}: larger values are taken as more alike, and {highest:g} as a node's "
            "similarity to itself where the list has none"
        )
    elif not diagonal.any():
        notes.append(f"{what}: the diagonal is zero; larger values are taken as more alike")
    size = len(names)
    order = None if isinstance(data, Edges) else np.arange(size)
    return GivenSimilarity(matrix, np.ones(size, bool), width, order), names, notes


def _stores_diagonal(matrix: Sparse) -> bool:
    entries = matrix.tocoo()
    return bool((entries.row == entries.col).any())


def _from_matrix(data: Any, what: str, is_distance: bool) -> tuple[Matrix, Names, float]:
    matrix, names = arrays.as_square(data, what, "Wrap a table of features in Features")
    if matrix.ndim != 2 or not len(names):
        raise ValueError(f"{what} must be a square matrix; got shape {matrix.shape}")
    if sparse.issparse(matrix):
        matrix = arrays.as_csr(matrix)
        arrays.require_finite(matrix, what)
        gap = float(abs(matrix - matrix.T).max()) / 2
        return _sparse_mean(matrix, mirror_lone=is_distance), names, gap
    mean, gap = arrays.symmetrized(matrix)
    if not np.isfinite(gap):
        arrays.require_finite(mean, what)
    return mean, names, gap


def _sparse_mean(matrix: Sparse, mirror_lone: bool) -> Sparse:
    """Return the mean with the transpose, or with `mirror_lone` the mean of what is stored.

    Stored zeros stay: as distances they differ from pairs that are left out.
    """
    entries = matrix.tocoo()
    ends = np.concatenate([entries.row, entries.col]), np.concatenate([entries.col, entries.row])
    total = sparse.csr_array((np.tile(entries.data, 2), ends), shape=matrix.shape)
    if mirror_lone:
        total.data /= sparse.csr_array((np.ones(len(ends[0])), ends), shape=matrix.shape).data
    else:
        total.data /= 2
    return total


def _from_edges(edges: Edges, what: str) -> tuple[Sparse, Names]:
    rows, cols, names = both_ends(edges, what)
    if not len(rows):
        raise ValueError(f"{what} lists no pairs")
    if edges.weight is None and edges.table.shape[1] > 2:
        raise ValueError(f"{what}: say which column holds the values, with Edges(weight=...)")
    values = np.ones(len(rows)) if edges.weight is None else edges.numbers(edges.weight)
    arrays.require_finite(values, what)
    size = len(names)

    def describe(key: int) -> str:
        return f"{what}: the pair ({names.text[key // size]}, {names.text[key % size]})"

    keys, values = merge_repeats(rows * size + cols, values, describe)
    matrix = sparse.csr_array((values, np.divmod(keys, size)), shape=(size, size))
    return _sparse_mean(matrix, mirror_lone=True), names


def _new_table(data: Any, known: Names, what: str) -> tuple[Names, Names, Matrix]:
    """Return the names of the new nodes, those of the columns, and the values."""
    if isinstance(data, Edges):
        table, ends = _from_edges(data, what)
        is_new = known.find(ends) < 0
        if is_new.all() or not is_new.any():
            raise ValueError(
                f"{what} must pair new nodes with known ones such as {examples(known.index)}; "
                f"got {examples(ends.index)}{mismatch_hint(ends.take(is_new), known)}"
            )
        return ends.take(is_new), ends, table[is_new]
    if isinstance(data, pd.Series):
        data = data.to_frame().T
    table = arrays.as_numbers(data, what)
    table = table.reshape(1, -1) if table.ndim == 1 else table
    if table.ndim != 2:
        raise ValueError(f"{what} must have a row for each new node; got shape {table.shape}")
    if not isinstance(data, pd.DataFrame):
        table = arrays.as_csr(table) if sparse.issparse(table) else table
        return Names(table.shape[0]), Names(table.shape[1]), table
    new, columns = Names.of_axis(data.index, what), Names.of_axis(data.columns, what)
    if new.named and (known.find(new) >= 0).all() and (known.find(columns) < 0).all():
        return columns, new, table.T
    return new, columns, table
