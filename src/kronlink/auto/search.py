"""Choosing a model's parameters on inner folds."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils.metaestimators import available_if

from kronlink._types import Floats, Ints
from kronlink.evaluation import evaluate
from kronlink.models.base import LinkModel
from kronlink.models.ranking import Ranking
from kronlink.network import Network

Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]


class Tuned(LinkModel):
    """A model that searches a grid whenever it is fitted. See `tune` for the parameters.

    Attributes
    ----------
    best_params_ : dict
        The setting with the best mean on the inner folds; the first, if several tie.
    best_model_ : model
        That setting, fitted on the whole network. `save` writes this model.
    results_ : DataFrame
        A row a setting: ``params`` and its summary. The best row's figure is optimistic.
    """

    _values = ("binary", "weights", "real")

    def __init__(
        self,
        model: LinkModel,
        grid: Grid,
        *,
        split: str | None = None,
        folds: int = 5,
        metric: str | None = None,
        negatives: str | float | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.grid = grid
        self.split = split
        self.folds = folds
        self.metric = metric
        self.negatives = negatives
        self.random_state = random_state
        self.n_jobs = n_jobs

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the best model, without the search."""
        self._best().save(path)

    @available_if(lambda self: hasattr(self.model, "predict_new"))  # type: ignore[untyped-decorator]
    def predict_new(self, *args: Any, **options: Any) -> pd.DataFrame:
        """Score unseen nodes with the best model, if its class has `predict_new`."""
        return self._best().predict_new(*args, **options)

    @available_if(lambda self: hasattr(self.model, "explain"))  # type: ignore[untyped-decorator]
    def explain(self, *args: Any, **options: Any) -> pd.DataFrame:
        """Explain a score of the best model, if its class has `explain`."""
        return self._best().explain(*args, **options)

    def _best(self) -> LinkModel:
        self._fitted()
        return self.best_model_

    def _candidates(self) -> list[tuple[dict[str, Any], LinkModel]]:
        if not isinstance(self.model, LinkModel):
            raise TypeError(f"model must be an instance of a kronlink model; got {self.model!r}")
        settings = list(ParameterGrid(self.grid))
        if not settings:
            raise ValueError(f"grid must hold at least one setting; got {self.grid!r}")
        return [(params, clone(self.model).set_params(**params)) for params in settings]

    def _fit(self, network: Network) -> None:
        settings, models = zip(*self._candidates(), strict=True)
        report = evaluate(
            dict(enumerate(models)),
            network,
            self.split,
            self.folds,
            negatives=self.negatives,
            metrics=[self.metric or ("rmse" if network.cells.real else "ap")],
            baselines=False,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        )
        self.results_ = report.summary().reset_index(drop=True)
        self.results_.insert(0, "params", list(settings))
        means = self.results_[report.metrics[0]]
        best = means.idxmin() if report.metrics == ["rmse"] else means.idxmax()
        self.best_params_ = settings[best]
        self.best_model_: LinkModel = models[best].fit(network)

    def scores(self) -> Floats:
        """Return the best model's scores."""
        self._fitted()
        return self.best_model_.scores()

    def _score_rows(self, rows: Ints) -> Floats:
        return self.best_model_._score_rows(rows)

    def _score_cells(self, keys: Ints) -> Floats:
        return self.best_model_._score_cells(keys)

    def _no_evidence(self) -> float:
        return self.best_model_._no_evidence()

    def _rank(self, ranking: Ranking) -> None:
        self.best_model_._rank(ranking)


def tune(
    model: LinkModel,
    grid: Grid,
    split: str | None = None,
    folds: int = 5,
    metric: str | None = None,
    **options: Any,
) -> Tuned:
    """Return an unfitted model whose `fit` tries a grid on inner folds, and refits the best.

    The search sees only the network given to `fit`, so the result can be evaluated like any model.

    Parameters
    ----------
    model : model
        Its other parameters stay as they are.
    grid : dict of lists, or list of such dicts
        The values to try for each parameter, in all combinations.
    split, folds
        The inner folds, as in `evaluate`. Hide what you will ask for.
    metric : str, optional
        What to optimise: by default ``"ap"``, or ``"rmse"`` for real values.
    **options
        ``negatives``, ``random_state`` and ``n_jobs``, as in `evaluate`.

    Returns
    -------
    Tuned
    """
    tuned = Tuned(model, grid, split=split, folds=folds, metric=metric, **options)
    tuned._candidates()  # a misspelt parameter fails here, not inside a worker
    return tuned
