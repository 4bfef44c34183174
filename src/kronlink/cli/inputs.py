"""From the files on the command line to a network."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from kronlink import io
from kronlink._text.names import NameList, load_names
from kronlink.cli.arguments import INFORMATION
from kronlink.cli.errors import UsageError
from kronlink.cli.files import read
from kronlink.cli.messages import note, with_flags
from kronlink.cli.sides import describe_side, find_kind, find_side, link_names
from kronlink.network import Distances, Edges, Network
from kronlink.network.values import Meaning

_NAME_OPTIONS = {"rows": "row_names", "cols": "col_names", "nodes": "names", "types": "type_names"}
_PREFIXES = {"": None, "row_": "rows", "col_": "cols", "type_": "types"}


def read_network(args: Namespace) -> Network:
    """Read the links and the node information, and tell the user what was found."""
    name_files = _read_name_files(args)
    # The reader needs "nonlink" to fill a matrix's blanks. Everything else is for the network.
    blanks = "nonlink" if args.unlisted == "nonlink" else None
    links = _read_links(args.links, args, name_files, unlisted=blanks)
    files = list(_information_files(args))
    two_sets = args.col_names or any(side == "cols" for _, _, side in files)
    kind = args.kind or ("bipartite" if two_sets else find_kind(links, args.links))
    linked = link_names(links, kind)
    listed = _listed_names(name_files, linked)
    sides = {s: describe_side(names, listed.get(s), args.index_base) for s, names in linked.items()}

    information: dict[str, dict[str, Any]] = {}
    for path, what, stated in files:
        side = "nodes" if stated in ("rows", "cols") and "nodes" in sides else stated
        if side is not None and side not in sides:
            raise UsageError(f"--type-{what} needs links with types: name their --type-column")
        data = read_information(path, what, args)
        sources = information.setdefault(side or find_side(data, sides, path, what), {})
        sources[f"{path} ({what})" if path.name in sources else path.name] = data

    network: Network = getattr(Network, kind)(
        links,
        **information,
        **{_NAME_OPTIONS[side]: names for side, names in listed.items()},
        index_base=args.index_base,
        values=args.values,
        link_if=args.link_if,
        unlisted=args.unlisted,
    )
    for line in repr(network).splitlines():
        note(with_flags(line.strip()) if line.strip() in network.notes else line.strip())
    return network


def read_held_out(path: Path, args: Namespace) -> pd.DataFrame:
    """Read a test or validation set, which is laid out like the links file."""
    edges = _read_links(path, args, _read_name_files(args))
    if not isinstance(edges, Edges):
        raise UsageError(f"{path} must list one pair a row; it holds a matrix")
    table = edges.table
    if "weight" not in table:
        if "label" in table and args.link_if is not None:
            raise UsageError(
                f"the 0 and 1 in {path} may be labels, or values for --link-if: give the "
                "measured values, or only the links"
            )
        return table
    values = table["weight"]
    if args.link_if is not None:
        values = Meaning(None, args.link_if, None).states(values.to_numpy(float))
    return table.assign(label=table.get("label", values)).drop(columns="weight")


def _read_name_files(args: Namespace) -> dict[str, NameList]:
    options = _NAME_OPTIONS.items()
    loaded = {s: load_names(getattr(args, o), args.encoding or "utf-8") for s, o in options}
    return {side: names for side, names in loaded.items() if names is not None}


def _read_links(
    path: Path, args: Namespace, name_files: dict[str, NameList], **options: Any
) -> Any:
    columns = ("source", "target", "type", "label", "weight")
    options |= {column: getattr(args, f"{column}_column") for column in columns}
    options |= {n: getattr(args, n) for n in ("layout", "header", "sep", "decimal", "sheet", "key")}
    # A file of ids and names renames nodes as they are read. A plain list only labels positions.
    renaming = {side: names for side, names in name_files.items() if names.ids is not None}
    for side in renaming.keys() - {"types"}:
        pairs = zip(renaming[side].ids or (), renaming[side].names, strict=True)
        options[_NAME_OPTIONS[side]] = dict(pairs)
    links = read(io.read_links, path, args, **options)
    if "types" in renaming and isinstance(links, Edges) and links.type is not None:
        ids = links.table[links.type].to_numpy(object)
        links.table[links.type] = renaming["types"].translate(ids, None)
    return links


def _information_files(args: Namespace) -> Iterator[tuple[Path, str, str | None]]:
    """Yield each file with what it holds, and its side if the flag says so."""
    for what in INFORMATION:
        for prefix, side in _PREFIXES.items():
            for path in getattr(args, prefix + what) or ():
                yield path, what, side


def read_information(path: Path, what: str, args: Namespace) -> Any:
    """Read a file of node information. `what` is the flag that says what it holds."""
    if what == "features":
        columns = {"name_column": args.name_column, "categories": args.categories}
        return read(io.read_features, path, args, metric=args.metric, **columns)
    if what == "sequences":
        return read(io.read_sequences, path, args, k=args.kmer, key=args.sequence_key)
    matrix = read(io.read_similarity, path, args)
    return Distances(matrix) if what == "distances" else matrix


def _listed_names(name_files: dict[str, NameList], sides: dict[str, Any]) -> dict[str, list[str]]:
    """Return the names that files give to each side's positions."""
    listed = {}
    for side, names in name_files.items():
        if side not in sides:
            fitting = " or ".join("--" + _NAME_OPTIONS[s].replace("_", "-") for s in sides)
            raise UsageError(f"these links have no {side} to name: use {fitting}")
        listed[side] = names.in_order()
    return listed
