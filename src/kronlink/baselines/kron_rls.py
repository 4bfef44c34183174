"""Kronecker regularised least squares (van Laarhoven et al. 2011)."""

from kronlink._checks import check_positive, check_share
from kronlink._types import Floats
from kronlink.baselines.dense import DenseModel
from kronlink.models.kernels import given_kernel, profile_kernel
from kronlink.solvers.ridge import Spectrum, kronecker_ridge, spectrum_of


class KronRLS(DenseModel):
    """Kernel ridge regression on all cells, with unknown ones taken as 0.

    Parameters
    ----------
    penalty : float
        The ridge penalty λ.
    topology : float
        The share, from 0 to 1, of each kernel that is the Gaussian kernel of the training links.
        That is all of it on a side without node information.
    """

    def __init__(self, penalty: float = 1.0, *, topology: float = 0.5) -> None:
        self.penalty = penalty
        self.topology = topology

    def _complete(self, links: Floats) -> Floats:
        check_positive("penalty", self.penalty)
        check_share("topology", self.topology)
        rows = self._spectrum(0, links)
        cols = rows if self.network_.cells.symmetric else self._spectrum(1, links.T)
        return kronecker_ridge(links, rows, cols, self.penalty)

    def _spectrum(self, axis: int, links: Floats) -> Spectrum:
        sources = self.network_.information[axis].values()
        share = self.topology if sources else 1
        given = given_kernel(sources, len(links))
        return spectrum_of((1 - share) * given + share * profile_kernel(links))
