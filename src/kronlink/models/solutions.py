"""The forms in which `LinkPropagation` holds its scores."""

from __future__ import annotations

from dataclasses import dataclass, field

from kronlink._types import Floats, Ints, State
from kronlink.models.ranking import Ranking
from kronlink.solvers import Solution


@dataclass(eq=False)
class Solved:
    """F, and how it was found. See the attributes of `LinkPropagation`."""

    solver: str
    n_iter: int
    residual: float
    agreement: float = field(default=1.0, kw_only=True)

    def rows(self, rows: Ints) -> Floats:
        """Return a rows × types × columns array."""
        raise NotImplementedError

    def cells(self, keys: Ints) -> Floats:
        """Return single cells."""
        raise NotImplementedError

    def rank(self, ranking: Ranking, offset: float) -> bool:
        """Fill a ranking with F + `offset`, or return False to have it filled from `rows`."""
        return False

    def to_state(self) -> State:
        """Return the arrays to save."""
        raise NotImplementedError


@dataclass(eq=False)
class Whole(Solved):
    """Every score, in one array."""

    tensor: Floats

    @classmethod
    def of(cls, solution: Solution) -> Whole:
        """Wrap what a solver returned."""
        return cls(solution.solver, sum(solution.steps), solution.residual, solution.tensor)

    def rows(self, rows: Ints) -> Floats:
        """Return a rows × types × columns array."""
        return self.tensor[rows]

    def cells(self, keys: Ints) -> Floats:
        """Return single cells."""
        return self.tensor.reshape(-1)[keys]

    def to_state(self) -> State:
        """Return the array."""
        return {"tensor": self.tensor}
