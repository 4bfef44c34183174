"""The chance of a link between two known nodes, learned from links that are hidden in turn."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.special import expit

from kronlink._progress import progress
from kronlink._types import Bools, Floats, Ints, State
from kronlink.auto import dense_scores, sparse_scores, typed_scores
from kronlink.auto.forms import Scores, score_from_state, score_to_state, tabulate
from kronlink.auto.sides import Sides
from kronlink.auto.sparse_scores import Surroundings
from kronlink.network import Cells, Network
from kronlink.network.pools import among, pair_keys
from kronlink.network.splits import Fold, make_folds
from kronlink.solvers.boosting import Combiner, Examples, Training
from kronlink.solvers.series import Series

SHORTLIST = 50  # candidates a node
TRAINING = Training(trees=500, rate=0.04, candidates=3, linear_share=0.15)
_PARTS = 10
_REPEATED_BELOW = 1500  # links: so few are hidden again, in other folds, up to three times
_ENOUGH_LINKS = 60_000  # for all folds together, hidden or not
_MOST_HIDDEN = 120_000  # links that all folds together learn from
_NEGATIVES = 10  # for each hidden link, of each kind
_DENSE_NODES, _DENSE_CELLS = 1000, 3_000_000
_PAIRS_A_BLOCK = 1 << 19


@dataclass(eq=False)
class KnownPairs:
    """Scores from all links, how they are combined, and a `series` that finds likely pairs."""

    cells: Cells
    scores: Scores
    combiner: Combiner
    series: Series

    @classmethod
    def fit(cls, network: Network, sides: Sides, rng: Generator) -> KnownPairs:
        """Learn the combination, and compute the scores from all links."""
        cells = network.cells
        combiner = Combiner.fit(Examples.joined(inner_folds(cells, sides, rng)), TRAINING, rng)
        around = Surroundings(cells, sides)
        return cls(cells, all_scores(around, rng), combiner, around.series())

    def chances(self, keys: Ints) -> Floats:
        """Return the probabilities of cells."""
        rows, cols = _oriented(self.cells, keys)
        order, chances = np.argsort(rows, kind="stable"), np.empty(len(keys))
        for start in progress("scoring", range(0, len(keys), _PAIRS_A_BLOCK)):
            part = order[start : start + _PAIRS_A_BLOCK]
            chances[part] = expit(
                self.combiner.log_odds(tabulate(self.scores, rows[part], cols[part]))
            )
        return chances

    def contributions(self, key: int) -> dict[str, float]:
        """Return the log-odds that a cell would lose if a score were that of a typical non-link."""
        table = tabulate(self.scores, *_oriented(self.cells, np.array([key])))
        return dict(zip(self.scores, self.combiner.effects(table[:, 0]), strict=True))

    def to_state(self) -> State:
        """Return plain data."""
        series = self.series
        return {
            "scores": {name: score_to_state(score) for name, score in self.scores.items()},
            "combiner": self.combiner._asdict(),
            "series": [series.row_graph, series.links, series.col_graph, series.weights],
        }

    @classmethod
    def from_state(cls, state: State, network: Network) -> KnownPairs:
        """Rebuild what `to_state` described."""
        scores = {name: score_from_state(own, network) for name, own in state["scores"].items()}
        combiner, series = Combiner(**state["combiner"]), Series(*state["series"])
        return cls(network.cells, scores, combiner, series)


def inner_folds(cells: Cells, sides: Sides, rng: Generator) -> Iterator[Examples]:
    """Yield hidden links and some non-links, with every score rebuilt without those links."""
    n_links = cells.counts.links // (1 + cells.symmetric)
    count = _PARTS if is_small(cells) else min(_PARTS, -(-_ENOUGH_LINKS // n_links))
    rounds = min(3, max(1, _REPEATED_BELOW // n_links)) if cells.size < 20_000 else 1
    folds = chain(*(make_folds(cells, "links", _PARTS, rng) for _ in range(rounds)))
    for fold in progress("learning", islice(folds, rounds * count), rounds * count):
        around = Surroundings(fold.train, sides)
        keys, labels, offsets = _examples(fold, around, _MOST_HIDDEN // count, rng)
        scores = all_scores(around, rng)
        yield Examples(
            list(scores), tabulate(scores, *_oriented(fold.train, keys)), labels, offsets
        )


def is_small(cells: Cells) -> bool:
    """Tell whether dense matrices of this network are cheap."""
    return max(cells.shape) <= _DENSE_NODES and cells.size <= _DENSE_CELLS


def all_scores(around: Surroundings, rng: Generator) -> Scores:
    """Return the scores that suit a network's kind and size."""
    cells, typed = around.cells, around.cells.shape[1] > 1
    scores = sparse_scores.degree_scores(around) | sparse_scores.path_scores(around)
    if cells.one_set:
        scores |= sparse_scores.neighborhood_scores(around, rng)
    if typed:
        scores |= typed_scores.type_scores(around)
    if is_small(cells):
        scores |= (typed_scores.slice_scores if typed else dense_scores.kernel_scores)(around)
    return scores


def shortlist(
    series: Series,
    cells: Cells,
    nodes: Ints,
    types: Ints,
    count: int,
    n_hubs: int = 0,
    by_target: bool = False,
) -> Ints:
    """Return the rising keys of some sources' or targets' likeliest unlinked cells."""
    n_types, n_cols = cells.shape[1:]
    if by_target:
        nodes = (nodes + n_cols * types[:, None]).ravel()
        series, is_open = series.transposed(), ~cells.new_rows
    else:
        is_open = np.outer(np.isin(np.arange(n_types), types), ~cells.new_cols).ravel()
    best = sparse.coo_array(series.best(nodes, count, count, is_open, series.links))
    # The best linked partners are likely for every node, however far it lies from them.
    hubs = np.argsort(-series.links.sum(axis=0) * is_open, kind="stable")[:n_hubs]
    ends = (
        np.concatenate([nodes[best.row], np.repeat(nodes, len(hubs))], dtype=np.int64),
        np.concatenate([best.col, np.tile(hubs, len(nodes))], dtype=np.int64),
    )
    rows, cols = ends[::-1] if by_target else ends
    keys = np.sort(pair_keys(cells, rows * (n_types * n_cols) + cols))
    return keys[np.diff(keys, prepend=-1) > 0]


def _examples(
    fold: Fold, around: Surroundings, most: int, rng: Generator
) -> tuple[Ints, Bools, Floats]:
    """Return the keys of links and drawn non-links, their labels, and the offsets of sampling.

    The odds to learn are those of the hidden links against an equal share of the non-links.
    """
    links = fold.links if len(fold.links) <= most else rng.choice(fold.links, most, replace=False)
    cells, pool, wanted = fold.train, fold.pool, _NEGATIVES * len(links)
    likely: Ints = np.empty(0, np.int64)
    if pool.listed is None and not is_small(cells):
        # Non-links drawn at random are too easy to teach the order of the best candidates.
        rows, types = np.flatnonzero(~cells.new_rows), np.arange(cells.shape[1])
        likely = shortlist(around.series(), cells, rows, types, SHORTLIST)
    hard = likely[pool.holds(likely)]
    drawn_hard = rng.choice(hard, min(wanted, len(hard)), replace=False)
    drawn = pool.sample(2 * wanted - len(drawn_hard), rng)
    share = len(links) / len(fold.links) / (_PARTS if pool.listed is None else 1)
    keys = np.concatenate([links, drawn_hard, drawn[~among(drawn, likely)]])
    thinning = np.where(
        among(keys, likely), max(len(hard), 1) / max(len(drawn_hard), 1), pool.size / len(drawn)
    )
    return keys, np.arange(len(keys)) < len(links), np.log(thinning * share)


def _oriented(cells: Cells, keys: Ints) -> tuple[Ints, Ints]:
    """Return rows and unfolded columns. An undirected pair starts from its less linked end."""
    if cells.symmetric:
        keys = pair_keys(cells, keys)
        rows, cols, _ = cells.unravel(keys)
        degrees = cells.links_by_row
        keys = np.where(degrees[rows] > degrees[cols], cells.mirror(keys), keys)
    return np.divmod(keys, cells.shape[1] * cells.shape[2])
