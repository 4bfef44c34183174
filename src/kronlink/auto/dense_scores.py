"""The scores that need whole matrices, for networks of up to about a thousand nodes a side."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink._scaling import reciprocal
from kronlink._types import Floats
from kronlink.auto.forms import Scores, Table
from kronlink.auto.sparse_scores import Surroundings
from kronlink.models.kernels import profile_kernel
from kronlink.models.new_nodes import nearest_means
from kronlink.network.neighbors import strongest
from kronlink.solvers.ridge import kronecker_ridge, leverages, spectrum_of

_NEIGHBORS = 5


def kernel_scores(around: Surroundings) -> Scores:
    """Return ridge regressions, propagations and neighbours' links, for an untyped network."""
    links = around.links.toarray()
    sides = links, links.T
    given = [side.kernel for side in around.sides[:2]]
    informed = [bool(side.sources) for side in around.sides[:2]]

    def mixed(from_links: list[Floats]) -> list[Floats]:
        return [(a + b) / (1 + has) for a, b, has in zip(given, from_links, informed, strict=True)]

    rows, cols = (spectrum_of(kernel) for kernel in mixed([profile_kernel(own) for own in sides]))
    tables = {
        "Kronecker ridge": kronecker_ridge(links, rows, cols, 1.0),
        "Kronecker ridge, close fit": kronecker_ridge(links, rows, cols, 0.1)
        / (1 - leverages(rows, cols, 0.1)),
        "leverage": leverages(rows, cols, 1.0),
        "propagation": _propagate(links, *mixed([cosines(own) for own in sides])),
    }
    if any(informed):
        left, right = (nearest_means(_off_diagonal(kernel)) for kernel in given)
        tables |= {
            "propagation by information": _propagate(links, *given),
            "nearest sources": left @ links,
            "nearest targets": links @ right.T,
            "closest linked source": closest_linked(_off_diagonal(given[0]), around.links),
            "closest linked target": closest_linked(_off_diagonal(given[1]), around.links.T).T,
        }
    return {name: Table(table.astype(np.float32)) for name, table in tables.items()}


def cosines(table: Floats) -> Floats:
    """Return the cosines of all pairs of rows."""
    dots = table @ table.T
    scales = np.sqrt(reciprocal(dots.diagonal()))
    return np.asarray(dots * np.outer(scales, scales))


def closest_linked(similarities: Floats, links: sparse.csr_array) -> Floats:
    """Return each row's highest similarity to a node that links to each column."""
    by_column = sparse.csc_array(links)
    filled = np.diff(by_column.indptr) > 0
    result = np.zeros((len(similarities), links.shape[1]))
    starts = by_column.indptr[:-1][filled]
    for line, own in zip(result, similarities, strict=True):
        line[filled] = np.maximum.reduceat(own[by_column.indices], starts)
    return result


def _off_diagonal(kernel: Floats) -> Floats:
    return kernel - np.diag(kernel.diagonal())


def _propagate(links: Floats, *kernels: Floats) -> Floats:
    """Solve the Kronecker sum at σ = μ = 1 on graphs of nearest neighbours, in closed form."""
    spectra = []
    for kernel in kernels:
        graph = strongest(_off_diagonal(kernel), _NEIGHBORS).toarray()
        graph = np.maximum(graph, graph.T) + np.eye(len(graph))
        scales = graph.sum(axis=1) ** -0.5
        spectra.append(np.linalg.eigh(graph * np.outer(scales, scales)))
    (row_values, left), (col_values, right) = spectra
    return np.asarray(
        left @ (left.T @ links @ right / (3 - row_values[:, None] - col_values)) @ right.T
    )
