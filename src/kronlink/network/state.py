"""Rebuilding a network's parts from saved data, which may be damaged."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from kronlink._checks import check_choice, check_count, check_positive
from kronlink._types import Matrix, State
from kronlink.network.arrays import require_finite, stored
from kronlink.network.cells import Cells
from kronlink.network.computed import ComputedSimilarity
from kronlink.network.encoders import SpectrumEncoder, TableEncoder
from kronlink.network.given import GivenSimilarity
from kronlink.network.inputs import METRICS
from kronlink.network.names import Names
from kronlink.network.similarity import Similarity
from kronlink.network.values import Meaning


def cells_to_state(cells: Cells) -> State:
    """Return the cells' arrays and the state of unlisted cells."""
    return {
        "unlisted": "unknown" if np.isnan(cells.default) else "nonlink",
        "keys": cells.keys,
        "values": cells.values,
        "new_rows": cells.new_rows,
        "new_cols": cells.new_cols,
    }


def cells_from_state(state: State, shape: tuple[int, int, int], kind: str, values: str) -> Cells:
    """Rebuild cells, and check all that `Cells` relies on."""
    check_choice("unlisted", state["unlisted"], ("nonlink", "unknown"))
    meaning = Meaning(values)
    keys = _array(state, "keys", np.int64, (len(state["keys"]),))
    cells = Cells(
        shape,
        kind,
        meaning.default(state["unlisted"]),
        keys,
        _array(state, "values", np.float64, keys.shape),
        _array(state, "new_rows", np.bool_, shape[:1]),
        _array(state, "new_cols", np.bool_, shape[2:]),
        meaning.real,
    )
    if len(keys) and (keys.min() < 0 or keys.max() >= cells.size or (np.diff(keys) <= 0).any()):
        raise ValueError(f"keys must rise from 0 to below {cells.size}")
    meaning.check(cells.values)
    rows, cols, _ = cells.unravel(keys)
    if (cells.new_rows[rows] | cells.new_cols[cols] | (cells.one_set & (rows == cols))).any():
        raise ValueError("keys must not lie on the diagonal or belong to a new node")
    if cells.symmetric and not np.array_equal(np.sort(cells.mirror(keys)), keys):
        raise ValueError("the keys of an undirected network must be symmetric")
    return cells


def similarity_from_state(state: State, size: int) -> Similarity:
    """Rebuild a similarity over `size` nodes."""
    check_choice("form", state["form"], ("matrix", "features", "sequences"))
    covered = _array(state, "covered", np.bool_, (size,))
    if state["form"] == "matrix":
        matrix, width, order = _matrix(state, "matrix", (size, size)), state["width"], None
        require_finite(matrix, "a similarity")
        if width is not None:
            check_positive("width", width)
        if state["order"] is not None:
            order = _array(state, "order", np.int64, (int(covered.sum()),))
            if not np.array_equal(np.sort(order), np.flatnonzero(covered)):
                raise ValueError("order must list the covered nodes")
        return GivenSimilarity(matrix, covered, width, order)
    encoder = _table_encoder(state) if state["form"] == "features" else _spectrum_encoder(state)
    table = _matrix(state, "table", (size, encoder.width))
    entries = stored(table)
    require_finite(entries[~np.isnan(entries)] if encoder.metric == "gower" else table, "table")
    return ComputedSimilarity(table, covered, encoder)


def _table_encoder(state: State) -> TableEncoder:
    check_choice("metric", state["metric"], METRICS)
    columns = Names.from_state(state["columns"])
    categories = {int(c["column"]): Names.from_state(c["names"]) for c in state["categories"]}
    if not all(0 <= column < len(columns) for column in categories):
        raise ValueError("categories must belong to columns of the table")
    offset, scale = (_array(state, key, np.float64, (len(columns),)) for key in ("offset", "scale"))
    return TableEncoder(state["metric"], columns, categories, offset, scale)


def _spectrum_encoder(state: State) -> SpectrumEncoder:
    check_count("k", state["k"])
    return SpectrumEncoder(state["k"], _array(state, "kmers", np.int64, (len(state["kmers"]),)))


def _array(state: State, key: str, dtype: type, shape: tuple[int, ...]) -> Any:
    array = np.asarray(state[key])
    if array.shape != shape or not np.can_cast(array.dtype, dtype):
        raise ValueError(
            f"{key} must be {np.dtype(dtype)} of shape {shape}; got {array.dtype} of {array.shape}"
        )
    return np.array(array, dtype, order="C")


def _matrix(state: State, key: str, shape: tuple[int, int]) -> Matrix:
    if not sparse.issparse(state[key]):
        return _array(state, key, np.float64, shape)
    if state[key].shape != shape or state[key].format != "csr":
        raise ValueError(f"{key} must be a CSR array of shape {shape}; got {state[key].shape}")
    matrix = sparse.csr_array(state[key], dtype=float, copy=True)
    matrix.check_format(full_check=True)
    return matrix
