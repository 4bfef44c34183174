"""Each mode's graph for one fit: its sources of similarity, weighted and added up."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from kronlink._types import Matrix, Sparse
from kronlink.models import graphs
from kronlink.network import Network, Similarity
from kronlink.solvers import Factor, Graph

AXES = ("rows", "cols", "types")


@dataclass(frozen=True)
class Modes:
    """The recipe for the graphs of a network's three axes. See `LinkPropagation`."""

    network: Network
    weights: dict[str, dict[str, float]]
    neighbors: int | None
    topology: float
    type_similarity: float

    def graph(self, axis: int) -> Graph | None:
        """Return an axis's W, or None for the identity."""
        sources, size = self.network.information[axis], len(self.network.names[axis])
        weights = self.weights[AXES[axis]]
        given = {name: self._given(sources[name], name) for name in weights if weights[name] > 0}
        if axis == 2 and not given and self.type_similarity > 0 and size > 1:
            alike = self.type_similarity
            given, weights = {"": Graph(alike + (1 - alike) * np.eye(size))}, {"": 1.0}
        if self.topology == 0 and len(given) <= 1:
            return next(iter(given.values()), None)
        if size == 1:
            return None
        parts = [
            (1 - self.topology) * weights[name] * _unit_diagonal(graph)
            for name, graph in given.items()
        ]
        if self.topology > 0:
            own = graphs.link_graph(self.network.cells, axis, self.neighbors)
            parts.append((self.topology if parts else 1) * own)
        return Graph(sum(parts[1:], parts[0]))

    def sparse_graph(self, axis: int) -> Sparse:
        """Return an axis's W as a CSR array. It needs a number of `neighbors`."""
        graph = self.graph(axis)
        size = len(self.network.names[axis])
        return sparse.eye_array(size, format="csr") if graph is None else graph.matrix

    def factor(self, axis: int, normalized: bool) -> Factor | None:
        """Return an axis's factor. One that owes nothing to the links is kept for later fits."""
        build = partial(self._build_factor, axis, normalized)
        sources = list(self.network.information[axis].values())
        if self.topology > 0 or len(sources) != 1:
            return build()
        factor: Factor = _cached(sources[0], ("factor", self.neighbors, normalized), build)
        return factor

    def _build_factor(self, axis: int, normalized: bool) -> Factor | None:
        graph = self.graph(axis)
        return None if graph is None else Factor.of(graph, normalized)

    def _given(self, similarity: Similarity, name: str) -> Graph:
        if self.neighbors is None:
            return graphs.whole_graph(similarity, name)
        build = partial(graphs.neighbor_graph, similarity, self.neighbors)
        return Graph(_cached(similarity, ("graph", self.neighbors), build))


def _unit_diagonal(graph: Graph) -> Matrix:
    """Scale a graph so that it weighs as much as any other that it is added to."""
    matrix = graph.dense() if graph.matrix is None else graph.matrix
    return matrix / (matrix.diagonal().mean() or matrix.max() or 1)


def _cached(similarity: Similarity, key: tuple[Any, ...], build: Any) -> Any:
    if key not in similarity.cache:
        similarity.cache[key] = build()
    return similarity.cache[key]
