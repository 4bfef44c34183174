"""Fitting one model on one fold, and measuring it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from kronlink._types import Floats, Ints
from kronlink.metrics import Ranking, concordance, outranked_by, rmse
from kronlink.network import Network
from kronlink.network.cells import Cells
from kronlink.network.splits import Fold

# Where curves are read. Most of the points lie near 0, where the candidates worth testing are.
CURVE_GRID = np.linspace(0, 1, 201) ** 2
_REAL_METRICS = {"rmse": rmse, "concordance": concordance}
_AREAS = {"auc": Ranking.auc, "ap": Ranking.average_precision, "aupr": Ranking.aupr}
_MOST_RIVALS = 2_000_000_000


@dataclass(frozen=True)
class Outcome:
    """One model's figures on one fold, and its ROC and precision-recall curves if it has any."""

    figures: dict[str, Any]
    curves: Floats | None = None


def metric_names(
    metrics: str | Sequence[str] | None, k: int, real: bool, ranked: bool
) -> list[str]:
    """Return the report's columns, with `k` filled in."""
    if metrics is None:
        metrics = [*_REAL_METRICS] if real else [*_AREAS, "precision", *["mrr", "hits"] * ranked]
    given = [metrics] if isinstance(metrics, str) else list(metrics)
    names = [re.sub(r"^(precision|hits)(@k)?$", rf"\1@{k}", str(name)) for name in given]
    pattern = "rmse|concordance" if real else r"auc|ap|aupr|mrr|(precision|hits)@[1-9]\d*"
    if not names or not all(re.fullmatch(pattern, name) for name in names):
        known = "rmse, concordance" if real else "auc, ap, aupr, precision@k, mrr, hits@k"
        raise ValueError(f"metrics for this network must be among {known}; got {metrics!r}")
    return list(dict.fromkeys(names))


def check_rankable(fold: Fold, metrics: Sequence[str]) -> None:
    """Refuse, before any fit, to rank links against more pairs than can ever be scored."""
    if _wants_ranks(metrics) and fold.pool.span > _MOST_RIVALS:
        raise MemoryError(
            f"mrr and hits@k would score {fold.pool.span:,} pairs a fold, and the limit is "
            f"{_MOST_RIVALS:,}: use auc or ap, with sampled negatives"
        )


def run_fold(
    name: str,
    model: Any,
    train: Network,
    fold: Fold,
    negatives: Ints,
    whole_pool: bool,
    metrics: Sequence[str],
) -> Outcome:
    """Fit `model`, which is the caller's own copy, on `train` and score the fold.

    `whole_pool` says that `negatives` are all of the fold's, so ranks need no further scores.
    """
    figures: dict[str, Any] = dict.fromkeys([*metrics, "fit_seconds"], np.nan)
    figures |= {"links": len(fold.links), "nonlinks": len(negatives)}
    if not (len(fold.links) and train.n_links and (len(negatives) or train.cells.real)):
        return Outcome(figures)
    start = perf_counter()
    model.fit(train)
    figures["fit_seconds"] = perf_counter() - start

    def score(keys: Ints) -> Floats:
        return _scores_of(name, model, train, keys)

    if train.cells.real:
        scores = score(fold.links)
        return Outcome(figures | {key: _REAL_METRICS[key](fold.values, scores) for key in metrics})
    # One call, in key order: neither a pair's batch nor its place in it tells its label.
    slots = np.searchsorted(negatives, fold.links)
    is_link = np.insert(np.zeros(len(negatives), bool), slots, True)
    scores = score(np.insert(negatives, slots, fold.links))
    ranking = Ranking(is_link, scores)
    ranks: Floats = np.empty(0)
    if _wants_ranks(metrics):
        rest = ((keys, score(keys)) for keys in fold.pool.blocks() if len(keys))
        rivals = [(negatives, scores[~is_link])] if whole_pool else rest
        ranks = _filtered_ranks(train.cells, fold.links, scores[is_link], rivals)
    figures |= {metric: _measure(metric, ranking, ranks) for metric in metrics}
    curves = np.stack([ranking.roc_curve(CURVE_GRID), ranking.precision_curve(CURVE_GRID)])
    return Outcome(figures, curves)


def _wants_ranks(metrics: Sequence[str]) -> bool:
    return any(metric.startswith(("mrr", "hits")) for metric in metrics)


def _measure(metric: str, ranking: Ranking, ranks: Floats) -> float:
    family, _, k = metric.partition("@")
    if family in _AREAS:
        return _AREAS[family](ranking)
    if family == "precision":
        return ranking.precision_at(int(k))
    return float(np.mean(1 / ranks if family == "mrr" else ranks <= int(k)))


def _scores_of(name: str, model: Any, train: Network, keys: Ints) -> Floats:
    by_key = hasattr(model, "score_cells")
    answer = model.score_cells(keys) if by_key else model.predict(train.frame_of(keys))
    scores = np.asarray(answer, float)
    if scores.shape != keys.shape:
        raise ValueError(
            f"{name} must give {len(keys)} scores, one a pair; got shape {scores.shape}"
        )
    if np.isnan(scores).any():
        raise ValueError(f"{name} scored {np.isnan(scores).sum()} of {len(keys)} pairs as NaN")
    return scores


def _filtered_ranks(
    cells: Cells, links: Ints, scores: Floats, rivals: Iterable[tuple[Ints, Floats]]
) -> Floats:
    """Return each link's rank among the rivals of its type at its source, and at its target."""

    def lines(keys: Ints) -> Ints:
        rows, cols, types = cells.unravel(keys)
        ends = np.concatenate([rows, cols + (0 if cells.symmetric else cells.shape[0])])
        return ends * cells.shape[1] + np.tile(types, 2)

    ranks = np.ones(2 * len(links))
    own = lines(links), np.tile(scores, 2)
    for keys, rival_scores in rivals:
        ranks += outranked_by(*own, lines(keys), np.tile(rival_scores, 2))
    return ranks
