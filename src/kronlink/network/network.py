"""The network: cells, names and node information in one order."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from kronlink._checks import check_choice
from kronlink._types import Floats, Ints, State
from kronlink.network.alignment import Axis, align, place_cells
from kronlink.network.cells import Cells
from kronlink.network.inputs import Edges
from kronlink.network.links import parse_links
from kronlink.network.names import Names, examples
from kronlink.network.similarity import Similarity
from kronlink.network.state import cells_from_state, cells_to_state, similarity_from_state
from kronlink.network.values import VALUES, Meaning

Sources = dict[str, Similarity]
# The argument that holds each axis's information, by kind of network.
_ROLES = {
    "bipartite": ("rows", "cols", "types"),
    "undirected": ("nodes", "nodes", "types"),
    "directed": ("nodes", "nodes", "types"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Known links and node information. Build one with `bipartite`, `undirected` or `directed`.

    A network is immutable and holds its own copy of its input.

    Attributes
    ----------
    cells : Cells
        The state of every pair: link, non-link or unknown.
    names : tuple of Names
        The names of the rows, the columns and the types.
    information : tuple of dict
        The similarities of the rows, the columns and the types, each by the name of its source.
    typed : bool
        Whether links have types.
    values : {"binary", "weights", "real"}
        What the value of a link means.
    notes : list of str
        What was merged, dropped or left uncovered.
    """

    cells: Cells
    names: tuple[Names, Names, Names]
    information: tuple[Sources, Sources, Sources]
    typed: bool
    values: str
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for array in (self.cells.keys, self.cells.values, self.cells.new_rows, self.cells.new_cols):
            array.flags.writeable = False

    @classmethod
    def bipartite(
        cls,
        links: Any,
        rows: Any = None,
        cols: Any = None,
        types: Any = None,
        *,
        row_names: Any = None,
        col_names: Any = None,
        type_names: Any = None,
        index_base: int | None = None,
        values: str | None = None,
        link_if: str | None = None,
        unlisted: str | None = None,
    ) -> Network:
        """Build a network between two sets of nodes.

        Parameters
        ----------
        links : array, sparse matrix, DataFrame, networkx graph or Edges
            M×N or M×N×T, with 1 for a link, 0 for a non-link and NaN for an unknown cell.
        rows, cols, types : matrix, Edges, Features, Distances, Sequences or dict, optional
            Information on each axis: a similarity, or several sources by name.
        row_names, col_names, type_names : list or path, optional
            Names for the positions of unnamed matrices. A file has one name a line.
        index_base : {0, 1}, optional
            Says that integer ids are positions, and where they start.
        values : {"binary", "weights", "real"}, optional
            Whether numbers other than 0 and 1 are strengths of links or measurements.
        link_if : str, optional
            A rule such as ``"<=30"`` that turns numbers into links and non-links.
        unlisted : {"nonlink", "unknown"}, optional
            The state of the pairs that a sparse matrix or an edge list leaves out.
        """
        given = {"rows": (rows, row_names), "cols": (cols, col_names), "types": (types, type_names)}
        return cls._build("bipartite", links, given, index_base, Meaning(values, link_if, unlisted))

    @classmethod
    def undirected(
        cls,
        links: Any,
        nodes: Any = None,
        types: Any = None,
        *,
        names: Any = None,
        type_names: Any = None,
        index_base: int | None = None,
        values: str | None = None,
        link_if: str | None = None,
        unlisted: str | None = None,
    ) -> Network:
        """Build a network on one set of nodes, in which (a, b) and (b, a) are one pair.

        As `bipartite`, with `nodes` and `names` for both sides. Self-loops are dropped.
        """
        given = {"nodes": (nodes, names), "types": (types, type_names)}
        meaning = Meaning(values, link_if, unlisted)
        return cls._build("undirected", links, given, index_base, meaning)

    @classmethod
    def directed(
        cls,
        links: Any,
        nodes: Any = None,
        types: Any = None,
        *,
        names: Any = None,
        type_names: Any = None,
        index_base: int | None = None,
        values: str | None = None,
        link_if: str | None = None,
        unlisted: str | None = None,
    ) -> Network:
        """Build a network on one set of nodes, with links from rows to columns.

        As `bipartite`, with `nodes` and `names` for both sides. Self-loops are dropped.
        """
        given = {"nodes": (nodes, names), "types": (types, type_names)}
        return cls._build("directed", links, given, index_base, Meaning(values, link_if, unlisted))

    @classmethod
    def _build(
        cls,
        kind: str,
        links: Any,
        given: dict[str, tuple[Any, Any]],
        index_base: int | None,
        meaning: Meaning,
    ) -> Network:
        check_choice("index_base", index_base, (None, 0, 1))
        parsed = parse_links(links, kind, meaning)
        axes: dict[str, Axis] = {}
        if not parsed.typed:
            if any(part is not None for part in given["types"]):
                raise ValueError("types and type_names need an M×N×T array or Edges(type=...)")
            axes["types"] = Axis(parsed.names[2], {}, None, [])
        other_side = {"rows": parsed.names[1], "cols": parsed.names[0]}
        for role, linked in zip(_ROLES[kind], parsed.names, strict=True):
            if role not in axes:
                axes[role] = align(role, linked, *given[role], index_base, other_side.get(role))
        rows, cols, types = (axes[role] for role in _ROLES[kind])
        return cls(
            place_cells(parsed.cells, rows, cols, types),
            (rows.names, cols.names, types.names),
            (rows.information, cols.information, types.information),
            parsed.typed,
            meaning.values or "binary",
            parsed.notes + [note for axis in axes.values() for note in axis.notes],
        )

    @property
    def kind(self) -> str:
        """``"bipartite"``, ``"undirected"`` or ``"directed"``."""
        return self.cells.kind

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and columns, and of types if links have them."""
        n_rows, n_types, n_cols = self.cells.shape
        return (n_rows, n_cols, n_types) if self.typed else (n_rows, n_cols)

    @property
    def row_names(self) -> pd.Index:
        """The names of the rows: the sources of links."""
        return self.names[0].index

    @property
    def col_names(self) -> pd.Index:
        """The names of the columns: the targets of links."""
        return self.names[1].index

    @property
    def type_names(self) -> pd.Index | None:
        """The names of the link types, or None if links have none."""
        return self.names[2].index if self.typed else None

    @property
    def n_links(self) -> int:
        """The number of links. An undirected pair counts once."""
        return self.cells.counts.links // (2 if self.cells.symmetric else 1)

    def to_array(self) -> Floats:
        """Return the links as a dense array of `shape`, with NaN in unknown cells."""
        return np.ascontiguousarray(self.cells.dense().transpose(0, 2, 1)).reshape(self.shape)

    def keys_of(self, pairs: Any) -> Ints:
        """Return the keys of the cells that rows of (source, target[, type]) name."""
        roles = ["source", "target", "type"][: len(self.shape)]
        if isinstance(pairs, Edges):
            chosen = [pairs.source, pairs.target, pairs.type]
            pairs = pairs.table[[column for column in chosen if column is not None]]
        elif isinstance(pairs, pd.DataFrame) and set(roles) <= set(pairs.columns):
            pairs = pairs[roles]
        elif not isinstance(pairs, pd.DataFrame | np.ndarray):
            pairs = np.array(list(pairs), object)
        if pairs.shape[:1] == (0,):
            return np.empty(0, np.int64)
        if pairs.shape[1:] != (len(roles),):
            raise ValueError(f"pairs must be rows of ({', '.join(roles)}); got shape {pairs.shape}")
        table = pairs.iloc if isinstance(pairs, pd.DataFrame) else pairs
        return self.cells.key(
            *(self.names[axis].positions(table[:, axis], role) for axis, role in enumerate(roles))
        )

    def frame_of(self, keys: Ints) -> pd.DataFrame:
        """Return the names of cells, in the columns source, target and, if typed, type."""
        roles = ["source", "target", "type"][: len(self.shape)]
        columns = zip(roles, self.names, self.cells.unravel(keys), strict=False)
        return pd.DataFrame({role: names.index.take(at) for role, names, at in columns})

    def with_cells(self, cells: Cells) -> Network:
        """Return a network with other cells, which shares these names and similarities."""
        if (cells.kind, cells.shape) != (self.kind, self.cells.shape):
            raise ValueError(
                f"cells must be {self.kind} of shape {self.cells.shape}; "
                f"got {cells.kind} of {cells.shape}"
            )
        return replace(self, cells=cells, notes=[])

    def to_state(self) -> State:
        """Return the network as dicts and lists of JSON scalars, numeric arrays and CSR arrays."""
        axes = {
            role: {
                "names": names.to_state(),
                "information": [{"name": key, **part.to_state()} for key, part in sources.items()],
            }
            for role, names, sources in self._axes()
        }
        plain = {"kind": self.kind, "typed": self.typed, "values": self.values}
        return {**plain, "notes": list(self.notes), "cells": cells_to_state(self.cells), **axes}

    @classmethod
    def from_state(cls, state: State) -> Network:
        """Rebuild a network from `to_state`. Raise `ValueError` if the state is damaged."""
        try:
            kind, typed, values = state["kind"], state["typed"], state["values"]
            check_choice("kind", kind, _ROLES)
            check_choice("values", values, VALUES)
            names = {role: Names.from_state(state[role]["names"]) for role in set(_ROLES[kind])}
            sources = {
                role: {
                    str(part["name"]): similarity_from_state(part, len(names[role]))
                    for part in state[role]["information"]
                }
                for role in names
            }
            rows, cols, types = _ROLES[kind]
            shape = len(names[rows]), len(names[types]), len(names[cols])
            check_choice("typed", typed, (True, False) if shape[1] == 1 else (True,))
            return cls(
                cells_from_state(state["cells"], shape, kind, values),
                (names[rows], names[cols], names[types]),
                (sources[rows], sources[cols], sources[types]),
                typed,
                values,
                [str(note) for note in state["notes"]],
            )
        except (LookupError, OverflowError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"the saved network is damaged: {cause}") from error

    def __repr__(self) -> str:
        counts, cells_a_pair = self.cells.counts, 2 if self.cells.symmetric else 1
        diagonal = self.cells.shape[0] * self.cells.shape[1] if self.cells.one_set else 0
        axes = [axis for axis in self._axes() if self.typed or axis[0] != "types"]
        lines = [
            f"Network({self.kind}: {' × '.join(f'{len(n):,} {role}' for role, n, _ in axes)}, "
            f"{self.n_links:,} links, {counts.nonlinks // cells_a_pair:,} non-links, "
            f"{(counts.unknown - diagonal) // cells_a_pair:,} unknown, {self.values})"
        ]
        for role, names, sources in axes:
            described = "".join(f"; {key} ({source!r})" for key, source in sources.items())
            lines.append(f"{role}: {examples(names.index)}{described}")
        return "\n  ".join(lines + self.notes)

    def _axes(self) -> list[tuple[str, Names, Sources]]:
        """Return each distinct axis once: its role, names and information."""
        axes = list(zip(_ROLES[self.kind], self.names, self.information, strict=True))
        return axes[1:] if self.cells.one_set else axes
