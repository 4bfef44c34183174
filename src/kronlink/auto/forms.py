"""The forms that a score of pairs takes. They are plain data, so a saved model holds them whole.

A score is a matrix with a row for each source and a column for each type and target.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from kronlink import _core
from kronlink._native import thread_count
from kronlink._types import Floats, Ints
from kronlink.network import Network, Similarity
from kronlink.solvers.paths import Chain


class Table(NamedTuple):
    """Every score. An axis of length 1 stands for all rows or all columns."""

    matrix: Floats

    def at(self, rows: Ints, cols: Ints) -> Floats:
        """Return single cells."""
        n_rows, n_cols = self.matrix.shape
        return np.asarray(self.matrix[rows if n_rows > 1 else 0, cols if n_cols > 1 else 0])


class Dots(NamedTuple):
    """Inner products of float32 vectors for the two ends, which are the same for every type."""

    left: Floats
    right: Floats

    def at(self, rows: Ints, cols: Ints) -> Floats:
        """Return single cells."""
        threads = thread_count(cells=20 * len(rows))
        return _core.dots_at(self.left, self.right, rows, cols % len(self.right), threads)


class Given(NamedTuple):
    """One of the network's similarities, between the two ends."""

    name: str
    source: Similarity

    def at(self, rows: Ints, cols: Ints) -> Floats:
        """Return single cells."""
        return self.source.pairs(rows, cols % self.source.size)


Score = Table | Dots | Given | Chain
Scores = dict[str, Score]


def tabulate(scores: Scores, rows: Ints, cols: Ints) -> Floats:
    """Return a float32 table with a row a score and a column a cell."""
    table = np.empty((len(scores), len(rows)), np.float32)
    for line, score in zip(table, scores.values(), strict=True):
        line[:] = score.at(rows, cols)
    return table


def score_to_state(score: Score) -> list[Any]:
    """Return the name of a score's form, and then its parts."""
    if isinstance(score, Given):
        return ["given", score.name]
    return [type(score).__name__.lower(), *(score.factors if isinstance(score, Chain) else score)]


def score_from_state(state: list[Any], network: Network) -> Score:
    """Rebuild what `score_to_state` described."""
    form, *parts = state
    if form == "given":
        return Given(parts[0], network.information[0][parts[0]])
    score: Score = {"table": Table, "dots": Dots, "chain": Chain}[form](*parts)
    return score
