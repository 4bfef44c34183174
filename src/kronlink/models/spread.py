"""Scores that are spread by rows over the ranks of an MPI job."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from kronlink._job import Job, job
from kronlink._memory import require_memory
from kronlink._types import Floats, Ints, State
from kronlink.models.ranking import Ranking
from kronlink.models.solutions import Solved
from kronlink.network.arrays import row_blocks
from kronlink.solvers import System, mpi

_fits = count()


def require_share(shape: tuple[int, int, int], bytes_a_cell: float) -> None:
    """Refuse a solve if the rows of this host's ranks do not fit in its memory."""
    ranks = job()
    heights = np.diff(mpi.even_bounds(shape[0], ranks.size))
    cells = float(heights[ranks.on_host].sum()) * shape[1] * shape[2]
    require_memory(bytes_a_cell * cells, "this host's part of an exact solve", "use more hosts")


@dataclass(eq=False)
class Spread(Solved):
    """A rank's `block` of rows. Every rank must make each call, and every rank gets its result.

    Rank r has the rows from ``bounds[r]`` up to ``bounds[r + 1]``.
    """

    ranks: Job
    bounds: Ints
    block: Floats
    number: int  # tells the fits of one job apart

    @classmethod
    def solve(
        cls, system: System, tol: float, max_iter: int, n_threads: int | None, **inputs: Any
    ) -> Spread:
        """Solve on all ranks, which must agree on the `inputs` that the system was made from."""
        ranks = job()
        with ranks.together("solving", **inputs):
            own = mpi.solve(system, ranks.comm, tol, max_iter, n_threads)
        bounds = mpi.even_bounds(system.cells.shape[0], ranks.size)
        return cls(own.solver, sum(own.steps), own.residual, ranks, bounds, own.tensor, next(_fits))

    def rows(self, rows: Ints) -> Floats:
        """Return a rows × types × columns array."""
        size = len(self.ranks.on_host) * len(rows) * self._row_cells
        require_memory(16 * size, "a copy of these rows on each rank", "ask for fewer at a time")
        return self._gather("scoring rows", rows, self.block, self.bounds)

    def cells(self, keys: Ints) -> Floats:
        """Return single cells."""
        bounds = self.bounds * self._row_cells
        return self._gather("scoring pairs", keys, self.block.reshape(-1), bounds)

    def rank(self, ranking: Ranking, offset: float) -> bool:
        """Rank each rank's own rows, and merge the lists."""
        rules = [rule for rule in vars(ranking).values() if isinstance(rule, int | np.ndarray)]
        with self.ranks.together("ranking", model=self.number, arguments=rules):
            first, last = self.bounds[self.ranks.rank : self.ranks.rank + 2]
            own = ranking.rows[(first <= ranking.rows) & (ranking.rows < last)]
            for part in row_blocks(len(own), self._row_cells):
                ranking.add_rows(own[part], self.block[own[part] - first] + offset)
            for keys, scores in self.ranks.from_each(ranking.take()[:2]):
                ranking.add_cells(keys, scores)
        return True

    def to_state(self) -> State:
        """Refuse, since no rank has all the scores."""
        raise ValueError(
            "a model with solver='mpi' cannot be saved, since no rank holds all its scores: "
            "write the results of top_k or predict instead"
        )

    def __getstate__(self) -> State:
        return self.to_state()

    @property
    def _row_cells(self) -> int:
        return int(self.block.shape[1] * self.block.shape[2])

    def _gather(self, task: str, wanted: Ints, own: Floats, bounds: Ints) -> Floats:
        """Index an array of which this rank has the part `own`."""
        ranks = self.ranks
        with ranks.together(task, model=self.number, arguments=wanted):
            owners = np.searchsorted(bounds, wanted, side="right") - 1
            result = np.empty((len(wanted), *own.shape[1:]))
            found = own[wanted[owners == ranks.rank] - bounds[ranks.rank]]
            for rank, part in enumerate(ranks.from_each(found)):
                result[owners == rank] = part
        return result
