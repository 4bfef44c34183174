"""The latent feature kernel (Nguyen & Mamitsuka 2011)."""

from kronlink.models.graphs import profiles, unit_rows
from kronlink.models.pairwise import PairwiseSVMBase
from kronlink.network import Cells
from kronlink.solvers.pair_learner import NodeKernel, PairKernel


class LatentFeatureSVM(PairwiseSVMBase):
    """An SVM on pairs, in which two nodes are alike if they link to the same nodes.

    The node kernel is AAᵀ for sources and AᵀA for targets, scaled to a unit diagonal, where A holds
    the training links. Node information is not used. A pair with an end that has no link scores
    `intercept_`.

    Parameters
    ----------
    C : float
        The cost of the hinge loss.
    negatives : float or "all"
        The non-links that are drawn for each link.
    tol : float
        The largest error in a training pair's margin at which learning stops.
    max_iter : int
        The most passes over the pairs. A fit that misses `tol` gives a `ConvergenceWarning`.
    backend : {"native", "reference"}
        The C++ learner, or slow NumPy on the explicit Gram matrix.
    random_state : int or None
        Seeds the draw of non-links.

    Attributes
    ----------
    dual_coef_ : CSR array
        Each training pair's weight: positive for a link, and negative for a non-link.
    intercept_ : float
    n_iter_ : int
        The number of passes over the pairs.
    """

    def _kernel(self) -> PairKernel:
        return latent_kernel(self.network_.cells)


def latent_kernel(cells: Cells) -> PairKernel:
    """Return the product of the cosines of the ends' links."""
    rows = NodeKernel(unit_rows(profiles(cells, 0)))
    cols = rows if cells.symmetric else NodeKernel(unit_rows(profiles(cells, 1)))
    return PairKernel(rows, cols, "product", cells.symmetric, normalized=False)
