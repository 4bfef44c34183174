"""The floors that every report shows: knowing nothing, and knowing only the degrees."""

from __future__ import annotations

import numpy as np

from kronlink._types import Bools, Floats, Ints
from kronlink.models.base import LinkModel
from kronlink.network import Network
from kronlink.network.pools import degrees

# Added to every degree, as a share of the mean, so that a node with no link still ranks partners.
_SMOOTHING = 0.1


class Chance(LinkModel):
    """One score for every pair: the mean of the known cells."""

    _values = ("binary", "weights", "real")
    _saved = ("mean_",)

    def _fit(self, network: Network) -> None:
        cells = network.cells
        known = cells.counts.links + cells.counts.nonlinks
        self.mean_ = float(cells.links()[1].sum() / max(known, 1))

    def _score_rows(self, rows: Ints) -> Floats:
        return np.full((len(rows), *self.network_.cells.shape[1:]), self.mean_)

    def _score_cells(self, keys: Ints) -> Floats:
        return np.full(len(keys), self.mean_)


class Degree(LinkModel):
    """Scores from each end alone, blind to which nodes go together.

    A pair's score is the product of its ends' numbers of links of that type, over the type's
    total. For real values it is the source's mean plus the target's, less the overall mean. A new
    node counts as an average one, so the other end still ranks its pairs.
    """

    _values = ("binary", "weights", "real")
    _saved = ("row_effects_", "col_effects_")

    def _fit(self, network: Network) -> None:
        cells = network.cells
        out, into = degrees(cells)
        totals = np.maximum(out.sum(axis=1, keepdims=True), 1)
        if not cells.real:
            self.row_effects_ = _smoothed(out, cells.new_rows) / np.sqrt(totals)
            self.col_effects_ = _smoothed(into, cells.new_cols) / np.sqrt(totals)
            return
        keys, values = cells.links()
        rows, cols, types = cells.unravel(keys)
        mean = np.bincount(types, values, len(totals))[:, None] / totals

        def effects(ends: Ints, counts: Ints) -> Floats:
            sums = np.bincount(types * counts.shape[1] + ends, values, counts.size)
            means = sums.reshape(counts.shape) / np.maximum(counts, 1)
            return np.asarray(np.where(counts > 0, means, mean) - mean / 2)

        self.row_effects_, self.col_effects_ = effects(rows, out), effects(cols, into)

    def _score_rows(self, rows: Ints) -> Floats:
        return self._combine(self.row_effects_.T[rows, :, None], self.col_effects_)

    def _score_cells(self, keys: Ints) -> Floats:
        rows, cols, types = self.network_.cells.unravel(keys)
        return self._combine(self.row_effects_[types, rows], self.col_effects_[types, cols])

    def _combine(self, sources: Floats, targets: Floats) -> Floats:
        return sources + targets if self.network_.cells.real else sources * targets


def _smoothed(counts: Ints, new: Bools) -> Floats:
    mean = counts.sum(axis=1, keepdims=True) / max(np.count_nonzero(~new), 1)
    return np.asarray(np.where(new, mean, counts) + _SMOOTHING * mean)
