"""Hiding cells from a model.

One rule holds throughout: in the training cells, a fold's links and its negatives have the same
state. An undirected pair is named by its cell above the diagonal.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from kronlink._checks import check_choice
from kronlink._types import Floats, Ints
from kronlink.network.cells import Cells
from kronlink.network.pools import Pool, is_named, touches

SPLITS = ("pairs", "links", "rows", "cols", "both", "nodes")


@dataclass(frozen=True, eq=False)
class Fold:
    """The cells to train on, the hidden links with their values, and their possible negatives."""

    train: Cells
    links: Ints
    values: Floats
    pool: Pool

    def negatives(self, choice: str | float, rng: Generator) -> Ints:
        """Return ``"all"`` the pool, a number of pairs a link, or one each by ``"degree"``."""
        if choice == "all":
            return self.pool.all()
        if choice == "degree":
            return self.pool.match_degrees(self.links, self.train, rng)
        return self.pool.sample(int(np.ceil(float(choice) * len(self.links))), rng)


def make_folds(
    cells: Cells, split: str, folds: int, rng: Generator, test_share: float | None = None
) -> Iterator[Fold]:
    """Yield folds that part the pairs, links or nodes, or that each hide a random `test_share`."""
    check_choice("split", split, SPLITS)
    unfit = ["rows", "cols"] if cells.symmetric else [] if cells.one_set else ["nodes"]
    unfit += ["links"] * cells.real
    if split in unfit:
        fit = ", ".join(repr(name) for name in SPLITS if name not in unfit)
        kind = "real-valued " * cells.real + cells.kind
        raise ValueError(f"split must be one of {fit} for this {kind} network; got {split!r}")

    def parts(items: Ints, noun: str) -> Iterator[Ints]:
        return _parts(items, noun, folds, test_share, rng.spawn(1)[0])

    links = cells.links()[0]
    links = links[is_named(cells, links)]
    if split == "pairs":
        pairs = known_pairs(cells)
        yield from (hide_pairs(cells, hidden, pairs) for hidden in parts(pairs, "known pairs"))
    elif split == "links":
        pool = Pool.of_nonlinks(cells)
        # Listed non-links would stand out from hidden links, so a like share is hidden with them.
        shares = None if pool.listed is None else parts(pool.listed, "listed non-links")
        for hidden in parts(links, "links"):
            if shares is None:
                yield Fold(cells.assign(hidden, cells.default), hidden, cells.at(hidden), pool)
            else:
                yield hide_pairs(cells, np.union1d(hidden, next(shares)))
    elif cells.one_set and split in ("both", "nodes"):
        for nodes in parts(np.flatnonzero(~(cells.new_rows & cells.new_cols)), "nodes"):
            yield _hide_nodes(cells, nodes, nodes, either_end=split == "nodes")
    else:
        rows = parts(np.flatnonzero(~cells.new_rows), "rows")
        cols = parts(np.flatnonzero(~cells.new_cols), "columns")
        for _ in range(folds):
            hidden_rows = None if split == "cols" else next(rows)
            yield _hide_nodes(cells, hidden_rows, None if split == "rows" else next(cols))


def hide_pairs(cells: Cells, hidden: Ints, known: Ints | None = None) -> Fold:
    """Return the fold in which these known pairs, chosen blind to their labels, are unknown.

    Given all `known` pairs, it stores the smaller of the hidden and the remaining ones.
    """
    if known is not None and 2 * len(hidden) > len(known):
        train = cells.keep_only(np.delete(known, np.searchsorted(known, hidden)))
    else:
        train = cells.assign(hidden, np.nan)
    values = cells.at(hidden)
    is_link = (values > 0) | cells.real
    return Fold(train, hidden[is_link], values[is_link], Pool(cells, hidden[~is_link]))


def known_pairs(cells: Cells) -> Ints:
    """Return the rising keys of all links and non-links."""
    listed = cells.keys[~np.isnan(cells.values) & is_named(cells, cells.keys)]
    if np.isnan(cells.default):
        return listed
    unlisted = Pool(cells).all()
    return np.insert(unlisted, np.searchsorted(unlisted, listed), listed)


def _parts(
    items: Ints, noun: str, folds: int, share: float | None, rng: Generator
) -> Iterator[Ints]:
    if len(items) < (folds if share is None else 2):
        raise ValueError(f"there are {len(items)} {noun}, too few to make {folds} folds")
    if share is None:
        owners = rng.permutation(len(items)) % folds
        yield from (items[owners == fold] for fold in range(folds))
        return
    count = min(max(round(share * len(items)), 1), len(items) - 1)
    for _ in range(folds):
        hidden = np.ones(len(items), bool)
        hidden[rng.choice(len(items), len(items) - count, replace=False)] = False
        yield items[hidden]


def _hide_nodes(
    cells: Cells, rows: Ints | None, cols: Ints | None, either_end: bool = False
) -> Fold:
    train = cells.hide_nodes(() if rows is None else rows, () if cols is None else cols)
    tested, touching = cells, None
    if either_end and rows is not None:
        touching = np.isin(np.arange(cells.shape[0]), rows)
    else:
        tested = cells.hide_nodes(
            () if rows is None else np.delete(np.arange(cells.shape[0]), rows),
            () if cols is None else np.delete(np.arange(cells.shape[2]), cols),
        )
    keys, values = tested.links()
    kept = is_named(cells, keys) & touches(cells, keys, touching)
    return Fold(train, keys[kept], values[kept], Pool.of_nonlinks(cells, tested, touching))
