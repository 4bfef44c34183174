"""One call of `top_k`: its rules, and the best cells so far."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from kronlink import _core
from kronlink._checks import check_choice, check_count
from kronlink._memory import require_memory
from kronlink._native import thread_count
from kronlink._types import Bools, Floats, Ints, Sparse
from kronlink.network import Names, Network

if TYPE_CHECKING:
    import pandas as pd

_GROUPINGS = ("source", "target", ("source", "type"), ("target", "type"), "type", None)
_BYTES_A_RESULT = 120


class Ranking:
    """Collects the best candidates while a model hands over scores. See `LinkModel.top_k`.

    Attributes
    ----------
    rows, types, cols : ndarray of int
        The positions of the sources, types and targets that are ranked.
    of_whole_lines : bool
        Whether each source's best cells, or else each target's, are sure to hold the answer.
    """

    def __init__(
        self,
        network: Network,
        k: int,
        per: Any,
        sources: Any,
        targets: Any,
        types: Any,
        among: str,
        no_evidence: float,
    ) -> None:
        check_count("k", k)
        per = tuple(per) if isinstance(per, list) else per
        check_choice("per", per, _GROUPINGS)
        check_choice("among", among, ("unlinked", "unknown"))
        by = per if isinstance(per, tuple) else (per,)
        if not network.typed and (types is not None or "type" in by):
            raise ValueError("types= and per='type' need typed links; this network has none")
        cells = network.cells
        row_names, col_names, type_names = network.names
        chosen = (
            _chosen(sources, row_names, ~cells.new_rows, "sources"),
            _chosen(types, type_names, np.ones(cells.shape[1], bool), "types"),
            _chosen(targets, col_names, ~cells.new_cols, "targets"),
        )
        grouped = ("source" in by, "type" in by, "target" in by)
        counts = np.array([mask.sum() for mask in chosen], float)
        results = min(counts.prod(), min(k, cells.size) * counts[list(grouped)].prod())
        require_memory(_BYTES_A_RESULT * results, f"top_k with k={k}", "lower k, or name sources")

        self.k = min(int(k), cells.size)
        self.per_source, self.per_type, self.per_target = grouped
        self.rows, self.types, self.cols = (np.flatnonzero(mask) for mask in chosen)
        self._network, self._only_unknown = network, among == "unknown" or cells.real
        self.all_targets = targets is None
        whole = (self.all_targets and not self.per_target) or (
            sources is None and not self.per_source
        )
        none_closed = np.isnan(cells.default) and not (cells.counts.nonlinks or cells.real)
        self.of_whole_lines = bool(whole and (none_closed or not self._only_unknown))
        once_a_pair = cells.symmetric and not (grouped[0] or grouped[2])
        self._best = _core.TopK(
            cells, self.k, grouped, *chosen, self._only_unknown, once_a_pair, no_evidence
        )

    def add_rows(self, rows: Ints, scores: Floats) -> None:
        """Offer every cell of some rows, in rising order."""
        block = np.ascontiguousarray(scores, float)
        self._best.add_rows(rows.astype(np.int64), block, thread_count(cells=block.size))

    def is_candidate(self, keys: Ints) -> Bools:
        """Return which of these cells have a state that may be ranked."""
        states = self._network.cells.at(keys)
        if self._only_unknown:
            return np.isnan(states)
        candidates: Bools = np.isnan(states) | (states == 0)
        return candidates

    def add_cells(self, keys: Ints, scores: Floats) -> None:
        """Offer single cells, none of them a second time."""
        kept = self.is_candidate(keys)
        self._best.add_cells(keys[kept].astype(np.int64), scores[kept].astype(float))

    def add_sparse_rows(self, rows: Ints, scores: Sparse) -> None:
        """Offer the stored cells of some rows of an untyped network."""
        entries = scores.sorted_indices().tocoo()  # states are found much faster in order
        self.add_cells(self._network.cells.key(rows[entries.row], entries.col), entries.data)

    def take(self) -> tuple[Ints, Floats, Ints]:
        """Remove and return the keys, scores and ranks of the best cells."""
        return self._best.drain()

    def frame(self) -> pd.DataFrame:
        """Return the result by name."""
        keys, scores, ranks = self.take()
        return self._network.frame_of(keys).assign(score=scores, rank=ranks)


def _chosen(given: Any, names: Names, default: Bools, what: str) -> Bools:
    if given is None:
        return default
    labels = [given] if np.isscalar(given) else list(given)
    mask = np.zeros(len(names), bool)
    mask[names.positions(labels, what)] = True
    return mask
