"""Classifiers of pairs on kernels from the node information."""

from __future__ import annotations

from scipy import sparse

from kronlink._checks import check_choice, check_count
from kronlink._scaling import scaled
from kronlink.models.kernels import given_kernel, kernel_scales
from kronlink.models.pairwise import Negatives, PairwiseModel, PairwiseSVMBase
from kronlink.network import Network, Similarity
from kronlink.solvers.pair_learner import NodeKernel, PairKernel, Rule


class PairwiseSVM(PairwiseSVMBase):
    """The SVM of `LatentFeatureSVM`, with its parameters, on the network's node information.

    A side's kernel is the mean of its similarities, each scaled to a unit diagonal. For
    `Sequences` that is the spectrum kernel. On a side without any, a node is like itself alone.
    """

    def _kernel(self) -> PairKernel:
        rows, cols = _node_kernels(self.network_, unit_diagonal=True)
        return PairKernel(rows, cols, "product", self.network_.cells.symmetric, normalized=False)


class PairwisePA(PairwiseModel):
    """PA-I (Crammer et al. 2006) on a normalised pairwise kernel, as in Kashima et al. (2009).

    A side's kernel is the mean of its similarities. On a side without any, a node is like itself
    alone.

    Parameters
    ----------
    kronecker : {"product", "sum"}
        The paper's kernel (7.20) or (7.21).
    C : float
        The longest step.
    passes : int
        The number of passes over the pairs, in one random order.
    negatives : float or "all"
        The non-links that are drawn for each link.
    backend : {"native", "reference"}
        The C++ learner, or slow NumPy on the explicit Gram matrix.
    random_state : int or None
        Seeds the order, and the draw of non-links.
    """

    def __init__(
        self,
        kronecker: str = "product",
        *,
        C: float = 1.0,
        passes: int = 3,
        negatives: Negatives = "all",
        backend: str = "native",
        random_state: int | None = 0,
    ) -> None:
        self.kronecker = kronecker
        self.C = C
        self.passes = passes
        self.negatives = negatives
        self.backend = backend
        self.random_state = random_state

    def _rule(self) -> Rule:
        check_count("passes", self.passes)
        return Rule(True, self.C, self.passes)

    def _kernel(self) -> PairKernel:
        check_choice("kronecker", self.kronecker, ("product", "sum"))
        rows, cols = _node_kernels(self.network_, unit_diagonal=False)
        symmetric = self.network_.cells.symmetric
        return PairKernel(rows, cols, self.kronecker, symmetric, normalized=True)


def _node_kernels(network: Network, unit_diagonal: bool) -> tuple[NodeKernel, NodeKernel]:
    if not any(network.information[:2]):
        raise ValueError(
            "a pairwise kernel needs node information, and this network has none: "
            "LatentFeatureSVM works from the links alone"
        )
    kernels = [
        _node_kernel(list(network.information[axis].values()), network.shape[axis], unit_diagonal)
        for axis in range(2 - network.cells.one_set)
    ]
    return kernels[0], kernels[-1]


def _node_kernel(sources: list[Similarity], size: int, unit_diagonal: bool) -> NodeKernel:
    if not sources:
        return NodeKernel(sparse.eye_array(size, format="csr"))
    features = sources[0].factor if len(sources) == 1 else None
    # A step costs the square of a node's features, or the number of nodes on a dense kernel.
    if features is not None and features.shape[1] <= size:
        features = sparse.csr_array(features)
        if (features.nnz / size) ** 2 < size:
            squares = features.multiply(features).sum(axis=1)
            return NodeKernel(scaled(features, kernel_scales(squares, unit_diagonal)))
    return NodeKernel(given_kernel(sources, size, unit_diagonal))
