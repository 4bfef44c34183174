"""Measuring how well models find hidden links."""

from kronlink.evaluation.report import Report
from kronlink.evaluation.run import evaluate

__all__ = ["Report", "evaluate"]
