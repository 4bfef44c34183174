"""A classifier of pairs from their scores: logistic regression, and boosted oblivious trees."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from kronlink import _core
from kronlink._native import thread_count
from kronlink._types import Bools, Floats, Ints

_BINS = 32  # as in the kernel
_LEAF_PENALTY, _LINEAR_PENALTY = 3.0, 1.0


class Training(NamedTuple):
    """How to train. Each question of a tree is the best on a few random `candidates` scores."""

    trees: int
    rate: float
    candidates: int
    linear_share: float


class Examples(NamedTuple):
    """A float32 `table` with a row for each of `names`, and a column for each pair.

    A pair's offset is what sampling has added to its log-odds.
    """

    names: list[str]
    table: Floats
    labels: Bools
    offsets: Floats

    @classmethod
    def joined(cls, parts: Iterable[Examples]) -> Examples:
        """Put examples of the same scores side by side."""
        names, *arrays = zip(*parts, strict=True)
        return cls(names[0], *(np.concatenate(own, axis=-1) for own in arrays))


class Combiner(NamedTuple):
    """Log-odds: ``slopes @ arcsinh(scores / units) + bias``, plus a leaf of each tree."""

    units: Floats
    slopes: Floats
    bias: float
    features: Ints
    thresholds: Floats
    leaves: Floats
    typical: Floats  # each score's median among non-links

    @classmethod
    def fit(cls, examples: Examples, training: Training, rng: Generator) -> Combiner:
        """Learn from examples that hold both links and non-links."""
        _, scores, labels, offsets = examples
        sizes = np.abs(scores[:, labels])
        units = np.array([np.median(own[own > 0]) if own.any() else 1 for own in sizes], np.float32)
        slopes, bias = _logistic_regression(np.arcsinh(scores / units[:, None]), labels, offsets)
        prior = _logistic_regression(scores[:0], labels, offsets)[1]
        edges = np.array([_bin_edges(own, labels) for own in scores], np.float32)
        bins = np.array(
            [np.searchsorted(*pair) for pair in zip(edges, scores, strict=True)], np.uint8
        )
        features, cuts, leaves = _core.boost(
            bins, labels, offsets + prior, training.trees, training.rate, _LEAF_PENALTY,
            min(training.candidates, len(scores)), int(rng.integers(2**63)),
            thread_count(cells=10 * len(labels)),
        )  # fmt: skip
        share = training.linear_share
        bias = share * bias + (1 - share) * prior
        leaves *= 1 - share
        typical = np.median(scores[:, ~labels & (offsets == offsets[~labels].max())], axis=1)
        thresholds = edges[features, cuts]
        return cls(units, share * slopes, bias, features, thresholds, leaves, typical)

    def log_odds(self, scores: Floats) -> Floats:
        """Return the log-odds of each column of a float32 table."""
        threads = thread_count(cells=10 * scores.size)
        total = _core.sum_trees(scores, self.features, self.thresholds, self.leaves, threads)
        for own, unit, slope in zip(scores, self.units, self.slopes, strict=True):
            total += slope * np.arcsinh(own / unit)
        return total + self.bias

    def effects(self, scores: Floats) -> Floats:
        """Return the log-odds that one example would lose if each score in turn were typical."""
        varied = np.repeat(scores[:, None], len(scores) + 1, axis=1)
        np.fill_diagonal(varied, self.typical)
        log_odds = self.log_odds(varied)
        return np.asarray(log_odds[-1] - log_odds[:-1])


def _bin_edges(values: Floats, labels: Bools) -> Floats:
    """Return rising edges that part links and non-links alike. The last is above everything."""
    levels = np.linspace(0, 1, _BINS // 2, endpoint=False)
    parts = [values[chosen][:: 1 + chosen.sum() // 50_000] for chosen in (labels, ~labels)]
    # Most scores are 0 for most pairs, which would use up the quantiles.
    found = [np.quantile(part[part != 0], levels) for part in parts if part.any()]
    edges = np.unique(np.concatenate([[0.0], *(own[1:] for own in found)]))
    # Whole numbers and ties must not fall on an edge, where rounding would decide their side.
    return np.pad(edges + 1e-4 * np.abs(edges), (0, _BINS - len(edges)), constant_values=np.inf)


def _logistic_regression(table: Floats, labels: Bools, offsets: Floats) -> tuple[Floats, float]:
    """Return slopes and a bias, by damped Newton steps. scikit-learn's takes no offsets."""
    design = np.vstack([table, np.ones(len(labels), np.float32)])
    penalty = np.append(np.full(len(table), _LINEAR_PENALTY), 1e-6)
    weights = np.zeros(len(design))
    weights[-1] = np.log(labels.sum() / np.exp(offsets[~labels]).sum())

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = weights.astype(np.float32) @ design + offsets
        total = np.logaddexp(0, np.where(labels, -margins, margins)).sum()
        return total + penalty @ weights**2 / 2, expit(margins)

    value, chances = loss(weights)
    for _ in range(30):
        gradient = design @ (chances - labels).astype(np.float32) + penalty * weights
        root = design * np.sqrt(chances * (1 - chances)).astype(np.float32)
        curvature = root @ root.T + np.diag(penalty)
        step = np.linalg.solve(curvature + 1e-6 * np.diag(curvature.diagonal()), gradient)
        if step @ gradient < 1e-5 * value:
            break
        while (tried := loss(weights - step))[0] > value and step @ gradient > 1e-9 * value:
            step /= 2
        weights, (value, chances) = weights - step, tried
    return weights[:-1], float(weights[-1])
