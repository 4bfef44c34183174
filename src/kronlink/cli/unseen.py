"""Ranking candidates for nodes that a fitted model has not seen."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kronlink.cli.errors import UsageError
from kronlink.cli.inputs import read_information
from kronlink.models.ranking import Ranking
from kronlink.network import Cells, Names, Network, Similarity


def read_unseen(args: Namespace, network: Network) -> dict[str, Any]:
    """Read the files of unseen nodes, in the form of the information that the known ones have."""
    if args.new_nodes and (not network.cells.one_set or args.new_rows or args.new_cols):
        raise UsageError("--new-nodes is for one set of nodes, without --new-rows or --new-cols")
    unseen: dict[str, dict[str, Any]] = {}
    for side, axis in (("rows", 0), ("cols", 1), ("nodes", 0)):
        paths, sources = getattr(args, f"new_{side}"), network.information[axis]
        if paths is None:
            continue
        if len(paths) != len(sources):
            raise UsageError(
                f"--new-{side} needs a file for each source of information on the known {side}, "
                f"in the order {list(sources)}; got {len(paths)}"
            )
        unseen[side] = {
            key: _read_like(source, path, args)
            for path, (key, source) in zip(paths, sources.items(), strict=True)
        }
    return unseen


def rank_unseen(model: Any, unseen: dict[str, Any], k: int = 10, **options: Any) -> pd.DataFrame:
    """Rank the scores of `predict_new` by the rules of `top_k`, whose `options` these are."""
    if not hasattr(model, "predict_new"):
        raise UsageError(f"{type(model).__name__} cannot score unseen nodes")
    table, known = model.predict_new(**unseen), model.network_
    rows, cols = table.index, table.columns.unique("target")
    scores = table.to_numpy().reshape(len(rows), len(cols), -1).transpose(0, 2, 1)
    cells = Cells.from_entries(scores.shape, "bipartite", np.nan)
    if "cols" not in unseen:
        cells = replace(cells, new_cols=known.cells.new_cols)
    elif "rows" not in unseen:
        cells = replace(cells, new_rows=known.cells.new_rows)
    names = Names.of(rows, "sources"), Names.of(cols, "targets"), known.names[2]
    network = Network(cells, names, ({}, {}, {}), known.typed, "binary")
    ranking = Ranking(network, k, among="unknown", no_evidence=model._no_evidence(), **options)
    ranking.add_rows(ranking.rows, scores[ranking.rows])
    return ranking.frame()


def _read_like(source: Similarity, path: Path, args: Namespace) -> Any:
    form = source.to_state()["form"]
    return read_information(path, "similarity" if form == "matrix" else form, args)
