"""Link Propagation without the whole tensor: each node's best candidates, and rows on demand."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from kronlink._memory import require_memory
from kronlink._types import Floats, Ints, Sparse, State
from kronlink.models.ranking import Ranking
from kronlink.models.solutions import Solved
from kronlink.network import Cells
from kronlink.network.arrays import row_blocks
from kronlink.network.pools import pair_keys
from kronlink.solvers.series import EVERYTHING, Series, series_weights

KEPT = 50  # candidates that are stored for each node
_ON_DEMAND = 6  # times the width: distant pairs are reached by small entries only
# The share of the series that is left out, and its fewest terms. Far pairs need long paths.
_STORED_TERMS, _ON_DEMAND_TERMS = (0.03, 4), (1e-3, 10)
_CHECKED_ROWS, _CHECKED_RANKS = 24, 10


@dataclass(eq=False)
class Compressed(Solved):
    """The `best` cells of a `series`. Any other cell costs the sum of its row."""

    links: Cells
    series: Series
    width: int
    best: Sparse

    @classmethod
    def solve(
        cls,
        links: Cells,
        graphs: tuple[Sparse, Sparse],
        kronecker: str,
        sigma: float,
        width: int,
        n_threads: int | None,
    ) -> Compressed:
        """Propagate untyped `links` over two normalised graphs, at μ = 1."""
        n_rows, _, n_cols = links.shape
        require_memory(40 * KEPT * (n_rows + n_cols), "a compressed solve", "use fewer nodes")
        rows = graphs[0].astype(np.float32)
        cols = rows if links.symmetric else graphs[1].astype(np.float32)
        weights = series_weights(kronecker, sigma, *_STORED_TERMS)
        series = Series(rows, links.adjacency().astype(np.float32), cols, weights, n_threads)
        known = series.links + sparse.eye_array(n_rows) if links.one_set else series.links
        best = series.best_of_all(KEPT, width, ~links.new_cols, known)
        by_column = best
        if not links.symmetric:
            known = sparse.csr_array(known.T)
            by_column = series.transposed().best_of_all(KEPT, width, ~links.new_rows, known)
        # Dropping entries only lowers a score, so the larger of two sums is the truer.
        best = sparse.csr_array(best.maximum(by_column.T))
        series = replace(series, weights=series_weights(kronecker, sigma, *_ON_DEMAND_TERMS))
        solved = cls("compressed", len(series.weights), math.nan, links, series, width, best)
        solved.agreement = solved._agreement()
        return solved

    def rows(self, rows: Ints) -> Floats:
        """Return a rows × 1 × columns array."""
        lines, stored = self.series.rows(rows, _ON_DEMAND * self.width), self.best[rows].tocoo()
        lines[stored.row, stored.col] = stored.data
        return lines[:, None]

    def cells(self, keys: Ints) -> Floats:
        """Return single cells. Both orders of an undirected pair are summed from the same end."""
        rows, cols, _ = self.links.unravel(pair_keys(self.links, keys))
        scores = np.asarray(self.best[rows, cols], float).reshape(-1)
        rest = scores == 0
        scores[rest] = self.series.at(rows[rest], cols[rest], _ON_DEMAND * self.width)
        return scores

    def rank(self, ranking: Ranking, offset: float) -> bool:
        """Fill a ranking from the stored cells, if they hold its answer."""
        if ranking.k > KEPT or not ranking.of_whole_lines:
            return False
        for block in row_blocks(len(ranking.rows), KEPT):
            ranking.add_sparse_rows(ranking.rows[block], self.best[ranking.rows[block]])
        return True

    def to_state(self) -> State:
        """Return the series and its best cells."""
        series = self.series
        graphs = [series.row_graph, series.col_graph][: 2 - self.links.symmetric]
        return {"graphs": graphs, "weights": series.weights, "width": self.width, "best": self.best}

    @classmethod
    def from_state(cls, state: State, links: Cells, n_threads: int | None) -> Compressed:
        """Rebuild what `to_state` described."""
        rows, cols = state["graphs"][0], state["graphs"][-1]
        series = Series(
            rows, links.adjacency().astype(np.float32), cols, state["weights"], n_threads
        )
        parts = links, series, state["width"], state["best"]
        return cls("compressed", len(series.weights), math.nan, *parts)

    def _agreement(self) -> float:
        """Return the share of the stored top 10 that is in the true one, over a sample of rows."""
        filled = np.flatnonzero(np.diff(self.best.indptr))
        rng, hits, total = np.random.default_rng(0), 0, 0
        sample = rng.choice(filled, min(_CHECKED_ROWS, len(filled)), replace=False)
        for row, exact in zip(sample, self.series.rows(sample, EVERYTHING), strict=True):
            stored = self.best[[row]]
            stored.data[self.links.new_cols[stored.indices]] = 0
            chosen = stored.indices[np.argsort(-stored.data)[:_CHECKED_RANKS]]
            exact[self.links.new_cols] = exact[self.series.links[[row]].indices] = 0
            if self.links.one_set:
                exact[row] = 0
            last = np.partition(exact, -len(chosen))[-len(chosen)]
            hits += int((exact[chosen] >= last * (1 - 1e-5)).sum())  # float32 parts ties
            total += len(chosen)
        return float(hits / total) if total else 1.0
