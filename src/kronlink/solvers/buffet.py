"""A Markov chain over the latent feature model A ~ σ(FWFᵀ + bias).

F is binary with an Indian buffet prior. W is symmetric with normal entries of mean 0.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from kronlink._types import Bools, Floats, Ints

WEIGHT_SCALE = 2.0
BIAS_SCALE = 5.0
_LEAPFROG_STEPS = 12
_STEP_RANGE = (0.03, 0.4)  # drawn anew for each trajectory, so that there is nothing to tune
_upper_cells = lru_cache(8)(np.triu_indices)


@dataclass
class BuffetChain:
    """The state of the chain, and moves that each keep the posterior.

    `links` and `known` are symmetric. `known` is false on the diagonal, and `links` is 0 where
    `known` is false. `features` holds 0 and 1, and no column of it is empty.
    """

    links: Floats
    known: Bools
    alpha: float
    rng: np.random.Generator
    features: Floats
    weights: Floats
    bias: float = 0.0

    def probabilities(self) -> Floats:
        """Return every pair's probability of a link in this state."""
        return np.asarray(expit(self.features @ self.weights @ self.features.T + self.bias))

    def sweep(self) -> None:
        """Draw each node's features, and then the weights and the bias."""
        for node in range(len(self.links)):
            self._draw_shared(node)
            self._replace_own(node)
        self._draw_weights()

    def fit_weights(self) -> None:
        """Move the weights and the bias towards their mode, as a start for the chain."""
        scale = self._scales()

        def scaled(point: Floats) -> tuple[float, Floats]:
            energy, gradient = self._energy(scale * point)
            return energy, scale * gradient

        mode = minimize(scaled, 0 * scale, jac=True, method="L-BFGS-B", options={"maxiter": 30})
        self.weights, self.bias = self._unpack(scale * mode.x)

    def _misfit(self, node: int, logits: Floats) -> Floats:
        """Return minus the log likelihood of a node's pairs, for each row of logits."""
        return np.asarray(_softplus(logits) @ self.known[node] - logits @ self.links[node])

    def _draw_shared(self, node: int) -> None:
        """Take a Gibbs step on each feature that some other node has."""
        own = self.features[node]
        others = self.features.sum(axis=0) - own
        # Columns lie in order of birth, and a scan in that order would be biased.
        order = self.rng.permutation(np.flatnonzero(others))
        effects = self.weights @ self.features.T
        logits = own @ effects + self.bias
        signs = 1 - 2 * own[order]
        changes = signs[:, None] * effects[order]
        prior_odds = signs * np.log(others[order] / (len(self.links) - others[order]))
        tolerated = prior_odds + self.rng.logistic(size=len(order))
        # Flips are rare, so all remaining ones are tried at once, and again after the first taken.
        start = 0
        while start < len(order):
            costs = self._misfit(node, logits + changes[start:]) - self._misfit(node, logits)
            taken = np.flatnonzero(costs < tolerated[start:])
            if not len(taken):
                break
            flip = start + int(taken[0])
            own[order[flip]] += signs[flip]
            logits += changes[flip]
            start = flip + 1

    def _replace_own(self, node: int) -> None:
        """Offer to swap the features that only this node has for a draw from their prior."""
        kept = np.flatnonzero(self.features.sum(axis=0) > self.features[node])
        born = self.rng.poisson(self.alpha / len(self.links))
        if not born and len(kept) == len(self.weights):
            return
        features = np.pad(self.features[:, kept], ((0, 0), (0, born)))
        features[node, len(kept) :] = 1
        weights = _mirrored(np.triu(self.rng.normal(0, WEIGHT_SCALE, (len(kept) + born,) * 2)))
        weights[: len(kept), : len(kept)] = self.weights[np.ix_(kept, kept)]
        old = self._misfit(node, self.features[node] @ self.weights @ self.features.T + self.bias)
        new = self._misfit(node, features[node] @ weights @ features.T + self.bias)
        if new - old < self.rng.exponential():
            self.features, self.weights = features, weights

    def _draw_weights(self) -> None:
        """Take a Hamiltonian Monte Carlo step on the weights and the bias."""
        steps = self._scales() * np.exp(self.rng.uniform(*np.log(_STEP_RANGE)))
        point = np.append(self.weights[self._upper()], self.bias)
        momentum = self.rng.normal(size=len(point))
        energy, gradient = self._energy(point)
        before = energy + momentum @ momentum / 2
        for _ in range(_LEAPFROG_STEPS):
            momentum -= steps * gradient / 2
            point += steps * momentum
            energy, gradient = self._energy(point)
            momentum -= steps * gradient / 2
        if energy + momentum @ momentum / 2 - before < self.rng.exponential():
            self.weights, self.bias = self._unpack(point)

    def _energy(self, point: Floats) -> tuple[float, Floats]:
        """Return minus the log posterior of packed weights and bias, and its gradient."""
        weights, bias = self._unpack(point)
        logits = self.features @ weights @ self.features.T + bias
        losses = _softplus(logits)
        misfit = (np.vdot(losses, self.known) - np.vdot(logits, self.links)) / 2
        errors = self.known * np.exp(logits - losses) - self.links
        pull = self._precisions() * point
        return float(misfit + point @ pull / 2), self._totals(errors) + pull

    def _scales(self) -> Floats:
        """Guess the posterior deviations, without the weights, on which a step must not depend."""
        links, pairs = self._totals(self.links), self._totals(self.known.astype(float))
        return np.asarray((self._precisions() + links * (1 - links / np.maximum(pairs, 1))) ** -0.5)

    def _totals(self, cells: Floats) -> Floats:
        """Sum a symmetric matrix over the pairs that each weight, and the bias, acts on."""
        blocks = self.features.T @ cells @ self.features
        np.fill_diagonal(blocks, blocks.diagonal() / 2)
        return np.append(blocks[self._upper()], cells.sum() / 2)

    def _precisions(self) -> Floats:
        return np.append(np.full(len(self._upper()[0]), WEIGHT_SCALE**-2), BIAS_SCALE**-2)

    def _upper(self) -> tuple[Ints, ...]:
        return _upper_cells(len(self.weights))

    def _unpack(self, point: Floats) -> tuple[Floats, float]:
        upper = np.zeros_like(self.weights)
        upper[self._upper()] = point[:-1]
        return _mirrored(upper), float(point[-1])


def _mirrored(upper: Floats) -> Floats:
    return np.where(upper, upper, upper.T)


def _softplus(values: Floats) -> Floats:
    # Several times faster than numpy.logaddexp.
    return np.asarray(np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values))))
