"""The scores that suit a network of any size: weighted paths, and smoothed vectors."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from scipy import sparse

from kronlink._memory import require_memory
from kronlink._scaling import reciprocal
from kronlink._types import Floats, Sparse
from kronlink.auto.forms import Dots, Given, Scores, Table
from kronlink.auto.sides import DIMENSIONS, Sides, unit_vectors
from kronlink.models import graphs
from kronlink.network import Cells
from kronlink.solvers import paths
from kronlink.solvers.paths import Chain
from kronlink.solvers.series import Series, series_weights

_NEIGHBORS = 20
_BYTES_A_NODE = 3000  # for each type: its neighbours in several graphs, and their copies


class Surroundings:
    """Some links as a rows × (types · columns) matrix, and the graphs that they spread over."""

    def __init__(self, cells: Cells, sides: Sides) -> None:
        n_rows, n_types, n_cols = cells.shape
        graph_bytes = _BYTES_A_NODE * (n_rows + n_types * n_cols)
        require_memory(graph_bytes, "AutoLink", "use fewer nodes or types, or LinkPropagation")
        self.cells, self.sides = cells, sides
        self.links = graphs.profiles(cells, 0)
        self.joined: Sparse = graphs.joined(cells) if cells.one_set else None
        self.row_graphs = self._graphs(0)
        self.col_graphs = self.row_graphs if cells.symmetric else self._graphs(1)

    def in_each_type(self, graph: Sparse) -> Sparse:
        """Repeat a graph of the columns for every type."""
        n_types = self.cells.shape[1]
        return graph if n_types == 1 else sparse.block_diag([graph] * n_types, format="csr")

    def series(self) -> Series:
        """Return a short propagation over all graphs at once, to find likely pairs."""
        rows = graphs.normalized(sum(self.row_graphs.values()))
        cols = rows if self.cells.symmetric else graphs.normalized(sum(self.col_graphs.values()))
        _, n_types, n_cols = self.cells.shape
        start, cols = self.links, self.in_each_type(cols)
        if n_types > 1:
            types = graphs.normalized(graphs.topology_graph(self.cells, 2, 5) + self.sides[2].graph)
            cols = (cols + sparse.kron(types, sparse.eye_array(n_cols), format="csr")) / 2
        if self.cells.one_set:
            # Two nodes that are alike are a candidate pair too.
            start = start + sparse.hstack([sparse.eye_array(n_cols) / n_types] * n_types)
        return Series(rows, sparse.csr_array(start), cols, series_weights("sum", 0.5, 0.15))

    def _graphs(self, axis: int) -> dict[str, Sparse]:
        found = {"profiles": graphs.topology_graph(self.cells, axis, _NEIGHBORS)}
        if self.joined is not None:
            found["links"] = self.joined + sparse.eye_array(self.joined.shape[0])
        if self.sides[axis].sources:
            found["information"] = self.sides[axis].graph
        return {name: graphs.normalized(graph) for name, graph in found.items()}


def degree_scores(around: Surroundings) -> Scores:
    """Return how many links each end has, and how many known non-links if those are listed."""
    cells, links = around.cells, around.links
    scores: Scores = {
        "source's degree": Table(links.sum(axis=1)[:, None]),
        "target's degree": Table(links.sum(axis=0)[None]),
    }
    if np.isnan(cells.default) and cells.counts.nonlinks:
        rows, cols = np.divmod(cells.keys[cells.values == 0], links.shape[1])
        nonlinks = sparse.csr_array((np.ones(len(rows)), (rows, cols)), shape=links.shape)
        series = around.series()
        scores |= {
            "source's non-links": Table(nonlinks.sum(axis=1)[:, None]),
            "target's non-links": Table(nonlinks.sum(axis=0)[None]),
            "non-links of like sources": Chain(series.row_graph, nonlinks),
            "non-links of like targets": Chain(nonlinks, series.col_graph),
        }
    return scores


def path_scores(around: Surroundings) -> Scores:
    """Return the links of like sources, of like targets and of both, by each kind of likeness."""
    links, scores = around.links, Scores()
    for name in ("profiles", "information", "links"):
        rows, cols = around.row_graphs.get(name), around.col_graphs.get(name)
        cols = None if cols is None else around.in_each_type(cols)
        # One step over the links themselves adds nothing to resource allocation.
        if rows is not None and name != "links":
            scores[f"sources alike by {name}"] = Chain(rows, links)
        if cols is not None and name != "links":
            scores[f"targets alike by {name}"] = Chain(links, cols)
        if rows is not None and cols is not None:
            scores[f"both alike by {name}"] = Chain(rows, links, cols)
    return scores


def neighborhood_scores(around: Surroundings, rng: Generator) -> Scores:
    """Return how close two nodes of one set are, whatever the type."""
    joined, side, n_types = around.joined, around.sides[0], around.cells.shape[1]
    degrees = joined.sum(axis=1)
    clustering = graphs.clustering(joined)
    around_degree = np.log1p(joined @ degrees * reciprocal(degrees))

    weighted, last = paths.resource_allocation(joined).factors
    scores: Scores = {
        "resource allocation": Chain(weighted, sparse.hstack([last] * n_types, format="csr")),
        "source's clustering": Table(clustering[:, None]),
        "target's clustering": Table(np.tile(clustering, n_types)[None]),
        "source's neighbours' degree": Table(around_degree[:, None]),
        "target's neighbours' degree": Table(np.tile(around_degree, n_types)[None]),
    }
    scores |= {f"similarity ({name})": Given(name, side.sources[name]) for name in side.sources}
    step = around.row_graphs["links"]
    if side.vectors is not None:
        wider = graphs.normalized(side.graph + joined)
        scores["features"] = _smoothed(side.vectors, step, 0)
        scores["features smoothed over links"] = _smoothed(side.vectors, step, 2)
        scores["features smoothed over both graphs"] = _smoothed(side.vectors, wider, 3)
    noise = rng.standard_normal((len(degrees), DIMENSIONS), np.float32)
    scores["position in the graph"] = _smoothed(noise, step, 8)
    for name, graph in around.row_graphs.items():
        if name != "links":
            scores[f"far paths by {name}"] = _far_paths(graph, joined, noise)
    return scores


def _smoothed(vectors: Floats, graph: Sparse, count: int) -> Dots:
    """Return the cosines of vectors that were averaged over a graph so many times."""
    graph = graph.astype(np.float32)
    for _ in range(count):
        vectors = graph @ vectors
    unit = unit_vectors(vectors - vectors.mean(axis=0))
    return Dots(unit, unit)


def _far_paths(graph: Sparse, links: Sparse, noise: Floats) -> Dots:
    """Return S³ A S³ within its leading subspace."""
    graph, links = graph.astype(np.float32), links.astype(np.float32)

    def times(block: Floats) -> Floats:
        return np.asarray(graph @ (graph @ (graph @ (links @ (graph @ (graph @ (graph @ block)))))))

    basis = np.ascontiguousarray(np.linalg.qr(times(noise))[0])
    return Dots(times(basis), basis)
