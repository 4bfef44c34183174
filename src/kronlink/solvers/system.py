"""The linear system of Link Propagation."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from kronlink._types import Floats
from kronlink.solvers.factor import Factor

if TYPE_CHECKING:
    from kronlink.network import Cells

_STRONG = 10.0


class Peers(Protocol):
    """The processes that hold the other rows of a system. All of them make each call."""

    def add_up(self, values: Floats) -> None:
        """Replace `values` with their sums over all processes."""

    def multiply_rows(self, block: Floats, out: Floats) -> None:
        """Write the own rows of the rows' W times a tensor, given the own rows of that tensor."""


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
    peers : Peers, optional
        Given if these are only some rows of a larger system.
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
    peers: Peers | None = None

    @cached_property
    def flat(self) -> tuple[Floats, ...]:
        """Vectors whose outer product L maps to zero, or zeros where CG would not gain by them.

        Strong, dense similarities make that one direction far slower than any other.
        """
        rows, types, cols = self.factors
        degrees = [factor.degrees.mean() for factor in self.factors]
        strength = self.sigma * (sum(degrees) if self.kronecker == "sum" else math.prod(degrees))
        dense = {rows.kind, cols.kind} <= {"dense", "low-rank"}
        if not (dense and types.size == 1 and strength > _STRONG * min(self.mu, 1)):
            return tuple(np.zeros(factor.size) for factor in self.factors)
        return rows.flat, np.ones(1), cols.flat

    def dense_targets(self) -> Floats:
        """Return F*."""
        targets = self.targets.dense()
        targets *= self.target_scale
        targets += self.target_offset
        return np.nan_to_num(targets, copy=False)
