"""The base of the baselines that compute every score in `fit`."""

from contextlib import nullcontext
from typing import ClassVar

from kronlink._memory import require_memory
from kronlink._native import serial_blas, thread_count
from kronlink._types import Floats, Ints
from kronlink.models.base import LinkModel
from kronlink.network import Network


class DenseModel(LinkModel):
    """A model of one dense matrix. A subclass writes `_complete`."""

    _typed = False
    _saved: ClassVar[tuple[str, ...]] = ("_matrix",)

    def _complete(self, links: Floats) -> Floats:
        """Return all scores, from a matrix that has 0 in unknown cells."""
        raise NotImplementedError

    def _fit(self, network: Network) -> None:
        way_out = "use LinkPropagation, which has a compressed form"
        require_memory(50 * sum(size**2 for size in network.shape), type(self).__name__, way_out)
        with serial_blas() if thread_count(cells=network.cells.size) == 1 else nullcontext():
            matrix = self._complete(network.cells.adjacency().toarray())
        self._matrix = (matrix + matrix.T) / 2 if network.cells.symmetric else matrix

    def _score_rows(self, rows: Ints) -> Floats:
        return self._matrix[rows, None]

    def _score_cells(self, keys: Ints) -> Floats:
        return self._matrix.reshape(-1)[keys]
