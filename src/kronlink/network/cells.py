"""The state of every cell of a network: a default state plus sparse exceptions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from kronlink import _core
from kronlink._memory import require_memory
from kronlink._native import native_doubles, thread_count
from kronlink._types import Bools, Floats, Ints, Sparse


class Counts(NamedTuple):
    """Numbers of cells by state. An undirected pair is two cells."""

    links: int
    nonlinks: int
    unknown: int


@dataclass(frozen=True, eq=False)
class Cells:
    """An immutable rows × types × columns tensor of links, non-links (0) and unknowns (NaN).

    Types lie in the middle, so that a node's cells are contiguous and both node modes are plain
    matrix products. A cell's *key* is its offset in that tensor. Build one with `from_entries`
    or `from_dense`, which keep the invariants below.

    Attributes
    ----------
    shape : tuple of int
        Rows, types and columns. An untyped network has one type.
    kind : {"bipartite", "undirected", "directed"}
        With one node set the diagonal is unknown. An undirected pair is stored in both directions.
    default : float
        The state of unlisted cells, 0 or NaN.
    keys, values : ndarray
        The cells that differ from `default`, by rising key. None is on the diagonal of a one-set
        network or belongs to a new node.
    new_rows, new_cols : ndarray of bool
        Nodes whose cells are all unknown, whatever `default` is.
    real : bool
        Whether values are measurements. Then every known cell counts as a link, a 0 too.
    """

    shape: tuple[int, int, int]
    kind: str
    default: float
    keys: Ints
    values: Floats
    new_rows: Bools
    new_cols: Bools
    real: bool = False

    @classmethod
    def from_entries(
        cls,
        shape: tuple[int, int, int],
        kind: str,
        default: float,
        keys: ArrayLike = (),
        values: ArrayLike = 1.0,
        real: bool = False,
    ) -> Cells:
        """Build from listed cells in any order; see `assign` for repeats and mirrors."""
        no_rows, no_cols = np.zeros(shape[0], bool), np.zeros(shape[2], bool)
        empty = cls(
            shape, kind, default, np.empty(0, np.int64), np.empty(0), no_rows, no_cols, real
        )
        return empty.assign(keys, values)

    @classmethod
    def from_dense(cls, tensor: Floats, kind: str, real: bool = False) -> Cells:
        """Build from a rows × types × columns array, which is symmetric if undirected."""
        states = native_doubles(tensor).reshape(-1)
        default, keys, values = _core.list_exceptions(states, real, thread_count(cells=len(states)))
        n_rows, n_types, n_cols = tensor.shape
        no_rows, no_cols = np.zeros(n_rows, bool), np.zeros(n_cols, bool)
        cells = cls((n_rows, n_types, n_cols), kind, default, keys, values, no_rows, no_cols, real)
        if not cells.one_set or not len(keys):
            return cells
        nodes = np.arange(n_rows)[:, None]
        diagonal = cells.key(nodes, nodes, np.arange(n_types)).ravel()
        slots = np.minimum(np.searchsorted(keys, diagonal), len(keys) - 1)
        listed = slots[keys[slots] == diagonal]
        if not len(listed):
            return cells
        return replace(cells, keys=np.delete(keys, listed), values=np.delete(values, listed))

    @property
    def one_set(self) -> bool:
        """Whether rows and columns are the same nodes."""
        return self.kind != "bipartite"

    @property
    def symmetric(self) -> bool:
        """Whether (a, b) and (b, a) are one pair."""
        return self.kind == "undirected"

    @property
    def size(self) -> int:
        """The number of cells."""
        return self.shape[0] * self.shape[1] * self.shape[2]

    @cached_property
    def counts(self) -> Counts:
        """The numbers of links, non-links and unknown cells."""
        links = int(np.count_nonzero(self._is_link))
        listed_unknown = int(np.count_nonzero(np.isnan(self.values)))
        if np.isnan(self.default):
            known = len(self.keys)
        else:
            old_rows, old_cols = int((~self.new_rows).sum()), int((~self.new_cols).sum())
            diagonal = int((~(self.new_rows | self.new_cols)).sum()) if self.one_set else 0
            known = (old_rows * old_cols - diagonal) * self.shape[1] - listed_unknown
        return Counts(links, known - links, self.size - known)

    @cached_property
    def links_by_row(self) -> Ints:
        """Each row's number of links, over all types."""
        return np.bincount(self.unravel(self.links()[0])[0], minlength=self.shape[0])

    def key(self, rows: ArrayLike, cols: ArrayLike, types: ArrayLike = 0) -> Ints:
        """Return the keys of cells given by position."""
        _, n_types, n_cols = self.shape
        lines = np.asarray(rows, np.int64) * n_types + np.asarray(types, np.int64)
        return lines * n_cols + np.asarray(cols, np.int64)

    def unravel(self, keys: ArrayLike) -> tuple[Ints, Ints, Ints]:
        """Return the rows, columns and types of keys."""
        lines, cols = np.divmod(np.asarray(keys, np.int64), self.shape[2])
        rows, types = np.divmod(lines, self.shape[1])
        return rows, cols, types

    def mirror(self, keys: ArrayLike) -> Ints:
        """Return the keys of the reverse pairs, in a one-set network."""
        rows, cols, types = self.unravel(keys)
        return self.key(cols, rows, types)

    def at(self, keys: ArrayLike) -> Floats:
        """Return the states of cells."""
        wanted = np.asarray(keys, np.int64)
        states = np.full(wanted.shape, self.default)
        if len(self.keys):
            slots = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
            states = np.where(self.keys[slots] == wanted, self.values[slots], states)
        return np.where(self._always_unknown(wanted), np.nan, states)

    def dense(self) -> Floats:
        """Return all states as a rows × types × columns array."""
        require_memory(8 * self.size, "a dense array of the links", "use a sparse model")
        tensor = np.full(self.shape, self.default)
        tensor.reshape(-1)[self.keys] = self.values
        tensor[self.new_rows] = np.nan
        tensor[:, :, self.new_cols] = np.nan
        if self.one_set:
            nodes = np.arange(self.shape[0])
            tensor[nodes, :, nodes] = np.nan
        return tensor

    def links(self) -> tuple[Ints, Floats]:
        """Return the keys and the values of the links."""
        return self.keys[self._is_link], self.values[self._is_link]

    def adjacency(self, link_type: int | None = None) -> Sparse:
        """Return the links of one type, or their sum over types, as a rows × columns CSR array."""
        keys, values = self.links()
        rows, cols, types = self.unravel(keys)
        chosen = slice(None) if link_type is None else types == link_type
        entries = values[chosen], (rows[chosen], cols[chosen])
        return sparse.csr_array(entries, shape=(self.shape[0], self.shape[2]))

    def assign(self, keys: ArrayLike, values: ArrayLike) -> Cells:
        """Return a copy with these cells set, and their mirrors too if undirected.

        The first value of a repeated cell wins. The diagonal and new nodes stay unknown.
        """
        given = np.asarray(keys, np.int64)
        states = np.broadcast_to(np.asarray(values, float), given.shape)
        if self.symmetric:
            given = np.column_stack([given, self.mirror(given)]).ravel()
            states = np.repeat(states, 2)
        merged, first = np.unique(np.concatenate([given, self.keys]), return_index=True)
        return self._with_entries(merged, np.concatenate([states, self.values])[first])

    def keep_only(self, keys: ArrayLike) -> Cells:
        """Return a copy in which every other cell is unknown."""
        blank = replace(self, default=np.nan, keys=self.keys[:0], values=self.values[:0])
        return blank.assign(keys, self.at(keys))

    def hide_nodes(self, rows: ArrayLike = (), cols: ArrayLike = ()) -> Cells:
        """Return a copy in which these nodes are new. If undirected, a node is hidden both ways."""
        new_rows, new_cols = self.new_rows.copy(), self.new_cols.copy()
        new_rows[np.asarray(rows, np.int64)] = True
        new_cols[np.asarray(cols, np.int64)] = True
        if self.symmetric:
            new_rows = new_cols = new_rows | new_cols
        hidden = replace(self, new_rows=new_rows, new_cols=new_cols)
        return hidden._with_entries(self.keys, self.values)

    @cached_property
    def _is_link(self) -> Bools:
        is_link: Bools = ~np.isnan(self.values) if self.real else self.values > 0
        return is_link

    def _always_unknown(self, keys: Ints) -> Bools:
        rows, cols, _ = self.unravel(keys)
        unknown: Bools = self.new_rows[rows] | self.new_cols[cols] | (self.one_set & (rows == cols))
        return unknown

    def _with_entries(self, keys: Ints, values: Floats) -> Cells:
        # Listing a cell that has the default state would tell a model that it was singled out.
        plain = np.isnan(values) if np.isnan(self.default) else values == self.default
        kept = ~(plain | self._always_unknown(keys))
        return replace(self, keys=keys[kept], values=values[kept])
