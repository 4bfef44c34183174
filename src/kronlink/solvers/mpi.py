"""The exact solve with the tensor split by rows over MPI ranks.

Each rank runs the native CG on its own rows. Only the product along the rows and the sums need
the other ranks, and `_Peers` gives the kernels those two.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from kronlink import _core
from kronlink._native import thread_count
from kronlink._types import Floats, Ints
from kronlink.solvers import exact
from kronlink.solvers.factor import Factor
from kronlink.solvers.system import System

if TYPE_CHECKING:
    from kronlink.network import Cells

# What a rank exchanges at a time. This bounds the buffers, and keeps MPI's counts within 32 bits.
_CHUNK_CELLS = 1 << 20
_NARROWEST_CHUNK = 64  # columns: the kernels' strip


def even_bounds(count: int, parts: int) -> Ints:
    """Return where each part starts, and `count`. The larger parts come first."""
    steps = np.arange(parts + 1)
    return steps * (count // parts) + np.minimum(steps, count % parts)


def solve(
    system: System, comm: Any, tol: float, max_iter: int, n_threads: int | None
) -> exact.Solution:
    """Solve on all ranks of `comm`. Each gets its rows of F, as `even_bounds` deals them."""
    n_rows, n_types, n_cols = system.cells.shape
    busy = comm.Split(comm.rank >= n_rows)  # the kernels need a row to work on
    tensor: Floats = np.empty((0, n_types, n_cols))
    report = None
    if comm.rank < n_rows:
        peers = _Peers(busy, even_bounds(n_rows, busy.size), system.factors[0], n_threads)
        own = exact.solve(_Block.of(system, peers), "cg", tol, max_iter, n_threads)
        tensor, report = own.tensor, (own.residual, own.steps)
        if system.symmetric:
            peers.symmetrize(tensor)
    busy.Free()
    return exact.Solution(tensor, "mpi", *comm.bcast(report))


@dataclass(frozen=True)
class _Peers:
    """The ranks that hold rows: rank r has those from ``bounds[r]`` up to ``bounds[r + 1]``."""

    comm: Any
    bounds: Ints
    factor: Factor
    n_threads: int | None

    @property
    def rows(self) -> slice:
        return slice(*self.bounds[self.comm.rank : self.comm.rank + 2].tolist())

    def add_up(self, values: Floats) -> None:
        """Sum over the ranks in their order, since all must get the same bits to stay in step."""
        parts = np.empty((self.comm.size, len(values)))
        self.comm.Allgather(values, parts)
        values[:] = parts.sum(axis=0)

    def multiply_rows(self, block: Floats, out: Floats) -> None:
        """Write this rank's rows of W F, given its rows of F. Both are rows × (types · columns)."""
        if self.factor.is_neutral:
            out[:] = block if self.factor.kind == "identity" else 0
            return
        step = self.comm.size * max(_NARROWEST_CHUNK, _CHUNK_CELLS // self.factor.size)
        for start in range(0, block.shape[1], step):
            self._multiply_chunk(block[:, start : start + step], out[:, start : start + step])

    def _multiply_chunk(self, block: Floats, out: Floats) -> None:
        """Trade rows for whole columns, multiply those, and trade back."""
        height, cuts = len(block), even_bounds(block.shape[1], self.comm.size)
        widths = np.diff(cuts)
        by_rows = np.empty(block.size, block.dtype)
        pieces = [
            (slice(first, last), by_rows[height * first : height * last].reshape(height, -1))
            for first, last in pairwise(cuts)
        ]
        for cols, piece in pieces:
            piece[:] = block[:, cols]
        panel = np.empty((self.factor.size, 1, widths[self.comm.rank]), block.dtype)
        row_counts, panel_counts = height * widths, np.diff(self.bounds) * panel.shape[2]
        self.comm.Alltoallv([by_rows, row_counts], [panel, panel_counts])
        if panel.size:
            threads = thread_count(self.n_threads, panel.size)
            panel = _core.mode_product(panel, self.factor, 0, threads)
        self.comm.Alltoallv([panel, panel_counts], [by_rows, row_counts])
        for cols, piece in pieces:
            out[:, cols] = piece

    def symmetrize(self, tensor: Floats) -> None:
        """Average each cell with its mirror. Only rounding parts them, and no residual grows."""
        rank, size = self.comm.rank, self.comm.size
        for other in ((turn - rank) % size for turn in range(size)):  # pairs meet in the same turn
            part = tensor[:, :, self.bounds[other] : self.bounds[other + 1]]
            if other == rank:
                part += part.T
                part /= 2
                continue
            part = part if rank < other else part.T
            step = max(1, _CHUNK_CELLS // part[0].size)
            for start in range(0, len(part), step):
                own = part[start : start + step]
                mirror = own.copy()
                self.comm.Sendrecv_replace(mirror, other, source=other)
                own[:] = (own + mirror) / 2


@dataclass(frozen=True, kw_only=True)
class _Block(System):
    """Some rows of the `whole` system."""

    whole: System
    peers: _Peers

    @classmethod
    def of(cls, whole: System, peers: _Peers) -> _Block:
        rows, factor = peers.rows, peers.factor
        # The kernels read its diagonals, and leave its products to the peers.
        own = Factor("zero", factor.degrees[rows], factor.diagonal[rows], factor.smoothest[rows])
        parts = {field.name: getattr(whole, field.name) for field in fields(whole)}
        parts |= {
            "cells": _rows_of(whole.cells, rows),
            "targets": _rows_of(whole.targets, rows),
            "factors": (own, *whole.factors[1:]),
            "symmetric": False,
            "peers": peers,
        }
        return cls(**parts, whole=whole)

    @cached_property
    def flat(self) -> tuple[Floats, ...]:
        rows, *others = self.whole.flat
        return rows[self.peers.rows], *others


def _rows_of(cells: Cells, rows: slice) -> Cells:
    """Return some rows as a bipartite network, which lists a one-set network's diagonal."""
    _, n_types, n_cols = cells.shape
    ends = cells.key([rows.start, rows.stop], 0)
    listed = slice(*np.searchsorted(cells.keys, ends))
    block = replace(
        cells,
        shape=(rows.stop - rows.start, n_types, n_cols),
        kind="bipartite",
        keys=cells.keys[listed] - ends[0],
        values=cells.values[listed],
        new_rows=cells.new_rows[rows],
    )
    if not cells.one_set:
        return block
    nodes = np.arange(rows.start, rows.stop)[:, None]
    return block.assign(cells.key(nodes, nodes, np.arange(n_types)).ravel() - ends[0], np.nan)
