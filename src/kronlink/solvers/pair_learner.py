"""The SVM and PA-I on pairs of nodes, under the product or the sum of two node kernels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kronlink import _core
from kronlink._memory import require_memory
from kronlink._native import native_csr, thread_count
from kronlink._scaling import reciprocal
from kronlink._types import Floats, Ints, Matrix, Sparse
from kronlink.solvers.paths import Chain


@dataclass(frozen=True)
class NodeKernel:
    """A kernel between nodes: a dense `table`, or a sparse one's rows' inner products."""

    table: Matrix

    @property
    def of_features(self) -> bool:
        """Whether the table holds features."""
        return bool(sparse.issparse(self.table))

    def at(self, first: Ints, second: Ints) -> Floats:
        """Return single entries."""
        if self.of_features:
            return Chain(self.table, self.table.T).at(first, second)
        return np.asarray(self.table[first, second], float)

    def columns(self, nodes: Ints | slice = slice(None)) -> Floats:
        """Return some columns, or all."""
        if self.of_features:
            return np.asarray((self.table @ self.table[nodes].T).toarray())
        return np.ascontiguousarray(self.table[nodes].T)

    def times(self, block: Floats) -> Floats:
        """Multiply a dense block by the kernel."""
        return np.asarray(self.table @ (self.table.T @ block if self.of_features else block))


@dataclass(frozen=True)
class PairKernel:
    """A kernel between pairs. If `symmetric`, it is added up over both orders of one pair."""

    rows: NodeKernel
    cols: NodeKernel
    kronecker: str
    symmetric: bool
    normalized: bool

    def squares(self, rows: Ints, cols: Ints) -> Floats:
        """Return each pair's kernel value with itself, before it is normalised."""
        first, second = self._diagonal(self.rows)[rows], self._diagonal(self.cols)[cols]
        if self.kronecker == "sum":
            return first + second
        return first * second + (self.rows.at(rows, cols) ** 2 if self.symmetric else 0)

    def scales(self, rows: Ints, cols: Ints) -> Floats:
        """Return what each pair's features are multiplied by."""
        if not self.normalized:
            return np.ones(len(rows))
        return np.sqrt(reciprocal(self.squares(rows, cols)))

    def expand(self, coefficients: Sparse, rows: Ints) -> Floats:
        """Return some rows of the sum over pairs of coefficient times kernel."""
        near = self.rows.columns(rows)
        by_rows = coefficients.T @ near
        if self.kronecker == "product":
            lines = self.cols.times(by_rows).T
        else:
            lines = (by_rows + self.cols.times(coefficients[rows].T.toarray())).T
        if not self.normalized:
            return lines
        first, second = self._diagonal(self.rows)[rows, None], self._diagonal(self.cols)
        squares = first + second if self.kronecker == "sum" else first * second
        if self.symmetric and self.kronecker == "product":
            squares += near.T**2
        return np.asarray(lines * np.sqrt(reciprocal(squares)))

    @staticmethod
    def _diagonal(kernel: NodeKernel) -> Floats:
        nodes = np.arange(kernel.table.shape[0])
        return kernel.at(nodes, nodes)


@dataclass(frozen=True)
class Pairs:
    """Training pairs with labels of ±1, their scales, and their squared lengths once scaled."""

    rows: Ints
    cols: Ints
    labels: Floats
    scales: Floats
    squares: Floats

    @classmethod
    def of(cls, kernel: PairKernel, rows: Ints, cols: Ints, labels: Floats) -> Pairs:
        """Measure pairs under a kernel."""
        scales = kernel.scales(rows, cols)
        return cls(
            rows, cols, labels, scales, np.maximum(kernel.squares(rows, cols), 0) * scales**2
        )


@dataclass(frozen=True)
class Rule:
    """PA-I for `max_passes`, or the SVM until no pair's margin is off by more than `tol`."""

    passive_aggressive: bool
    cost: float
    max_passes: int
    tol: float = 0.0


def learn(kernel: PairKernel, pairs: Pairs, rule: Rule) -> tuple[Floats, int, bool]:
    """Return each pair's dual weight, the number of passes, and whether they converged."""
    sides = (kernel.rows, kernel.cols)[: 2 - kernel.symmetric]
    sizes = [side.table.shape[0] for side in sides]
    way_out = "use fewer nodes, or LinkPropagation"
    if kernel.kronecker == "product" and all(side.of_features for side in sides):
        weights = kernel.rows.table.shape[1] * kernel.cols.table.shape[1] / (1 + kernel.symmetric)
        require_memory(4 * weights, "the weights of all pairs of features", way_out)
        machine = _core.learn_on_features
        tables: list[object] = [_common_first(side.table) for side in sides]
    else:
        require_memory(20 * sum(size**2 for size in sizes), "dense node kernels", way_out)
        machine = _core.learn_on_sum if kernel.kronecker == "sum" else _core.learn_on_product
        tables = [np.ascontiguousarray(side.columns(), np.float32) for side in sides]
    threads = thread_count(cells=sizes[0] * sizes[-1] / 4)
    return machine(tables[0], tables[-1], kernel.symmetric, pairs, rule, threads)


def _common_first(features: Sparse) -> object:
    """Renumber features so that the weights that most pairs touch lie together in memory."""
    order = np.argsort(-np.bincount(features.indices, minlength=features.shape[1]), kind="stable")
    return native_csr(features[:, order].sorted_indices(), np.float32)


def learn_by_reference(kernel: PairKernel, pairs: Pairs, rule: Rule) -> tuple[Floats, int, bool]:
    """Do as `learn` does, slowly and on the explicit Gram matrix."""
    require_memory(40 * len(pairs.rows) ** 2, "the Gram matrix", "use backend='native'")
    left, right, a, b = kernel.rows.columns(), kernel.cols.columns(), pairs.rows, pairs.cols
    gram = np.zeros((len(a), len(a)))
    for c, d in [(a, b), (b, a)][: 1 + kernel.symmetric]:
        first, second = left[np.ix_(a, c)], right[np.ix_(b, d)]
        if kernel.kronecker == "product":
            gram += first * second
        else:
            gram += first * (b[:, None] == d) + (a[:, None] == c) * second
    gram = gram * np.outer(pairs.scales, pairs.scales) + (not rule.passive_aggressive)
    gram *= np.outer(pairs.labels, pairs.labels)
    alpha = np.zeros(len(a))
    for passes in range(1, rule.max_passes + 1):
        violation = 0.0
        for e in np.flatnonzero(gram.diagonal() > 0):
            step = (1 - gram[e] @ alpha) / gram[e, e]
            low, high = (
                (0, rule.cost) if rule.passive_aggressive else (-alpha[e], rule.cost - alpha[e])
            )
            step = min(max(step, low), high)
            alpha[e] += step
            violation = max(violation, abs(step) * gram[e, e])
        if violation <= rule.tol:
            return alpha, passes, True
    return alpha, rule.max_passes, rule.passive_aggressive
