"""Bringing the links and the node information of one axis into one order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from kronlink._memory import require_memory
from kronlink._types import Ints
from kronlink.network.arrays import is_identity
from kronlink.network.cells import Cells
from kronlink.network.computed import ComputedSimilarity
from kronlink.network.encoders import SpectrumEncoder, TableEncoder
from kronlink.network.given import GivenSimilarity, read_given
from kronlink.network.inputs import Distances, Edges, Features, Sequences
from kronlink.network.listing import sort_entries
from kronlink.network.names import Names, examples, mismatch_hint
from kronlink.network.similarity import Similarity, mask_of

_NAMES_OPTION = {"rows": "row_names", "cols": "col_names", "nodes": "names", "types": "type_names"}
_DEFAULT_KEYS = {Features: "features", Sequences: "sequences", Distances: "distances"}


class Axis(NamedTuple):
    """One aligned axis. `positions` says where the nodes of the links went, if they moved."""

    names: Names
    information: dict[str, Similarity]
    positions: Ints | None
    notes: list[str]


@dataclass(frozen=True)
class _Source:
    key: str
    what: str
    similarity: GivenSimilarity | ComputedSimilarity
    names: Names
    notes: list[str]
    is_list: bool = False


def align(
    role: str,
    linked: Names,
    information: Any,
    given_names: Any,
    index_base: int | None,
    other_side: Names | None = None,
) -> Axis:
    """Align the `information` of the axis `role` with the names that the links have on it."""
    sources = _read_sources(information, role)
    notes = [note for source in sources for note in source.notes] + _case_notes(role, linked)
    unnamed = [source for source in sources if not source.names.named]
    option = _NAMES_OPTION[role]
    numbering = None if given_names is None else Names.of(given_names, option)
    size = _positional_size(role, linked, unnamed, numbering)
    if numbering is None and index_base is None:
        _refuse_mixing(role, linked, sources)
        if not linked.named:
            return Axis(linked, {s.key: s.similarity for s in sources}, None, notes)

    # Ids that only meet labelled information, and ids of types, are plain names.
    by_position = size is not None or (role != "types" and not sources)
    ids = linked.ids() if linked.named and index_base is not None and by_position else None
    positions = None
    if ids is not None and index_base is not None:
        positions = _id_positions(ids, index_base, size, f"the {role} of the links")
        size = size or int(positions.max()) + 1
        require_memory(64 * size, f"numbering {size:,} nodes", "leave index_base out")
    if numbering is None:
        numbering = Names.numbered(size or 0, index_base or 0)
    elif linked.named and ids is None and not unnamed:
        _require_listed(linked, numbering, option)
    names = linked if linked.named and ids is None else numbering
    linked = names if positions is None else names.take(positions)

    labels = [_labels(source, numbering, index_base, given_names is not None) for source in sources]
    for source, own in zip(sources, labels, strict=True):
        notes += _check_overlap(source, own, linked, role, other_side)
        names = names.union(own)
    names = names.union(numbering)
    aligned: dict[str, Similarity] = {
        source.key: source.similarity.placed(names.find(own), len(names), source.names.named)
        for source, own in zip(sources, labels, strict=True)
    }
    if len(names) > len(linked):
        new = names.index[linked.find(names) < 0]
        notes.append(f"{role}: new, with all their cells unknown: {examples(new)}")
    if positions is None and len(names) > len(linked):
        positions = np.arange(len(linked))
    return Axis(names, aligned, positions, notes)


def place_cells(cells: Cells, rows: Axis, cols: Axis, types: Axis) -> Cells:
    """Return the cells on the aligned axes. Nodes and types that the links lack are unknown."""
    axes = rows, cols, types
    if all(a.positions is None or is_identity(a.positions, len(a.names)) for a in axes):
        return cells
    places = [np.arange(len(a.names)) if a.positions is None else a.positions for a in axes]
    new_rows, new_cols, new_types = (
        ~mask_of(place, len(axis.names)) for place, axis in zip(places, axes, strict=True)
    )
    shape = len(new_rows), len(new_types), len(new_cols)
    grown = replace(cells, shape=shape, new_rows=new_rows, new_cols=new_cols)
    moved = (place[old] for place, old in zip(places, cells.unravel(cells.keys), strict=True))
    keys, values = sort_entries(grown.key(*moved), cells.values)
    grown = replace(grown, keys=keys, values=values)
    if not new_types.any() or np.isnan(cells.default):
        return grown
    n_cells = shape[0] * shape[2] * int(new_types.sum())
    require_memory(80 * n_cells, "marking types with no links as unknown", "leave those types out")
    row, col, layer = np.ix_(places[0], places[1], np.flatnonzero(new_types))
    return grown.assign(grown.key(row, col, layer).ravel(), np.nan)


def _case_notes(role: str, linked: Names) -> list[str]:
    """Point out names like EGFR and egfr: two genes in the fly, but more often one slip."""
    if linked.index.dtype.kind == "i":
        return []
    twins = linked.text[linked.text.str.casefold().duplicated(keep=False)]
    if not len(twins):
        return []
    twins = twins[np.argsort(twins.str.casefold(), kind="stable")]
    return [f"{role}: kept apart, though they differ only by letter case: {examples(twins, 4)}"]


def _read_sources(information: Any, role: str) -> list[_Source]:
    if information is None:
        return []
    if not isinstance(information, Mapping):
        return [_read_source(_DEFAULT_KEYS.get(type(information), "similarity"), role, information)]
    for key in information:
        if not isinstance(key, str):
            raise TypeError(f"the keys of {role} must be text, a name for each source; got {key!r}")
    return [_read_source(key, f"{role}[{key!r}]", data) for key, data in information.items()]


def _read_source(key: str, what: str, data: Any) -> _Source:
    if not isinstance(data, Features | Sequences):
        is_list = isinstance(data.D if isinstance(data, Distances) else data, Edges)
        return _Source(key, what, *read_given(data, what), is_list)
    encoder, names, table = (
        TableEncoder.fit(data, what)
        if isinstance(data, Features)
        else SpectrumEncoder.fit(data, what)
    )
    similarity = ComputedSimilarity(table, np.ones(len(names), bool), encoder)
    return _Source(key, what, similarity, names, [])


def _positional_size(
    role: str, linked: Names, unnamed: list[_Source], numbering: Names | None
) -> int | None:
    """Return the one size of everything on this axis that goes by position."""
    sizes = {} if linked.named else {"links": len(linked)}
    sizes |= {source.what: len(source.names) for source in unnamed}
    if numbering is not None:
        sizes[_NAMES_OPTION[role]] = len(numbering)
    if len(set(sizes.values())) > 1:
        found = ", ".join(f"{size:,} in {what}" for what, size in sizes.items())
        hint = ". Are rows and cols swapped?" if role in ("rows", "cols") else ""
        raise ValueError(
            f"unnamed matrices are aligned by position, so the number of {role} in their shapes "
            f"must match; got {found}{hint}"
        )
    return next(iter(sizes.values()), None)


def _refuse_mixing(role: str, linked: Names, sources: list[_Source]) -> None:
    for source in sources:
        if source.names.named != linked.named:
            named, bare = ("links", source.what) if linked.named else (source.what, "links")
            index = (linked if linked.named else source.names).index
            raise ValueError(
                f"{named} has names ({examples(index)}) and {bare} has none, so they cannot be "
                f"aligned. Name the {role} of {bare} with {_NAMES_OPTION[role]}=, or pass "
                "index_base=0 or index_base=1 if the names are positions that count from there"
            )


def _id_positions(ids: Ints, base: int, size: int | None, what: str) -> Ints:
    if ids.min() < base or (size is not None and ids.max() >= base + size):
        last = "up" if size is None else f"to {base + size - 1}"
        raise ValueError(
            f"with index_base={base}, {what} must be ids from {base} {last}; "
            f"got {ids.min()} to {ids.max()}"
        )
    return ids - base


def _require_listed(linked: Names, numbering: Names, option: str) -> None:
    strays = linked.take(numbering.find(linked) < 0)
    if len(strays):
        raise ValueError(
            f"{option} lacks {examples(strays.index)} of the links"
            f"{mismatch_hint(strays, numbering)}. If these are positions in {option}, pass "
            "index_base=0 or index_base=1"
        )


def _labels(source: _Source, numbering: Names, base: int | None, has_names: bool) -> Names:
    """Return the names of a source's nodes, after positions and ids are given theirs."""
    if not source.names.named:
        return numbering
    if source.is_list and has_names and base is not None:
        ids = source.names.ids()
        if ids is not None:
            return numbering.take(_id_positions(ids, base, len(numbering), source.what))
    return source.names


def _check_overlap(
    source: _Source, own: Names, linked: Names, role: str, other_side: Names | None
) -> list[str]:
    """Refuse a source that covers no node of the links, and count those that it misses."""
    missed = own.find(linked) < 0
    if not missed.any():
        return []
    hint = mismatch_hint(own.take(linked.find(own) < 0), linked.take(missed))
    if not missed.all():
        return [f"{source.what}: does not cover {examples(linked.index[missed])}{hint}"]
    if other_side is not None and other_side.named and (other_side.find(own) >= 0).any():
        hint = ". They match the other side of the links: rows and cols look swapped"
    elif not hint and not source.names.named and linked.ids() is not None:
        hint = ". If the links hold positions, pass index_base=0 or index_base=1"
    raise ValueError(
        f"the names of {source.what} ({examples(own.index)}) match none of the {role} of the "
        f"links ({examples(linked.index)}){hint}"
    )
