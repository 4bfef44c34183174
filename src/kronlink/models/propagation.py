"""Link Propagation (Kashima et al. 2009)."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from kronlink._checks import check_choice, check_count, check_positive, check_share
from kronlink._memory import require_memory
from kronlink._native import serial_blas
from kronlink._types import Floats, Ints
from kronlink.models import new_nodes
from kronlink.models.base import LinkModel
from kronlink.models.modes import AXES, Modes
from kronlink.network import Cells, Network
from kronlink.solvers import Factor, Solution, System, reference, solve, spectral

_BYTES_A_CELL = 40


class LinkPropagation(LinkModel):
    """Spread known links to similar pairs, by solving (σL + diag(g)) vec F = vec F*.

    g is 1 on known cells and μ on unknown ones, and L is the Laplacian of a similarity between
    pairs that is built from the similarities between nodes.

    Parameters
    ----------
    kronecker : {"sum", "product"}
        With "sum", two pairs are similar if they share one end and their other ends are similar.
        With "product", if both ends are similar.
    sigma : float, optional
        How strongly similar pairs are pulled together. By default 1, or 0.03 for real values.
    mu : float, optional
        How strongly unknown cells are pulled to zero. By default 1, or 0.0001 for real values.
    laplacian : {"normalized", "combinatorial"}
        I − D^(−1/2) W D^(−1/2), or D − W.
    targets : {"binary", "fisher", "values"}, optional
        F* on known cells. "binary" is 1 on links and 0 on non-links. "fisher" is the number of
        known cells over that of links, or minus it over that of non-links. "values" is the links'
        own values, less their mean if they are real. By default "binary", or "values" for a network
        with weights or real values.
    neighbors : int or None
        Keep each node's nearest neighbours only, with ties. None keeps whole similarities.
    topology : float
        The share, from 0 to 1, of similarity that comes from the training links. Unless it is 0,
        that is all the similarity of a side without node information.
    type_similarity : float
        The similarity of two link types, from 0 to 1, where the network gives none.
    tol : float
        The largest relative residual ‖F* − AF‖ / ‖F*‖ that is accepted.
    max_iter : int
        The most iterations. A solve that misses `tol` gives a `ConvergenceWarning`.
    solver : {"auto", "cg", "spectral"}
        Conjugate gradients, or the closed form, which holds at μ = 1 for the sum and for the
        normalised product. "auto" picks by estimated cost.
    backend : {"native", "reference"}
        The C++ kernels, or the slow NumPy path that cross-checks them.
    n_threads : int, optional
        By default as many as OpenMP allows.

    Attributes
    ----------
    solver_ : str
        The solver that was used.
    n_iter_ : int
        Its number of iterations.
    residual_ : float
        The true relative residual, in float64.
    weights_ : dict
        For "rows", "cols" and "types", the share of each given similarity.
    """

    _values = ("binary", "weights", "real")
    _saved = ("solver_", "n_iter_", "residual_", "weights_", "_tensor", "_mean")

    def __init__(
        self,
        kronecker: str = "sum",
        *,
        sigma: float | None = None,
        mu: float | None = None,
        laplacian: str = "normalized",
        targets: str | None = None,
        neighbors: int | None = 10,
        topology: float = 0.5,
        type_similarity: float = 0.0,
        tol: float = 1e-6,
        max_iter: int = 10_000,
        solver: str = "auto",
        backend: str = "native",
        n_threads: int | None = None,
    ) -> None:
        self.kronecker = kronecker
        self.sigma = sigma
        self.mu = mu
        self.laplacian = laplacian
        self.targets = targets
        self.neighbors = neighbors
        self.topology = topology
        self.type_similarity = type_similarity
        self.tol = tol
        self.max_iter = max_iter
        self.solver = solver
        self.backend = backend
        self.n_threads = n_threads

    @classmethod
    def paper(cls, kronecker: str = "sum", **overrides: Any) -> Self:
        """Return the paper's model: σ = 0.001, μ = 1, D − W, Fisher targets, whole similarities.

        Parameters
        ----------
        kronecker : {"sum", "product"}
        **overrides
            Any other parameters of the class.
        """
        settings: dict[str, Any] = {
            "sigma": 0.001,
            "mu": 1.0,
            "laplacian": "combinatorial",
            "targets": "fisher",
            "neighbors": None,
            "topology": 0.0,
            "type_similarity": 1.0,
        }
        return cls(kronecker, **(settings | overrides))

    def predict_new(self, rows: Any = None, cols: Any = None, nodes: Any = None) -> pd.DataFrame:
        """Score nodes that the network lacks, without a refit.

        A new node takes the mean scores of its five nearest known nodes, weighted by similarity
        cubed.

        Parameters
        ----------
        rows, cols, nodes : DataFrame, array, Features, Distances, Sequences or dict, optional
            The new nodes in the form that the network was given its own: a row of similarities or
            distances to the known nodes for each, or features, or sequences.

        Returns
        -------
        DataFrame
            Sources in rows and targets in columns: the new nodes on each side that was given, and
            the known ones on the other.
        """
        network = self._fitted()
        sides = [
            (network.names[axis].index, sparse.eye_array(len(network.names[axis]), format="csr"))
            if data is None
            else new_nodes.neighbor_means(network, axis, data, self.weights_[AXES[axis]])
            for axis, data in enumerate(new_nodes.given_by_side(network, rows, cols, nodes))
        ]
        (row_names, row_means), (col_names, col_means) = sides
        scores = new_nodes.average_scores(
            lambda block: self._score_rows(block) - self._mean,
            network.cells.shape,
            row_means,
            col_means,
        )
        return new_nodes.labelled(network, scores + self._mean, row_names, col_names)

    def explain(
        self, source: Any, target: Any, type: Any = None, *, k: int | None = 10
    ) -> pd.DataFrame:
        """Name the known links that add most to one score.

        A score is linear in the targets, so each link's part is exact. With binary targets the
        parts of all links add up to the score.

        Parameters
        ----------
        source, target, type : name
        k : int or None
            How many links to return. None returns all that add anything.

        Returns
        -------
        DataFrame
            Columns source, target, type (if typed) and contribution, largest in size first.
        """
        network = self._fitted()
        if k is not None:
            check_count("k", k)
        cells = network.cells
        key = network.keys_of([(source, target) if type is None else (source, target, type)])
        keys, parts = self._contributions(int(key[0]))
        if cells.symmetric:
            once = keys <= cells.mirror(keys)
            keys, parts = keys[once], parts[once]
        order = np.argsort(-np.abs(parts), kind="stable")[: np.count_nonzero(parts)][:k]
        return network.frame_of(keys[order]).assign(contribution=parts[order])

    def _contributions(self, key: int) -> tuple[Ints, Floats]:
        """Return links and their parts in a score. An undirected link's includes its mirror's."""
        cells, system = self.network_.cells, self._system()
        # The system is symmetric, so a cell's response to every target is one solve away.
        probe = Cells.from_entries(cells.shape, "bipartite", 0.0, [key])
        if cells.symmetric:
            probe = probe.assign(cells.mirror([key]), 1 + (cells.mirror(key) == key))
        response = self._solve(replace(system, targets=probe, target_scale=1, target_offset=0))
        keys, _ = cells.links()
        targets = system.targets.at(keys) * system.target_scale + system.target_offset
        return keys, response.tensor.reshape(-1)[keys] * targets

    def _fit(self, network: Network) -> None:
        self._check_parameters()
        way_out = "use fewer nodes or types"
        require_memory(_BYTES_A_CELL * network.cells.size, "an exact solve", way_out)
        modes = self._modes()
        self.weights_ = {name: modes.weights(axis) for axis, name in enumerate(AXES)}
        with serial_blas():
            system = self._system()
            solution = self._solve(system)
        self._mean = -system.target_offset if self._targets() == "values" else 0.0
        self._tensor = solution.tensor
        self.solver_, self.residual_ = solution.solver, solution.residual
        self.n_iter_ = sum(solution.steps)

    def _score_rows(self, rows: Ints) -> Floats:
        return self._tensor[rows] + self._mean if self._mean else self._tensor[rows]

    def _score_cells(self, keys: Ints) -> Floats:
        return self._tensor.reshape(-1)[keys] + self._mean

    def _no_evidence(self) -> float:
        return self._mean

    def _modes(self) -> Modes:
        return Modes(self.network_, self.neighbors, self.topology, self.type_similarity)

    def _targets(self) -> str:
        return self.targets or ("binary" if self.network_.values == "binary" else "values")

    def _factor(self, axis: int) -> Factor:
        normalized = self.laplacian == "normalized"
        factor = self._modes().factor(axis, self.weights_[AXES[axis]], normalized)
        return factor or Factor.neutral(len(self.network_.names[axis]), self.kronecker)

    def _system(self) -> System:
        cells = self.network_.cells
        with serial_blas():
            rows, types = self._factor(0), self._factor(2)
            cols = rows if cells.symmetric else self._factor(1)
        sigma = self.sigma or (0.03 if cells.real else 1.0)
        mu = self.mu or (1e-4 if cells.real else 1.0)
        targets, scale, offset = _encode_targets(self.network_, self._targets())
        factors = rows, types, cols
        return System(
            cells, targets, factors, self.kronecker, sigma, mu, cells.symmetric, scale, offset
        )

    def _solve(self, system: System) -> Solution:
        if self.solver == "spectral" and not spectral.holds(system):
            raise ValueError(
                "solver='spectral' needs mu=1, and kronecker='sum' or laplacian='normalized'; got "
                f"mu={system.mu}, kronecker={self.kronecker!r}, laplacian={self.laplacian!r}"
            )
        if self.backend == "reference":
            solution = self._solve_by_reference(system)
        else:
            solution = solve(system, self.solver, self.tol, self.max_iter, self.n_threads)
        if not np.isfinite(solution.residual):
            raise ValueError("the system overflows float64: scale the similarities or sigma down")
        if solution.residual > self.tol:
            warnings.warn(
                f"LinkPropagation reached a residual of {solution.residual:.2g}, not tol="
                f"{self.tol:g}, in {sum(solution.steps)} iterations (max_iter={self.max_iter}): "
                "raise max_iter or tol, or lower sigma",
                ConvergenceWarning,
                stacklevel=4,
            )
        return solution

    def _solve_by_reference(self, system: System) -> Solution:
        graphs = [self._modes().graph(axis, self.weights_[AXES[axis]]) for axis in (0, 2, 1)]
        tensor, steps, residual = reference.solve(
            system.dense_targets(),
            np.where(np.isnan(system.cells.dense()), system.mu, 1.0),
            [
                np.eye(size) if graph is None else graph.dense()
                for graph, size in zip(graphs, system.cells.shape, strict=True)
            ],
            kronecker=self.kronecker,
            normalized=self.laplacian == "normalized",
            sigma=system.sigma,
            tol=self.tol,
            max_iter=self.max_iter,
        )
        return Solution(np.ascontiguousarray(tensor), "cg", residual, (0, 0, steps))

    def _check_parameters(self) -> None:
        check_choice("kronecker", self.kronecker, ("sum", "product"))
        check_choice("laplacian", self.laplacian, ("normalized", "combinatorial"))
        check_choice("targets", self.targets, ("binary", "fisher", "values", None))
        check_choice("backend", self.backend, ("native", "reference"))
        solvers = ("auto", "cg", "spectral") if self.backend == "native" else ("auto", "cg")
        check_choice(f"solver (with backend={self.backend!r})", self.solver, solvers)
        check_positive("tol", self.tol)
        check_share("topology", self.topology)
        check_share("type_similarity", self.type_similarity)
        check_count("max_iter", self.max_iter)
        for name in ("sigma", "mu"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        for name in ("neighbors", "n_threads"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))


def _encode_targets(network: Network, kind: str) -> tuple[Cells, float, float]:
    """Return cells, a scale and an offset that make F* on the known ones."""
    cells = network.cells
    if kind == "values":
        return cells, 1.0, -float(cells.values.mean()) if cells.real else 0.0
    if cells.real:
        raise ValueError(f"a network of real values needs targets='values'; got {kind!r}")
    if network.values == "weights":
        cells = replace(cells, values=np.sign(cells.values))
    if kind == "binary":
        return cells, 1.0, 0.0
    links, nonlinks, _ = cells.counts
    on_nonlinks = -(links + nonlinks) / nonlinks if nonlinks else 0.0
    return cells, (links + nonlinks) / links - on_nonlinks, on_nonlinks
