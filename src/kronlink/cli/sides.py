"""Telling the kind of a network, and which of its sides a file of node information is about."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from kronlink.cli.errors import UsageError
from kronlink.network import Distances, Edges, Features, Names, Sequences
from kronlink.network.listing import both_ends
from kronlink.network.names import examples, mismatch_hint

_WORDS = {"rows": "rows", "cols": "columns", "nodes": "nodes", "types": "types"}
_PREFIXES = {"rows": "--row-", "cols": "--col-", "nodes": "--row-", "types": "--type-"}
_KINDS = "say --kind undirected, --kind directed or --kind bipartite"
# A side is no rival if a file covers this much less of it than of another side.
_STRAY_SHARE = 0.1


class Side(NamedTuple):
    """The names on one side of the links, and the size of an unlabelled file that is about it.

    With `at_least`, the links hold ids, and a file may go on beyond the highest of them.
    """

    names: Names
    size: int
    at_least: bool = False


def find_kind(links: Any, path: Path) -> str:
    """Return ``"bipartite"`` if the links can be nothing else, and otherwise ask."""
    rows, cols, *_ = link_names(links, "bipartite").values()
    shared = cols.index[rows.find(cols) >= 0]
    if isinstance(links, Edges):
        if len(shared):
            raise UsageError(f"{path}: both id columns hold {examples(shared)}: {_KINDS}")
    elif len(rows) == len(cols) and (len(shared) or not rows.named):
        raise UsageError(f"{path}: a square matrix may link one set of nodes or two: {_KINDS}")
    return "bipartite"


def link_names(links: Any, kind: str) -> dict[str, Names]:
    """Return the names of the links by side: rows and cols, or nodes, and then any types."""
    if isinstance(links, Edges):
        columns = {"rows": links.source, "cols": links.target, "types": links.type}
        sides = {
            side: Names.factorize(links.table[column], "links")[1]
            for side, column in columns.items()
            if column is not None
        }
    elif isinstance(links, pd.DataFrame):
        sides = {
            "rows": Names.of_axis(links.index, "the rows of the links"),
            "cols": Names.of_axis(links.columns, "the header of the links"),
        }
    else:
        sides = dict(zip(("rows", "cols", "types"), map(Names, links.shape), strict=False))
    if kind == "bipartite":
        return sides
    rows, cols = sides.pop("rows"), sides.pop("cols")
    return {"nodes": rows.union(cols) if rows.named else rows, **sides}


def describe_side(linked: Names, listed: list[str] | None, index_base: int | None) -> Side:
    """Combine the links' own names with those of a file of names, or with an index base."""
    if listed is not None:
        return Side(Names.of(listed, "the file of names"), len(listed))
    if index_base is None:
        return Side(linked, len(linked))
    if not linked.named:
        return Side(Names.numbered(len(linked), index_base), len(linked))
    ids = linked.ids()
    if ids is None:
        return Side(linked, len(linked))
    return Side(linked, int(ids.max()) + 1 - index_base, at_least=True)


def find_side(data: Any, sides: dict[str, Side], path: Path, flag: str) -> str:
    """Return the side that a file is about, by its names or, where there are none, its size."""
    if len(sides) == 1:
        return next(iter(sides))
    own = _own_names(data, str(path))
    named = {name: side.names for name, side in sides.items() if side.names.named}
    fitting = _by_names(own, named) if own.named else []
    if not fitting:
        open_sides = {n: side for n, side in sides.items() if not (own.named and n in named)}
        fitting = _by_size(len(own), open_sides)
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        raise UsageError(f"{path}: {_misfit(own, named, sides)}")
    one_set = ", or --kind if they are one set of nodes" if "cols" in fitting else ""
    raise UsageError(
        f"{path} fits the {' and the '.join(_WORDS[side] for side in fitting)} of the links: "
        f"use {' or '.join(_PREFIXES[side] + flag for side in fitting)}{one_set}"
    )


def _own_names(data: Any, what: str) -> Names:
    if isinstance(data, Distances):
        return _own_names(data.D, what)
    if isinstance(data, Features):
        return _own_names(data.X, what) if data.names is None else Names.of(data.names, what)
    if isinstance(data, Sequences):
        return Names.of(list(data.mapping), what)
    if isinstance(data, Edges):
        return both_ends(data, what)[2]
    if isinstance(data, pd.DataFrame):
        return Names.of_axis(data.index, what)
    return Names(data.shape[0])


def _by_names(own: Names, sides: dict[str, Names]) -> list[str]:
    covered = {side: (own.find(names) >= 0).mean() for side, names in sides.items()}
    same = [side for side in sides if covered[side] == 1 and len(sides[side]) == len(own)]
    return same or [side for side in sides if covered[side] > _STRAY_SHARE * max(covered.values())]


def _by_size(size: int, sides: dict[str, Side]) -> list[str]:
    same = [name for name, side in sides.items() if side.size == size]
    return same or [name for name, side in sides.items() if side.at_least and side.size < size]


def _misfit(own: Names, named: dict[str, Names], sides: dict[str, Side]) -> str:
    if own.named and {*sides} - {"types"} <= {*named}:
        found = " nor the ".join(f"{_WORDS[s]} ({examples(n.index)})" for s, n in named.items())
        hint = next(filter(None, (mismatch_hint(own, names) for names in named.values())), "")
        return f"its names ({examples(own.index)}) match neither the {found} of the links{hint}"
    sizes = " and ".join(f"{side.size:,} {_WORDS[name]}" for name, side in sides.items())
    options = "--names" if "nodes" in sides else "--row-names or --col-names"
    return (
        f"it has {len(own):,} nodes, but the links have {sizes}. To line them up, give "
        f"{options}, or --index-base if the links hold positions"
    )
