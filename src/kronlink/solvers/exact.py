"""Solving a system for the whole tensor, by native CG or the closed form."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kronlink import _core
from kronlink._native import serial_blas, thread_count
from kronlink._progress import progress
from kronlink._types import Floats
from kronlink.solvers import spectral
from kronlink.solvers.system import System

# The memory passes of one iteration cost about as much as this many multiply-adds a cell.
_PASSES_COST = 100


@dataclass(frozen=True)
class Solution:
    """F, how it was found, and its true relative residual.

    `steps` counts CG iterations on the low-rank sketch, in float32 and in float64.
    """

    tensor: Floats
    solver: str
    residual: float
    steps: tuple[int, int, int]


def solve(
    system: System, solver: str, tol: float, max_iter: int, n_threads: int | None
) -> Solution:
    """Solve with "cg", "spectral", or for "auto" whichever should be quicker."""
    if solver == "auto":
        quicker = spectral.holds(system) and spectral.cost(system) < _cg_cost(system, tol)
        solver = "spectral" if quicker else "cg"
    closed = solver == "spectral"
    # The kernel checks a closed form's residual too, and iterates from it if it falls short.
    tensor = spectral.solve(system) if closed else np.zeros(system.cells.shape)
    # On a busy machine, each wait for a thread can take longer than a whole small solve.
    threads = thread_count(n_threads, system.cells.size * _cell_cost(system) / _PASSES_COST)
    with serial_blas(), _Digits(tol) as on_step:
        plain = closed or system.peers is not None
        sketches = tuple(factor if plain else factor.sketch(threads) for factor in system.factors)
        residual, *steps = _core.solve(
            system,
            sketches if sketches != system.factors else None,
            tensor,
            closed,
            tol,
            max_iter,
            threads,
            on_step,
        )
    return Solution(tensor, solver, residual, (steps[0], steps[1], steps[2]))


def _cell_cost(system: System) -> float:
    return sum(factor.cost for factor in system.factors) + _PASSES_COST


def _cg_cost(system: System, tol: float) -> float:
    """Estimate CG's work in float64 multiply-adds, from a bound on the condition number."""
    if system.kronecker == "sum":
        largest = sum(float((f.degrees - f.diagonal).max()) for f in system.factors)
    else:
        largest = math.prod(float(factor.degrees.max()) for factor in system.factors)
    condition = 1 + system.sigma * max(largest, 0)
    steps = 0.5 * math.sqrt(condition) * math.log(2 / tol)
    # float32 halves the cost, and so does symmetry. Dense similarities mix fast, so CG beats the
    # bound on them by far.
    mixing = 0.25 if all(factor.kind != "sparse" for factor in system.factors[::2]) else 1
    return mixing * steps * _cell_cost(system) * system.cells.size / (4 if system.symmetric else 2)


class _Digits:
    """A progress bar over the digits of the residual. Only a long solve pays for making it."""

    def __init__(self, tol: float) -> None:
        self._total = max(1, round(-10 * math.log10(tol)))
        self._bar: Any = None

    def __enter__(self) -> "_Digits":
        return self

    def __call__(self, residual: float) -> None:
        if self._bar is None:
            self._bar = progress("solving", total=self._total)
        done = int(-10 * math.log10(residual)) if 0 < residual < 1 else 0
        self._bar.update(max(0, min(done, self._total) - self._bar.n))

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
