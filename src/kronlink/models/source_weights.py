"""Learning from the training links how much each of a side's similarities is worth."""

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from kronlink._scaling import reciprocal, scaled
from kronlink.models.graphs import profiles
from kronlink.network import Network

_NEIGHBORS = 10


def source_weights(network: Network, axis: int) -> dict[str, float]:
    """Return shares that add up to 1, by the name of the source.

    Each source guesses a node's links as the mean of its neighbours' links. Non-negative least
    squares then fits the true links from those guesses and from the mean of all nodes, which is
    what a worthless source guesses too.
    """
    sources, cells = network.information[axis], network.cells
    if len(sources) < 2:
        return dict.fromkeys(sources, 1.0)
    links = profiles(cells, axis)
    known = 1.0 - (cells.new_rows, cells.new_cols, np.zeros(cells.shape[1]))[axis]
    graphs = [scaled(source.neighbors(_NEIGHBORS), known, known) for source in sources.values()]
    tables = [scaled(graph, reciprocal(graph.sum(axis=1))) @ links for graph in graphs] + [links]
    # The mean of all nodes would be a dense table, so its products come from column sums.
    sums = np.array([table.sum(axis=0) for table in tables])
    dots = np.array([[_dot(first, second) for first in tables] for second in tables])
    with_mean = sums @ sums[-1] / known.sum()
    gram, moments = dots.copy(), np.append(dots[-1, :-1], with_mean[-1])
    gram[-1] = gram[:, -1] = with_mean
    root = np.linalg.cholesky(gram + 1e-6 * (gram.trace() or 1) * np.eye(len(gram)))
    weights = nnls(root.T, np.linalg.solve(root, moments))[0][:-1]
    weights = weights if weights.any() else np.ones(len(sources))
    return dict(zip(sources, (weights / weights.sum()).tolist(), strict=True))


def _dot(first: sparse.csr_array, second: sparse.csr_array) -> float:
    return float(first.multiply(second).sum())
