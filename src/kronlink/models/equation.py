"""One fit's equation: `LinkPropagation`'s settings, checked, filled in and put to a solver."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kronlink._checks import check_choice, check_count, check_positive, check_share
from kronlink._memory import memory_limit, require_memory
from kronlink._native import serial_blas
from kronlink._types import Floats, Ints
from kronlink.models import graphs
from kronlink.models.compressed import Compressed
from kronlink.models.modes import Modes
from kronlink.models.solutions import Solved, Whole
from kronlink.models.spread import Spread, require_share
from kronlink.network import Cells
from kronlink.solvers import Factor, System, reference, solve, spectral

_BYTES_A_CELL = 40
_COMPRESSED_ABOVE = 150_000_000  # cells
_LARGEST_COMPRESSED_SIGMA = 5.0  # the series would need over 40 terms
_LEAST_AGREEMENT = 0.8


@dataclass(frozen=True)
class Settings:
    """The parameters of `LinkPropagation`, with those that depend on the network filled in."""

    kronecker: str
    sigma: float
    mu: float
    laplacian: str
    targets: str
    neighbors: int | None
    topology: float
    type_similarity: float
    tol: float
    max_iter: int
    solver: str
    width: int
    backend: str
    n_threads: int | None

    def __post_init__(self) -> None:
        check_choice("kronecker", self.kronecker, ("sum", "product"))
        check_choice("laplacian", self.laplacian, ("normalized", "combinatorial"))
        check_choice("targets", self.targets, ("binary", "fisher", "values"))
        check_choice("backend", self.backend, ("native", "reference"))
        solvers = ("auto", "cg", *("spectral", "compressed", "mpi") * (self.backend == "native"))
        check_choice(f"solver (with backend={self.backend!r})", self.solver, solvers)
        for name in ("sigma", "mu", "tol"):
            check_positive(name, getattr(self, name))
        for name in ("topology", "type_similarity"):
            check_share(name, getattr(self, name))
        for name in ("max_iter", "width"):
            check_count(name, getattr(self, name))
        for name in ("neighbors", "n_threads"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))


@dataclass(frozen=True)
class Equation:
    """Settings, and the graphs of a network under them."""

    settings: Settings
    modes: Modes

    @property
    def cells(self) -> Cells:
        """The network's cells."""
        return self.modes.network.cells

    @property
    def mean(self) -> float:
        """What is taken from the targets, and added to F again."""
        return float(self.cells.values.mean()) if self.cells.real else 0.0

    def solve(self) -> Solved:
        """Find F, in the form that the settings and the size call for."""
        own = self.settings
        if not self._compresses():
            with serial_blas():
                return self._solve(self.system())
        rows = graphs.normalized(self.modes.sparse_graph(0))
        cols = rows if self.cells.symmetric else graphs.normalized(self.modes.sparse_graph(1))
        solved = Compressed.solve(
            self.targets()[0], (rows, cols), own.kronecker, own.sigma, own.width, own.n_threads
        )
        if solved.agreement < _LEAST_AGREEMENT:
            _warn(
                f"the compressed solution has only {solved.agreement:.0%} of the exact top 10 in a "
                f"sample of rows: raise width (now {own.width})"
            )
        return solved

    def system(self) -> System:
        """Return the whole linear system."""
        own, cells = self.settings, self.cells
        with serial_blas():
            rows, types = self._factor(0), self._factor(2)
            cols = rows if cells.symmetric else self._factor(1)
        targets, scale, offset = self.targets()
        factors = rows, types, cols
        return System(
            cells,
            targets,
            factors,
            own.kronecker,
            own.sigma,
            own.mu,
            cells.symmetric,
            scale,
            offset,
        )

    def targets(self) -> tuple[Cells, float, float]:
        """Return cells, a scale and an offset that make F* on the known ones."""
        cells, kind = self.cells, self.settings.targets
        if kind == "values":
            return cells, 1.0, -self.mean
        if cells.real:
            raise ValueError(f"a network of real values needs targets='values'; got {kind!r}")
        if self.modes.network.values == "weights":
            cells = replace(cells, values=np.sign(cells.values))
        if kind == "binary":
            return cells, 1.0, 0.0
        links, nonlinks, _ = cells.counts
        on_nonlinks = -(links + nonlinks) / nonlinks if nonlinks else 0.0
        return cells, (links + nonlinks) / links - on_nonlinks, on_nonlinks

    def contributions(self, key: int, solved: Solved) -> tuple[Ints, Floats]:
        """Return the cells of the links, and what each adds to one cell of F."""
        cells, (targets, scale, offset) = self.cells, self.targets()
        keys, _ = cells.links()
        values = targets.at(keys) * scale + offset
        if isinstance(solved, Compressed):
            row, col = divmod(key, cells.shape[2])
            return keys, values * solved.series.responses(row, col, *cells.unravel(keys)[:2])
        # The system is symmetric, so a cell's response to every target is one solve away.
        probe = Cells.from_entries(cells.shape, "bipartite", 0.0, [key])
        if cells.symmetric:
            probe = probe.assign(
                [key, *cells.mirror([key])], 1 if cells.mirror(key) == key else 0.5
            )
        system = replace(self.system(), targets=probe, target_scale=1, target_offset=0)
        return keys, values * self._solve(system).cells(keys)

    def _compresses(self) -> bool:
        """Choose the form, and refuse a job that neither can serve."""
        solver, size = self.settings.solver, self.cells.size
        needs = " and ".join(self._unmet_needs_of_compression())
        if solver == "compressed" and needs:
            raise ValueError(f"solver='compressed' needs {needs}")
        large = size > _COMPRESSED_ABOVE or _BYTES_A_CELL * size > memory_limit()
        if solver == "compressed" or (solver == "auto" and large and not needs):
            return True
        if solver == "mpi":
            require_share(self.cells.shape, _BYTES_A_CELL)
        else:
            compressed = f"the compressed form needs {needs}" if needs else "use solver='auto'"
            way_out = f"{compressed}, or solver='mpi' spreads it over machines"
            require_memory(_BYTES_A_CELL * size, "an exact solve", way_out)
        return False

    def _unmet_needs_of_compression(self) -> list[str]:
        own = self.settings
        needs = {
            "links without types": self.cells.shape[1] == 1,
            "links without real values": not self.cells.real,
            "mu=1": own.mu == 1,
            f"sigma<={_LARGEST_COMPRESSED_SIGMA:g}": own.sigma <= _LARGEST_COMPRESSED_SIGMA,
            "laplacian='normalized'": own.laplacian == "normalized",
            "targets other than 'fisher'": own.targets != "fisher",
            "a number of neighbors": own.neighbors is not None,
            "backend='native'": own.backend == "native",
        }
        return [need for need, met in needs.items() if not met]

    def _factor(self, axis: int) -> Factor:
        factor = self.modes.factor(axis, self.settings.laplacian == "normalized")
        return factor or Factor.neutral(
            len(self.modes.network.names[axis]), self.settings.kronecker
        )

    def _solve(self, system: System) -> Solved:
        own = self.settings
        if own.solver == "spectral" and not spectral.holds(system):
            raise ValueError(
                "solver='spectral' needs mu=1, and kronecker='sum' or laplacian='normalized'; got "
                f"mu={system.mu}, kronecker={own.kronecker!r}, laplacian={own.laplacian!r}"
            )
        solved: Solved
        if own.backend == "reference":
            solved = self._solve_by_reference(system)
        elif own.solver == "mpi":
            solved = self._solve_on_ranks(system)
        else:
            solved = Whole.of(solve(system, own.solver, own.tol, own.max_iter, own.n_threads))
        if not np.isfinite(solved.residual):
            raise ValueError("the system overflows float64: scale the similarities or sigma down")
        if solved.residual > own.tol:
            _warn(
                f"LinkPropagation reached a residual of {solved.residual:.2g}, not "
                f"tol={own.tol:g}, in {solved.n_iter} iterations (max_iter={own.max_iter}): "
                "raise max_iter or tol, or lower sigma"
            )
        return solved

    def _solve_on_ranks(self, system: System) -> Spread:
        own = self.settings
        # Ranks compare what they were given: unlike hosts may round the graphs differently.
        network = self.modes.network.to_state() | {"notes": None}
        inputs = {
            "network": network,
            "settings": repr(replace(own, n_threads=None)),
            "targets": system.targets.keys,
        }
        return Spread.solve(system, own.tol, own.max_iter, own.n_threads, **inputs)

    def _solve_by_reference(self, system: System) -> Whole:
        tensor, steps, residual = reference.solve(
            system.dense_targets(),
            np.where(np.isnan(system.cells.dense()), system.mu, 1.0),
            [
                np.eye(size) if (graph := self.modes.graph(axis)) is None else graph.dense()
                for axis, size in zip((0, 2, 1), system.cells.shape, strict=True)
            ],
            kronecker=system.kronecker,
            normalized=self.settings.laplacian == "normalized",
            sigma=system.sigma,
            tol=self.settings.tol,
            max_iter=self.settings.max_iter,
        )
        return Whole("cg", steps, residual, np.ascontiguousarray(tensor))


def _warn(message: str) -> None:
    warnings.warn(message, ConvergenceWarning, stacklevel=5)
