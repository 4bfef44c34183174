"""The classical scores that need nothing but the links."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from kronlink._checks import check_choice, check_positive
from kronlink._progress import progress
from kronlink._types import Floats, Ints, Sparse, State
from kronlink.models.base import LinkModel
from kronlink.models.ranking import Ranking
from kronlink.network import Network
from kronlink.solvers import paths

_OF_SHARED_NEIGHBORS = {
    "common_neighbors": paths.common_neighbors,
    "adamic_adar": paths.adamic_adar,
    "resource_allocation": paths.resource_allocation,
}
_OF_ANY_NETWORK = ("l3", "katz", "degree_product")
_KATZ_TOL = 1e-10


class Heuristic(LinkModel):
    """A count of the paths between two nodes. Weights and directions of links are ignored.

    Parameters
    ----------
    method : str, optional
        "common_neighbors", "adamic_adar", "resource_allocation", "l3" (Kovács et al. 2019), "katz"
        or "degree_product". The two sides of a bipartite network share no neighbours, so it takes
        the last three only. By default "adamic_adar", or "l3" for a bipartite network.
    damping : float
        For "katz": a path's weight for each of its links, as a share, below 1, of the largest for
        which the sum over all paths converges.

    Attributes
    ----------
    method_ : str
        The method that was used.
    beta_ : float
        For "katz", the weight itself: `damping` over the largest eigenvalue of the links.
    """

    _typed = False
    _saved = ("method_", "beta_")

    def __init__(self, method: str | None = None, *, damping: float = 0.5) -> None:
        self.method = method
        self.damping = damping

    def _fit(self, network: Network) -> None:
        one_set = network.cells.one_set
        methods = [*_OF_SHARED_NEIGHBORS] * one_set + [*_OF_ANY_NETWORK]
        check_choice(f"method (for a {network.kind} network)", self.method, [*methods, None])
        check_positive("damping", self.damping)
        if self.damping >= 1:
            raise ValueError(f"damping must be below 1; got {self.damping!r}")
        self.method_: str = self.method or ("adamic_adar" if one_set else "l3")
        self._prepare()
        self.beta_ = 0.0
        if self.method_ == "katz":
            graph = self._square_graph()
            largest = eigsh(graph, 1, which="LA", v0=np.ones(graph.shape[0]))[0][0]
            self.beta_ = float(self.damping / largest)

    def _prepare(self) -> None:
        links = self.network_.cells.adjacency().sign()
        self._links = links.maximum(links.T) if self.network_.cells.one_set else links
        self._chain: paths.Chain | None = None
        if self.method_ == "degree_product":
            ends = self._links.sum(axis=1)[:, None], self._links.sum(axis=0)[None]
            self._chain = paths.Chain(*ends)
        elif self.method_ != "katz":
            self._chain = _OF_SHARED_NEIGHBORS.get(self.method_, paths.l3)(self._links)

    def _set_state(self, state: State) -> None:
        super()._set_state(state)
        self._prepare()

    def _square_graph(self) -> Sparse:
        if self.network_.cells.one_set:
            return self._links
        return sparse.block_array([[None, self._links], [self._links.T, None]], format="csr")

    def _score_rows(self, rows: Ints) -> Floats:
        lines = self._katz(rows) if self._chain is None else self._chain.rows(rows).toarray()
        return lines[:, None]

    def _katz(self, rows: Ints) -> Floats:
        step = self.beta_ * self._square_graph()
        walks = step[rows].T.toarray(order="C")
        total: Floats = walks.copy()
        for _ in range(int(np.log(_KATZ_TOL) / np.log(self.damping)) + 3):
            walks = step @ walks
            total += walks
        return total[-self._links.shape[1] :].T

    def _score_cells(self, keys: Ints) -> Floats:
        if self._chain is None:
            return super()._score_cells(keys)
        return self._chain.at(*self.network_.cells.unravel(keys)[:2])

    def _no_evidence(self) -> float:
        return 0.0

    def _rank(self, ranking: Ranking) -> None:
        if self._chain is None or self.method_ == "degree_product":
            return super()._rank(ranking)
        for rows in progress("ranking", list(self._chain.blocks(ranking.rows))):
            ranking.add_sparse_rows(rows, self._chain.rows(rows))
