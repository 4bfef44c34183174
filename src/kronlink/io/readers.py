"""Reading links, similarities and pairs to score."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from kronlink._checks import check_choice
from kronlink._text.names import NameList, NamesLike, load_names
from kronlink._text.source import FilePath, about, read_bytes
from kronlink.io.arrays import read_array
from kronlink.io.edges import Column, EdgeList, is_mitab
from kronlink.io.matrix import Grid, find_layout, mirror_triangle, read_grid
from kronlink.io.table import Table
from kronlink.network import Edges


def read_links(
    path: FilePath,
    *,
    layout: str | None = None,
    header: bool | None = None,
    source: Column = None,
    target: Column = None,
    type: Column = None,
    label: Column = None,
    weight: Column = None,
    unlisted: str | None = None,
    names: NamesLike = None,
    row_names: NamesLike = None,
    col_names: NamesLike = None,
    index_base: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    key: str | None = None,
) -> Any:
    """Read known links from an edge list or a matrix.

    Parameters
    ----------
    path : str or path
        A delimited text, xlsx, PSI-MITAB, Matrix Market, npy or npz file. It may be gzipped.
    layout : {"edges", "matrix"}, optional
        The form of the table. Needed only where the content leaves it open.
    header : bool, optional
        Whether the first row holds titles. Needed only where the content leaves it open.
    source, target, type, label, weight : str or int, optional
        Columns of an edge list, by title or by position from 0. A third column of 0 and 1 is
        the label by default, and one of other numbers the weight.
    unlisted : {"nonlink", "unknown"}, optional
        The state of the pairs that the file leaves out or blank.
    names, row_names, col_names : path, list or dict, optional
        Names for all nodes, for the rows (sources) or for the columns (targets): one a line in
        the order of the nodes, or rows of an id and its name.
    index_base : {0, 1}, optional
        The id of the first name, where a plain list names the ids of an edge list.
    sep : str, optional
        The separator, with ``" "`` for any run of spaces and tabs. Found by default.
    decimal : {".", ","}, optional
        The decimal mark. Found by default.
    encoding : str, default "utf-8"
        The encoding of a text file, and of the files of names.
    sheet : str or int, optional
        The sheet of a workbook that has several.
    key : str, optional
        The array of an npz file that has several.

    Returns
    -------
    Edges, DataFrame, ndarray or sparse array
        What `Network` takes as its links. A matrix is a DataFrame if it has names.
    """
    check_choice("unlisted", unlisted, (None, "nonlink", "unknown"))
    check_choice("index_base", index_base, (None, 0, 1))
    given = {"source": source, "target": target, "type": type, "label": label, "weight": weight}
    rows, cols = _side_names(names, row_names, col_names, encoding)
    text = {"sep": sep, "decimal": decimal, "encoding": encoding, "sheet": sheet}
    with about(path):
        found = _read(path, layout, header, given, key, text, similarity=False)
        if isinstance(found, Grid):
            return _links_matrix(found, rows, cols, unlisted)
        if not found.mitab:
            found.find_values()
        frame = _translated(found.frame(), rows, cols, index_base)
        if found.mitab and "label" not in frame and (labels := found.mitab_labels()) is not None:
            # A few negative findings do not say that all other pairs went untested.
            frame, unlisted = frame.assign(label=labels), unlisted or "nonlink"
        return Edges(frame, **{role: role for role in frame}, unlisted=unlisted)


def read_similarity(
    path: FilePath,
    *,
    layout: str | None = None,
    header: bool | None = None,
    source: Column = None,
    target: Column = None,
    weight: Column = None,
    names: NamesLike = None,
    row_names: NamesLike = None,
    col_names: NamesLike = None,
    index_base: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    key: str | None = None,
) -> Any:
    """Read similarities between nodes: a matrix, or rows of two names and a value.

    A triangle that is left blank is filled in from the other. The parameters are those of
    `read_links`; `weight` is the column of similarities.

    Returns
    -------
    Edges, DataFrame, ndarray or sparse array
        What `Network` takes as node information. A matrix is a DataFrame if it has names.
    """
    check_choice("index_base", index_base, (None, 0, 1))
    given = {"source": source, "target": target, "weight": weight}
    rows, cols = _side_names(names, row_names, col_names, encoding)
    text = {"sep": sep, "decimal": decimal, "encoding": encoding, "sheet": sheet}
    with about(path):
        found = _read(path, layout, header, given, key, text, similarity=True)
        if isinstance(found, Grid):
            if found.rows is None or found.cols is None or found.rows == found.cols:
                found.values = mirror_triangle(found.values)
            return found.labelled(rows, cols, one_set=True)
        found.refuse_row_numbers()
        if weight is None:
            numeric = [at for at in found.spare() if found.is_numeric(at)]
            if len(numeric) != 1:
                raise ValueError(
                    "expected a matrix, or rows of two names and a similarity; got "
                    f"{len(numeric)} columns of numbers beside the names. "
                    "Name the columns with source=, target= and weight="
                )
            found.roles["weight"] = numeric[0]
        frame = _translated(found.frame(), rows, cols, index_base)
        return Edges(frame, source="source", target="target", weight="weight")


def read_pairs(
    path: FilePath,
    *,
    header: bool | None = None,
    source: Column = None,
    target: Column = None,
    type: Column = None,
    sep: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """Read pairs to score. The parameters are those of `read_links`.

    A third column of text is the link type. Columns of numbers, such as labels or earlier
    scores, are left out unless `type` names one or its title says that it holds types.

    Returns
    -------
    DataFrame
        The text columns ``source``, ``target`` and, if there are types, ``type``.
    """
    check_choice("header", header, (None, True, False))
    with about(path):
        table = Table(read_bytes(path), sep=sep, encoding=encoding, sheet=sheet)
        found = EdgeList(table, header, {"source": source, "target": target, "type": type})
        found.refuse_row_numbers()
        if type is None and not found.chosen and not found.mitab:
            found.find_types()
        return found.frame()


def _read(
    path: FilePath,
    layout: str | None,
    header: bool | None,
    columns: dict[str, Column],
    key: str | None,
    text: dict[str, Any],
    *,
    similarity: bool,
) -> Grid | EdgeList:
    check_choice("layout", layout, (None, "edges", "matrix"))
    check_choice("header", header, (None, True, False))
    if chosen := [role for role, column in columns.items() if column is not None]:
        if layout == "matrix":
            raise ValueError(f"{chosen[0]}= is for edge lists, but layout='matrix' was given")
        layout = "edges"
    data = read_bytes(path)
    array = read_array(data, key)
    if array is None:
        table = Table(data, **text)
    elif _lists_edges(array, layout):
        table = Table(pd.DataFrame(array).map(_plain).to_csv(index=False, header=False).encode())
        layout, header = "edges", False
    else:
        return Grid(array)
    del data
    layout = layout or ("edges" if is_mitab(table) else find_layout(table, similarity=similarity))
    return EdgeList(table, header, columns) if layout == "edges" else read_grid(table, header)


def _lists_edges(array: Any, layout: str | None) -> bool:
    flat = isinstance(array, np.ndarray) and array.ndim == 2
    if layout == "edges" and not (flat and array.shape[1] <= array.shape[0] + 5):
        raise ValueError(f"an edge list has a row for each link; got a {array.shape} matrix")
    if layout is None and flat and array.shape[1] == 2 < len(array) and array.dtype.kind in "iu":
        return bool(array.min() >= 0 and array.max() > 1)
    return layout == "edges"


def _plain(number: float) -> str:
    """Spell a number so that the id 7 is not 7.0."""
    return str(number).removesuffix(".0")


def _side_names(
    names: NamesLike, row_names: NamesLike, col_names: NamesLike, encoding: str
) -> tuple[NameList | None, NameList | None]:
    both = load_names(names, encoding)
    return load_names(row_names, encoding) or both, load_names(col_names, encoding) or both


def _translated(
    frame: pd.DataFrame, rows: NameList | None, cols: NameList | None, index_base: int | None
) -> pd.DataFrame:
    if rows is not None and rows is cols:  # one numbering: both columns tell where it starts
        ids = frame[["source", "target"]].to_numpy(dtype=object)
        ends = rows.translate(ids.ravel(), index_base).reshape(ids.shape)
        return frame.assign(source=ends[:, 0], target=ends[:, 1])
    for role, names in (("source", rows), ("target", cols)):
        if names is not None:
            frame[role] = names.translate(frame[role].to_numpy(dtype=object), index_base)
    return frame


def _links_matrix(
    grid: Grid, rows: NameList | None, cols: NameList | None, unlisted: str | None
) -> Any:
    if scipy.sparse.issparse(grid.values):
        if unlisted == "unknown":
            raise ValueError("for a sparse matrix, give unlisted='unknown' to Network")
    elif unlisted == "nonlink":
        grid.values = np.where(np.isnan(grid.values), 0, grid.values)
    return grid.labelled(rows, cols, one_set=False)
