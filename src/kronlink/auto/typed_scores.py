"""The scores that use one type of link to predict another."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from kronlink._scaling import reciprocal
from kronlink._types import Floats, Sparse
from kronlink.auto.forms import Scores, Table
from kronlink.auto.sparse_scores import Surroundings
from kronlink.solvers.paths import Chain

_PENALTY = 10.0
_MOST_MIXED = 50  # types that speak for one, so that memory does not grow with their square


def type_scores(around: Surroundings) -> Scores:
    """Return what a pair's other types say, and those of the reverse pair."""
    cells = around.cells
    _, n_types, n_cols = cells.shape
    keys = cells.links()[0]
    rows, cols, types = cells.unravel(keys)
    forward, backward = rows * n_cols + cols, cols * n_cols + rows
    directed = cells.kind == "directed"
    pairs, slots = np.unique(np.r_[forward, backward[: len(keys) * directed]], return_inverse=True)

    def by_pair(chosen: slice) -> Sparse:
        return sparse.csr_array((np.ones(len(keys)), (slots[chosen], types)), (len(pairs), n_types))

    def by_row(table: Sparse) -> Sparse:
        entries, (source, target) = table.tocoo(), np.divmod(pairs, n_cols)
        places = source[entries.row], entries.col * n_cols + target[entries.row]
        return sparse.csr_array((entries.data, places), shape=around.links.shape)

    def mixing(table: Sparse, weights: Floats) -> Chain:
        weakest = np.sort(np.abs(weights), axis=0)[-min(n_types, _MOST_MIXED)]
        weights = np.where(np.abs(weights) >= weakest, weights, 0)
        spread = sparse.kron(sparse.csr_array(weights), sparse.eye_array(n_cols), format="csr")
        return Chain(by_row(table), spread)

    own = by_pair(slice(len(keys)))
    together = (own.T @ own).toarray()
    same_type = sparse.kron(sparse.eye_array(n_types), np.ones((n_cols, 1)), format="csr")
    same_target = sparse.vstack([sparse.eye_array(n_cols)] * n_types, format="csr")
    scores: Scores = {
        "other types": mixing(own, others_ridge(together, _PENALTY)),
        "links of the pair": Chain(around.links @ same_target, same_target.T),
        "source's links of this type": Chain(around.links @ same_type, same_type.T),
    }
    if around.sides[2].sources:
        alike = around.sides[2].graph.toarray() * (1 - np.eye(n_types))
        scores["types alike by information"] = mixing(own, alike)
    if directed:
        reverse = by_pair(slice(len(keys), None))
        weights = np.linalg.solve(
            together + _PENALTY * np.eye(n_types), (reverse.T @ own).toarray()
        )
        scores["reverse pair's types"] = mixing(reverse, weights)
    return scores


def slice_scores(around: Surroundings) -> Scores:
    """Return ridge regressions of each source's links on the others', and of each target's."""
    shape = around.cells.shape
    tensor = around.links.toarray().astype(np.float32).reshape(shape)
    tables = {}
    for name, axis in (("sources", 0), ("targets", 2)):
        lines = np.moveaxis(tensor, axis, 0)
        flat = lines.reshape(len(lines), -1)
        dots = flat @ flat.T
        weights = others_ridge(dots, 0.5 * dots.diagonal().mean()).astype(np.float32)
        tables[f"ridge over {name}"] = np.moveaxis((weights.T @ flat).reshape(lines.shape), 0, axis)
    return {name: Table(table.reshape(shape[0], -1)) for name, table in tables.items()}


def others_ridge(dots: Floats, penalty: float) -> Floats:
    """Return, in column j, the ridge weights that predict vector j from all the others."""
    inverse = np.linalg.inv(dots + penalty * np.eye(len(dots)))
    return np.asarray(np.eye(len(dots)) - inverse * reciprocal(inverse.diagonal()))
