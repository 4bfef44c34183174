"""Scores for unseen nodes, as weighted means of their nearest known nodes' scores."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kronlink._memory import require_memory
from kronlink._scaling import rows_summing_to_one
from kronlink._types import Floats, Ints, Sparse
from kronlink.network import Network
from kronlink.network.arrays import row_blocks
from kronlink.network.neighbors import strongest


def given_by_side(network: Network, rows: Any, cols: Any, nodes: Any) -> tuple[Any, Any]:
    """Return the new data for rows and for columns, from the arguments of `predict_new`."""
    if nodes is not None and (not network.cells.one_set or rows is not None or cols is not None):
        raise ValueError("nodes= is for networks on one node set, and excludes rows= and cols=")
    if rows is None and cols is None and nodes is None:
        raise ValueError("predict_new needs rows=, cols= or nodes=; got none of them")
    return (rows if nodes is None else nodes), cols


def new_similarities(network: Network, axis: int, data: Any) -> tuple[pd.Index, dict[str, Floats]]:
    """Return the new nodes' names, and their similarities to the known ones by source."""
    sources = network.information[axis]
    if not sources:
        side = "nodes" if network.cells.one_set else ("rows", "cols")[axis]
        raise ValueError(f"the network has no information on its {side} to compare new ones with")
    by_source = data if isinstance(data, dict) else dict.fromkeys(list(sources)[:1], data)
    if set(by_source) != set(sources):
        raise ValueError(
            f"new nodes need a dict with an entry for each of {list(sources)}; "
            f"got {list(by_source) if isinstance(data, dict) else type(data).__name__}"
        )
    tables = {key: sources[key].to_new(by_source[key], network.names[axis]) for key in sources}
    names = pd.Index(dict.fromkeys(name for index, _ in tables.values() for name in index))
    aligned: dict[str, Floats] = {key: np.zeros((len(names), sources[key].size)) for key in sources}
    for key, (index, table) in tables.items():
        aligned[key][names.get_indexer(index)] = table
    return names, aligned


def neighbor_means(
    network: Network, axis: int, data: Any, weights: dict[str, float]
) -> tuple[pd.Index, Sparse]:
    """Return the new nodes' names, and the weights with which each averages known nodes."""
    names, tables = new_similarities(network, axis, data)
    is_new = (network.cells.new_rows, network.cells.new_cols)[axis]
    means = sparse.csr_array((len(names), len(is_new)))
    for key, table in tables.items():
        table[:, is_new] = 0
        means = means + weights[key] * nearest_means(table / (table.max() or 1))
    return names, rows_summing_to_one(means)


def nearest_means(similarities: Floats, count: int = 5) -> Sparse:
    """Return weights that average each row's nearest nodes, by their similarity cubed."""
    return rows_summing_to_one(strongest(similarities, count).power(3))


def average_scores(
    score_rows: Callable[[Ints], Floats], shape: tuple[int, ...], rows: Sparse, cols: Sparse
) -> Floats:
    """Return rows · F · colsᵀ for each type, fetching only the rows of F that count."""
    _, n_types, n_cols = shape
    size = rows.shape[0] * n_types * cols.shape[0]
    require_memory(24 * size, "the new nodes' scores", "give fewer new nodes at a time")
    result = np.zeros((rows.shape[0], n_types * cols.shape[0]))
    needed, by_column = np.unique(rows.indices), sparse.csc_array(rows)
    for part in row_blocks(len(needed), n_types * n_cols):
        block = needed[part]
        averaged = (cols @ score_rows(block).reshape(-1, n_cols).T).T
        result += by_column[:, block] @ averaged.reshape(len(block), -1)
    return result.reshape(rows.shape[0], n_types, -1)


def labelled(network: Network, scores: Floats, rows: pd.Index, cols: pd.Index) -> pd.DataFrame:
    """Name a rows × types × columns array. Typed columns have the levels target and type."""
    columns = cols.rename("target")
    if network.typed:
        columns = pd.MultiIndex.from_product([cols, network.type_names], names=["target", "type"])
    table = scores.transpose(0, 2, 1).reshape(len(rows), -1)
    return pd.DataFrame(table, index=rows.rename("source"), columns=columns)
