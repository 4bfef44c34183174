"""Turning the arguments of `evaluate` into folds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from kronlink._checks import check_choice, check_count, check_positive, check_share
from kronlink._types import Bools, Floats, Ints
from kronlink.network import Edges, Network
from kronlink.network.cells import Cells
from kronlink.network.pools import Pool, pair_keys
from kronlink.network.splits import SPLITS, Fold, hide_pairs, make_folds

# Up to this many pairs, scoring them all takes about a second a fold.
_FEW_PAIRS = 5_000_000
_SAMPLED_NEGATIVES = 10


@dataclass(frozen=True)
class Protocol:
    """Folds, made one at a time, and the settings that suit them."""

    name: str
    n_folds: int
    folds: Iterator[Fold]
    negatives: str | float
    ranked: bool = False


def choose_protocol(
    network: Network,
    split: Any,
    folds: int,
    train_share: float | None,
    test_share: float | None,
    test: Any,
    negatives: str | float | None,
    rng: Generator,
) -> Protocol:
    """Check the arguments, and fill in those left out."""
    cells = network.cells
    share = _hidden_share(train_share, test_share)
    if isinstance(negatives, str):
        check_choice("negatives", negatives, ("all", "degree"))
    elif negatives is not None:
        check_positive("negatives", negatives)
    if cells.real and negatives not in (None, "all"):
        raise ValueError(f"a real-valued network has no negatives to draw; got {negatives!r}")
    small = cells.size // (1 + cells.symmetric) <= _FEW_PAIRS
    listed = Pool.of_nonlinks(cells).listed is not None
    usual: str | float = "all" if small or cells.real else _SAMPLED_NEGATIVES

    if test is not None:
        if split is not None or share is not None:
            raise ValueError("test= is the split: leave out split, train_share and test_share")
        fold = _test_fold(network, test)
        own = fold.pool.listed is not None
        choice = negatives or ("all" if own else usual)
        return Protocol("test set", 1, iter([fold]), choice, ranked=small and not own)
    if split is None:
        blind = listed or train_share is not None or (small and not cells.one_set)
        has_nonlinks = cells.real or cells.counts.nonlinks
        split = "pairs" if blind and has_nonlinks else "links"
    if isinstance(split, str):
        check_choice("split", split, SPLITS)
        check_count("folds", folds, 2 if share is None else 1)
        choice = negatives or ("all" if listed or split == "pairs" else usual)
        ranked = split == "links" and small and not listed
        return Protocol(split, folds, make_folds(cells, split, folds, rng, share), choice, ranked)
    if not isinstance(split, Sequence | np.ndarray) or not len(split):
        raise TypeError(f"split must be a name or a list of folds; got {split!r}")
    if share is not None:
        raise ValueError("split lists the folds: leave out train_share and test_share")
    given = (_given_fold(network, hidden) for hidden in split)
    return Protocol("given folds", len(split), given, negatives or "all")


def ignoring(fold: Fold, keys: Ints) -> Fold:
    """Return the fold with these pairs neither among its links nor among its negatives."""
    kept = ~np.isin(fold.links, pair_keys(fold.train, keys))
    return Fold(fold.train, fold.links[kept], fold.values[kept], fold.pool.without(keys))


def _hidden_share(train_share: float | None, test_share: float | None) -> float | None:
    if train_share is not None and test_share is not None:
        raise ValueError("give train_share or test_share, not both")
    for name, share in ("train_share", train_share), ("test_share", test_share):
        if share is not None:
            check_share(name, share)
            if share in (0, 1):
                raise ValueError(f"{name} must lie between 0 and 1, both excluded; got {share!r}")
    return test_share if train_share is None else 1 - train_share


def _given_fold(network: Network, hidden: Any) -> Fold:
    cells, given = network.cells, np.asarray(hidden)
    if given.dtype == bool and given.shape == network.shape:
        keys = cells.key(*np.nonzero(given))
    elif given.ndim == 1 and given.dtype.kind in "iu":
        keys = given
        if len(keys) and not 0 <= keys.min() <= keys.max() < cells.size:
            span = f"{keys.min()} to {keys.max()}"
            raise ValueError(f"a fold's keys must be from 0 to {cells.size - 1}; got {span}")
    else:
        raise ValueError(
            f"each fold in split must be a boolean mask of shape {network.shape} or a 1-D array "
            f"of cell keys; got {given.dtype} of shape {given.shape}"
        )
    keys = np.unique(pair_keys(cells, keys))
    fold = hide_pairs(cells, keys[~np.isnan(cells.at(keys))])
    # Models treat a node with no known cell as new only if they are told so.
    rows, cols = (np.flatnonzero(emptied) for emptied in _without_known_cells(fold.train))
    return replace(fold, train=fold.train.hide_nodes(rows, cols))


def _without_known_cells(cells: Cells) -> Iterator[Bools]:
    sparse_knowns = bool(np.isnan(cells.default))
    rows, cols, _ = cells.unravel(cells.keys[np.isnan(cells.values) != sparse_knowns])
    for ends, new, others in (
        (rows, cells.new_rows, cells.new_cols),
        (cols, cells.new_cols, cells.new_rows),
    ):
        listed = np.bincount(ends, minlength=len(new))
        partners = (~others).sum() - (~others if cells.one_set else 0)
        yield listed == (0 if sparse_knowns else partners * cells.shape[1])


def _test_fold(network: Network, test: Any) -> Fold:
    cells = network.cells
    keys, values = _test_cells(network, test)
    if cells.real:
        return Fold(cells.assign(keys, np.nan), keys, values, Pool(cells, keys[:0]))
    is_link = values > 0
    denied = keys[~is_link & (cells.at(keys) > 0)]
    if len(denied):
        raise ValueError(
            f"test calls {len(denied)} of the network's links non-links, such as "
            f"{_example(network, denied)}"
        )
    if not is_link.all():
        pool = Pool(cells, keys[~is_link])
        return Fold(cells.assign(keys, cells.default), keys[is_link], values[is_link], pool)
    rows, cols, _ = cells.unravel(keys)
    if cells.new_rows[rows].any() or cells.new_cols[cols].any():
        # A new node's unknown cells would stand out from the negatives of the other nodes.
        none_new = np.zeros_like(cells.new_rows), np.zeros_like(cells.new_cols)
        cells = replace(cells, new_rows=none_new[0], new_cols=none_new[1])
    return Fold(cells.assign(keys, cells.default), keys, values, Pool(cells.assign(keys, 1.0)))


def _test_cells(network: Network, test: Any) -> tuple[Ints, Floats]:
    """Return the test set's distinct pairs off the diagonal, and their true values."""
    cells = network.cells
    pairs, labels = _take_labels(test)
    keys = pair_keys(cells, network.keys_of(pairs))
    if labels is None:
        labels = cells.at(keys) if cells.real else np.ones(len(keys))
    rows, cols, _ = cells.unravel(keys)
    kept = (rows != cols) | (not cells.one_set)
    keys, labels = keys[kept], labels[kept]
    if not len(keys):
        raise ValueError("test must hold at least one pair of different nodes; got none")
    if np.isnan(labels).any():
        example = _example(network, keys[np.isnan(labels)])
        raise ValueError(f"test needs a label for every pair; got none for {example}")
    if network.values == "binary" and not np.isin(labels, (0, 1)).all():
        raise ValueError(f"test's labels must be 0 or 1; got {np.setdiff1d(labels, (0, 1))[:3]}")
    distinct, first, slots = np.unique(keys, return_index=True, return_inverse=True)
    clashes = keys[labels != labels[first][slots]]
    if len(clashes):
        raise ValueError(f"test gives {_example(network, clashes)} two different labels")
    return distinct, labels[first]


def _take_labels(test: Any) -> tuple[Any, Floats | None]:
    if isinstance(test, Edges):
        column = test.weight if test.label is None else test.label
        return test, None if column is None else test.numbers(column)
    if isinstance(test, pd.DataFrame) and "label" in test.columns:
        return test.drop(columns="label"), Edges(test, label="label").numbers("label")
    return test, None


def _example(network: Network, keys: Ints) -> str:
    return str(tuple(network.frame_of(keys[:1]).to_numpy().tolist()[0]))
