"""The nonparametric latent feature model (Miller, Griffiths and Jordan 2009)."""

import numpy as np

from kronlink._checks import check_count, check_positive
from kronlink._native import serial_blas
from kronlink._progress import progress
from kronlink._types import Bools, Floats
from kronlink.baselines.dense import DenseModel
from kronlink.network import Network
from kronlink.solvers.buffet import BuffetChain

_MAX_NODES = 2000


class IndianBuffet(DenseModel):
    """Links follow σ(FWFᵀ + bias), where F holds binary features whose number is learned.

    F has an Indian buffet prior and is Gibbs sampled. Scores are mean probabilities over the second
    half of the sweeps. Unknown cells are left out of the likelihood, and node information and link
    weights are not used. For undirected networks of a few hundred nodes, and at most 2,000.

    Parameters
    ----------
    alpha : float
        The prior's mean number of features a node.
    n_sweeps : int
        How often each node's features, and the weights, are drawn.
    initial_features : int
        The rank of the non-negative factorisation that the sampler starts from. Features are born
        slowly, so too few cost accuracy; too many split one feature into several.
    random_state : int or None
        Seeds the start and the sampler.

    Attributes
    ----------
    features_ : ndarray of bool
        The last F, nodes × features.
    """

    _kinds = ("undirected",)
    _saved = (*DenseModel._saved, "features_")

    features_: Bools

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        n_sweeps: int = 100,
        initial_features: int = 20,
        random_state: int | None = 0,
    ) -> None:
        self.alpha = alpha
        self.n_sweeps = n_sweeps
        self.initial_features = initial_features
        self.random_state = random_state

    def _fit(self, network: Network) -> None:
        check_positive("alpha", self.alpha)
        check_count("n_sweeps", self.n_sweeps)
        check_count("initial_features", self.initial_features)
        if network.shape[0] > _MAX_NODES:
            raise ValueError(
                f"IndianBuffet takes at most {_MAX_NODES:,} nodes; got {network.shape[0]:,}: "
                "use LatentFeatureSVM"
            )
        with serial_blas():  # the products are too small to share out
            super()._fit(network)

    def _complete(self, links: Floats) -> Floats:
        rng, links = np.random.default_rng(self.random_state), np.sign(links)
        known = ~np.isnan(self.network_.cells.dense()[:, 0])
        features = _first_features(links, min(self.initial_features, len(links)), rng)
        weights = np.zeros((features.shape[1],) * 2)
        chain = BuffetChain(links, known, self.alpha, rng, features, weights)
        chain.fit_weights()
        total, burn_in = np.zeros_like(links), self.n_sweeps // 2
        for sweep in progress("sampling", range(self.n_sweeps)):
            chain.sweep()
            if sweep >= burn_in:
                total += chain.probabilities()
        self.features_ = chain.features > 0
        return total / (self.n_sweeps - burn_in)


def _first_features(links: Floats, rank: int, rng: np.random.Generator) -> Floats:
    """Threshold a rough non-negative factor, found by Lee and Seung's multiplicative updates."""
    left, right = rng.random((2, len(links), rank))
    for _ in range(100):
        left, right = right * (links @ left) / (right @ (left.T @ left) + 1e-12), left
    features = left > left.max(axis=0) / 4
    return np.asarray(features[:, features.any(axis=0)], float)
