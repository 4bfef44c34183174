"""Measures of predictions. Ties count as their mean, so a constant score is worth chance."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from kronlink._checks import check_count
from kronlink._types import Floats, Ints


class Ranking:
    """Links and non-links in order of score, sorted once for all the measures below.

    Every measure is NaN where there are no links or no non-links.

    Parameters
    ----------
    truth : array-like
        Above 0 for a link, 0 for a non-link.
    scores : array-like
        Higher for likelier links.
    """

    def __init__(self, truth: ArrayLike, scores: ArrayLike) -> None:
        labels, values = _paired(truth, scores)
        self._links, self._nonlinks = values[labels > 0], values[labels <= 0]
        self._links.sort()
        self._nonlinks.sort()
        self.defined = bool(len(self._links) and len(self._nonlinks))
        # For each link, best first: how many of each class score higher, and how many the same.
        self._links_above, self._links_tied = _above_and_tied(self._links, self._links[::-1])
        self._above, self._tied = _above_and_tied(self._nonlinks, self._links[::-1])

    def auc(self) -> float:
        """Return the area under the ROC curve."""
        if not self.defined:
            return np.nan
        return 1 - float(np.mean(self._above + self._tied / 2)) / len(self._nonlinks)

    def average_precision(self) -> float:
        """Return the mean, over links, of the precision among pairs scoring at least as high."""
        found = self._links_above + self._links_tied
        return (
            float(np.mean(found / (found + self._above + self._tied))) if self.defined else np.nan
        )

    def aupr(self) -> float:
        """Return the trapezoid area under the precision-recall curve.

        Tied non-links are spread evenly among the links that they tie with. One straight line
        across the whole tie would give a constant score an area above 0.5.
        """
        return float(np.mean(self._steps()[1])) if self.defined else np.nan

    def precision_at(self, k: int) -> float:
        """Return the share of links among the best `k` pairs, or among all if there are fewer."""
        check_count("k", k)
        if not self.defined:
            return np.nan
        k = min(k, len(self._links) + len(self._nonlinks))
        room = k - self._links_above - self._above
        return float(np.clip(room / (self._links_tied + self._tied), 0, 1).sum() / k)

    def roc_curve(self, false_rates: Floats) -> Floats:
        """Return the true positive rate at each of these false positive rates."""
        if not self.defined:
            return np.full(len(false_rates), np.nan)
        passed = np.append(self._steps()[0].ravel(), len(self._nonlinks))
        found = np.arange(1, len(passed) + 1) // 2
        return np.asarray(
            np.interp(false_rates * len(self._nonlinks), passed, found / len(self._links))
        )

    def precision_curve(self, recalls: Floats) -> Floats:
        """Return the precision at each of these recalls."""
        if not self.defined:
            return np.full(len(recalls), np.nan)
        precision = self._steps()[1].ravel()
        found = np.arange(1, len(precision) + 1) // 2
        return np.asarray(np.interp(recalls * len(self._links), found, precision))

    def _steps(self) -> tuple[Floats, Floats]:
        """Return the non-links passed and the precision, just before and just after each link."""
        found = np.arange(len(self._links))[:, None] + np.array([0, 1])
        per_link = self._tied / self._links_tied
        passed = self._above[:, None] + (found - self._links_above[:, None]) * per_link[:, None]
        at_start = np.full(found.shape, 1 / (1 + per_link[0]))
        return passed, np.divide(found, found + passed, out=at_start, where=found + passed > 0)


def outranked_by(lines: Ints, scores: Floats, rival_lines: Ints, rival_scores: Floats) -> Floats:
    """Count, for each score, the higher rivals on its line and half of the equal ones.

    A line is any integer label, such as a source node. Counts over blocks of rivals add up, and
    their sum plus one is the rank.
    """
    levels, own = np.unique(scores, return_inverse=True)
    if not len(levels):
        return np.zeros(0)
    # Odd codes equal a score and even codes lie between two: one sort of integers will do.
    below = np.searchsorted(levels, rival_scores)
    equal = levels[np.minimum(below, len(levels) - 1)] == rival_scores
    width = np.int64(2 * len(levels) + 1)
    rivals = np.sort(rival_lines * width + 2 * below + equal)
    higher, tied = _above_and_tied(rivals, lines * width + 2 * own + 1)
    on_later_lines = len(rivals) - np.searchsorted(rivals, (lines + 1) * width)
    return np.asarray(higher - on_later_lines + tied / 2)


def rmse(truth: ArrayLike, scores: ArrayLike) -> float:
    """Return the root of the mean squared error."""
    values, predicted = _paired(truth, scores)
    return float(np.sqrt(np.mean((values - predicted) ** 2))) if len(values) else np.nan


def concordance(truth: ArrayLike, scores: ArrayLike) -> float:
    """Return the share of pairs of unequal values that the scores order rightly, ties as half."""
    from scipy.stats import kendalltau

    values, predicted = _paired(truth, scores)
    comparable, ordered = _unequal_pairs(values), _unequal_pairs(predicted)
    if not comparable:
        return np.nan
    if not ordered:
        return 0.5
    # SciPy counts concordant minus discordant pairs in O(n log n); undo its normalisation.
    return float(0.5 + kendalltau(values, predicted).statistic * np.sqrt(ordered / comparable) / 2)


def _unequal_pairs(values: Floats) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float(counts @ (len(values) - counts)) / 2


def _above_and_tied(rising: Floats | Ints, wanted: Floats | Ints) -> tuple[Ints, Ints]:
    end = np.searchsorted(rising, wanted, side="right")
    return len(rising) - end, end - np.searchsorted(rising, wanted)


def _paired(truth: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    pair = np.asarray(truth, float), np.asarray(scores, float)
    if pair[0].ndim != 1 or pair[0].shape != pair[1].shape:
        shapes = f"{pair[0].shape} and {pair[1].shape}"
        raise ValueError(f"truth and scores must be 1-D and equally long; got shapes {shapes}")
    for name, values in zip(("truth", "scores"), pair, strict=True):
        if np.isnan(values).any():
            raise ValueError(f"{name} must hold numbers; got {np.isnan(values).sum()} NaN")
    return pair
