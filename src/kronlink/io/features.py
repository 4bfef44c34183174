"""Reading what is known about single nodes: feature tables and sequences."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kronlink._checks import check_choice
from kronlink._text.cells import (
    Cells,
    as_name,
    as_names,
    as_numbers,
    counts_up,
    ends_with_total,
    is_gap,
    is_id,
    is_number,
    is_value,
    refuse_notes,
)
from kronlink._text.names import NamesLike, load_names
from kronlink._text.source import FilePath, about, as_text, read_bytes
from kronlink._text.titles import is_id_title, is_plain_title, is_title
from kronlink._types import Ints
from kronlink.io.arrays import read_array
from kronlink.io.edges import Column, find_column
from kronlink.io.table import Table, filled_rows
from kronlink.network import Features, Sequences

_FASTA_KEYS = {
    None: r"(\S+)",
    "accession": r"^(?:[a-z]{2,3}\|)?([^|\s]+)",
    "gene": r"\b(?:GN=|gene=|gene_symbol:)([^\s\]]+)",
}


def read_features(
    path: FilePath,
    *,
    metric: str | None = None,
    columns: Sequence[str | int] | None = None,
    categories: Sequence[str | int] = (),
    name_column: Column | bool = None,
    header: bool | None = None,
    names: NamesLike = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    key: str | None = None,
) -> Features:
    """Read a table with a row for each node. It may hold numbers, categories and gaps.

    Parameters
    ----------
    path : str or path
        A delimited text, xlsx, PCL, Matrix Market, npy or npz file. It may be gzipped.
    metric : str, optional
        How rows are compared: see `Features`.
    columns : list of str or int, optional
        The features to use, by title or by position from 0. By default, all of them.
    categories : list of str or int, optional
        Columns that hold categories although they look like numbers.
    name_column : str, int or False, optional
        The column of node names, or False for none. By default the first, if it holds names.
    header, names, sep, decimal, encoding, sheet, key : optional
        As in `read_links`.

    Returns
    -------
    Features
    """
    check_choice("header", header, (None, True, False))
    columns = [columns] if isinstance(columns, str) else columns
    categories = [categories] if isinstance(categories, str) else categories
    given = load_names(names, encoding)
    with about(path):
        data = read_bytes(path)
        values, own = read_array(data, key), None
        if values is None:
            table = Table(
                data, sep=sep, decimal=decimal, encoding=encoding, sheet=sheet, phrases=True
            )
            values, own = _feature_table(table, header, name_column, columns, categories)
        elif columns is not None:
            titles = [str(at) for at in range(values.shape[1])]
            values = values[:, [find_column("columns", column, titles) for column in columns]]
        rows = given.label(own, values.shape[0], "rows") if given else own
        if not isinstance(values, pd.DataFrame):
            return Features(values, metric=metric, names=rows)
        return Features(values if rows is None else values.set_axis(rows), metric=metric)


def read_sequences(
    path: FilePath, k: int = 3, *, key: str | None = None, encoding: str = "utf-8"
) -> Sequences:
    """Read a FASTA file.

    Parameters
    ----------
    path : str or path
        The file, which may be gzipped.
    k : int, default 3
        The length of the words by which sequences are compared.
    key : str, optional
        What in a title line names the sequence. By default its first word. In UniProt's
        ``sp|P00533|EGFR_HUMAN ... GN=EGFR``, ``"accession"`` takes P00533 and ``"gene"`` EGFR.
        Anything else is a regular expression, whose first group is the name.
    encoding : str, default "utf-8"
        The encoding of the file.

    Returns
    -------
    Sequences
    """
    pattern = _name_pattern(key)
    with about(path):
        text = re.sub(r"\n[ \t]*[;#].*", "", "\n" + as_text(read_bytes(path), encoding))
        before, *records = re.split(r"\n[ \t]*>", text)
        if before.strip() or not records:
            start = before.strip()[:40]
            raise ValueError(f"expected FASTA, which starts with a line '>name'; got {start!r}")
        sequences: dict[str, str] = {}
        for record in records:
            title, _, body = record.partition("\n")
            if not title.strip():
                raise ValueError(f"the record after {len(sequences):,} sequences has no name")
            found = pattern.search(title.strip())
            if not found or not found[1]:
                raise ValueError(f"key={key!r} finds no name in the title {title.strip()[:80]!r}")
            name = as_name(found[1])
            # Position numbers, alignment gaps and the closing stop are no residues.
            sequence = re.sub(r"[\s\d.\-]+", "", body).upper().rstrip("*")
            if not sequence:
                raise ValueError(f"{name!r} has no sequence")
            if stray := re.search(r"[^A-Z*]", sequence):
                raise ValueError(f"the sequence of {name!r} has {stray[0]!r}, which is no residue")
            if sequences.setdefault(name, sequence) != sequence:
                raise ValueError(f"{name!r} has two different sequences")
    return Sequences(sequences, k=k)


def _name_pattern(key: str | None) -> re.Pattern[str]:
    try:
        pattern = re.compile(_FASTA_KEYS.get(key, key or ""))
    except re.error as error:
        raise ValueError(f"key={key!r} is no valid regular expression: {error}") from None
    if not pattern.groups:
        raise ValueError(
            f"the key must be 'accession', 'gene' or a pattern with a (group); got {key!r}"
        )
    return pattern


def _feature_table(
    table: Table,
    header: bool | None,
    name_column: Column | bool,
    columns: Sequence[Column] | None,
    categories: Sequence[Column],
) -> tuple[Any, list[str] | None]:
    """Return the features, as an array if they are only numbers with no names, and the names."""
    titles = table.rows[0]
    if header is None:
        asked = [name_column, *(columns or []), *categories]
        by_title = any(isinstance(column, str) and not column.isdecimal() for column in asked)
        header = by_title or table.numbered > 0 or _has_header(table.rows)
    lines, cells = (part[header:] for part in table.read(whole_rows=True))
    if not len(lines):
        raise ValueError("the file has a header but no rows")
    at = _find_names(titles if header else None, as_names(cells[:, 0]), name_column, table)
    used = [column for column in range(table.numbered, table.width) if column != at]
    if header and "GWEIGHT" in titles[:4]:  # PCL: descriptions and weights surround the values
        used = [c for c in used[titles.index("GWEIGHT") :] if titles[c] != "GORDER"]
        keep = ~np.isin(cells[:, 0], ["EWEIGHT", "EORDER"])
        lines, cells = lines[keep], cells[keep]
    if columns is not None:
        used = [find_column("columns", column, titles) for column in columns]
    if not used:
        raise ValueError("there are names but no features; if there are more columns, give sep=")
    coded = {find_column("categories", column, titles) for column in categories}
    features = pd.DataFrame(
        {
            c: _categories(cells[:, c]) if c in coded else _feature(cells[:, c], c, lines, table)
            for c in used
        }
    )
    # As text, codes such as 1 and 2 would be taken for numbers again.
    features = features.astype(dict.fromkeys(coded.intersection(used), "category"))
    if header:
        features.columns = [titles[column] for column in features]
    if at is None:
        return features.to_numpy() if (features.dtypes == "float64").all() else features, None
    names = as_names(cells[:, at])
    if (names == "").any():
        raise ValueError(f"line {lines[names == ''][0]} has no name")
    refuse_notes(names, lines, ~filled_rows(np.delete(cells, at, axis=1)))
    if ends_with_total(list(names), features.select_dtypes("number").to_numpy(float)):
        return features[:-1], list(names[:-1])
    return features, list(names)


def _feature(cells: Cells, at: int, lines: Ints, table: Table) -> Any:
    """Return numbers, or categories. A stray word among numbers is an error."""
    try:
        return as_numbers(cells, lines, table.decimal)
    except ValueError as error:
        written = [cell for cell in as_names(cells) if not is_gap(cell)]
        numbers = sum(is_number(cell) and not cell.isalpha() for cell in written)
        if 2 * numbers > len(written):
            raise ValueError(f"{error}. If it is a category, say categories=[{at}]") from None
    return _categories(cells)


def _categories(cells: Cells) -> Any:
    codes, distinct = pd.factorize(as_names(cells))
    # "none" and "-" are gaps among numbers, but answers among categories.
    gaps = [is_gap(cell) and cell.lower() not in ("none", "-") for cell in distinct]
    return np.where(gaps, np.array(np.nan, dtype=object), distinct)[codes]


def _has_header(rows: list[list[str]]) -> bool:
    first, body = rows[0], rows[1:]
    if not body or not first[0]:
        return not all(map(is_value, first)) or len(set(first)) == len(first) > 2 or not body
    below = [[row[at] for row in body] for at in range(min(len(first), 200))]
    numeric = [at for at, c in enumerate(below) if all(map(is_value, c)) and any(map(is_number, c))]
    if any(not is_value(first[at]) for at in numeric):
        return True
    if is_plain_title(first[0]):
        return True
    if len(first) > 3 and counts_up(first[1:]):
        raise ValueError("the first row may number the columns: say header=True or header=False")
    if numeric or any(first[at] in column for at, column in enumerate(below)):
        return False
    raise ValueError(
        f"the first row, {first[:5]}, may be column titles or data: say header=True or header=False"
    )


def _find_names(
    titles: list[str] | None, first: Cells, name_column: Column | bool, table: Table
) -> int | None:
    if name_column is False:
        return None
    if name_column is not None:
        return find_column("name_column", name_column, table.rows[0])
    if table.numbered:
        return table.first_names()
    has_words = not all(map(is_value, first))
    if has_words and len(set(first)) == len(first):
        return 0
    if titles and (not titles[0] or is_id_title(titles[0])):
        return 0
    for at, title in enumerate(titles or ()):  # names further right: titled so, and all different
        column = [row[at] for row in table.rows[1:]]
        if is_plain_title(title) and len(set(column)) == len(column) > sum(map(is_value, column)):
            return at
    if has_words:
        raise ValueError(
            "the first column repeats itself, so it cannot name the nodes: keep one row for each "
            "node, or say where the names are with name_column="
        )
    if not all(map(is_id, first)) or len(set(first)) < len(first) or set(first) <= {"0", "1"}:
        return None
    if titles and is_title(titles[0]) and titles[0].lower() not in ("weight", "score", "value"):
        return 0
    raise ValueError(
        f"the first column, {list(first[:3])}, may be node ids or a feature: "
        "say name_column=0 or name_column=False"
    )
