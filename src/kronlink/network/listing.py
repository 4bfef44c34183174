"""Lists of pairs: their nodes, and pairs that are listed twice."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from kronlink._types import Floats, Ints
from kronlink.network.arrays import ROUNDING
from kronlink.network.inputs import Edges
from kronlink.network.names import Names


def both_ends(edges: Edges, what: str) -> tuple[Ints, Ints, Names]:
    """Return the positions of both ends in one set of nodes, ordered by first appearance."""
    sources, source_names = Names.factorize(edges.table[edges.source], f"{what} (source column)")
    targets, target_names = Names.factorize(edges.table[edges.target], f"{what} (target column)")
    names = source_names.union(target_names)
    moved = names.find(target_names)
    first_seen = np.full(len(names), 2 * len(sources))
    first_seen[: len(source_names)] = 2 * _first_rows(sources)
    first_seen[moved] = np.minimum(first_seen[moved], 2 * _first_rows(targets) + 1)
    order = np.argsort(first_seen)
    rank = np.argsort(order)
    return rank[sources], rank[moved][targets], names.take(order)


def merge_repeats(
    keys: Ints, values: Floats, describe: Callable[[int], str]
) -> tuple[Ints, Floats]:
    """Return the distinct keys in rising order, with their values. A number beats NaN.

    Two different numbers for one key are an error, in which `describe` names the key.
    """
    keys, values = sort_entries(keys, values)
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    if is_first.all() or (values == values[0]).all():
        return keys[is_first], values[is_first]
    starts = np.flatnonzero(is_first)
    lowest, highest = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    clashes = np.flatnonzero(highest - lowest > ROUNDING * np.abs(highest))
    if len(clashes):
        first = clashes[0]
        raise ValueError(
            f"{describe(int(keys[starts[first]]))} has the contradictory values "
            f"{lowest[first]:g} and {highest[first]:g} ({len(clashes):,} such pairs in all)"
        )
    return keys[starts], highest


def sort_entries(keys: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Return keys in rising order, with their values."""
    if (values == values[:1]).all():  # sorting alone is several times faster than argsort
        return np.sort(keys), values
    order = np.argsort(keys)
    return keys[order], values[order]


def _first_rows(codes: Ints) -> Ints:
    """Return where each code first appears, given that they first appear in rising order."""
    highest = np.maximum.accumulate(codes)
    return np.searchsorted(highest, np.arange(codes.max(initial=-1) + 1))
