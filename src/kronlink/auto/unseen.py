"""AutoLink's scores for nodes without links: those of the network, and those it has never seen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kronlink._memory import require_memory
from kronlink._types import Floats, Ints, Sparse
from kronlink.auto.newcomers import Newcomers, similarities
from kronlink.models import new_nodes
from kronlink.network import Network
from kronlink.network.arrays import row_blocks


@dataclass(eq=False)
class Unseen:
    """What was learned for new rows and for new columns. Where nothing was, `prior` stands in."""

    network: Network
    learned: list[Newcomers | None]
    prior: float
    _means: dict[int, Sparse] = field(default_factory=dict)

    def chances(self, keys: Ints) -> Floats:
        """Return the probabilities of cells that have a new node at one end or both."""
        cells = self.network.cells
        rows, cols, types = cells.unravel(keys)
        if not cells.symmetric:
            by_row, chances = cells.new_rows[rows], np.empty(len(keys))
            chances[by_row] = self._of_own_nodes(0, rows[by_row], types[by_row], cols[by_row])
            chances[~by_row] = self._of_own_nodes(1, cols[~by_row], types[~by_row], rows[~by_row])
            return chances
        total, count = np.zeros(len(keys)), np.zeros(len(keys))
        for own, other in ((rows, cols), (cols, rows)):
            new = cells.new_rows[own]
            total[new] += self._of_own_nodes(0, own[new], types[new], other[new])
            count += new
        return total / count

    def contributions(self, key: int) -> dict[str, float]:
        """Return each score's effect on a cell with one new end. With two, the score is a mean."""
        cells = self.network.cells
        row, col, link_type = (int(part) for part in cells.unravel(key))
        axis = int(cells.new_cols[col])
        learned, (own, other) = self.learned[axis], ((row, col), (col, row))[axis]
        if learned is None or (cells.new_rows[row] and cells.new_cols[col]):
            return {}
        place = link_type * cells.shape[2 - 2 * axis] + other
        return learned.contributions(self._similarities(axis, np.array([own])), place)

    def table(self, rows: Any, cols: Any) -> pd.DataFrame:
        """Return `AutoLink.predict_new`, given the data of new rows, of new columns or both."""
        network, axis = self.network, int(rows is None)
        names = [network.row_names, network.col_names]
        names[axis], near = self._outsiders(axis, (rows, cols)[axis])
        if rows is None or cols is None:
            means = self._stand_ins(1 - axis)
        else:
            names[1], partners = self._outsiders(1, cols)
            means = new_nodes.nearest_means(partners)
        size = len(near) * network.cells.shape[1] * means.shape[0]
        require_memory(24 * size, "the new nodes' scores", "give fewer new nodes at a time")
        blocks = self._blocks(axis, len(near))
        lines = np.concatenate([self._lines(axis, near[block], means) for block in blocks])
        return new_nodes.labelled(network, lines.T if axis else lines, names[0], names[1])

    def _of_own_nodes(self, axis: int, nodes: Ints, types: Ints, others: Ints) -> Floats:
        distinct, slots = np.unique(nodes, return_inverse=True)
        chances = np.empty(len(nodes))
        means = self._stand_ins(1 - axis) if len(nodes) else None
        for block in self._blocks(axis, len(distinct)):
            lines = self._lines(axis, self._similarities(axis, distinct[block]), means)
            part = (slots >= block[0]) & (slots <= block[-1])
            chances[part] = lines[slots[part] - block[0], types[part], others[part]]
        return chances

    def _blocks(self, axis: int, count: int) -> Iterator[Ints]:
        size = self.network.shape[axis]
        return row_blocks(count, max(size, 8 * self.network.cells.size / size))

    def _lines(self, axis: int, near: Floats, means: Sparse) -> Floats:
        """Return new nodes × types × partners, where `means` makes partners of known nodes."""
        learned, shape = (
            self.learned[axis],
            (len(near), self.network.cells.shape[1], means.shape[0]),
        )
        if learned is None:
            return np.full(shape, self.prior)
        lines = learned.chances(near).reshape(-1, means.shape[1])
        known = ~(self.network.cells.new_cols, self.network.cells.new_rows)[axis]
        # A partner that is like no known node counts as an average one.
        average = np.outer(lines[:, known].mean(axis=1), means.sum(axis=1) == 0)
        return np.asarray(lines @ means.T + average).reshape(shape)

    def _stand_ins(self, axis: int) -> Sparse:
        """Return weights by which a known node stands for itself, and a new one for its like."""
        if axis in self._means:
            return self._means[axis]
        is_new = (self.network.cells.new_rows, self.network.cells.new_cols)[axis]
        new, identity = np.flatnonzero(is_new), sparse.eye_array(len(is_new), format="csr")
        means = sparse.diags_array(1.0 * ~is_new, format="csr")
        for block in row_blocks(len(new), len(is_new)):
            means += identity[new[block]].T @ new_nodes.nearest_means(
                self._similarities(axis, new[block])
            )
        self._means[axis] = means
        return means

    def _similarities(self, axis: int, nodes: Ints) -> Floats:
        sources = self.network.information[axis]
        return similarities(sources, self._units(axis), nodes, self.network.cells, axis)

    def _outsiders(self, axis: int, data: Any) -> tuple[pd.Index, Floats]:
        names, tables = new_nodes.new_similarities(self.network, axis, data)
        if self.learned[axis] is None:
            raise ValueError("too few known nodes have links and non-links to learn about new ones")
        known = ~(self.network.cells.new_rows, self.network.cells.new_cols)[axis]
        parts = (unit * tables[name] * known for name, unit in self._units(axis).items())
        return names, sum(parts, np.zeros((len(names), len(known))))

    def _units(self, axis: int) -> dict[str, float]:
        learned = self.learned[axis]
        return {} if learned is None else learned.units
