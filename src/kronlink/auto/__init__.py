"""Models that choose their own settings."""

from kronlink.auto.search import Tuned, tune

__all__ = ["Tuned", "tune"]
