"""What the models are compared with."""

from kronlink.baselines.trivial import Chance, Degree

__all__ = ["Chance", "Degree"]
