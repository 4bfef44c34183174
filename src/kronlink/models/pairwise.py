"""What the classifiers of pairs share: their training pairs, their fit and their scores."""

from __future__ import annotations

import warnings
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from kronlink._checks import check_choice, check_count, check_positive
from kronlink._types import Floats, Ints, State
from kronlink.models.base import LinkModel
from kronlink.network import Cells, Network
from kronlink.network.pools import Pool, pair_keys
from kronlink.solvers import pair_learner
from kronlink.solvers.pair_learner import PairKernel, Pairs, Rule

Negatives = float | Literal["all"]


class PairwiseModel(LinkModel):
    """A weighted sum of a kernel with the training pairs. A subclass writes `_kernel` and `_rule`.

    Attributes
    ----------
    dual_coef_ : CSR array
        Each training pair's weight: positive for a link, and negative for a non-link.
    intercept_ : float
    n_iter_ : int
        The number of passes over the pairs.
    """

    _typed = False
    _saved = ("dual_coef_", "intercept_", "n_iter_")

    C: float
    negatives: Negatives
    random_state: int | None
    backend: str

    def _kernel(self) -> PairKernel:
        raise NotImplementedError

    def _rule(self) -> Rule:
        raise NotImplementedError

    def _fit(self, network: Network) -> None:
        check_positive("C", self.C)
        check_choice("backend", self.backend, ("native", "reference"))
        rule, cells = self._rule(), network.cells
        keys, labels = training_pairs(cells, self.negatives, self.random_state)
        self._pair_kernel = self._kernel()
        pairs = Pairs.of(self._pair_kernel, *cells.unravel(keys)[:2], labels)
        learn = pair_learner.learn if self.backend == "native" else pair_learner.learn_by_reference
        alpha, self.n_iter_, converged = learn(self._pair_kernel, pairs, rule)
        if not converged:
            warnings.warn(
                f"{type(self).__name__} did not reach tol={rule.tol:g} in max_iter="
                f"{rule.max_passes} passes: raise max_iter or tol, or lower C",
                ConvergenceWarning,
                stacklevel=3,
            )
        entries = alpha * labels * pairs.scales, (pairs.rows, pairs.cols)
        once = sparse.csr_array(entries, shape=network.shape)
        self.dual_coef_ = sparse.csr_array(once + once.T) if cells.symmetric else once
        self.dual_coef_.eliminate_zeros()
        self.intercept_ = 0.0 if rule.passive_aggressive else float(alpha @ labels)

    def _set_state(self, state: State) -> None:
        super()._set_state(state)
        self._pair_kernel = self._kernel()

    def _score_rows(self, rows: Ints) -> Floats:
        return self._pair_kernel.expand(self.dual_coef_, rows)[:, None] + self.intercept_

    def _no_evidence(self) -> float:
        return self.intercept_


class PairwiseSVMBase(PairwiseModel):
    """A hinge-loss SVM on pairs. Its bias is regularised like any other weight."""

    def __init__(
        self,
        C: float = 1.0,
        *,
        negatives: Negatives = 1.0,
        tol: float = 0.1,
        max_iter: int = 2000,
        backend: str = "native",
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.negatives = negatives
        self.tol = tol
        self.max_iter = max_iter
        self.backend = backend
        self.random_state = random_state

    def _rule(self) -> Rule:
        check_positive("tol", self.tol)
        check_count("max_iter", self.max_iter)
        return Rule(False, self.C, self.max_iter, self.tol)


def training_pairs(
    cells: Cells, negatives: Negatives, random_state: int | None
) -> tuple[Ints, Floats]:
    """Return the keys of the links and of drawn non-links in random order, and labels of ±1."""
    rng, pool = np.random.default_rng(random_state), Pool.of_nonlinks(cells)
    links = np.unique(pair_keys(cells, cells.links()[0]))
    if isinstance(negatives, str):
        check_choice("negatives, unless a number,", negatives, ("all",))
        nonlinks = pool.all()
    else:
        check_positive("negatives", negatives)
        nonlinks = pool.sample(int(np.ceil(negatives * len(links))), rng)
    order = rng.permutation(len(links) + len(nonlinks))
    return np.concatenate([links, nonlinks])[order], np.where(order < len(links), 1.0, -1.0)
