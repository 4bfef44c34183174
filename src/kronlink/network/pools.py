"""Sets of non-links, and drawing from them. An undirected pair is named by its upper cell."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from kronlink._memory import require_memory
from kronlink._types import Bools, Ints
from kronlink.network.cells import Cells

_BLOCK_CELLS = 1 << 22
_BYTES_A_PAIR = 100  # its key, label and score, and the temporaries of scoring and sorting
_MATCHING_ROUNDS = 250


@dataclass(frozen=True, eq=False)
class Pool:
    """A set of non-links, which need not fit in memory.

    Attributes
    ----------
    cells : Cells
        Its unlisted cells are the pool, but for the diagonal and new nodes.
    listed : ndarray, optional
        The pool's rising keys, in place of the above.
    touching : ndarray of bool, optional
        Narrows the unlisted cells to those with an end among these nodes.
    """

    cells: Cells
    listed: Ints | None = None
    touching: Bools | None = None

    @classmethod
    def of_nonlinks(
        cls, cells: Cells, part: Cells | None = None, touching: Bools | None = None
    ) -> Pool:
        """Return the known non-links or, in a network that has links only, the unlisted cells.

        `part` is `cells` with the nodes hidden that the pool is to leave out.
        """
        part = part or cells
        if not np.isnan(cells.default) or not (cells.real or cells.counts.nonlinks):
            return cls(part, touching=touching)
        keys = part.keys[(part.values == 0) & (not cells.real)]
        return cls(part, keys[is_named(cells, keys) & touches(cells, keys, touching)])

    @property
    def span(self) -> int:
        """The number of pairs that listing the pool goes through."""
        if self.listed is not None:
            return len(self.listed)
        rows, cols = ~self.cells.new_rows, ~self.cells.new_cols
        area = int(rows.sum()) * int(cols.sum())
        if self.touching is not None:
            area -= int((rows & ~self.touching).sum()) * int((cols & ~self.touching).sum())
        return area * self.cells.shape[1] // (1 + self.cells.symmetric)

    @property
    def size(self) -> int:
        """The number of pairs in a pool that is not narrowed by `touching`."""
        if self.listed is not None:
            return len(self.listed)
        cells = self.cells
        pairs = int((~cells.new_rows).sum()) * int((~cells.new_cols).sum())
        if cells.one_set:
            pairs -= int((~(cells.new_rows | cells.new_cols)).sum())
        return (pairs * cells.shape[1] - len(cells.keys)) // (1 + cells.symmetric)

    def without(self, keys: Ints) -> Pool:
        """Return the pool less these pairs."""
        if self.listed is None:
            return replace(self, cells=self.cells.assign(keys, 1.0))
        return replace(self, listed=self.listed[~np.isin(self.listed, pair_keys(self.cells, keys))])

    def blocks(self) -> Iterator[Ints]:
        """Yield all keys in rising order, a bounded number at a time."""
        if self.listed is not None:
            yield self.listed
            return
        cells, cols = self.cells, np.arange(self.cells.shape[2])
        width = cells.shape[1] * cells.shape[2]
        step = max(1, _BLOCK_CELLS // width)
        for start in range(0, cells.shape[0], step):
            rows = np.arange(start, min(start + step, cells.shape[0]))
            free = np.repeat(self._admits(rows[:, None], cols), cells.shape[1], axis=0).ravel()
            first, last = np.searchsorted(cells.keys, [start * width, start * width + len(free)])
            free[cells.keys[first:last] - start * width] = False
            yield np.flatnonzero(free) + start * width

    def all(self) -> Ints:
        """Return all keys in rising order."""
        way_out = 'sample the non-links, as split="links" with negatives=10 does'
        require_memory(_BYTES_A_PAIR * self.span, f"listing {self.span:,} pairs", way_out)
        return np.concatenate(list(self.blocks()))

    def sample(self, count: int, rng: Generator) -> Ints:
        """Return the rising keys of `count` different pairs, or of all if there are no more."""
        cells = self.cells
        if self.listed is not None or self.span <= 4 * (count + len(cells.keys)) + 10_000:
            keys = self.all()
            return np.sort(rng.choice(keys, min(count, len(keys)), replace=False))
        require_memory(_BYTES_A_PAIR * count, f"drawing {count:,} non-links", "ask for fewer")
        rows, cols = np.flatnonzero(~cells.new_rows), np.flatnonzero(~cells.new_cols)
        found: Ints = np.empty(0, np.int64)
        while len(found) < count:
            size = 2 * count + 1000
            types = rng.integers(cells.shape[1], size=size)
            drawn = pair_keys(
                cells, cells.key(rng.choice(rows, size), rng.choice(cols, size), types)
            )
            drawn = np.sort(np.concatenate([found, drawn]))  # lookups in order are much faster
            found = drawn[self.holds(drawn) & (np.diff(drawn, prepend=-1) > 0)]
        return np.sort(rng.choice(found, count, replace=False))

    def match_degrees(self, links: Ints, train: Cells, rng: Generator) -> Ints:
        """Return a pair for each link, whose ends have about its ends' degrees in `train`.

        The tolerance widens from none until a free pair is found or the pool seems used up.
        """
        if not self.span:
            return links[:0]
        rows, cols, types = train.unravel(links)
        out, into = degrees(train)
        if self.listed is None:
            # Types lie far apart, so that a link is matched by the degrees in its own type.
            offsets = np.arange(train.shape[1])[:, None] * (max(train.shape) + 1)
            sources = _Lookalikes(out + offsets, ~self.cells.new_rows)
            targets = _Lookalikes(into + offsets, ~self.cells.new_cols)
            wanted = np.stack([(out + offsets)[types, rows], (into + offsets)[types, cols]])
        else:
            sources = targets = _Lookalikes(_degree_class(train, self.listed, out, into)[None])
            wanted = _degree_class(train, links, out, into)[None]
        found = links[:0]
        for attempt in range(_MATCHING_ROUNDS):
            slack = int(1.07**attempt) - 1
            picked = sources.draw(wanted[0], slack, rng)
            if self.listed is None:
                drawn = train.key(picked, targets.draw(wanted[1], slack, rng), types)
                drawn = pair_keys(train, drawn)
                free = np.flatnonzero(self.holds(drawn) & ~among(drawn, found))
            else:
                drawn = self.listed[picked]
                free = np.flatnonzero(~among(drawn, found))
            fresh, first = np.unique(drawn[free], return_index=True)
            found = np.insert(found, np.searchsorted(found, fresh), fresh)
            wanted, types = np.delete(wanted, free[first], axis=1), np.delete(types, free[first])
            if not len(types):
                break
        return found

    def _admits(self, rows: Ints, cols: Ints) -> Bools:
        admitted: Bools = ~(self.cells.new_rows[rows] | self.cells.new_cols[cols])
        if self.cells.one_set:
            admitted &= rows < cols if self.cells.symmetric else rows != cols
        if self.touching is not None:
            admitted &= self.touching[rows] | self.touching[cols]
        return admitted

    def holds(self, keys: Ints) -> Bools:
        """Tell which pairs are in a pool that is not `listed`."""
        return self._admits(*self.cells.unravel(keys)[:2]) & ~among(keys, self.cells.keys)


def pair_keys(cells: Cells, keys: ArrayLike) -> Ints:
    """Return the keys, with each undirected pair named by its cell above the diagonal."""
    given = np.asarray(keys, np.int64)
    return np.minimum(given, cells.mirror(given)) if cells.symmetric else given


def degrees(cells: Cells) -> tuple[Ints, Ints]:
    """Return the numbers of links as types × rows and as types × columns."""
    rows, cols, types = cells.unravel(cells.links()[0])
    n_rows, n_types, n_cols = cells.shape
    out = np.bincount(types * n_rows + rows, minlength=n_types * n_rows)
    into = np.bincount(types * n_cols + cols, minlength=n_types * n_cols)
    return out.reshape(n_types, n_rows), into.reshape(n_types, n_cols)


def among(keys: Ints, rising: Ints) -> Bools:
    """Return `numpy.isin`, without its sort of `rising` on every call."""
    return np.asarray(np.searchsorted(rising, keys) < np.searchsorted(rising, keys, side="right"))


def is_named(cells: Cells, keys: Ints) -> Bools:
    """Tell which cells are the ones that name their pairs."""
    return np.asarray(pair_keys(cells, keys) == keys)


def touches(cells: Cells, keys: Ints, nodes: Bools | None) -> Bools:
    """Tell which cells have an end among `nodes`: all, if that is None."""
    rows, cols, _ = cells.unravel(keys)
    return np.ones(len(keys), bool) if nodes is None else nodes[rows] | nodes[cols]


def _degree_class(cells: Cells, keys: Ints, out: Ints, into: Ints) -> Ints:
    """Return numbers that are close for pairs of one type whose ends have like degrees."""
    rows, cols, types = cells.unravel(keys)
    ends = (4 * np.log1p([out[types, rows], into[types, cols]])).astype(np.int64)
    first, second = np.sort(ends, axis=0) if cells.symmetric else ends
    return np.asarray((types * 128 + first) * 128 + second)


class _Lookalikes:
    """Draws columns of a table of traits that have a wanted trait, or one close to it in rank."""

    def __init__(self, traits: Ints, allowed: Bools | None = None) -> None:
        columns = np.arange(traits.shape[1]) if allowed is None else np.flatnonzero(allowed)
        flat = traits[:, columns].ravel()
        order = np.argsort(flat, kind="stable")
        self._traits, self._columns = flat[order], columns[order % len(columns)]

    def draw(self, wanted: Ints, slack: int, rng: Generator) -> Ints:
        size = len(self._traits)
        low = np.clip(np.searchsorted(self._traits, wanted) - slack, 0, size - 1)
        high = np.clip(np.searchsorted(self._traits, wanted, side="right") + slack, low + 1, size)
        return np.asarray(self._columns[rng.integers(low, high)])
