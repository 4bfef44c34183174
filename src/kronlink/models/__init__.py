"""The models, and the base that they share with the baselines."""

from kronlink.models.base import LinkModel
from kronlink.models.latent import LatentFeatureSVM
from kronlink.models.propagation import LinkPropagation

__all__ = ["LatentFeatureSVM", "LinkModel", "LinkPropagation"]
