"""What AutoLink makes of the node information, once for all its inner folds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from kronlink._scaling import reciprocal, scaled
from kronlink._types import Floats, Matrix, Sparse
from kronlink.models import graphs
from kronlink.models.kernels import given_kernel
from kronlink.models.source_weights import source_weights
from kronlink.network import Network, Similarity
from kronlink.network.computed import ComputedSimilarity

DIMENSIONS = 128
_NEIGHBORS = 10
_WORDS_FROM = 100  # columns: a narrower sparse table is no bag of words


@dataclass(eq=False)
class Side:
    """The information on one axis, and the share that each source has earned."""

    size: int
    sources: dict[str, Similarity]
    weights: dict[str, float]

    @classmethod
    def of(cls, network: Network) -> Sides:
        """Return the sides of the rows, the columns and the types."""

        def side(axis: int) -> Side:
            weights = {name: w for name, w in source_weights(network, axis).items() if w > 0}
            sources = {name: network.information[axis][name] for name in weights}
            return cls(len(network.names[axis]), sources, weights)

        rows = side(0)
        return rows, rows if network.cells.one_set else side(1), side(2)

    @cached_property
    def units(self) -> dict[str, float]:
        """What to multiply each source by, so that they add up to about 1 for a node itself."""
        nodes, units = np.arange(self.size), {}
        for name, source in self.sources.items():
            scale = source.pairs(nodes, nodes).mean() or source.neighbors(1).max() or 1
            units[name] = float(self.weights[name] / scale)
        return units

    @cached_property
    def kernel(self) -> Floats:
        """The dense similarity, with a unit diagonal."""
        parts = (
            self.weights[name] * given_kernel([source], self.size)
            for name, source in self.sources.items()
        )
        return sum(parts, np.zeros((self.size, self.size)))

    @cached_property
    def graph(self) -> Sparse:
        """The graph of nearest neighbours, with self-loops."""
        total = sparse.csr_array((self.size, self.size))
        for name, source in self.sources.items():
            words = self._words[name]
            if words is None:
                total += self.weights[name] * _thinned(graphs.neighbor_graph(source, _NEIGHBORS))
            else:
                total += self.weights[name] * graphs.nearest_graph(words, words, _NEIGHBORS)
        return total

    @cached_property
    def vectors(self) -> Floats | None:
        """A short vector for each node, where some source has features."""
        parts = []
        for name, source in self.sources.items():
            table = self._words[name]
            if (
                table is None
                and isinstance(source, ComputedSimilarity)
                and source.metric != "gower"
            ):
                table = source.table
            if table is not None:
                parts.append(np.sqrt(self.weights[name]) * unit_vectors(_leading(table)))
        return _leading(np.hstack(parts)).astype(np.float32) if parts else None

    @cached_property
    def _words(self) -> dict[str, Sparse | None]:
        """Each bag of words as tf-idf, since a shared rare word tells more than a common one."""
        found: dict[str, Sparse | None] = dict.fromkeys(self.sources)
        for name, source in self.sources.items():
            if isinstance(source, ComputedSimilarity) and source.metric not in ("gower", "rbf"):
                table = sparse.csr_array(source.table)
                holders = np.bincount(table.indices, minlength=table.shape[1])
                if len(holders) >= _WORDS_FROM and holders.mean() < 0.1 * self.size:
                    rarity = np.log((1 + self.size) / (1 + holders))
                    found[name] = graphs.unit_rows(scaled(table, cols=rarity))
        return found


Sides = tuple[Side, Side, Side]


def unit_vectors(vectors: Floats) -> Floats:
    """Scale rows to length 1, as float32. Zero rows stay so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.ascontiguousarray(
        vectors * reciprocal(lengths).astype(np.float32)[:, None], np.float32
    )


def _thinned(graph: Sparse) -> Sparse:
    """Keep a sample of the cliques that categories make, with the same expected weights."""
    upper, lengths = sparse.triu(graph, 1, format="coo"), np.diff(graph.indptr)
    share = np.minimum(1, 20 * _NEIGHBORS / np.minimum(lengths[upper.row], lengths[upper.col]))
    upper.data *= (np.random.default_rng(0).random(len(share)) < share) / share
    return sparse.csr_array(upper + upper.T + sparse.diags_array(graph.diagonal()))


def _leading(table: Matrix) -> Floats:
    """Return rows with nearly the table's inner products, and at most `DIMENSIONS` long."""
    if table.shape[1] <= DIMENSIONS:
        return np.asarray(table.toarray() if sparse.issparse(table) else table)
    left, values, _ = randomized_svd(table, DIMENSIONS, n_iter=3, random_state=0)
    return np.asarray(left * values)
