"""Link Propagation (Kashima et al. 2009)."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, Self

import pandas as pd
from scipy import sparse

from kronlink._types import Floats, Ints, State
from kronlink.models import new_nodes
from kronlink.models.base import LinkModel
from kronlink.models.compressed import Compressed
from kronlink.models.equation import Equation, Settings
from kronlink.models.explanation import cell_of, links_by_contribution
from kronlink.models.graphs import mean_clustering
from kronlink.models.modes import AXES, Modes
from kronlink.models.ranking import Ranking
from kronlink.models.solutions import Solved, Whole
from kronlink.models.source_weights import source_weights
from kronlink.network import Network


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
        How strongly similar pairs are pulled together. By default 0.5 on one node set, but 0.1 if
        its mean clustering coefficient is 0.5 or more; 0.1 on two; and 0.03 for real values.
    mu : float, optional
        How strongly unknown cells are pulled to zero. By default 1, or 0.0001 for real values.
    laplacian : {"normalized", "combinatorial"}
        I − D^(−1/2) W D^(−1/2), or D − W.
    targets : {"binary", "fisher", "values"}, optional
        F* on known cells. "binary" is 1 on links and 0 on non-links. "fisher" is the number of
        known cells over that of links, or minus it over that of non-links. "values" is the links'
        own values, less their mean if they are real. By default "binary", or "values" for a network
        with weights or real values.
    neighbors : int, "auto" or None
        Keep each node's nearest neighbours only, with ties: for "auto" 10, or 5 in a bipartite
        network of links. None keeps whole similarities.
    topology : float
        The share, from 0 to 1, of similarity that comes from the training links. Unless it is 0,
        that is all the similarity of a side without node information.
    type_similarity : float
        The similarity of two link types, from 0 to 1, where the network gives none.
    tol : float
        The largest relative residual ‖F* − AF‖ / ‖F*‖ that is accepted.
    max_iter : int
        The most iterations. A solve that misses `tol` gives a `ConvergenceWarning`.
    solver : {"auto", "cg", "spectral", "compressed", "mpi"}
        Conjugate gradients; the closed form, which holds at μ = 1 for the sum and for the
        normalised product; an approximation that never holds all scores; or conjugate gradients
        across the ranks of an MPI job. "auto" takes the cheaper of the first two, and "compressed"
        above 150 million cells or the memory limit, if the other settings allow it.
    width : int
        For "compressed": the entries that each step keeps in a row. More are closer, and slower.
    backend : {"native", "reference"}
        The C++ kernels, or the slow NumPy path that cross-checks them.
    n_threads : int, optional
        By default as many as OpenMP allows.

    Attributes
    ----------
    solver_ : str
        The solver that was used.
    exact_ : bool
        False for "compressed".
    n_iter_ : int
        The number of iterations, or of terms of the compressed series.
    residual_ : float
        The true relative residual, in float64. NaN if compressed.
    agreement_ : float
        If compressed, the share of its top 10 that is in the exact top 10, over a sample of rows.
        Otherwise 1.
    weights_ : dict
        For "rows", "cols" and "types", the share of each given similarity, learned from the links.
    """

    _values = ("binary", "weights", "real")

    def __init__(
        self,
        kronecker: str = "sum",
        *,
        sigma: float | None = None,
        mu: float | None = None,
        laplacian: str = "normalized",
        targets: str | None = None,
        neighbors: int | str | None = "auto",
        topology: float = 0.5,
        type_similarity: float = 0.0,
        tol: float = 1e-6,
        max_iter: int = 10_000,
        solver: str = "auto",
        width: int = 200,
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
        self.width = width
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
            self._solved.rows,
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
        key = cell_of(network, source, target, type)
        return links_by_contribution(network, *self._equation.contributions(key, self._solved), k)

    def scores(self) -> Floats:
        """Return all scores, in an array shaped like the links."""
        scores = super().scores()
        if not self.exact_ and self.network_.cells.symmetric:
            for row in range(len(scores)):  # a pair's score is the one summed from its first end
                scores[row:, row] = scores[row, row:]
        return scores

    def _fit(self, network: Network) -> None:
        settings = Settings(**self.get_params() | self._filled_in(network))
        weights = [source_weights(network, axis) for axis in (0, 1, 2)]
        self._set_equation(settings, dict(zip(AXES, weights, strict=True)))
        self._set_solved(self._equation.solve())

    def _filled_in(self, network: Network) -> dict[str, Any]:
        """Return the parameters that were left to depend on the network."""
        cells, chosen = network.cells, dict[str, Any]()
        if self.sigma is None:
            # Among cliques, and between two node sets, the nearest evidence is the best.
            far = cells.one_set and mean_clustering(cells) < 0.5
            chosen["sigma"] = 0.03 if cells.real else 0.5 if far else 0.1
        if self.mu is None:
            chosen["mu"] = 1e-4 if cells.real else 1.0
        if self.targets is None:
            chosen["targets"] = "binary" if network.values == "binary" else "values"
        if self.neighbors == "auto":
            chosen["neighbors"] = 10 if cells.one_set or cells.real else 5
        return chosen

    def _set_equation(self, settings: Settings, weights: dict[str, dict[str, float]]) -> None:
        recipe = settings.neighbors, settings.topology, settings.type_similarity
        self._equation = Equation(settings, Modes(self.network_, weights, *recipe))
        self.weights_, self._mean = weights, self._equation.mean

    def _set_solved(self, solved: Solved) -> None:
        self._solved, self.solver_, self.n_iter_ = solved, solved.solver, solved.n_iter
        self.exact_ = not isinstance(solved, Compressed)
        self.residual_, self.agreement_ = solved.residual, solved.agreement

    def _score_rows(self, rows: Ints) -> Floats:
        lines = self._solved.rows(rows)
        return lines + self._mean if self._mean else lines

    def _score_cells(self, keys: Ints) -> Floats:
        return self._solved.cells(keys) + self._mean

    def _no_evidence(self) -> float:
        return self._mean

    def _rank(self, ranking: Ranking) -> None:
        if not self._solved.rank(ranking, self._mean):
            super()._rank(ranking)

    def _get_state(self) -> State:
        report = [self.solver_, self.n_iter_, self.residual_, self.agreement_]
        fit = {"settings": asdict(self._equation.settings), "weights": self.weights_}
        return fit | {"report": report} | self._solved.to_state()

    def _set_state(self, state: State) -> None:
        settings = Settings(**state["settings"])
        self._set_equation(settings, state["weights"])
        solver, n_iter, residual, agreement = state["report"]
        solved: Solved
        if solver == "compressed":
            solved = Compressed.from_state(state, self._equation.targets()[0], settings.n_threads)
        else:
            solved = Whole(solver, n_iter, residual, state["tensor"])
        solved.agreement = agreement
        self._set_solved(solved)
