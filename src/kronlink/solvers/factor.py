"""One mode's part of a Laplacian, in the form that is cheapest to multiply by."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from kronlink._native import native_csr
from kronlink._types import Floats, Matrix
from kronlink.solvers.low_rank import exact_root, top_eigenpairs

# What a multiply-add costs in a sparse product, where it costs 1 in a dense one.
_SPARSE_COST = 5.0
# BLAS is not worth calling for the few rows of a type similarity.
_ALWAYS_SPARSE_UP_TO = 12
_ALWAYS_AS_GIVEN_BELOW = 300
_WIDEST_COMPONENT = 8  # steps: a longer graph has many slow directions
_SKETCH_FROM, _SKETCH_RANK = 1000, 64


@dataclass(frozen=True)
class Graph:
    """A symmetric, non-negative similarity W: `matrix`, or `root` times its transpose."""

    matrix: Matrix | None = None
    root: Floats | None = None

    def dense(self) -> Floats:
        """Return W as an array."""
        if self.root is not None:
            return self.root @ self.root.T
        return _dense(self.matrix)


@dataclass(eq=False)
class Factor:
    """A mode's D and W, or for a normalised Laplacian its I and S.

    Attributes
    ----------
    kind : {"zero", "identity", "dense", "sparse", "low-rank"}
        How W is held: not at all, in `matrix`, or as ``u @ v.T + diag(shift)``.
    degrees, diagonal : ndarray
        The diagonals of D and of W.
    smoothest : ndarray
        A positive vector that D − W maps to zero.
    """

    kind: str
    degrees: Floats
    diagonal: Floats
    smoothest: Floats
    matrix: Matrix = None
    u: Floats = field(default_factory=lambda: np.empty((0, 0)))
    v: Floats = field(default_factory=lambda: np.empty((0, 0)))
    shift: Floats = field(default_factory=lambda: np.empty(0))
    _sketch: Factor | None = None

    @classmethod
    def neutral(cls, size: int, kronecker: str) -> Factor:
        """Return the factor of a mode with no similarity, whose W is I."""
        ones = np.ones(size)
        if kronecker == "product":
            return cls("identity", ones, ones, ones)
        # In a sum, I − I would only add rounding errors.
        return cls("zero", 0 * ones, 0 * ones, ones)

    @property
    def is_neutral(self) -> bool:
        """Whether the mode has no similarity."""
        return self.kind in ("zero", "identity")

    @classmethod
    def of(cls, graph: Graph, normalized: bool) -> Factor:
        """Find the cheapest form of `graph`."""
        matrix, root = _cheapest_form(graph)
        if root is not None:
            degrees, diagonal = root @ root.sum(axis=0), np.einsum("ij,ij->i", root, root)
        else:
            degrees, diagonal = matrix @ np.ones(matrix.shape[0]), matrix.diagonal().copy()
        smoothest, lonely = np.ones(len(degrees)), np.zeros(len(degrees))
        if normalized:
            lonely = (degrees <= 0).astype(float)  # a node similar to nothing has S_ii = 1
            smoothest = np.sqrt(np.maximum(degrees, 0) + lonely)
            degrees, diagonal = np.ones(len(degrees)), diagonal / smoothest**2 + lonely
            if root is not None:
                root = root / smoothest[:, None]
            else:
                matrix = _scaled(matrix, 1 / smoothest, lonely)
        if root is not None:
            root = np.ascontiguousarray(root)
            return cls("low-rank", degrees, diagonal, smoothest, u=root, v=root, shift=lonely)
        kind = "sparse" if sparse.issparse(matrix) else "dense"
        return cls(kind, degrees, diagonal, smoothest, matrix)

    @property
    def size(self) -> int:
        """The number of nodes or types."""
        return len(self.degrees)

    @cached_property
    def csr(self) -> Any:
        """A sparse W, as the kernels take it."""
        return native_csr(self.matrix)

    @property
    def cost(self) -> float:
        """The multiply-adds for each cell of a product, as dense ones."""
        if self.kind == "sparse":
            return float(_SPARSE_COST * self.matrix.nnz / self.size)
        return float({"dense": self.size, "low-rank": 2 * self.u.shape[1]}.get(self.kind, 0))

    @cached_property
    def flat(self) -> Floats:
        """`smoothest` on the heaviest node's component, at length 1, and 0 elsewhere.

        Any further component would have rounding errors smeared over it.
        """
        reached = np.arange(self.size) == np.argmax(self.degrees * self.smoothest)
        for _ in range(_WIDEST_COMPONENT):
            flow = self.u @ (reached @ self.v) if self.kind == "low-rank" else self.matrix @ reached
            if not (found := (flow > 1e-9 * self.degrees.max()) & ~reached).any():
                return np.asarray(
                    self.smoothest * reached / np.linalg.norm(self.smoothest[reached])
                )
            reached |= found
        return np.zeros(self.size)

    def dense(self) -> Floats:
        """Return W as an array."""
        if self.kind == "low-rank":
            return self.u @ self.v.T + np.diag(self.shift)
        return np.diag(self.diagonal) if self.is_neutral else _dense(self.matrix)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """The eigenvalues and eigenvectors of D − W."""
        values, vectors = np.linalg.eigh(np.diag(self.degrees) - self.dense())
        return np.maximum(values, 0), vectors

    def sketch(self, threads: int) -> Factor:
        """Return a low-rank factor near this one, or this one where that would not pay."""
        if self.kind != "dense" or self.size < _SKETCH_FROM:
            return self
        # A sketch would smear rounding errors over parts of the graph that nothing connects.
        if self._sketch is None and self.matrix[np.argmax(self.degrees * self.smoothest)].all():
            u, v = top_eigenpairs(self, _SKETCH_RANK, threads)
            self._sketch = Factor(
                "low-rank", self.degrees, self.diagonal, self.smoothest, None, u, v,
                self.diagonal - np.einsum("ij,ij->i", u, v),
            )  # fmt: skip
        return self._sketch or self


def _cheapest_form(graph: Graph) -> tuple[Matrix, Floats | None]:
    """Return W as a matrix or as a root; the other is None."""
    if graph.root is not None and 0 < 2 * graph.root.shape[1] < len(graph.root):
        return None, graph.root
    matrix: Matrix = graph.dense() if graph.matrix is None else graph.matrix
    size = matrix.shape[0]
    if size <= _ALWAYS_SPARSE_UP_TO:
        return sparse.csr_array(matrix), None
    if sparse.issparse(matrix):
        sparse_cost = _SPARSE_COST * matrix.nnz / size
        if sparse_cost < size / 4:
            return matrix, None
    elif size < _ALWAYS_AS_GIVEN_BELOW:
        return matrix, None
    else:
        sample = matrix[:: size // 64]
        sparse_cost = _SPARSE_COST * np.count_nonzero(sample) / len(sample)
    dense = _dense(matrix)
    root = exact_root(dense, max_rank=int(min(sparse_cost, size / 2) / 2))
    if root is not None:
        return None, root
    return (sparse.csr_array(matrix) if sparse_cost < size else dense), None


def _scaled(matrix: Matrix, scale: Floats, added: Floats) -> Matrix:
    """Return diag(scale) matrix diag(scale) + diag(added)."""
    if sparse.issparse(matrix):
        scaling = sparse.diags_array(scale)
        return sparse.csr_array(scaling @ matrix @ scaling + sparse.diags_array(added))
    result = matrix * scale
    result *= scale[:, None]
    result[np.diag_indices_from(result)] += added
    return result


def _dense(matrix: Matrix) -> Floats:
    return np.ascontiguousarray(matrix.toarray() if sparse.issparse(matrix) else matrix)
