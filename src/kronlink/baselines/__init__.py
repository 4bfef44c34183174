"""What the models are compared with."""

from kronlink.baselines.heuristic import Heuristic
from kronlink.baselines.indian_buffet import IndianBuffet
from kronlink.baselines.kron_rls import KronRLS
from kronlink.baselines.logistic_mf import LogisticMF
from kronlink.baselines.nearest import NearestNeighbor
from kronlink.baselines.pairwise import PairwisePA, PairwiseSVM
from kronlink.baselines.trivial import Chance, Degree

__all__ = [
    "Chance",
    "Degree",
    "Heuristic",
    "IndianBuffet",
    "KronRLS",
    "LogisticMF",
    "NearestNeighbor",
    "PairwisePA",
    "PairwiseSVM",
]
