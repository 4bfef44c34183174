"""The results of an evaluation, as tables and plots."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kronlink._files import atomic_write
from kronlink._types import Floats
from kronlink.evaluation.scoring import CURVE_GRID

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BASELINE_STYLES = {"Chance": ("0.55", ":"), "Degree": ("0.3", "--")}


class Report:
    """What `evaluate` measured.

    Attributes
    ----------
    folds : DataFrame
        A row for each fold and model: the metrics, ``fit_seconds``, and the numbers of ``links``
        and ``nonlinks`` scored. Metrics are NaN where either number is 0.
    metrics : list of str
        The names of the metrics.
    split : str
        What was hidden.
    negatives : str or float
        Which non-links were scored. Precision depends on their number.
    """

    def __init__(
        self,
        folds: pd.DataFrame,
        metrics: Sequence[str],
        curves: Sequence[Floats | None],
        split: str,
        negatives: str | float,
    ) -> None:
        self.folds, self.metrics, self.split, self.negatives = (
            folds,
            list(metrics),
            split,
            negatives,
        )
        self._curves: dict[str, list[Floats]] = {}
        for name, curve in zip(folds["model"], curves, strict=True):
            if curve is not None:
                self._curves.setdefault(name, []).append(curve)

    def summary(self) -> pd.DataFrame:
        """Return a row a model: each metric's mean, and its standard deviation as ``auc_std`` etc.

        The column ``folds`` counts the folds behind the means: those with every metric defined.
        """
        scored = self.folds[self.metrics].notna().all(axis=1)
        groups = self.folds[self.metrics].where(scored).groupby(self.folds["model"], sort=False)
        table = groups.agg(["mean", "std"])
        table.columns = [name + suffix for name in self.metrics for suffix in ("", "_std")]
        table["fit_seconds"] = self.folds.groupby("model")["fit_seconds"].mean()
        table["folds"] = groups[self.metrics[0]].count()
        return table

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """Draw mean ROC and precision-recall curves, with a band of one standard deviation.

        A real-valued network has no curves: each fold's metrics are drawn instead.

        Parameters
        ----------
        path : path, optional
            A file to write, in the format of its suffix. Without it the figure is pyplot's, so
            that a notebook or ``pyplot.show()`` displays it.
        """
        try:
            from matplotlib import pyplot, rc_context
            from matplotlib.figure import Figure
        except ImportError as error:
            raise ImportError("plots need matplotlib: pip install 'kronlink[plot]'") from error

        with rc_context({"text.parse_math": False}):  # a model's name is plain text
            new_figure = pyplot.figure if path is None else Figure
            figure = new_figure(figsize=(10, 5.2), layout="constrained")
            (self._draw_curves if self._curves else self._draw_folds)(figure)
            figure.suptitle(self._heading())
            if path is not None:
                with atomic_write(path) as file:
                    figure.savefig(file, format=Path(path).suffix[1:] or "png", dpi=150)
        return figure

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self.summary().to_string(float_format='{:.3f}'.format)}"

    def _heading(self) -> str:
        total, scored = self.folds["fold"].nunique(), self.summary()["folds"].min()
        heading = f"split: {self.split}; folds: {total}"
        if scored < total:
            heading += f" ({total - scored} left out, having too little to compare)"
        if self._curves:
            unit = "" if isinstance(self.negatives, str) else " a link"
            heading += f"; negatives: {self.negatives}{unit}"
        return heading

    def _draw_curves(self, figure: Figure) -> None:
        panels = figure.subplots(1, 2)
        for place, (name, curves) in enumerate(self._curves.items()):
            color, style = _BASELINE_STYLES.get(name, (f"C{place}", "-"))
            means, spreads = np.mean(curves, axis=0), np.std(curves, axis=0)
            for axes, mean, spread in zip(panels, means, spreads, strict=True):
                axes.plot(CURVE_GRID, mean, style, color=color)
                axes.fill_between(
                    CURVE_GRID, mean - spread, mean + spread, color=color, alpha=0.12, lw=0
                )
        panels[0].set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
        panels[1].set(title="Precision-recall", xlabel="Recall", ylabel="Precision")
        panels[0].set(xlim=(-0.01, 1), ylim=(0, 1.01))
        panels[1].set(xlim=(-0.01, 1), ylim=(0, min(1.01, panels[1].get_ylim()[1])))
        labels = [textwrap.fill(name, 40) for name in self._curves]
        figure.legend(
            panels[0].lines,
            labels,
            loc="outside lower center",
            ncols=4 if max(map(len, labels)) < 25 else 3,
            frameon=False,
        )

    def _draw_folds(self, figure: Figure) -> None:
        places, names = pd.factorize(self.folds["model"])
        panels = figure.subplots(1, len(self.metrics), sharey=True, squeeze=False)[0]
        for axes, metric in zip(panels, self.metrics, strict=True):
            axes.plot(self.folds[metric], places, "o", alpha=0.5)
            axes.set_xlabel(f"{metric}, a point a fold")
        panels[0].set_yticks(range(len(names)), [textwrap.fill(name, 30) for name in names])
        panels[0].set_ylim(len(names) - 0.5, -0.5)
