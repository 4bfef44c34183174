"""Running every model on the same folds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

from kronlink._checks import check_count
from kronlink._progress import progress
from kronlink.baselines import Chance, Degree
from kronlink.evaluation.protocol import choose_protocol, ignoring
from kronlink.evaluation.report import Report
from kronlink.evaluation.scoring import check_rankable, metric_names, run_fold
from kronlink.network import Network


def evaluate(
    models: Any,
    network: Network,
    split: Any = None,
    folds: int = 10,
    *,
    train_share: float | None = None,
    test_share: float | None = None,
    test: Any = None,
    ignore: Any = None,
    negatives: str | float | None = None,
    metrics: str | Sequence[str] | None = None,
    k: int = 10,
    baselines: bool = True,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Report:
    """Hide parts of a network, and measure how well each model finds them.

    Parameters
    ----------
    models : model, list of models, or dict of models by name
        Anything with ``fit(network)`` and ``predict(pairs)``. Copies are fitted.
    network : Network
        The links, and any node information. That must not have been derived from the links.
    split : {"pairs", "links", "rows", "cols", "both", "nodes"} or list, optional
        What is hidden. A list holds folds chosen without looking at labels, each a boolean mask
        shaped like the links or an array of cell keys. The default is ``"pairs"`` for real values,
        listed non-links and small bipartite networks, and ``"links"`` otherwise.
    folds : int
        The number of folds or, with a share, of repetitions.
    train_share, test_share : float, optional
        Train on, or hide, this random share. ``train_share`` alone splits pairs, as the Link
        Propagation paper does.
    test : pairs, optional
        A fixed test set, in the network already or not. With a ``label`` column, its zeros are
        the negatives.
    ignore : pairs, optional
        Pairs that are never scored, such as a validation set. Training is not affected.
    negatives : "all", "degree" or float, optional
        Which non-links are scored: all, one for each link with like degrees, or this many a link.
        The default is all, or 10 a link in networks of over 5 million pairs.
    metrics : str or list of str, optional
        Among ``auc``, ``ap``, ``aupr``, ``precision@k``, ``mrr`` and ``hits@k``; for real values,
        ``rmse`` and ``concordance``.
    k : int
        The k of metrics that do not name their own, as ``hits@3`` does.
    baselines : bool
        Whether to add `Chance` and `Degree`.
    random_state : int or None
        Seeds the folds and the negatives, which do not depend on the models.
    n_jobs : int, optional
        The number of fits that joblib runs at once.

    Returns
    -------
    Report
    """
    if not isinstance(network, Network):
        raise TypeError(f"network must be a kronlink.Network; got {type(network).__name__}")
    check_count("k", k)
    if random_state is not None:
        check_count("random_state", random_state, 0)
    named = _by_name(models, baselines)
    splitting, sampling = np.random.default_rng(random_state).spawn(2)
    protocol = choose_protocol(
        network, split, folds, train_share, test_share, test, negatives, splitting
    )
    columns = metric_names(metrics, k, network.cells.real, protocol.ranked)
    ignored = None if ignore is None else network.keys_of(ignore)

    def fits() -> Iterator[Any]:
        for whole in protocol.folds:
            fold = whole if ignored is None else ignoring(whole, ignored)
            check_rankable(fold, columns)
            drawn = fold.negatives(protocol.negatives, sampling)
            task = network.with_cells(fold.train), fold, drawn, protocol.negatives == "all", columns
            for name, model in named.items():
                yield delayed(run_fold)(name, clone(model, safe=False), *task)

    with progress("evaluating", fits(), protocol.n_folds * len(named)) as tasks:
        outcomes = Parallel(n_jobs=n_jobs)(tasks)
    table = pd.DataFrame([outcome.figures for outcome in outcomes])
    table.insert(0, "model", list(named) * protocol.n_folds)
    table.insert(1, "fold", np.repeat(np.arange(protocol.n_folds), len(named)))
    if table["fit_seconds"].isna().all():
        raise ValueError(
            f"no fold of the split {protocol.name!r} holds both links and non-links: use fewer "
            'folds, or split="links" if the network lists links only, or label the test set'
        )
    curves = [outcome.curves for outcome in outcomes]
    return Report(table, columns, curves, protocol.name, protocol.negatives)


def _by_name(models: Any, baselines: bool) -> dict[str, Any]:
    given = list(models.values()) if isinstance(models, Mapping) else models
    given = list(given) if isinstance(given, list | tuple) else [given]
    for model in given:
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise TypeError(f"models must be instances with fit and predict methods; got {model!r}")
    if isinstance(models, Mapping):
        names = [str(name) for name in models]
    else:
        classes = Counter(type(model) for model in given)
        names = [_name_of(model, detailed=classes[type(model)] > 1) for model in given]
    for baseline in (Chance, Degree) if baselines else ():
        if not any(type(model) is baseline for model in given):
            names.append(baseline.__name__)
            given.append(baseline())
    if not given:
        raise ValueError("models must hold at least one model; got none")
    named: dict[str, Any] = {}
    for place, (name, model) in enumerate(zip(names, given, strict=True), 1):
        named[f"{name} #{place}" if name in named else name] = model
    return named


def _name_of(model: Any, detailed: bool) -> str:
    shows_parameters = detailed and hasattr(model, "get_params")
    return " ".join(repr(model).split()) if shows_parameters else type(model).__name__
