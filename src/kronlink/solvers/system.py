"""The linear system of Link Propagation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kronlink._types import Floats
from kronlink.solvers.factor import Factor

if TYPE_CHECKING:
    from kronlink.network import Cells


@dataclass(frozen=True)
class System:
    """(σL + diag(g)) vec F = vec F*, over a rows × types × columns tensor.

    Attributes
    ----------
    cells : Cells
        g is 1 on its known cells and `mu` on the others.
    targets : Cells
        F* is ``target_scale * value + target_offset`` on its known cells, and 0 on the others.
    factors : tuple of Factor
        Of rows, types and columns.
    symmetric : bool
        Whether every slice of F equals its transpose.
    """

    cells: "Cells"
    targets: "Cells"
    factors: tuple[Factor, Factor, Factor]
    kronecker: str
    sigma: float
    mu: float
    symmetric: bool = False
    target_scale: float = 1.0
    target_offset: float = 0.0

    def dense_targets(self) -> Floats:
        """Return F*."""
        targets = self.targets.dense()
        targets *= self.target_scale
        targets += self.target_offset
        return np.nan_to_num(targets, copy=False)
