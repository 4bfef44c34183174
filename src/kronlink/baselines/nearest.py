"""The check of the latent feature assumption against the similarity assumption."""

import numpy as np
from scipy import sparse

from kronlink._checks import check_choice
from kronlink._memory import require_memory
from kronlink._types import Floats, Ints, Sparse, State
from kronlink.models.base import LinkModel
from kronlink.models.latent import latent_kernel
from kronlink.network import Network


class NearestNeighbor(LinkModel):
    """Two uses of the node kernel K = norm(A²), neither of which learns anything.

    Parameters
    ----------
    assumption : {"latent", "similarity"}
        With "similarity", like nodes link to each other, and (a, b) scores K(a, b). With "latent",
        like nodes link to like partners, and (a, b) scores its closeness to the nearest training
        link: the largest K(a, c) K(b, d) over links (c, d) in either order.
    """

    _kinds = ("undirected",)
    _typed = False

    def __init__(self, assumption: str = "latent") -> None:
        self.assumption = assumption

    def _fit(self, network: Network) -> None:
        check_choice("assumption", self.assumption, ("latent", "similarity"))
        unit = latent_kernel(network.cells).rows.table
        entries = min((np.diff(unit.indptr).astype(float) ** 2).sum(), network.cells.size)
        require_memory(24 * entries, "the node kernel", "use Heuristic('l3')")
        self._links = network.cells.adjacency().sign()
        self._kernel = sparse.csr_array(unit @ unit.T)

    def _set_state(self, state: State) -> None:
        self._fit(self.network_)

    def _score_rows(self, rows: Ints) -> Floats:
        return np.array([self._line(row, self._kernel) for row in rows])[:, None]

    def _score_cells(self, keys: Ints) -> Floats:
        rows, cols, _ = self.network_.cells.unravel(keys)
        if self.assumption == "similarity":
            return np.asarray(self._kernel[rows, cols]).reshape(-1)
        scores, order = np.empty(len(keys)), np.argsort(rows)
        for run in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            scores[run] = self._line(rows[run[0]], self._kernel[cols[run]])
        return scores

    def _line(self, row: int, targets: Sparse) -> Floats:
        near: Floats = self._kernel[[row]].toarray()[0]
        if self.assumption == "similarity":
            return near
        return _largest_products(targets, _largest_products(self._links, near))

    def _no_evidence(self) -> float:
        return 0.0


def _largest_products(matrix: Sparse, vector: Floats) -> Floats:
    """Multiply a non-negative matrix and vector, with the maximum in place of the sum."""
    products = np.append(matrix.data * vector[matrix.indices], 0)
    largest = np.maximum.reduceat(products, matrix.indptr[:-1])
    return np.where(np.diff(matrix.indptr) > 0, largest, 0.0)
