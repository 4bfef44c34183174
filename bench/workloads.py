"""The systems that the solver is timed on, as plain arrays."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import kronlink as kl
from kronlink import _core
from kronlink._native import serial_blas, thread_count
from kronlink.network.neighbors import strongest


@dataclass
class Workload:
    """Links (M × N or M × N × T, NaN where unknown), similarities and settings."""

    links: np.ndarray
    rows: object
    cols: object = None  # None for an undirected network
    kronecker: str = "sum"
    sigma: float = 0.001
    mu: float = 1.0

    def network(self):
        if self.cols is None:
            return kl.Network.undirected(self.links, self.rows)
        return kl.Network.bipartite(self.links, self.rows, self.cols)

    def model(self, **overrides):
        return kl.LinkPropagation.paper(self.kronecker, sigma=self.sigma, mu=self.mu, **overrides)

    def iterations(self, count):
        """Return a call that runs so many float32 iterations on the whole similarities."""
        system = self.model().fit(self.network())._equation.system()
        x = np.zeros(system.cells.shape)

        def run():
            x.fill(0)
            with serial_blas():
                report = _core.solve(system, None, x, False, 1e-9, count, thread_count(), float)
            return report[2]

        return run


def partly_known(links, share):
    """Keep a random share of the pairs of a symmetric array."""
    upper = np.random.default_rng(0).random(links.shape) < share
    upper[np.tril_indices(len(links))] = False
    return np.where(upper | upper.swapaxes(0, 1), links, np.nan)


def nearest_neighbors(profiles, k=10):
    """Return the symmetric 0/1 graph of each profile's nearest ones."""
    closeness = 1 / (1 + squareform(pdist(profiles)))
    graph = strongest(closeness, k, exclude=np.arange(len(profiles))).sign()
    return sparse.csr_array(graph.maximum(graph.T))


def gaussian_kernel(profiles):
    squares = pdist(profiles, "sqeuclidean")
    return np.exp(-2 * squareform(squares) / np.median(squares))


@cache
def _profiles():
    return kl.datasets.yeast_features()["expression"].X


def _dip_among(size):
    """Return the first expression profiles, and the DIP links between their genes."""
    profiles, dip = _profiles().iloc[:size], kl.datasets.load("dip_yeast")
    found = dip.row_names.get_indexer(profiles.index)
    links = dip.cells.adjacency()[found][:, found].toarray() * np.outer(found >= 0, found >= 0)
    return profiles.to_numpy(), links


def von_mering(kronecker):
    net = kl.datasets.load("yeast_vonmering")
    functions = sparse.csr_array(net.information[0]["features"].factor).toarray()
    return Workload(partly_known(net.to_array(), 0.1), functions @ functions.T, None, kronecker)


def full_rank(kronecker, size=2500):
    profiles, links = _dip_among(size)
    return Workload(partly_known(links, 0.1), gaussian_kernel(profiles), None, kronecker)


def sparse_graph(size=4500):
    profiles, links = _dip_among(size)
    return Workload(partly_known(links, 0.1), nearest_neighbors(profiles), sigma=0.1)


def tensor(size=1500):
    """Take the multiplex's best-linked nodes. Their similarity is only there to be timed."""
    cells = kl.datasets.load("yeast_biogrid_multiplex").cells
    nodes = np.argsort(-cells.adjacency().sum(axis=1), kind="stable")[:size]
    layers = [cells.adjacency(t)[nodes][:, nodes].toarray() for t in range(cells.shape[1])]
    graph = nearest_neighbors(_profiles().to_numpy()[:size])
    return Workload(partly_known(np.stack(layers, axis=2), 0.5), graph, mu=0.1)


def small():
    net = kl.datasets.load("gpcr")
    targets, drugs = (np.array(side["similarity"].matrix()) for side in net.information[:2])
    return Workload(np.ascontiguousarray(net.to_array().T), drugs, targets)


WORKLOADS = {
    "vonmering-sum": lambda: von_mering("sum"),
    "vonmering-product": lambda: von_mering("product"),
    "fullrank-sum": lambda: full_rank("sum"),
    "fullrank-product": lambda: full_rank("product"),
    "sparse": sparse_graph,
    "tensor": tensor,
    "small": small,
}
