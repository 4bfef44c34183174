"""AutoLink: many scores for each pair, combined as links that it hides from itself suggest."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd

from kronlink._checks import check_count
from kronlink._native import serial_blas
from kronlink._progress import progress
from kronlink._types import Bools, Floats, Ints, State
from kronlink.auto.known import SHORTLIST, KnownPairs, is_small, shortlist
from kronlink.auto.newcomers import Newcomers
from kronlink.auto.sides import Side
from kronlink.auto.unseen import Unseen
from kronlink.models import LinkModel, LinkPropagation, new_nodes
from kronlink.models.explanation import cell_of, links_by_contribution
from kronlink.models.modes import AXES
from kronlink.models.ranking import Ranking
from kronlink.network import Network
from kronlink.network.arrays import row_blocks
from kronlink.network.pools import Pool

_FEWEST_PAIRS = 30  # links, and non-links
_ALL_CANDIDATES_UP_TO = 1_000_000
_SHORTLISTED_PAIRS, _LONGEST_SHORTLIST = 5_000_000, 200


class AutoLink(LinkModel):
    """The recommended model, with nothing to tune.

    It computes a few dozen scores for each pair: propagations, paths, ridge regressions and
    degrees. To learn how to combine them it hides a tenth of the links in turn, rebuilds every
    score without them, and trains a classifier to find them. For new nodes it hides whole nodes.

    A score is a probability: of all pairs that the rest of the network speaks for as strongly, the
    share that are links in this network.

    Asked to rank over a million pairs of a large network, `top_k` scores only a shortlist of each
    node's candidates, which a short propagation finds.

    Parameters
    ----------
    random_state : int or None
        Seeds the inner folds and the classifier.

    Attributes
    ----------
    fallback_ : str or None
        Why nothing could be learned, if so: there are real values, or under 30 links or non-links.
        `fit` then warns, and the scores are those of `LinkPropagation`, which are no probabilities.
    weights_ : dict
        For "rows", "cols" and "types", the share of each given similarity.
    """

    _values = ("binary", "weights", "real")

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def predict_new(self, rows: Any = None, cols: Any = None, nodes: Any = None) -> pd.DataFrame:
        """Score nodes that the network lacks, without a refit. See `LinkPropagation`."""
        network = self._fitted()
        if self._plain is not None:
            return self._plain.predict_new(rows, cols, nodes)
        return self._unseen.table(*new_nodes.given_by_side(network, rows, cols, nodes))

    def explain(
        self, source: Any, target: Any, type: Any = None, *, k: int | None = 10
    ) -> pd.DataFrame:
        """Name the known links, and the scores, that speak most for one pair.

        Parameters
        ----------
        source, target, type : name
        k : int or None
            How many links, and how many scores, to return. None returns all.

        Returns
        -------
        DataFrame
            Columns source, target, type (if typed), contribution and evidence. First come links,
            whose evidence is "link", with their shares of what propagates to the pair over the
            model's graphs. Then come scores, named by evidence, with the log-odds that the pair
            would lose if that score were a typical non-link's.
        """
        network = self._fitted()
        if self._plain is not None:
            return self._plain.explain(source, target, type, k=k).assign(evidence="link")
        cells, key = network.cells, cell_of(network, source, target, type)
        keys, values = cells.links()
        width = cells.shape[1] * cells.shape[2]
        parts = values * self._known.series.responses(*divmod(key, width), *np.divmod(keys, width))
        parts[keys == key] = 0
        if cells.symmetric:
            parts[keys == cells.mirror(key)] = 0
        links = links_by_contribution(network, keys, parts / (parts.sum() or 1), k)
        is_new = self._has_new_end(np.array([key]))[0]
        effects = pd.Series((self._unseen if is_new else self._known).contributions(key))
        effects = effects[effects.abs().sort_values(ascending=False, kind="stable").index][:k]
        scores = pd.DataFrame({"contribution": effects.to_numpy(), "evidence": effects.index})
        named = links.astype(dict.fromkeys(links.columns[:-1], object)).assign(evidence="link")
        return (
            pd.concat([named, scores], ignore_index=True)
            if len(named)
            else scores.reindex(columns=named.columns)
        )

    def _fit(self, network: Network) -> None:
        if self.random_state is not None:
            check_count("random_state", self.random_state, 0)
        self.fallback_, self._plain = _obstacle(network), None
        if self.fallback_:
            message = f"AutoLink uses plain LinkPropagation, since {self.fallback_}"
            warnings.warn(f"{message}: its scores are not probabilities", stacklevel=3)
            self._plain = LinkPropagation().fit(network)
            self.weights_ = self._plain.weights_
            return
        cells, streams = network.cells, np.random.default_rng(self.random_state).spawn(3)
        with serial_blas():
            sides = Side.of(network)
            self._known = KnownPairs.fit(network, sides, streams[2])
            learned = [
                Newcomers.fit(cells, axis, sides, streams[axis])
                if sides[axis].sources or is_new.any()
                else None
                for axis, is_new in enumerate(
                    (cells.new_rows, cells.new_cols)[: 2 - cells.symmetric]
                )
            ]
        prior = network.n_links / (network.n_links + Pool.of_nonlinks(cells).size)
        self._unseen = Unseen(network, [learned[0], learned[-1]], prior)
        self.weights_ = {name: side.weights for name, side in zip(AXES, sides, strict=True)}

    def _score_rows(self, rows: Ints) -> Floats:
        _, n_types, n_cols = self.network_.cells.shape
        keys = rows[:, None] * (n_types * n_cols) + np.arange(n_types * n_cols)
        return self._score_cells(keys.ravel()).reshape(len(rows), n_types, n_cols)

    def _score_cells(self, keys: Ints) -> Floats:
        if self._plain is not None:
            return self._plain._score_cells(keys)
        new, chances = self._has_new_end(keys), np.empty(len(keys))
        with serial_blas():
            chances[~new] = self._known.chances(keys[~new])
            chances[new] = self._unseen.chances(keys[new])
        return chances

    def _has_new_end(self, keys: Ints) -> Bools:
        cells = self.network_.cells
        rows, cols, _ = cells.unravel(keys)
        return np.asarray(cells.new_rows[rows] | cells.new_cols[cols])

    def _no_evidence(self) -> float:
        return np.nan if self._plain is None else self._plain._no_evidence()

    def _rank(self, ranking: Ranking) -> None:
        if self._plain is not None:
            return self._plain._rank(ranking)
        cells, rows, cols, types = self.network_.cells, ranking.rows, ranking.cols, ranking.types
        width = len(cols) * len(types)
        if (
            len(rows) * width <= _ALL_CANDIDATES_UP_TO
            or not ranking.of_whole_lines
            or is_small(cells)
        ):
            for block in progress("ranking", list(row_blocks(len(rows), width))):
                keys = cells.key(rows[block, None, None], cols, types[:, None]).ravel()
                ranking.add_cells(keys, self._score_cells(keys))
            return
        by_target = ranking.per_target or not (ranking.per_source or ranking.all_targets)
        per_node = ranking.per_source or ranking.per_target
        k = ranking.k if per_node else min(ranking.k, SHORTLIST)
        affordable = _SHORTLISTED_PAIRS // (len(cols) if by_target else len(rows))
        count = max(min(max(affordable, SHORTLIST), _LONGEST_SHORTLIST), 3 * k)
        for chosen in types[:, None] if ranking.per_type else [types]:
            nodes = cols if by_target else rows
            keys = shortlist(self._known.series, cells, nodes, chosen, count, count // 3, by_target)
            chances = self._score_cells(keys)
            for block in row_blocks(len(keys), 1):
                ranking.add_cells(keys[block], chances[block])
                if cells.symmetric:
                    ranking.add_cells(cells.mirror(keys[block]), chances[block])

    def _get_state(self) -> State:
        shared = {"fallback_": self.fallback_, "weights_": self.weights_, "plain": self._plain}
        if self._plain is not None:
            return shared
        learned = [own and own.to_state() for own in self._unseen.learned]
        return shared | {
            "known": self._known.to_state(),
            "new": learned,
            "prior": self._unseen.prior,
        }

    def _set_state(self, state: State) -> None:
        self.fallback_, self.weights_ = state["fallback_"], state["weights_"]
        self._plain = state["plain"]
        if self._plain is None:
            self._known = KnownPairs.from_state(state["known"], self.network_)
            learned = [own and Newcomers.from_state(own) for own in state["new"]]
            self._unseen = Unseen(self.network_, learned, state["prior"])


def _obstacle(network: Network) -> str | None:
    """Return why no combination can be learned, if it cannot."""
    if network.cells.real:
        return "the network holds real values"
    counts = {"links": network.n_links, "non-links": Pool.of_nonlinks(network.cells).size}
    for noun, count in counts.items():
        if count < _FEWEST_PAIRS:
            return f"{count} {noun} are too few to learn from ({_FEWEST_PAIRS} are needed)"
    return None
