"""Turning each form of links into cells and names."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kronlink._types import Floats, Ints
from kronlink.network import arrays
from kronlink.network.cells import Cells
from kronlink.network.inputs import Edges
from kronlink.network.listing import both_ends, merge_repeats, sort_entries
from kronlink.network.names import Names
from kronlink.network.values import Meaning

Axes = tuple[Names, Names, Names]  # rows, columns, types
_MIRRORED = "links: one triangle was empty, and is taken as the mirror of the other"


@dataclass(frozen=True)
class Links:
    """Validated links, before node information adds its nodes."""

    cells: Cells
    names: Axes
    typed: bool
    notes: list[str]


def parse_links(links: Any, kind: str, meaning: Meaning) -> Links:
    """Validate links in any of the forms that `Network` takes."""
    if isinstance(links, Edges):
        parsed = _from_edges(links, kind, meaning)
    elif hasattr(links, "is_directed") and hasattr(links, "nodes"):
        parsed = _from_graph(links, kind, meaning)
    else:
        parsed = _from_matrix(links, kind, meaning)
    values = parsed.cells.values
    if not (~np.isnan(values) if meaning.real else values > 0).any():
        cause = f": no value meets link_if={meaning.link_if!r}" if meaning.link_if else ""
        raise ValueError(f"the network has no links between two different nodes{cause}")
    return parsed


def _from_matrix(links: Any, kind: str, meaning: Meaning) -> Links:
    if kind == "bipartite":
        matrix = arrays.as_numbers(links, "links")
    else:
        advice = "Use Network.bipartite for two sets of nodes, and Edges for a list of pairs"
        matrix, nodes = arrays.as_square(links, "links", advice)
    if matrix.ndim not in (2, 3) or 0 in matrix.shape:
        raise ValueError(f"links must be an M×N or M×N×T array; got shape {matrix.shape}")
    if kind != "bipartite":
        rows = cols = nodes
    elif isinstance(links, pd.DataFrame):
        rows = Names.of_axis(links.index, "the index of links")
        cols = Names.of_axis(links.columns, "the header of links")
    else:
        rows, cols = Names(matrix.shape[0]), Names(matrix.shape[1])
    typed = matrix.ndim == 3
    names = rows, cols, Names(matrix.shape[2] if typed else 1)
    build = _from_sparse if sparse.issparse(matrix) else _from_dense
    cells, notes = build(matrix, names, kind, meaning)
    return Links(cells, names, typed, notes)


def _from_dense(
    matrix: Floats, names: Axes, kind: str, meaning: Meaning
) -> tuple[Cells, list[str]]:
    if meaning.unlisted == "unknown" and not meaning.real:
        raise ValueError(
            "unlisted='unknown' is for sparse matrices and edge lists: a dense matrix lists every "
            "cell, so put NaN in the unknown ones"
        )
    tensor = matrix[:, None, :] if matrix.ndim == 2 else matrix.transpose(0, 2, 1)
    notes: list[str] = []
    if kind == "undirected" and not arrays.is_symmetric(tensor):
        tensor, notes = _mirror_dense(tensor, names[0])
    states = meaning.states(tensor)
    if kind != "bipartite":
        notes += _self_loop_note(np.einsum("iti->it", states), meaning)
    cells = Cells.from_dense(states, kind, meaning.real)
    meaning.check(cells.values)
    return cells, notes


def _mirror_dense(tensor: Floats, nodes: Names) -> tuple[Floats, list[str]]:
    """Fill an empty triangle, or even out rounding. Any other asymmetry is an error."""
    mirror = tensor.transpose(2, 1, 0)
    below = np.broadcast_to(np.tri(len(tensor), k=-1, dtype=bool)[:, None, :], tensor.shape)
    for is_empty in (np.isnan, np.logical_not):
        for empty, full in ((tensor, mirror), (mirror, tensor)):
            if is_empty(empty[below]).all():
                return np.where(below, full, empty), [_MIRRORED]
    differs = ~np.isclose(tensor, mirror, rtol=arrays.ROUNDING, atol=0, equal_nan=True)
    if differs.any():
        row, _, col = np.unravel_index(np.argmax(differs), differs.shape)
        raise _asymmetry(nodes, int(row), int(col))
    return np.where(below, mirror, tensor), []


def _from_sparse(matrix: Any, names: Axes, kind: str, meaning: Meaning) -> tuple[Cells, list[str]]:
    entries = matrix.tocoo(copy=True)
    if meaning.needs_numbers:  # otherwise a repeat is the same link again, not a 2
        entries.sum_duplicates()
    default = meaning.default(None)
    if default == 0 and meaning.link_if is None:
        entries.eliminate_zeros()
    rows, cols, *types = entries.coords
    layers = types[0] if types else np.zeros(len(rows), np.int64)
    states = np.asarray(meaning.states(entries.data), float)
    lone = (rows <= cols).all() or (rows >= cols).all()
    if kind != "undirected" or lone:
        cells, notes = _from_entries((rows, cols, layers), states, names, kind, default, meaning)
        return cells, notes + [_MIRRORED] * (kind == "undirected")
    cells, notes = _from_entries((rows, cols, layers), states, names, "directed", default, meaning)
    mirrors, mirrored = sort_entries(cells.mirror(cells.keys), cells.values)
    same = np.isclose(cells.values, mirrored, rtol=arrays.ROUNDING, atol=0, equal_nan=True)
    same &= mirrors == cells.keys
    if not same.all():
        first = np.argmin(same)
        row, col, _ = cells.unravel(min(cells.keys[first], mirrors[first]))
        raise _asymmetry(names[0], int(row), int(col))
    return replace(cells, kind=kind, values=np.maximum(cells.values, mirrored)), notes


def _from_edges(edges: Edges, kind: str, meaning: Meaning) -> Links:
    table = edges.table
    if kind == "bipartite":
        rows, row_names = Names.factorize(table[edges.source], "links (source column)")
        cols, col_names = Names.factorize(table[edges.target], "links (target column)")
    else:
        rows, cols, row_names = both_ends(edges, "links")
        col_names = row_names
    types: Ints = np.zeros(len(table), np.int64)
    type_names = Names(1)
    if edges.type is not None:
        types, type_names = Names.factorize(table[edges.type], "links (type column)")
    names = row_names, col_names, type_names
    default = meaning.default(edges.unlisted or (None if edges.label is None else "unknown"))
    states = _edge_states(edges, meaning)
    cells, notes = _from_entries((rows, cols, types), states, names, kind, default, meaning)
    return Links(cells, names, edges.type is not None, notes)


def _edge_states(edges: Edges, meaning: Meaning) -> Floats:
    column = edges.label if edges.weight is None else edges.weight
    if column is None:
        if meaning.needs_numbers:
            raise ValueError("values and link_if need numbers: name them with Edges(weight=...)")
        return np.ones(len(edges.table))
    states = meaning.states(edges.numbers(column))
    if edges.weight is None or edges.label is None:
        return states
    labels = edges.numbers(edges.label)
    Meaning().check(labels)
    return np.where(labels == 1, states, labels)


def _from_graph(graph: Any, kind: str, meaning: Meaning) -> Links:
    nodes = Names.of(list(graph.nodes), "the graph")
    position = {node: place for place, node in enumerate(graph.nodes)}
    listed = [(position[a], position[b], w) for a, b, w in graph.edges(data="weight", default=1)]
    table = np.array(listed, object).reshape(-1, 3)
    rows, cols = table[:, :2].astype(np.int64).T
    states: Floats = np.ones(len(table))
    notes = []
    if meaning.needs_numbers:
        states = meaning.states(arrays.as_numbers(table[:, 2], "the graph's weights"))
    elif (table[:, 2] != 1).any():
        notes.append("links: every edge is a link; values= or link_if= would use their weights")
    names = nodes, nodes, Names(1)
    if kind == "bipartite":
        sides = [side for _, side in graph.nodes(data="bipartite")]
        is_col = np.array([side == 1 for side in sides], bool)
        if not set(sides) <= {0, 1} or (is_col[rows] == is_col[cols]).any():
            raise ValueError(
                "each node of a bipartite graph needs the attribute 'bipartite', 0 for rows and "
                "1 for columns, and each edge must join the two"
            )
        place = np.where(is_col, np.cumsum(is_col), np.cumsum(~is_col)) - 1
        rows, cols = place[np.where(is_col[rows], [cols, rows], [rows, cols])]
        names = nodes.take(~is_col), nodes.take(is_col), Names(1)
    elif kind == "directed" and not graph.is_directed():
        back = rows != cols
        rows, cols = np.append(rows, cols[back]), np.append(cols, rows[back])
        states = np.append(states, states[back])
    positions = rows, cols, np.zeros(len(rows), np.int64)
    cells, more = _from_entries(positions, states, names, kind, meaning.default(None), meaning)
    return Links(cells, names, False, notes + more)


def _from_entries(
    positions: tuple[Ints, Ints, Ints],
    states: Floats,
    names: Axes,
    kind: str,
    default: float,
    meaning: Meaning,
) -> tuple[Cells, list[str]]:
    """Drop self-loops, merge repeats, and mirror if undirected."""
    rows, cols, types = positions
    shape = len(names[0]), len(names[2]), len(names[1])
    empty = Cells.from_entries(shape, kind, default, real=meaning.real)
    notes = []
    if empty.one_set and (loops := rows == cols).any():
        notes += _self_loop_note(states[loops], meaning)
        rows, cols, types, states = rows[~loops], cols[~loops], types[~loops], states[~loops]
    meaning.check(states)
    if empty.symmetric:
        rows, cols = np.minimum(rows, cols), np.maximum(rows, cols)

    def describe(key: int) -> str:
        row, col, _ = empty.unravel(key)
        return f"links: the pair ({names[0].text[int(row)]}, {names[1].text[int(col)]})"

    keys, merged = merge_repeats(empty.key(rows, cols, types), states, describe)
    if len(keys) < len(states):
        notes.append(f"links: repeats merged: {len(states) - len(keys):,}")
    listed = ~np.isnan(merged) if np.isnan(default) else merged != 0
    keys, merged = keys[listed], merged[listed]
    if empty.symmetric:
        keys, merged = sort_entries(np.append(keys, empty.mirror(keys)), np.tile(merged, 2))
    return replace(empty, keys=keys, values=merged), notes


def _self_loop_note(states: Floats, meaning: Meaning) -> list[str]:
    count = np.count_nonzero(~np.isnan(states) if meaning.real else states > 0)
    return [f"links: self-loops dropped: {count:,}"] if count else []


def _asymmetry(nodes: Names, row: int, col: int) -> ValueError:
    a, b = nodes.text[row], nodes.text[col]
    return ValueError(
        f"undirected links must be symmetric or have one empty triangle, but ({a}, {b}) differs "
        f"from ({b}, {a}). Use Network.directed, or make the matrix symmetric"
    )
