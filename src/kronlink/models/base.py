"""What every model shares: fitting, scores by name or position, ranking and saving."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from kronlink._memory import require_memory
from kronlink._progress import progress
from kronlink._types import Floats, Ints, State
from kronlink.models.archive import write_archive
from kronlink.models.ranking import Ranking
from kronlink.network import Network
from kronlink.network.arrays import row_blocks

if TYPE_CHECKING:
    import pandas as pd


class LinkModel(BaseEstimator):  # type: ignore[misc]
    """The base of all models and baselines. Higher scores mean likelier links.

    A subclass writes `_fit` and `_score_rows`, and `_score_cells` where single cells come cheaper
    than their rows. It names its fitted attributes in `_saved`, and says what it supports in
    `_kinds`, `_typed` and `_values`.

    Attributes
    ----------
    network_ : Network
        The network that the model was fitted on.
    """

    _kinds: ClassVar[tuple[str, ...]] = ("bipartite", "undirected", "directed")
    _typed: ClassVar[bool] = True
    _values: ClassVar[tuple[str, ...]] = ("binary", "weights")
    _saved: ClassVar[tuple[str, ...]] = ()

    network_: Network

    def fit(self, network: Network) -> Self:
        """Learn from a network, which stays unchanged.

        Parameters
        ----------
        network : Network

        Returns
        -------
        self
        """
        if not isinstance(network, Network):
            raise TypeError(
                "network must be a kronlink.Network, such as Network.undirected(links); "
                f"got {type(network).__name__}"
            )
        self._check_supported(network)
        if network.cells.counts.links == 0:
            raise ValueError("the network has no links to learn from")
        self.network_ = network
        try:
            self._fit(network)
        except BaseException:
            del self.network_  # half a fit must not answer with an earlier fit's scores
            raise
        return self

    def scores(self) -> Floats:
        """Return all scores, in an array shaped like the links."""
        network = self._fitted()
        require_memory(8 * network.cells.size, "an array of all scores", "use top_k or predict")
        tensor = np.empty(network.cells.shape)
        for rows in self._row_blocks(np.arange(len(tensor)), "scoring"):
            tensor[rows[0] : rows[-1] + 1] = self._score_rows(rows)
        return tensor.transpose(0, 2, 1) if network.typed else tensor[:, 0]

    def predict(self, pairs: Any) -> Floats:
        """Score pairs given by name.

        Parameters
        ----------
        pairs : sequence, array or DataFrame
            Rows of (source, target), or of (source, target, type) in a typed network.

        Returns
        -------
        ndarray
            One score a row.
        """
        return self.score_cells(self._fitted().keys_of(pairs))

    def score_cells(self, keys: ArrayLike) -> Floats:
        """Score cells given by their keys in ``network_.cells``."""
        wanted = _positions(keys, self._fitted().cells.size, "keys")
        return self._score_cells(wanted) if len(wanted) else np.empty(0)

    def score_rows(self, rows: ArrayLike) -> Floats:
        """Score every cell of rows given by position, as a rows × types × columns array."""
        scores = self._score_rows(_positions(rows, self._fitted().cells.shape[0], "rows"))
        return np.require(scores, float, ["C_CONTIGUOUS", "OWNDATA"])

    def top_k(
        self,
        k: int = 10,
        per: str | tuple[str, str] | None = "source",
        sources: Any = None,
        targets: Any = None,
        types: Any = None,
        among: str = "unlinked",
    ) -> pd.DataFrame:
        """Rank the likeliest missing links.

        Known links are left out, and so are pairs with no evidence at all, so a list can be shorter
        than `k`. Ties go by node order.

        Parameters
        ----------
        k : int
            The length of each list.
        per : {"source", "target", ("source", "type"), ("target", "type"), "type", None}
            What gets a list of its own. With None there is one list, in which an undirected pair
            comes once.
        sources, targets, types : name or sequence of names, optional
            Rank only these. New nodes are ranked only where they are named here.
        among : {"unlinked", "unknown"}
            With "unknown", non-links are left out too.

        Returns
        -------
        DataFrame
            Columns source, target, type (if typed), score and rank, which starts at 1.
        """
        ranking = Ranking(
            self._fitted(), k, per, sources, targets, types, among, self._no_evidence()
        )
        self._rank(ranking)
        return ranking.frame()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model, with its network, to one file that `kronlink.load` reads."""
        self._fitted()
        write_archive(path, self)

    def _fit(self, network: Network) -> None:
        raise NotImplementedError

    def _score_rows(self, rows: Ints) -> Floats:
        raise NotImplementedError

    def _score_cells(self, keys: Ints) -> Floats:
        _, n_types, n_cols = self.network_.cells.shape
        order = np.argsort(keys, kind="stable")
        rows, offsets = np.divmod(keys[order], n_types * n_cols)
        scores = np.empty(len(keys))
        for block in self._row_blocks(np.unique(rows), "scoring"):
            part = slice(*np.searchsorted(rows, [block[0], block[-1] + 1]))
            lines = self._score_rows(block).reshape(len(block), -1)
            scores[order[part]] = lines[np.searchsorted(block, rows[part]), offsets[part]]
        return scores

    def _no_evidence(self) -> float:
        """Return the score of a pair that the model knows nothing about, or NaN if it has none."""
        return np.nan

    def _rank(self, ranking: Ranking) -> None:
        for rows in self._row_blocks(ranking.rows, "ranking"):
            ranking.add_rows(rows, self._score_rows(rows))

    def _row_blocks(self, rows: Ints, label: str) -> Iterator[Ints]:
        n_rows, n_types, n_cols = self.network_.cells.shape
        # Some models go through a row's similarity to every other row.
        blocks = [rows[part] for part in row_blocks(len(rows), max(n_rows, n_types * n_cols))]
        return iter(progress(label, blocks) if len(blocks) > 1 else blocks)

    def _fitted(self) -> Network:
        if not hasattr(self, "network_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted: call fit(network)")
        return self.network_

    def _check_supported(self, network: Network) -> None:
        if network.kind not in self._kinds:
            refused = f"{network.kind} networks"
        elif network.typed and not self._typed:
            refused = "typed links"
        elif network.values not in self._values:
            refused = f"links with values={network.values!r}"
        else:
            return
        raise ValueError(f"{type(self).__name__} does not support {refused}; LinkPropagation does")

    def _get_state(self) -> State:
        """Return what `fit` learned, for saving."""
        return {name: getattr(self, name) for name in self._saved}

    def _set_state(self, state: State) -> None:
        for name in self._saved:
            setattr(self, name, state[name])


def _positions(given: ArrayLike, size: int, name: str) -> Ints:
    positions = np.asarray(given, np.int64).reshape(-1)
    if len(positions) and not 0 <= positions.min() <= positions.max() < size:
        raise ValueError(
            f"{name} must lie from 0 to {size - 1}; got {positions.min()} to {positions.max()}"
        )
    return positions
