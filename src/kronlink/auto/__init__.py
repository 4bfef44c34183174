"""Models that choose their own settings."""

from kronlink.auto.autolink import AutoLink
from kronlink.auto.search import Tuned, tune

__all__ = ["AutoLink", "Tuned", "tune"]
