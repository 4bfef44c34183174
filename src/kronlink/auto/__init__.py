"""Models that choose their own settings."""

from kronlink.auto.tune import Tuned, tune

__all__ = ["Tuned", "tune"]
