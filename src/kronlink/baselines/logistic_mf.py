"""Neighbourhood-regularised logistic matrix factorisation (NRLMF; Liu et al. 2016)."""

import numpy as np
from scipy.sparse.csgraph import laplacian
from scipy.special import expit

from kronlink._checks import check_count, check_positive
from kronlink._progress import progress
from kronlink._types import Bools, Floats
from kronlink.baselines.dense import DenseModel
from kronlink.models.kernels import given_kernel
from kronlink.network.neighbors import strongest


class LogisticMF(DenseModel):
    """A link's probability is the logistic of the inner product of two learned vectors.

    Similar nodes are pulled together, and a node without links takes the mean vector of its nearest
    nodes that have some. Unknown cells count as non-links.

    Parameters
    ----------
    rank : int
        The length of the vectors.
    importance : float
        How many non-links a link counts for.
    penalty, smoothing : float
        The weights of the vectors' squared lengths, and of their squared distances to neighbours.
    neighbors : int
        The number of nearest nodes.
    learning_rate : float
        Of AdaGrad.
    max_iter : int
        The number of its steps.
    random_state : int or None
        Seeds the first vectors.
    """

    def __init__(
        self,
        rank: int = 50,
        *,
        importance: float = 5.0,
        penalty: float = 0.125,
        smoothing: float = 0.25,
        neighbors: int = 5,
        learning_rate: float = 0.5,
        max_iter: int = 100,
        random_state: int | None = 0,
    ) -> None:
        self.rank = rank
        self.importance = importance
        self.penalty = penalty
        self.smoothing = smoothing
        self.neighbors = neighbors
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.random_state = random_state

    def _complete(self, links: Floats) -> Floats:
        for name in ("rank", "neighbors", "max_iter"):
            check_count(name, getattr(self, name))
        for name in ("importance", "penalty", "smoothing", "learning_rate"):
            check_positive(name, getattr(self, name))
        rng, sides = np.random.default_rng(self.random_state), (np.sign(links), np.sign(links).T)
        kernels = [
            given_kernel(sources.values(), len(side))
            for sources, side in zip(self.network_.information, sides, strict=False)
        ]
        nearest = [strongest(k, self.neighbors, exclude=np.arange(len(k))) for k in kernels]
        pulls = [self.smoothing * laplacian((graph + graph.T) / 2).tocsr() for graph in nearest]
        vectors = [rng.normal(0, self.rank**-0.5, (len(side), self.rank)) for side in sides]
        squares = [np.full_like(side, 1e-30) for side in vectors]
        weights = [1 + (self.importance - 1) * side for side in sides]
        for _ in progress("factorising", range(self.max_iter)):
            for side in (0, 1):
                own, other = vectors[side], vectors[1 - side]
                errors = weights[side] * (sides[side] - expit(own @ other.T))
                gradient = errors @ other - self.penalty * own - pulls[side] @ own
                squares[side] += gradient**2
                own += self.learning_rate * gradient / np.sqrt(squares[side])
        rows, cols = (
            self._fill_in(own, kernel, side.sum(axis=1) > 0)
            for own, kernel, side in zip(vectors, kernels, sides, strict=True)
        )
        return np.asarray(expit(rows @ cols.T))

    def _fill_in(self, vectors: Floats, kernel: Floats, linked: Bools) -> Floats:
        nearest = strongest(kernel * linked, self.neighbors)
        totals = nearest.sum(axis=1)
        borrowing = ~linked & (totals > 0)
        vectors[borrowing] = (nearest @ vectors)[borrowing] / totals[borrowing, None]
        return vectors
